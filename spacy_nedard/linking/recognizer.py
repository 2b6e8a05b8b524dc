"""`lookup`: finds names with no tagger.

It takes the longest name of the index at each place, if its case, its place in the sentence and
its record as a link say that it is a name here. Capitalised words that belong together are then
joined, so that the "Darwin" in an unknown person's name is never a mention by itself.
"""

import numpy as np

from ..compiled import loop, step
from ..index.records import LAST_WORD, LOWER_CASE, STATED
from ..index.tables import find_row
from .batch import Batch
from .knowledge import Knowledge
from .reading import Reading, read
from .text import (
    ALL_CAPITALS,
    BROKEN,
    CAPITALISED,
    JOINED,
    NUMBER,
    OPENS_SENTENCE,
    SPACED,
    Texts,
    extend_key,
)

MAX_NAME_TOKENS = 10
MIN_LINK_RATE = 0.02  # Below it a word is capitalised for another reason, as a title is.
SURE_LINK_RATE = 0.2  # Asked of a name of an unusual shape.
GIVEN_NAME = 0.3

# How much a token's case tells. In a headline, or where nothing has a capital, it tells nothing.
_PLAIN, _HEADLINE, _CASELESS = range(3)
_PIECE = np.dtype([("first", np.int32), ("last", np.int32), ("kinds", np.int32)])
_UNKNOWN, _COMMON = -1, -2  # In place of kinds.


def find_names(knowledge: Knowledge, texts: Texts) -> Batch:
    """A batch of the names in `texts`, whether the index has them or not."""
    starts, ends = name_spans(knowledge, read(texts, knowledge.index))
    return Batch(
        texts, starts.searchsorted(texts.offsets), starts, ends, np.zeros(len(ends), np.int8)
    )


def name_spans(knowledge: Knowledge, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    """Where each name starts and ends, in order."""
    points, tokens, words, offsets = reading
    styles, pieces = np.empty(len(tokens), np.int8), np.empty(len(tokens), _PIECE)
    starts, ends = np.empty((2, len(tokens)), np.int64)
    tables = (*knowledge.index.names, *knowledge.own.layer().names, knowledge.index.characters)
    _mark_styles(tokens, words, offsets, styles)
    count = _find_pieces(points, tokens, words, styles, *tables, pieces)
    count = _join_pieces(points, tokens, words, styles, pieces[:count], starts, ends)
    return starts[:count], ends[:count]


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
def _mark_styles(
    tokens: np.ndarray, words: np.ndarray, offsets: np.ndarray, styles: np.ndarray
) -> None:
    for text in range(len(offsets) - 1):
        start, capitals = offsets[text], 0
        while start < offsets[text + 1]:
            end, lower, common = start, 0, 0
            while end == start or (
                end < offsets[text + 1] and not tokens[end].shape & OPENS_SENTENCE
            ):
                shape = tokens[end].shape
                capitals += shape & CAPITALISED and end > start
                if words[end].weight > 0 and not shape & NUMBER:
                    lower += not shape & CAPITALISED
                    common += words[end].capitalised < 0.3
                end += 1
            for position in range(start, end):
                styles[position] = _HEADLINE if common > 1 and not lower else _PLAIN
            start = end
        if not capitals:
            for position in range(offsets[text], offsets[text + 1]):
                styles[position] = _CASELESS


@step
def _is_name(
    name: np.void, tokens: np.ndarray, words: np.ndarray, first: int, last: int, style: int
) -> bool:
    """Whether `tokens[first:last + 1]`, which spell `name`, are used as that name."""
    opening, closing = tokens[first], tokens[last]
    opens_weakly, closes_weakly = words[first].weight == 0, words[last].weight == 0
    attested = name.links > 0 or name.kinds & STATED > 0
    if not opening.capitals and not closing.capitals:
        if name.kinds & LOWER_CASE:
            return first < last or not opens_weakly
        if opens_weakly or closes_weakly or (opening.shape | closing.shape) & NUMBER:
            return False
        proper = name.proper >= (0.8 if style == _CASELESS else 0.97)
        return (
            proper
            and attested
            and name.link_rate >= MIN_LINK_RATE
            and (first < last or name.seen >= 5)
        )
    if name.link_rate < MIN_LINK_RATE:
        return False
    case_is_forced = style == _HEADLINE or opening.shape & OPENS_SENTENCE > 0
    if first == last:
        if opening.shape & ALL_CAPITALS and style != _HEADLINE:
            return attested or not opens_weakly
        if opens_weakly:
            return False
        return (
            name.proper >= (0.3 if case_is_forced else 0.12)
            or name.link_rate >= SURE_LINK_RATE
            and not case_is_forced
        )
    if not opening.capitals or not closing.capitals:
        if opening.shape & NUMBER or closing.shape & NUMBER:
            dated = opens_weakly and opening.length > 2 or closes_weakly and closing.length > 2
            return not dated and attested and name.link_rate >= SURE_LINK_RATE / 2
        if not opening.capitals or closes_weakly and closing.shape & SPACED:
            return not opens_weakly and name.proper >= 0.5 and name.links > 1
        return (
            not opens_weakly
            and attested
            and name.proper >= 0.9
            and name.link_rate >= SURE_LINK_RATE
        )
    if case_is_forced and words[first].capitalised < 0.3 and opening.length > 1:
        return attested and name.proper >= 0.5 and (not opens_weakly or name.links > 1)
    for inner in range(first + 1, last):
        if not tokens[inner].capitals:
            return attested and name.link_rate >= SURE_LINK_RATE / 4
    return True


@loop
def _find_pieces(
    points: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
    styles: np.ndarray,
    names: np.ndarray,
    buckets: np.ndarray,
    own_names: np.ndarray,
    own_buckets: np.ndarray,
    characters: np.ndarray,
    pieces: np.ndarray,
) -> int:
    """Known names, and the other capitalised tokens."""
    count = first = 0
    while first < len(tokens):
        token, word, style = tokens[first], words[first], styles[first]
        found, kinds = -1, _UNKNOWN
        indexed = (
            token.capitals > 0
            or word.weight > 0
            and (word.capitalised > 0.1 or style == _CASELESS)
            or token.shape & NUMBER > 0
        )
        if indexed or len(own_names) or len(names) < 100_000:
            key = token.key
            for last in range(first, min(first + MAX_NAME_TOKENS, len(tokens))):
                if last > first:
                    if not goes_on(tokens, last) or last > first + 3 and not token.capitals:
                        break
                    key = extend_key(
                        key,
                        points,
                        np.int64(tokens[last].start),
                        np.int64(tokens[last].end),
                        characters,
                    )
                for layer in range(2 if len(own_names) else 1):
                    table = own_names if layer else names
                    row = find_row(table, own_buckets if layer else buckets, key)
                    if row >= 0 and _is_name(table[row], tokens, words, first, last, style):
                        found, kinds = last, table[row].kinds
        if found < 0 and token.shape & CAPITALISED and (word.weight > 0 or token.length == 1):
            found = first
            kinds = _UNKNOWN if word.capitalised >= 0.7 or token.length == 1 else _COMMON
        if found >= 0:
            pieces[count].first, pieces[count].last, pieces[count].kinds = first, found, kinds
            count += 1
        first = max(found, first) + 1
    return count


@step
def _follows(tokens: np.ndarray, words: np.ndarray, last: int, first: int) -> bool:
    """Whether token `first` follows `last` at once, or after a particle such as "van" or "al-"."""
    if first == last + 2 and tokens[last + 1].length <= 3 and words[last + 1].capitalised > 0.1:
        return goes_on(tokens, first - 1) and goes_on(tokens, first) and words[last + 1].weight > 0
    return first == last + 1 and goes_on(tokens, first)


@loop
def _join_pieces(
    points: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
    styles: np.ndarray,
    pieces: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
) -> int:
    count = here = 0
    while here < len(pieces):
        first, last, kinds = pieces[here].first, pieces[here].last, pieces[here].kinds
        here += 1
        is_initial = tokens[first].length == 1 and points[
            min(tokens[first].end, len(points) - 1)
        ] == ord(".")
        if kinds == _COMMON or first == last and tokens[first].length == 1 and not is_initial:
            continue
        personal = (
            words[first].given_name >= GIVEN_NAME or is_initial and first == last
        ) and not tokens[first].shape & ALL_CAPITALS
        while here < len(pieces) and _follows(tokens, words, last, pieces[here].first):
            piece = pieces[here]
            if not tokens[piece.first].capitals or not tokens[first].capitals:
                break
            common = words[piece.first].capitalised < 0.7 and tokens[piece.first].length > 1
            if personal and piece.first == piece.last and (first == last or not common):
                doubtful = words[first].row < 0 and tokens[first].shape & OPENS_SENTENCE > 0
                if first == last and doubtful and piece.kinds >= 0 and not piece.kinds & LAST_WORD:
                    break  # An unknown word may have its capital for opening the sentence.
                if common and styles[first] == _HEADLINE:
                    break
            elif common and piece.first == piece.last and styles[first] != _HEADLINE:
                if _precedes_person(tokens, words, pieces, here):
                    break  # As "Chairman" does in "Microsoft Chairman Bill Gates".
            else:
                break
            last = piece.last
            here += 1
        if first < last or tokens[first].length > 1:
            end = tokens[last].end
            dotted = (
                first < last
                and tokens[last].length == 1
                and points[tokens[last].start - 1] == ord(".")
            )
            if dotted and end < len(points) and points[end] == ord("."):
                end += 1
            starts[count], ends[count] = tokens[first].start, end
            count += 1
    return count


@step
def _precedes_person(tokens: np.ndarray, words: np.ndarray, pieces: np.ndarray, here: int) -> bool:
    for later in range(here + 1, min(here + 5, len(pieces))):
        if not _follows(tokens, words, pieces[later - 1].last, pieces[later].first):
            break
        if words[pieces[later].first].given_name >= GIVEN_NAME:
            return True
    return False
