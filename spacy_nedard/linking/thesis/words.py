"""The thesis's preprocessing (4.2.2): words of 2 to 20 letters, with case but without accents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...index.tables import offsets_of, owners_of, ranges
from ..batch import Batch
from ..text import NUMBER, Texts, tokenize

MIN_LETTERS, MAX_LETTERS = 2, 20
_CASE_MULTIPLIER = np.int64(0x2127599BF4325C37)


class Words(NamedTuple):
    """The TOKEN records of text i are `tokens[offsets[i]:offsets[i + 1]]`."""

    tokens: np.ndarray
    offsets: np.ndarray

    def where(self, wanted: np.ndarray) -> "Words":
        tokens = self.tokens.take(np.flatnonzero(wanted))
        return Words(tokens, offsets_of(wanted)[self.offsets])

    def first(self, limit: int) -> "Words":
        """At most `limit` words of each text."""
        places = np.arange(len(self.tokens)) - self.offsets[owners_of(self.offsets)]
        return self.where(places < limit)

    def keys(self, cased: bool) -> np.ndarray:
        """A hash of each word. That of a word with no capital is the same either way."""
        return self.tokens["key"] + self.tokens["capitals"] * (_CASE_MULTIPLIER * cased)


def read_words(texts: Texts, characters: np.ndarray) -> Words:
    tokens, offsets = tokenize(texts, characters)
    lengths = tokens["length"]
    fitting = (lengths >= MIN_LETTERS) & (lengths <= MAX_LETTERS)
    return Words(tokens, offsets).where(fitting & (tokens["shape"] & NUMBER == 0))


def whole_words(strings: Sequence[str], characters: np.ndarray) -> Words:
    """One word for each string that is exactly one word, and none for the others."""
    texts = Texts.of(strings)
    words = read_words(texts, characters)
    lengths = np.diff(texts.offsets)[owners_of(words.offsets)]
    return words.where(words.tokens["end"] - words.tokens["start"] == lengths)


def mention_texts(batch: Batch) -> Texts:
    """Each mention as a text of its own, so that its edges end a word."""
    offsets, positions = ranges(batch.starts, batch.ends - batch.starts)
    return Texts(batch.texts.points[positions], offsets)
