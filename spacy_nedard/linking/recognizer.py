"""`lookup`: finds names with no tagger.

It takes the longest name of the index at each place, if its case, its place in the sentence and
its record as a link say that it is a name here. Capitalised words that belong together are then
joined, so that the "Darwin" in an unknown person's name is never a mention by itself.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import Record, loop, step
from ..index.records import LAST_WORD, LOWER_CASE, STATED
from .batch import Batch
from .knowledge import Knowledge
from .reading import Reading, read
from .spans import LOWER_NAME_TOKENS, MAX_NAME_TOKENS, goes_on, spell_spans
from .text import (
    ALL_CAPITALS,
    CAPITALISED,
    NUMBER,
    OPENS_SENTENCE,
    SPACED,
    Texts,
)

MIN_LINK_RATE = 0.02  # Below it a word is capitalised for another reason, as a title is.
SURE_LINK_RATE = 0.2  # Asked of a name of an unusual shape.
GIVEN_NAME = 0.3

# How much a token's case tells. In a headline, or where nothing has a capital, it tells nothing.
_PLAIN, _HEADLINE, _CASELESS = range(3)
_PIECE = np.dtype([("first", np.int32), ("last", np.int32), ("kinds", np.int32)])
_UNKNOWN, _COMMON = -1, -2  # In place of kinds.


class Survey(NamedTuple):
    """Some texts as words, and where each name in them starts and ends, in order."""

    reading: Reading
    starts: np.ndarray
    ends: np.ndarray


def find_names(knowledge: Knowledge, texts: Texts) -> Batch:
    """A batch of the names in `texts`, whether the index has them or not."""
    _, starts, ends = survey(knowledge, texts)
    hints = np.zeros(len(ends), np.int8)
    return Batch(texts, starts.searchsorted(texts.offsets), starts, ends, hints)


def survey(knowledge: Knowledge, texts: Texts) -> Survey:
    """Worked out once, though the finder and the ranker both ask."""
    if knowledge not in texts.notes:
        texts.notes[knowledge] = _survey(knowledge, read(texts, knowledge.index))
    return texts.notes[knowledge]


def _survey(knowledge: Knowledge, reading: Reading) -> Survey:
    points, tokens, words, offsets = reading
    (styles, reaches), pieces = np.empty((2, len(tokens)), np.int8), np.empty(len(tokens), _PIECE)
    starts, ends = np.empty((2, len(tokens)), np.int64)
    closers = np.empty(len(tokens), bool)
    _mark_styles(tokens, words, offsets, styles)
    _choose_edges(tokens, words, styles, knowledge.has_lower_case_names(), reaches, closers)
    spans = spell_spans(points, tokens, reaches, closers, knowledge.index.characters)
    spans, names = knowledge.known_names(spans)
    count = _find_pieces(tokens, words, styles, spans, names, pieces)
    count = _join_pieces(points, tokens, words, styles, pieces[:count], starts, ends)
    return Survey(reading, starts[:count], ends[:count])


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
    name: Record, tokens: np.ndarray, words: np.ndarray, first: int, last: int, style: int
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
def _choose_edges(
    tokens: np.ndarray,
    words: np.ndarray,
    styles: np.ndarray,
    any_word: bool,
    reaches: np.ndarray,
    closers: np.ndarray,
) -> None:
    """How many tokens a name that opens at each token may have, and if one may close there."""
    for i in range(len(tokens)):
        word = words[i]
        named = word.weight > 0 and (word.capitalised > 0.1 or styles[i] == _CASELESS)
        opens = named or any_word or tokens[i].shape & NUMBER > 0
        reaches[i] = MAX_NAME_TOKENS if tokens[i].capitals else LOWER_NAME_TOKENS * opens
        is_filler = word.weight == 0 and tokens[i].shape & (SPACED | NUMBER) == SPACED
        closers[i] = any_word or tokens[i].capitals > 0 or not is_filler


@loop
def _find_pieces(
    tokens: np.ndarray,
    words: np.ndarray,
    styles: np.ndarray,
    spans: np.ndarray,
    names: np.ndarray,
    pieces: np.ndarray,
) -> int:
    """The longest usable name at each place, and the other capitalised tokens."""
    count = first = here = 0
    while first < len(tokens):
        token, word = tokens[first], words[first]
        found, kinds = -1, _UNKNOWN
        while here < len(spans) and spans[here].first <= first:
            last = int(spans[here].last)
            is_longer = spans[here].first == first and last > found
            if is_longer and _is_name(names[here], tokens, words, first, last, styles[first]):
                found, kinds = last, names[here].kinds
            here += 1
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
        first, last, kinds = np.int64(pieces[here].first), pieces[here].last, pieces[here].kinds
        here += 1
        spelt_out = _long_form(points, tokens, first)
        if spelt_out:
            starts[count], ends[count] = tokens[first].start, tokens[spelt_out].end
            count += 1
            while here < len(pieces) and pieces[here].first <= spelt_out:
                here += 1
            continue
        is_initial = tokens[first].length == 1 and points[
            min(tokens[first].end, len(points) - 1)
        ] == ord(".")
        if kinds == _COMMON or first == last and tokens[first].length == 1 and not is_initial:
            continue
        if first == last and _is_title(tokens, words, pieces, here):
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
def _is_title(tokens: np.ndarray, words: np.ndarray, pieces: np.ndarray, after: int) -> bool:
    """Whether the word before `pieces[after]` is an everyday noun, as in "Senator Ada Hill"."""
    title = pieces[after - 1].first
    if after == len(pieces) or pieces[after].first != title + 1 or not goes_on(tokens, title + 1):
        return False
    is_everyday = words[title].capitalised < 0.8 and words[title].given_name < GIVEN_NAME
    is_named = tokens[title + 1].capitals > 0 and words[title + 1].given_name >= GIVEN_NAME
    return is_everyday and is_named and not tokens[title].shape & ALL_CAPITALS


@step
def _long_form(points: np.ndarray, tokens: np.ndarray, first: int) -> int:
    """The last token of a name that its initials follow in brackets, or 0 if there is none."""
    for after in range(first + 1, min(first + MAX_NAME_TOKENS, len(tokens))):
        if not goes_on(tokens, after):
            short, letter = tokens[after], tokens[after].start
            if not short.shape & ALL_CAPITALS or points[letter - 1] != ord("("):
                return 0
            for position in range(first, after):
                if tokens[position].capitals or not first < position < after - 1:
                    if letter == short.end or points[letter] != points[tokens[position].start]:
                        return 0
                    letter += 1
            return after - 1 if letter == short.end else 0
    return 0


@step
def _precedes_person(tokens: np.ndarray, words: np.ndarray, pieces: np.ndarray, here: int) -> bool:
    for later in range(here + 1, min(here + 5, len(pieces))):
        if not _follows(tokens, words, pieces[later - 1].last, pieces[later].first):
            break
        if words[pieces[later].first].given_name >= GIVEN_NAME:
            return True
    return False
