"""The text around a mention, and the reduced forms of it that an explanation tries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .text import Texts, tokenize

NEARBY_TERMS = 20  # Words or names on each side of a mention...
NEARBY_CHARACTERS = 300  # ...as far as they lie within this distance.
_GAP = ","  # Stands for what is left out, so that its neighbours do not join into one name.

Span = tuple[int, int]


@dataclass(frozen=True)
class Excerpt:
    """The part `bounds` of `text`, with the other words and names that lie in it."""

    text: str
    bounds: Span
    mention: Span
    names: list[Span]
    repeats: list[list[Span]]  # The places of each distinct word or name, the nearest first.

    def terms(self) -> list[Span]:
        return [places[0] for places in self.repeats]

    def variants(self) -> list[tuple[str, Span]]:
        """The mention alone, among the words, among words and names, and without each of `terms`.

        Each is a text and the mention's place in it.
        """
        start, end = self.mention
        alone = (self.text[start:end], (0, end - start))
        return [alone, *map(self.without, [self.names, [], *self.repeats])]

    def without(self, places: Iterable[Span]) -> tuple[str, Span]:
        low, high = self.bounds
        text = self.text[low:high]
        for start, end in places:
            text = text[: start - low] + _GAP.ljust(end - start) + text[end - low :]
        return text, (self.mention[0] - low, self.mention[1] - low)


class Surroundings:
    """A text as a row of terms: its names, and the words outside them."""

    def __init__(self, text: str, names: Sequence[Span], characters: np.ndarray) -> None:
        self.text = text
        tokens, _ = tokenize(Texts.of([text]), characters)
        words = np.column_stack([tokens["start"], tokens["end"]])
        spans = np.concatenate([np.array(names, np.int64).reshape(-1, 2), words])
        order = np.argsort(spans[:, 0], kind="stable")
        starts, reach = spans[order, 0], np.maximum.accumulate(spans[order, 1])
        firsts = np.flatnonzero(starts >= np.append(0, reach)[:-1])  # What overlaps is one term.
        self.starts, self.ends = starts[firsts], np.maximum.reduceat(reach, firsts)
        self.is_name = np.logical_or.reduceat(order < len(names), firsts)

    def excerpt(self, mention: Span) -> Excerpt:
        start, end = mention
        before, after = self.ends.searchsorted(start, "right"), self.starts.searchsorted(end)
        first = max(before - NEARBY_TERMS, self.starts.searchsorted(start - NEARBY_CHARACTERS))
        last = min(after + NEARBY_TERMS, self.ends.searchsorted(end + NEARBY_CHARACTERS, "right"))
        rows = [*range(first, before), *range(after, last)]
        terms = [(int(self.starts[row]), int(self.ends[row])) for row in rows]
        names = [term for row, term in zip(rows, terms, strict=True) if self.is_name[row]]
        repeats: dict[str, list[Span]] = {}
        for term in sorted(terms, key=lambda term: max(start - term[1], term[0] - end)):
            repeats.setdefault(self.text[term[0] : term[1]].casefold(), []).append(term)

        # The punctuation beyond the outermost terms stays, as at the end of a sentence.
        low = max(self.ends[first - 1] if first else 0, start - NEARBY_CHARACTERS)
        beyond = self.starts[last] if last < len(self.starts) else len(self.text)
        high = min(beyond, end + NEARBY_CHARACTERS)
        bounds = min(int(low), start), max(int(high), end)
        return Excerpt(self.text, bounds, mention, names, list(repeats.values()))
