"""Compares each candidate's profile with the words around its mention, and with its passage."""

import numpy as np

from ...compiled import loop, step
from ...index import records
from ...index.records import KEYWORDS, NEAR_WIDTH, QUALIFIERS, TOPIC_WIDTH
from ..knowledge import Knowledge
from ..profiles import KEYWORD_SCALE, add_row
from ..reading import NEAR_SLOTS, Reading, near_feature
from .candidates import log1p

PASSAGE_TOKENS = 2000
CLOSE_TERMS, WIDE_TERMS = 5, 25  # On each side of a mention.
CLOSE_TOKENS = 20
_STEM_MASK = (1 << 14) - 1

# A text, or a part of a long one. Its mentions are `first:last`, and its tokens `low:high`.
PASSAGE = np.dtype([(name, np.int64) for name in ("first", "last", "low", "high")])


def split_passages(reading: Reading, mentions: np.ndarray) -> np.ndarray:
    """The PASSAGE records that have a mention. Those of one text are equally long."""
    passages = np.empty(len(mentions), PASSAGE)
    return passages[: _split(reading.offsets, mentions, passages)]


def compare_contexts(
    knowledge: Knowledge,
    reading: Reading,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill in the features that come from the candidates' profiles."""
    _compare(
        reading.tokens,
        reading.words,
        *knowledge.profiles(),
        *knowledge.vectors(),
        passages,
        mentions,
        offsets,
        entities,
        np.full((2, _STEM_MASK + 1), -1, np.int64),
        np.empty((4, TOPIC_WIDTH), np.float32),
        np.empty((4, TOPIC_WIDTH), np.int8),
        features,
    )


@step
def profile_of(entity: int, indexed: np.ndarray, own: np.ndarray) -> np.void:
    return indexed[entity] if entity < len(indexed) else own[entity - len(indexed)]


@step
def to_unit_bytes(sums: np.ndarray, units: np.ndarray, row: int) -> None:
    square = np.float32(1e-9)
    for column in range(TOPIC_WIDTH):
        square += sums[row, column] * sums[row, column]
    scale = np.float32(127) / np.sqrt(square)
    for column in range(TOPIC_WIDTH):
        units[row, column] = np.int8(np.rint(sums[row, column] * scale))


@step
def cosine(sense: np.ndarray, units: np.ndarray, row: int) -> float:
    total = np.int32(0)
    for column in range(len(sense)):
        total = np.int32(total + np.int32(sense[column]) * np.int32(units[row, column]))
    return np.float32(total) * np.float32(127**-2)


@loop
def _split(token_offsets: np.ndarray, mentions: np.ndarray, passages: np.ndarray) -> int:
    count, text, part = 0, -1, -1
    for i in range(len(mentions)):
        mention = mentions[i]
        low = token_offsets[mention.text]
        length = token_offsets[mention.text + 1] - low
        size = length // (length // PASSAGE_TOKENS + 1) + 1
        own_part = max(min(mention.first - low, length - 1), 0) // size
        if mention.text != text or own_part != part:
            text, part, passage = mention.text, own_part, passages[count]
            passage.first, passage.low = i, low + part * size
            passage.high = min(passage.low + size, low + length)
            count += 1
        passages[count - 1].last = i + 1
    return count


_NEAR, _CLOSE, _WIDE, _WHOLE = range(4)


@loop
def _compare(
    tokens: np.ndarray,
    words: np.ndarray,
    indexed: np.ndarray,
    own: np.ndarray,
    topic_vectors: np.ndarray,
    near_vectors: np.ndarray,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    stems: np.ndarray,
    sums: np.ndarray,
    units: np.ndarray,
    features: np.ndarray,
) -> None:
    """`stems[0]` has the passage's stems and `stems[1]` those read so far, as stem << 32 | token."""
    for passage in passages:
        low, high = passage.low, passage.high
        for column in range(TOPIC_WIDTH):
            sums[_WHOLE, column] = 0
        for position in range(low, high):
            if words[position].weight > 0:
                _note_stem(stems[0], tokens[position].stem, position)
                add_row(sums[_WHOLE], topic_vectors, words[position].row, np.float32(1))
        size, passed = log1p(np.float32(high - low)), low
        for i in range(passage.first, passage.last):
            if offsets[i] == offsets[i + 1]:
                continue
            first, last = np.int64(mentions[i].first), np.int64(mentions[i].last)
            while passed < min(last + CLOSE_TOKENS, high):
                if words[passed].weight > 0:
                    _note_stem(stems[1], tokens[passed].stem, passed)
                passed += 1
            _sum_context(
                tokens, words, topic_vectors, near_vectors, first, last, low, high, sums, units
            )
            name = (
                tokens[first].stem,
                tokens[min(first + 1, last - 1)].stem,
                tokens[max(last - 2, first)].stem,
                tokens[last - 1].stem,
            )
            total = near = close = wide = whole = keywords = close_keywords = np.float32(0)
            for row in range(offsets[i], offsets[i + 1]):
                profile, feature = profile_of(entities[row], indexed, own), features[row]
                _describe_entity(feature, profile)
                feature.passage_size, feature.has_vectors = size, len(topic_vectors) > 0
                feature.near = cosine(profile.near, units, _NEAR)
                feature.close_topic = cosine(profile.topic, units, _CLOSE)
                feature.wide_topic = cosine(profile.topic, units, _WIDE)
                feature.passage_topic = cosine(profile.topic, units, _WHOLE)
                _match_words(feature, profile, stems, name, low, max(low, first - CLOSE_TOKENS))
                total += profile.links
                near, close = max(near, feature.near), max(close, feature.close_topic)
                wide, whole = max(wide, feature.wide_topic), max(whole, feature.passage_topic)
                keywords = max(keywords, feature.keywords)
                close_keywords = max(close_keywords, feature.close_keywords)
            for row in range(offsets[i], offsets[i + 1]):
                feature = features[row]
                feature.entity_share /= total + 1
                feature.near_gap, feature.close_gap = (
                    near - feature.near,
                    close - feature.close_topic,
                )
                feature.wide_gap, feature.passage_gap = (
                    wide - feature.wide_topic,
                    whole - feature.passage_topic,
                )
                feature.keyword_gap = keywords - feature.keywords
                feature.close_keyword_gap = close_keywords - feature.close_keywords


@step
def _note_stem(stems: np.ndarray, stem: int, position: int) -> None:
    stems[stem & _STEM_MASK] = np.int64(stem) << 32 | position


@step
def _stands_from(stems: np.ndarray, table: int, stem: int, position: int) -> bool:
    return np.uint64(stems[table, stem & _STEM_MASK] - (stem << 32 | position)) < np.uint64(1 << 31)


@step
def _sum_context(
    tokens: np.ndarray,
    words: np.ndarray,
    topic_vectors: np.ndarray,
    near_vectors: np.ndarray,
    first: int,
    last: int,
    low: int,
    high: int,
    sums: np.ndarray,
    units: np.ndarray,
) -> None:
    """Set `units` to the senses that the mention's surroundings suggest, leaving its words out."""
    for column in range(TOPIC_WIDTH):
        sums[_NEAR, column] = sums[_CLOSE, column] = sums[_WIDE, column] = 0
    for slot in range(NEAR_SLOTS):
        row = near_feature(tokens, words, first, last, low, high, slot)
        add_row(sums[_NEAR, :NEAR_WIDTH], near_vectors, row, np.float32(1))
    for direction in (-1, 1):
        position, terms = first - 1 if direction < 0 else last, 0
        while low <= position < high and terms < WIDE_TERMS:
            if words[position].weight > 0:
                add_row(
                    sums[_CLOSE if terms < CLOSE_TERMS else _WIDE],
                    topic_vectors,
                    words[position].row,
                    np.float32(1),
                )
                terms += 1
            position += direction
    for column in range(TOPIC_WIDTH):
        sums[_WIDE, column] += sums[_CLOSE, column]
    for sign in (-1, 1):  # The sums are whole numbers, so taking words out and back in is exact.
        for position in range(first, min(last, high)):
            if words[position].weight > 0:
                add_row(sums[_WHOLE], topic_vectors, words[position].row, np.float32(sign))
        for row in range(4 if sign < 0 else 0):
            to_unit_bytes(sums, units, row)


@step
def _describe_entity(feature: np.void, profile: np.void) -> None:
    feature.entity_links, feature.entity_share = log1p(profile.links), profile.links
    feature.name_share = min(feature.links - feature.entity_links, 0)
    feature.contexts, feature.person = log1p(profile.contexts), profile.person
    feature.in_wikidata = profile.traits & records.IN_WIKIDATA > 0
    feature.has_article = profile.traits & records.HAS_ARTICLE > 0
    feature.described = profile.traits & records.DESCRIBED > 0
    feature.bracketed = profile.traits & records.BRACKETED_TITLE > 0
    feature.dated = profile.traits & records.DATED_TITLE > 0


@step
def _match_words(
    feature: np.void,
    profile: np.void,
    stems: np.ndarray,
    name: tuple[int, int, int, int],
    low: int,
    close: int,
) -> None:
    """The mention's own words, whose stems are `name`, fit every candidate and do not count."""
    total = found = nearby = best = 0
    for place in range(KEYWORDS):
        keyword = np.int64(profile.keywords[place])
        if not keyword:
            break
        stem, weight = keyword >> 8, keyword & 255
        total += weight
        if _stands_from(stems, 0, stem, low) and not _is_in(stem, name):
            found, best = found + weight, max(best, weight)
            nearby += weight * _stands_from(stems, 1, stem, close)
    feature.keywords = log1p(np.float32(found / KEYWORD_SCALE))
    feature.close_keywords = log1p(np.float32(nearby / KEYWORD_SCALE))
    feature.keyword_share, feature.best_keyword = found / (total + 50), best / KEYWORD_SCALE
    for place in range(QUALIFIERS):
        stem = np.int64(profile.qualifiers[place])
        if stem and not _is_in(stem, name):
            present = _stands_from(stems, 0, stem, low)
            feature.qualifiers_found += present
            feature.qualifiers_missing += not present
            feature.qualifiers_close += _stands_from(stems, 1, stem, close)


@step
def _is_in(stem: int, name: tuple[int, int, int, int]) -> bool:
    return (stem == name[0]) | (stem == name[1]) | (stem == name[2]) | (stem == name[3])
