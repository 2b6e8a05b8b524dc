"""Ties surnames, first names and acronyms to the longer name in their text."""

import numpy as np

from ...compiled import Record, loop, step
from ...index.characters import LETTER
from ..reading import Reading
from ..recognizer import GIVEN_NAME
from ..spans import key_of
from ..text import (
    ALL_CAPITALS,
    CAPITALISED,
    EMPTY_KEY,
    add_letter,
    describe,
)
from .records import (
    ANTECEDENT,
    BY_DEFINITION,
    BY_FIRST_WORDS,
    BY_GIVEN_NAME,
    BY_INITIALS,
    BY_LAST_WORDS,
    BY_SURNAME,
    CORE,
    EXACT,
    FALLBACK,
    UNRELATED,
)


def tie_antecedents(reading: Reading, characters: np.ndarray, mentions: np.ndarray) -> None:
    """Fill in each mention's antecedent, and then its group."""
    table = np.empty((16 << len(mentions).bit_length(), 2), np.int64)
    _find_antecedents(*reading[:3], characters, table, mentions)


@step
def find_slot(table: np.ndarray, mask: int, key: int) -> int:
    """The row of an open hash table (key, value) that holds `key`, or the free one for it."""
    slot = (key >> 32) & mask
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + 1) & mask
    return slot


@step
def clear_table(table: np.ndarray, entries: int) -> int:
    """Make room for so many entries, and return the mask for `find_slot`."""
    size = 2
    while size < 2 * entries:
        size *= 2
    for slot in range(size):
        table[slot, 0] = table[slot, 1] = 0
    return size - 1


@step
def _offer(
    table: np.ndarray, mask: int, key: int, mention: int, relation: int, latest: int
) -> None:
    """Note a short form of a mention, unless a stronger tie has it."""
    slot = find_slot(table, mask, key)
    if relation + latest > table[slot, 1] & 7:
        table[slot, 0], table[slot, 1] = key, mention << 3 | relation


@loop
def _find_antecedents(
    points: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
    characters: np.ndarray,
    table: np.ndarray,
    mentions: np.ndarray,
) -> None:
    """Tie each mention to the latest longer name that it shortens, or else to the next."""
    low = 0
    while low < len(mentions):
        high = low
        while high < len(mentions) and mentions[high].text == mentions[low].text:
            high += 1
        mask = clear_table(table, 6 * (high - low))
        for latest in range(2):
            for i in range(low, high):
                mention = mentions[i]
                first, last = np.int64(mention.first), np.int64(mention.last)
                if latest and last > first:
                    _follow(tokens, table, mask, mentions, i)
                if (
                    last - first < 2
                    or last - first > 12
                    or words[first].capitalised < 0.5
                    and not tokens[first].capitals
                ):
                    continue
                personal = mention.person >= GIVEN_NAME
                opening = BY_GIVEN_NAME if personal else BY_FIRST_WORDS
                closing = BY_SURNAME if personal else BY_LAST_WORDS
                for count in range(1, min(int(last - first), 3)):
                    _offer(
                        table,
                        mask,
                        key_of(points, tokens, first, first + count, characters),
                        i,
                        opening,
                        latest,
                    )
                    _offer(
                        table,
                        mask,
                        key_of(points, tokens, last - count, last, characters),
                        i,
                        closing,
                        latest,
                    )
                initials = np.int64(EMPTY_KEY)
                for position in range(first, last):
                    if tokens[position].shape & CAPITALISED:
                        letter = describe(points[tokens[position].start], characters) & LETTER
                        initials = add_letter(initials, letter)
                _offer(table, mask, initials, i, BY_INITIALS + np.int64(0), latest)
                if i + 1 < high and _defines(points, tokens, mention, mentions[i + 1]):
                    _offer(
                        table,
                        mask,
                        mentions[i + 1].keys[EXACT],
                        i,
                        BY_DEFINITION + np.int64(0),
                        latest,
                    )
        low = high
    for i in range(len(mentions)):
        keys = mentions[i].keys
        mentions[i].group = add_letter(
            add_letter(keys[EXACT], keys[ANTECEDENT]), keys[CORE] ^ keys[FALLBACK]
        )


@step
def _defines(points: np.ndarray, tokens: np.ndarray, name: Record, short: Record) -> bool:
    """Whether the text reads "Name Of Thing (NOT)"."""
    if short.last - short.first != 1 or not name.end < short.start <= name.end + 3:
        return False
    acronym = tokens[short.first]
    return (
        points[short.start - 1] == ord("(")
        and acronym.shape & ALL_CAPITALS > 0
        and acronym.length <= name.last - name.first + 2
        and points[acronym.start] == points[tokens[name.first].start]
        and name.person < 0.7
    )


@step
def _follow(tokens: np.ndarray, table: np.ndarray, mask: int, mentions: np.ndarray, i: int) -> None:
    mention = mentions[i]
    entry = table[find_slot(table, mask, mention.keys[CORE] or mention.keys[EXACT]), 1]
    relation, longer = entry & 7, mentions[entry >> 3]
    if relation == UNRELATED or longer.keys[EXACT] == mention.keys[EXACT]:
        return
    token = tokens[mention.first]
    if (
        relation in (BY_INITIALS, BY_DEFINITION)
        and token.capitals != (1 << min(token.length, 31)) - 1
    ):
        return
    if token.capitals or not tokens[longer.first].capitals:
        mention.antecedent, mention.relation = entry >> 3, relation
        mention.keys[ANTECEDENT], mention.antecedent_person = longer.keys[EXACT], longer.person
