"""A sense model, and how it chooses the sense of each word of a name (thesis 4.1.3 and 4.2)."""

from typing import NamedTuple

import numpy as np

from ...compiled import loop, step
from ...index.store import Store
from ...index.tables import KeyTable, offsets_of, owners_of, ranges
from ..batch import Batch
from ..text import Texts
from .words import Words, mention_texts, read_words

MAX_NAME_WORDS = 32  # Each word of a name is context to all others, so the work is quadratic.
STOP = -1

WORD = np.dtype(
    [
        ("key", np.int64),
        ("row", np.int32),  # Its vector as a context word, or STOP.
        ("first", np.int32),  # Its senses are `thesis.senses[first:first + count]`...
        ("count", np.int32),  # ...the likeliest first.
    ]
)
CHOICE = np.dtype([(name, np.int64) for name in ("window", "entity_window", "context_words")])


class Context(NamedTuple):
    """The known words around name i, as WORD rows: `rows[offsets[i]:offsets[i + 1]]`."""

    rows: np.ndarray
    offsets: np.ndarray


class Chosen(NamedTuple):
    """The words with a sense. Those of name i are `offsets[i]:offsets[i + 1]`."""

    tokens: np.ndarray
    words: np.ndarray  # Rows of the table that they were found in.
    senses: np.ndarray  # Rows of the vectors.
    offsets: np.ndarray


class SenseModel:
    """`vectors` (n, width) are those of the words and then those of the senses, at unit length.

    A word that was given no senses of its own may have its own row as its one sense.
    """

    def __init__(self, store: Store, characters: np.ndarray, ignore_case: bool = False) -> None:
        self.store, self.characters = store, characters
        self.vectors, self.lengths = store["thesis.vectors"], store["thesis.lengths"]
        self.has_case = bool(store["thesis.has_case"][0])
        self.keeps_case = self.has_case and not ignore_case
        self.variant = "cased" if self.keeps_case else "folded"
        self.name_words = KeyTable.read(store, f"thesis.{self.variant}.words")
        self.context_words = KeyTable.read(
            store, f"thesis.{'cased' if self.has_case else 'folded'}.words"
        )

    def read_names(self, names: Texts) -> Words:
        return read_words(names, self.characters).first(MAX_NAME_WORDS)

    def look_up(self, names: Words) -> np.ndarray:
        """The row of each word in `name_words`, or -1 if it has no sense."""
        words = self.name_words.find(names.keys(self.keeps_case))
        known = np.flatnonzero(words >= 0)
        words[known[self.name_words.records["count"][words[known]] == 0]] = -1
        return words

    def known(self, words: Words) -> tuple[np.ndarray, Context]:
        """Which words have a vector, and those words."""
        found = self.context_words.find(words.keys(self.has_case))
        known = found >= 0
        rows = self.context_words.records["row"][found[known]]
        return known, Context(rows, offsets_of(known)[words.offsets])

    def windows(self, batch: Batch) -> Context:
        """The known words to the left of each mention, and those to its right."""
        reach = self.store["thesis.choice"]["window"][0]
        words = read_words(batch.texts, self.characters)
        known, (rows, offsets) = self.known(words)
        texts = owners_of(batch.offsets)
        left = words.tokens["end"][known].searchsorted(batch.starts, "right")
        right = words.tokens["start"][known].searchsorted(batch.ends)
        before = np.minimum(left - offsets[texts], reach)
        after = np.minimum(offsets[texts + 1] - right, reach)
        starts, lengths = np.column_stack([left - before, right]), np.column_stack([before, after])
        bounds, positions = ranges(starts.ravel(), lengths.ravel())
        return Context(rows[positions], bounds[::2].copy())

    def mention_senses(self, batch: Batch) -> Chosen:
        names = self.read_names(mention_texts(batch))
        return self.choose(names, self.windows(batch), np.iinfo(np.int32).max)

    def label_senses(self, labels: list[str], contexts: list[str]) -> Chosen:
        """The senses of entities' labels. Each word's window opens with the label's others."""
        _, context = self.known(read_words(Texts.of(contexts), self.characters))
        limit = int(self.store["thesis.choice"]["entity_window"][0])
        return self.choose(self.read_names(Texts.of(labels)), context, limit)

    def choose(self, names: Words, context: Context, limit: int) -> Chosen:
        """Choose by the first `limit` of: the name's other words, then its context."""
        words = self.look_up(names)
        found, (known, own) = words >= 0, self.known(names)
        owners = owners_of(names.offsets)[found]
        order = np.argsort(
            np.concatenate([owners_of(own.offsets), owners_of(context.offsets)]), kind="stable"
        )
        rows, offsets = (
            np.concatenate([own.rows, context.rows])[order],
            own.offsets + context.offsets,
        )
        selves = np.where(known, known.cumsum() - 1, -1)[found]
        selves[selves >= 0] += context.offsets[owners[selves >= 0]]
        starts = offsets[owners]
        ends = np.minimum(offsets[owners + 1], starts + limit)
        ends = np.minimum(offsets[owners + 1], ends + ((selves >= 0) & (selves < ends)))
        records = self.name_words.records[words[found]]
        senses = np.empty(len(records), np.int32)
        _choose(
            self.vectors,
            self.lengths,
            self.store["thesis.senses"],
            records,
            rows,
            np.column_stack([starts, ends, selves]),
            int(self.store["thesis.choice"]["context_words"][0]),
            np.empty((records["count"].max(initial=0) + 1, (ends - starts).max(initial=0) + 1)),
            senses,
        )
        tokens, offsets = names.where(found)
        return Chosen(tokens, words[found], senses, offsets)


@step
def dot(left: np.ndarray, i: int, right: np.ndarray, j: int) -> float:
    total = np.float32(0)
    for column in range(left.shape[1]):
        total += left[i, column] * right[j, column]
    return total  # type: ignore[return-value]


@loop
def _choose(
    vectors: np.ndarray,
    lengths: np.ndarray,
    senses: np.ndarray,
    words: np.ndarray,
    rows: np.ndarray,
    windows: np.ndarray,
    max_words: int,
    table: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """`windows` holds a start and an end in `rows`, and the word's own place, to leave out.

    `table` is scratch space for cosines by sense and context word. Its last row takes the spread
    of each context word, and its last column the total of each sense.
    """
    for i in range(len(words)):
        first, count = words[i].first, words[i].count
        start, size = windows[i, 0], (windows[i, 1] - windows[i, 0]) * (count > 1)
        for place in range(size):
            low, high = np.inf, -np.inf
            if rows[start + place] != STOP and start + place != windows[i, 2]:
                for sense in range(count):
                    cosine = dot(vectors, senses[first + sense], vectors, rows[start + place])
                    table[sense, place] = cosine
                    low, high = cosine if cosine < low else low, cosine if cosine > high else high
            table[-1, place] = high - low
        for sense in range(count):
            table[sense, -1] = 0
        for _ in range(max_words):
            best, widest = -1, -1.0
            for place in range(size):
                if table[-1, place] > widest:
                    best, widest = place, table[-1, place]
            if best >= 0:
                table[-1, best] = -np.inf
                for sense in range(count):
                    table[sense, -1] += table[sense, best] * lengths[rows[start + best]]
        best = 0
        for sense in range(count):
            if table[sense, -1] > table[best, -1]:
                best = sense
        chosen[i] = senses[first + best]
