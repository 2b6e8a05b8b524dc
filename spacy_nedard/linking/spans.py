"""The runs of tokens that could be names, with their keys."""

import numpy as np

from ..compiled import loop, step
from .text import ALL_CAPITALS, BROKEN, CAPITALISED, JOINED, OPENS_SENTENCE, SPACED, extend_key

MAX_NAME_TOKENS = 10
LOWER_NAME_TOKENS = 4  # The most that follow each other with no capital.

SPAN = np.dtype([("key", np.int64), ("first", np.int32), ("last", np.int32)])  # `last` included.


def spell_spans(
    points: np.ndarray,
    tokens: np.ndarray,
    reaches: np.ndarray,
    closers: np.ndarray,
    characters: np.ndarray,
) -> np.ndarray:
    """SPAN records, in order, for runs of up to `reaches[i]` tokens from i to one of `closers`."""
    spans = np.empty(reaches.sum(dtype=np.int64), SPAN)
    return spans[: _spell_spans(points, tokens, reaches, closers, characters, spans)]


@step
def key_of(
    points: np.ndarray, tokens: np.ndarray, first: int, last: int, characters: np.ndarray
) -> int:
    """The key of `tokens[first:last]`."""
    start, end = np.int64(tokens[first].end), np.int64(tokens[last - 1].end)
    return extend_key(tokens[first].key, points, start, end, characters)


@step
def goes_on(tokens: np.ndarray, position: int) -> bool:
    """Whether a name can run from the token before `position` into it."""
    shape, before = tokens[position].shape, tokens[position - 1]
    if shape & BROKEN:
        return False
    if shape & OPENS_SENTENCE and shape & SPACED:  # As in "St. Louis" and "John F. Kennedy".
        return before.length <= 2 and before.shape & (CAPITALISED | ALL_CAPITALS) == CAPITALISED
    return not (shape & JOINED and shape & SPACED) or tokens[position].start - before.end <= 3


@loop
def _spell_spans(
    points: np.ndarray,
    tokens: np.ndarray,
    reaches: np.ndarray,
    closers: np.ndarray,
    characters: np.ndarray,
    spans: np.ndarray,
) -> int:
    count = 0
    for first in range(len(tokens)):
        key, lower = tokens[first].key, 0
        for last in range(first, min(first + reaches[first], len(tokens))):
            token = tokens[last]
            if last > first:
                lower = 0 if token.capitals else lower + 1
                if lower == LOWER_NAME_TOKENS or not goes_on(tokens, last):
                    break
                key = extend_key(
                    key, points, np.int64(token.start), np.int64(token.end), characters
                )
            spans[count].key, spans[count].first, spans[count].last = key, first, last
            count += closers[last]
    return count
