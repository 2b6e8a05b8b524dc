"""Several Docs as arrays, read without making a Token object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.attrs import ENT_IOB, ENT_KB_ID, ENT_TYPE, ORTH, SPACY
from spacy.tokens import Doc

from ..compiled import loop
from ..index.tables import offsets_of
from ..linking.text import Texts

_BEGINS, _INSIDE = 3, 1
_SHORT = 12  # Few words have more letters.


@dataclass(frozen=True)
class Spans:
    """Tokens `firsts[i]:lasts[i]` of a DocArrays, with the hashes of their labels and IDs."""

    firsts: np.ndarray
    lasts: np.ndarray
    labels: np.ndarray
    kb_ids: np.ndarray


@dataclass(frozen=True)
class DocArrays:
    """The tokens of Doc i are `offsets[i]:offsets[i + 1]`; `starts` and `ends` lie in `texts`."""

    docs: Sequence[Doc]
    offsets: np.ndarray
    texts: Texts
    starts: np.ndarray
    ends: np.ndarray
    entity_columns: np.ndarray  # (n_tokens, 3): ENT_IOB, ENT_TYPE, ENT_KB_ID.

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> "DocArrays":
        """`Doc.text` is slow, so the texts are put together from each distinct word's string."""
        columns = np.concatenate(
            [doc.to_array([ORTH, SPACY, ENT_IOB, ENT_TYPE, ENT_KB_ID]) for doc in docs]
        )
        offsets = offsets_of(np.fromiter(map(len, docs), np.int64, len(docs)))
        kinds, firsts = np.empty((2, len(columns)), np.int64)
        slots = np.full(2 << len(columns).bit_length(), -1, np.int32)
        distinct = np.empty(len(columns), np.uint64)
        count = _number_words(columns, slots, kinds, firsts, distinct)
        bounds = firsts[:count].searchsorted(offsets).tolist()
        hashes, strings = distinct[:count].tolist(), list[str]()
        for doc, low, high in zip(docs, bounds, bounds[1:], strict=False):
            strings += map(doc.vocab.strings.__getitem__, hashes[low:high])
        words = Texts.of(strings)
        starts, ends = np.empty(len(columns) + 1, np.int64), np.empty(len(columns), np.int64)
        _place_tokens(words.offsets, kinds, columns, starts, ends)
        points = np.empty(starts[-1] + _SHORT, np.int32)
        letters = np.concatenate([words.points, np.zeros(_SHORT, np.int32)])
        _spell_out(letters, words.offsets, kinds, starts, points)
        texts = Texts(points[:-_SHORT], starts[offsets])
        return cls(docs, offsets, texts, starts[:-1], ends, columns[:, 2:])

    def column(self, attribute: int) -> np.ndarray:
        return np.concatenate([doc.to_array([attribute]).ravel() for doc in self.docs])

    def entities(self) -> Spans:
        """What `doc.ents` holds, and with label 0 the tokens that are blocked from it."""
        iob = self.entity_columns[:, 0]
        firsts = (iob == _BEGINS).nonzero()[0]
        lasts = np.empty_like(firsts)
        _find_ends(self.entity_columns, firsts, lasts)
        return Spans(firsts, lasts, self.entity_columns[firsts, 1], self.entity_columns[firsts, 2])

    def group(self, key: str) -> Spans:
        """What `doc.spans[key]` holds, in its order."""
        rows = [
            (offset + span.start, offset + span.end, span.label, span.kb_id)
            for doc, offset in zip(self.docs, self.offsets.tolist(), strict=False)
            for span in doc.spans.get(key, ())
        ]
        firsts, lasts, labels, kb_ids = np.array(rows, np.uint64).reshape(-1, 4).T
        return Spans(firsts.astype(np.int64), lasts.astype(np.int64), labels, kb_ids)


@loop
def _number_words(
    columns: np.ndarray,
    slots: np.ndarray,
    kinds: np.ndarray,
    firsts: np.ndarray,
    hashes: np.ndarray,
) -> int:
    """Number the distinct words in order of appearance, and note where each first stands."""
    count, mask = 0, len(slots) - 1
    for token in range(len(columns)):
        slot = np.int64(columns[token, 0]) & mask
        while slots[slot] >= 0 and hashes[slots[slot]] != columns[token, 0]:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], firsts[count], hashes[count] = count, token, columns[token, 0]
            count += 1
        kinds[token] = slots[slot]
    return count


@loop
def _place_tokens(
    offsets: np.ndarray,
    kinds: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
) -> None:
    starts[0] = place = 0
    for token in range(len(kinds)):
        ends[token] = place = place + offsets[kinds[token] + 1] - offsets[kinds[token]]
        starts[token + 1] = place = place + np.int64(columns[token, 1])


@loop
def _spell_out(
    letters: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    points: np.ndarray,
) -> None:
    """Copies in whole steps, which is quicker. The next token overwrites what was too much."""
    for token in range(len(kinds)):
        source, place = offsets[kinds[token]], starts[token]
        length = offsets[kinds[token] + 1] - source
        for done in range(0, length, _SHORT):
            for i in range(_SHORT):
                points[np.uint64(place + done + i)] = letters[np.uint64(source + done + i)]
        points[place + length] = ord(" ")


@loop
def _find_ends(columns: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> None:
    for i in range(len(firsts)):
        last = firsts[i] + 1
        while last < len(columns) and columns[last, 0] == _INSIDE:
            last += 1
        lasts[i] = last
