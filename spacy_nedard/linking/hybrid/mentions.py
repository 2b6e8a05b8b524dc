"""What a mention's own words say, and which longer name in its text it may be short for."""

from typing import NamedTuple

import numpy as np

from ...compiled import Record, loop, step
from ...index.characters import LETTER
from ...index.tables import owners_of
from ..batch import PERSON, Batch
from ..knowledge import Knowledge
from ..naming import ARTICLES, SUFFIXES
from ..reading import Reading, token_ranges
from ..recognizer import GIVEN_NAME, survey
from ..text import (
    ALL_CAPITALS,
    CAPITALISED,
    EMPTY_KEY,
    JOINED,
    SPACED,
    add_letter,
    describe,
    extend_key,
    name_keys,
    spelling,
)

# The names under which a mention's candidates are looked up.
KEYS = 5
EXACT, CORE, FALLBACK, ANTECEDENT, QUALIFIED = range(KEYS)
# How a mention shortens its antecedent, the weakest tie first.
UNRELATED, BY_LAST_WORDS, BY_FIRST_WORDS, BY_INITIALS, BY_GIVEN_NAME, BY_SURNAME, BY_DEFINITION = (
    range(7)
)

MENTION = np.dtype(
    [
        ("keys", np.int64, KEYS),  # 0 where there is no such name.
        ("group", np.int64),  # Equal for mentions that have the same candidates.
        ("start", np.int64),
        ("end", np.int64),
        ("text", np.int32),
        ("first", np.int32),  # Its tokens, without an article, a possessive or a company suffix.
        ("last", np.int32),
        ("given", np.int32),  # Its place in the batch; -1 for a name found only as context.
        ("antecedent", np.int32),
        ("relation", np.int32),
        ("spelling", np.int32),
        ("person", np.float32),  # From 0 to 1: how much it looks like a person's full name.
        ("antecedent_person", np.float32),
    ]
)


class Affixes(NamedTuple):
    """Keys of the words that may stand around a name and are no part of it."""

    articles: np.ndarray
    suffixes: np.ndarray

    @classmethod
    def of(cls, characters: np.ndarray) -> "Affixes":
        return cls(name_keys(ARTICLES, characters), name_keys(SUFFIXES, characters))


def gather_mentions(
    knowledge: Knowledge, batch: Batch, affixes: Affixes
) -> tuple[Reading, np.ndarray]:
    """The texts as words, and MENTION records in their order: the batch's, and the other names."""
    reading, starts, ends = survey(knowledge, batch.texts)
    order = batch.starts.argsort(kind="stable")
    reach = np.concatenate([[0], np.maximum.accumulate(batch.ends[order])])
    free = reach[batch.starts[order].searchsorted(ends)] <= starts
    texts = batch.texts.offsets.searchsorted(starts[free], "right") - 1
    texts = np.concatenate([owners_of(batch.offsets), texts])
    starts = np.concatenate([batch.starts, starts[free]])
    ends = np.concatenate([batch.ends, ends[free]])
    order = np.lexsort((ends, starts, texts))

    mentions = np.zeros(len(order), MENTION)
    mentions["start"], mentions["end"], mentions["text"] = starts[order], ends[order], texts[order]
    mentions["first"], mentions["last"] = token_ranges(reading, starts[order], ends[order])
    mentions["given"] = np.where(order < len(batch), order, -1)
    if batch.hints.any():
        mentions["person"] = np.append(batch.hints == PERSON, False)[mentions["given"]]
    characters = knowledge.index.characters
    _read_mentions(*reading[:3], characters, *affixes, mentions)
    table = np.empty((16 << len(mentions).bit_length(), 2), np.int64)
    _find_antecedents(*reading[:3], characters, table, mentions)
    return reading, mentions


@step
def _is_one_of(key: int, keys: np.ndarray) -> bool:
    found = False
    for i in range(len(keys)):
        found |= keys[i] == key
    return found


@step
def _key_of(
    points: np.ndarray, tokens: np.ndarray, first: int, last: int, characters: np.ndarray
) -> int:
    start, end = np.int64(tokens[first].end), np.int64(tokens[last - 1].end)
    return extend_key(tokens[first].key, points, start, end, characters)


@loop
def _read_mentions(
    points: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
    characters: np.ndarray,
    articles: np.ndarray,
    suffixes: np.ndarray,
    mentions: np.ndarray,
) -> None:
    for i in range(len(mentions)):
        mention = mentions[i]
        first, last = np.int64(mention.first), np.int64(mention.last)
        exact = extend_key(np.int64(EMPTY_KEY), points, mention.start, mention.end, characters)
        mention.keys[EXACT], mention.antecedent = exact, -1
        mention.spelling = spelling(points, mention.start, mention.end, characters)
        if last <= first:
            mention.last = first
            continue
        whole, closing = last - first, tokens[last - 1]
        if (
            whole > 1
            and closing.length == 1
            and closing.shape & (JOINED | SPACED) == JOINED
            and points[closing.start] | 32 == ord("s")
            and points[closing.start - 1] != ord(".")
        ):
            last -= 1
        if (
            last - first > 1
            and _is_one_of(tokens[first].key, articles)
            and (tokens[first].key == articles[0] or not tokens[first].capitals)
        ):
            first += 1
        while last - first > 1 and _is_one_of(tokens[last - 1].key, suffixes):
            last -= 1
        mention.first, mention.last = first, last
        if last - first < whole:
            mention.keys[CORE] = _key_of(points, tokens, first, last, characters)

        if i + 1 < len(mentions) and _qualifies(mentions[i + 1], mention):
            after = mentions[i + 1]
            mention.keys[QUALIFIED] = extend_key(exact, points, after.start, after.end, characters)

        start, end = np.int64(tokens[first].start), np.int64(tokens[last - 1].end)
        named = first  # Past a title such as "President".
        while (
            named < last - 1
            and words[named].given_name < GIVEN_NAME
            and words[named].capitalised < 0.7
        ):
            named += 1
        if 2 <= last - named <= 4 and (tokens[last - 1].capitals or not tokens[named].capitals):
            given_name = words[named].given_name if tokens[named].length > 1 else 0.7
            mention.person = max(mention.person, given_name)
        if mention.person >= GIVEN_NAME and last - named > 2:
            start, end = np.int64(tokens[last - 1].start), np.int64(tokens[last - 1].end)
            mention.keys[FALLBACK] = extend_key(tokens[named].key, points, start, end, characters)
        elif named > first and last - first <= 5 and words[last - 1].capitalised >= 0.7:
            mention.keys[FALLBACK] = _key_of(points, tokens, named, last, characters)
        elif points[end - 1] == ord("s") and tokens[last - 1].length > 3:
            had_y = points[end - 3] == ord("i") and points[end - 2] == ord("e")
            key = extend_key(np.int64(EMPTY_KEY), points, start, end - 1 - 2 * had_y, characters)
            mention.keys[FALLBACK] = add_letter(key, np.int64(ord("y"))) if had_y else key


@step
def _qualifies(after: Record, mention: Record) -> bool:
    """Whether the two may be one name, as in "Paris, Texas"."""
    return after.text == mention.text and 0 < after.start - mention.end <= 2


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
                        _key_of(points, tokens, first, first + count, characters),
                        i,
                        opening,
                        latest,
                    )
                    _offer(
                        table,
                        mask,
                        _key_of(points, tokens, last - count, last, characters),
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
