"""Texts as tokens, with what the index knows of each word."""

from typing import NamedTuple

import numpy as np

from ..compiled import loop, step
from ..index.index import Index
from ..index.records import WORD
from ..index.tables import KeyTable, offsets_of
from .text import CAPITALISED, NUMBER, Texts, tokenize

UNKNOWN_WEIGHT = 0.8
UNKNOWN_GIVEN_NAME = 0.5

# A word that tells something: its row in the word vectors or -1, and stem << 8 | weight.
TERM = np.dtype([("row", np.int32), ("keyword", np.uint32)])

# The tokens next to a mention are described by slot (place) and by feature (word or shape).
NEAR_WORDS = 8000
NEAR_FEATURES = NEAR_WORDS + 4
NEAR_SLOTS = 8


class Reading(NamedTuple):
    """The TOKEN and WORD records of text i are `offsets[i]:offsets[i + 1]`."""

    points: np.ndarray
    tokens: np.ndarray
    words: np.ndarray
    offsets: np.ndarray


def read(texts: Texts, index: Index) -> Reading:
    return read_with(texts, index.characters, index.words)


def read_with(texts: Texts, characters: np.ndarray, vocabulary: KeyTable) -> Reading:
    tokens, offsets = tokenize(texts, characters)
    words = np.empty(len(tokens), WORD)
    _copy_words(tokens, vocabulary.records, vocabulary.find(tokens["key"]), words)
    return Reading(texts.points, tokens, words, offsets)


def terms_of(reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """The TERM records of a reading, and how many of them come before each token."""
    weights = reading.words["weight"]
    telling = weights > 0
    terms = np.empty(np.count_nonzero(telling), TERM)
    terms["row"] = reading.words["row"][telling]
    stems = reading.tokens["stem"][telling].astype(np.uint32)
    terms["keyword"] = stems << 8 | (weights[telling] * 255).astype(np.uint32)
    return terms, offsets_of(telling)


def token_ranges(
    reading: Reading, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The first token that each span touches, and the one after its last."""
    return (
        reading.tokens["end"].searchsorted(starts.astype(np.int32), "right"),
        reading.tokens["start"].searchsorted(ends.astype(np.int32)),
    )


@step
def near_feature(
    points: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
    first: int,
    last: int,
    low: int,
    high: int,
    slot: int,
) -> int:
    """The row in the near vectors for one slot of the mention `tokens[first:last]`.

    Slots 0 and 1 are the signs before and after it; the rest are three tokens on each side.
    """
    distance = max(slot // 2 - 1, 0)
    position = last + distance if slot % 2 else first - distance - 1
    if position < low or position >= high or first >= last:
        feature = NEAR_WORDS
    elif slot < 2:
        point = tokens[last - 1].end if slot else tokens[first].start - 1
        edge = tokens[position].start - 1 if slot else tokens[position].end
        if points[point] == ord(" ") and point != edge:
            point += 1 if slot else -1
        has_gap = point <= edge if slot else point >= edge
        feature = points[point] % NEAR_WORDS if has_gap else 0
    elif 0 <= words[position].row < NEAR_WORDS:
        feature = words[position].row
    else:
        shape = tokens[position].shape
        feature = NEAR_WORDS + (1 if shape & NUMBER else 2 if shape & CAPITALISED else 3)
    return slot * NEAR_FEATURES + feature


@loop
def _copy_words(
    tokens: np.ndarray, vocabulary: np.ndarray, rows: np.ndarray, words: np.ndarray
) -> None:
    for i in range(len(tokens)):
        row = rows[i]
        if row >= 0:
            words[i] = vocabulary[row]
        else:
            word = words[i]
            word.key, word.row, word.capitalised = tokens[i].key, -1, 1.0
            word.weight = UNKNOWN_WEIGHT if tokens[i].length > 1 else 0.0
            word.given_name = 0.0 if tokens[i].shape & NUMBER else UNKNOWN_GIVEN_NAME
