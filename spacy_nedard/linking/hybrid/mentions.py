"""The mentions of a batch and the names around them, and what their own words say."""

from typing import NamedTuple

import numpy as np

from ...compiled import Record, loop, step
from ...index.tables import owners_of
from ..batch import PERSON, Batch
from ..knowledge import Knowledge
from ..naming import ARTICLES, SUFFIXES
from ..reading import Reading, token_ranges
from ..recognizer import GIVEN_NAME, survey
from ..spans import key_of
from ..text import (
    EMPTY_KEY,
    JOINED,
    SPACED,
    add_letter,
    extend_key,
    name_keys,
    spelling,
)
from .antecedents import tie_antecedents
from .backoff import add_backoffs
from .records import (
    CORE,
    EXACT,
    FALLBACK,
    MENTION,
    QUALIFIED,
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
    mentions["first"], mentions["last"] = token_ranges(reading, mentions["start"], mentions["end"])
    order[order >= len(batch)] = -1
    mentions["given"] = order
    if np.count_nonzero(batch.hints):
        mentions["person"] = np.append(batch.hints == PERSON, False)[mentions["given"]]
    characters = knowledge.index.characters
    _read_mentions(*reading[:3], characters, *affixes, mentions)
    tie_antecedents(reading, characters, mentions)
    add_backoffs(knowledge.index, reading, mentions)
    return reading, mentions


@step
def _is_one_of(key: int, keys: np.ndarray) -> bool:
    found = False
    for i in range(len(keys)):
        found |= keys[i] == key
    return found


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
            mention.keys[CORE] = key_of(points, tokens, first, last, characters)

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
            mention.keys[FALLBACK] = key_of(points, tokens, named, last, characters)
        elif points[end - 1] == ord("s") and tokens[last - 1].length > 3:
            had_y = points[end - 3] == ord("i") and points[end - 2] == ord("e")
            key = extend_key(np.int64(EMPTY_KEY), points, start, end - 1 - 2 * had_y, characters)
            mention.keys[FALLBACK] = add_letter(key, np.int64(ord("y"))) if had_y else key


@step
def _qualifies(after: Record, mention: Record) -> bool:
    """Whether the two may be one name, as in "Paris, Texas"."""
    return after.text == mention.text and 0 < after.start - mention.end <= 2
