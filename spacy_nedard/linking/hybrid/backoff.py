"""For a name that the index lacks, the most of its words that do make a known name."""

import numpy as np

from ...compiled import Record, loop, step
from ...index.index import Index
from ...index.tables import find_row
from ..reading import Reading
from ..spans import key_of
from ..text import EMPTY_KEY, add_letter, extend_key
from .records import BACKOFF, CORE, EXACT

MAX_DROPPED = 4
_OF = tuple(b"of")


def add_backoffs(index: Index, reading: Reading, mentions: np.ndarray) -> None:
    _add_backoffs(reading.points, reading.tokens, index.characters, *index.names, mentions)


@loop
def _add_backoffs(
    points: np.ndarray,
    tokens: np.ndarray,
    characters: np.ndarray,
    names: np.ndarray,
    buckets: np.ndarray,
    mentions: np.ndarray,
) -> None:
    """Tries another order of the words, then runs of two or more of them, the longest first."""
    for mention in mentions:
        first, last = np.int64(mention.first), np.int64(mention.last)
        if mention.given < 0 or last - first < 2:
            continue
        if find_row(names, buckets, mention.keys[CORE] or mention.keys[EXACT]) >= 0:
            continue
        key = _reordered(points, tokens, first, last, characters)
        if find_row(names, buckets, key) >= 0:
            _note(mention, key, np.int64(0), np.int64(0))
        for dropped in range(1, min(int(last - first) - 2, MAX_DROPPED) + 1):
            for head in range(dropped, -1, -1):
                start, stop = first + head, last - dropped + head
                opens_well = tokens[start].capitals or not tokens[first].capitals
                if opens_well and not mention.keys[BACKOFF]:
                    key = key_of(points, tokens, start, stop, characters)
                    if find_row(names, buckets, key) >= 0:
                        _note(mention, key, head, dropped - head)


@step
def _note(mention: Record, key: int, head: int, tail: int) -> None:
    mention.keys[BACKOFF], mention.dropped_head, mention.dropped_tail = key, head, tail


@step
def _reordered(
    points: np.ndarray, tokens: np.ndarray, first: int, last: int, characters: np.ndarray
) -> int:
    """The key of "Oklahoma Senate" for "Senate of Oklahoma", and the other way round."""
    start, end = np.int64(tokens[first].start), np.int64(tokens[last - 1].end)
    for middle in range(first + 1, last - 1):
        word = tokens[middle]
        if word.length == 2 and (points[word.start], points[word.start + 1]) == _OF:
            key = extend_key(np.int64(EMPTY_KEY), points, np.int64(word.end), end, characters)
            return extend_key(key, points, start, np.int64(word.start), characters)
    key = tokens[last - 1].key
    for letter in _OF:
        key = add_letter(key, letter)
    return extend_key(key, points, start, np.int64(tokens[last - 1].start), characters)
