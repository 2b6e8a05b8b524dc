"""Compares each candidate's senses with the words around its mention, and with its passage."""

from typing import Any

import numpy as np

from ...compiled import Record, loop, step
from ...index import records
from ...index.records import NEAR_WIDTH, TOPIC_WIDTH
from ...lanes import dot, load, prefetch, store, zeros
from ..knowledge import Knowledge
from ..reading import NEAR_SLOTS, Reading, near_feature
from .candidates import log1p

PASSAGE_TOKENS = 2000
CLOSE_TERMS, WIDE_TERMS = 5, 25  # On each side of a mention.
AHEAD = 6  # Rows whose profiles are on their way from memory.

# A text, or a part of a long one. Its mentions are `first:last`, and its tokens `low:high`.
PASSAGE = np.dtype([(name, np.int64) for name in ("first", "last", "low", "high")])


def split_passages(reading: Reading, mentions: np.ndarray) -> np.ndarray:
    """The PASSAGE records that have a mention. Those of one text are equally long."""
    passages = np.empty(len(mentions), PASSAGE)
    return passages[: _split(reading.offsets, mentions, passages)]


def compare_senses(
    knowledge: Knowledge,
    reading: Reading,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill in the features of the senses, and the plain facts of the candidates' profiles."""
    longest = min(len(reading.tokens), PASSAGE_TOKENS) + 2
    _compare(
        *reading[:3],
        *knowledge.profiles(),
        *knowledge.vectors(),
        passages,
        mentions,
        offsets,
        entities,
        np.empty(longest, np.int64),
        np.empty((longest, TOPIC_WIDTH), np.float32),
        features,
    )


@step
def profile_of(entity: int, indexed: np.ndarray, own: np.ndarray) -> Record:
    return indexed[entity] if entity < len(indexed) else own[entity - len(indexed)]


@step
def for_cosines(vector: Any) -> Any:
    """Scale some lanes so that their dot product with a stored sense is the cosine."""
    return vector * (np.float32(1 / 127) / np.sqrt(dot(vector, vector) + np.float32(1e-3)))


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


@step
def _sum_terms(words: np.ndarray, vectors: np.ndarray, before: np.ndarray, sums: np.ndarray) -> int:
    """Note how many terms come `before` each word, and the running `sums` of their vectors."""
    count, total = 0, zeros(TOPIC_WIDTH)
    store(sums[0], total)
    for i in range(len(words)):
        prefetch(vectors, words[min(i + 16, len(words) - 1)].row)
        before[i] = count
        if words[i].weight > 0:
            if 0 <= words[i].row < len(vectors):
                total += load(vectors[words[i].row], TOPIC_WIDTH)
            count += 1
            store(sums[count], total)
    before[len(words)] = count
    return count


@step
def _window(sums: np.ndarray, terms: int, start: int, end: int, reach: int) -> Any:
    """The terms within `reach` of `start:end`, without those. Whole numbers add up exactly."""
    left = load(sums[start], TOPIC_WIDTH) - load(sums[max(start - reach, 0)], TOPIC_WIDTH)
    right = load(sums[min(end + reach, terms)], TOPIC_WIDTH) - load(sums[end], TOPIC_WIDTH)
    return for_cosines(left + right)


@loop
def _compare(
    points: np.ndarray,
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
    before: np.ndarray,
    sums: np.ndarray,
    features: np.ndarray,
) -> None:
    for passage in passages:
        low, high = passage.low, passage.high
        terms = _sum_terms(words[low:high], topic_vectors, before, sums)
        size, capitals = log1p(np.float32(high - low)), 0
        for position in range(low, high):
            capitals += tokens[position].capitals > 0
        cased = 0 < capitals < high - low
        for i in range(passage.first, passage.last):
            if offsets[i] == offsets[i + 1]:
                continue
            first, last = np.int64(mentions[i].first), np.int64(mentions[i].last)
            beside = zeros(NEAR_WIDTH)
            for slot in range(NEAR_SLOTS if len(near_vectors) else 0):
                row = near_feature(points, tokens, words, first, last, low, high, slot)
                beside += load(near_vectors[row], NEAR_WIDTH)
            beside = for_cosines(beside)
            start, end = before[first - low], before[min(last, high) - low]
            close = _window(sums, terms, start, end, np.int64(CLOSE_TERMS))
            wide = _window(sums, terms, start, end, np.int64(WIDE_TERMS))
            whole = _window(sums, terms, start, end, terms)
            links = top_near = top_close = top_wide = top_whole = np.float32(0)
            for row in range(offsets[i], offsets[i + 1]):
                prefetch(indexed, entities[min(row + AHEAD, len(entities) - 1)])
                profile, feature = profile_of(entities[row], indexed, own), features[row]
                _describe_entity(feature, profile)
                feature.passage_size, feature.cased = size, cased
                topic = load(profile.topic, TOPIC_WIDTH)
                feature.near = dot(load(profile.near, NEAR_WIDTH), beside)
                feature.close_topic, feature.wide_topic = dot(topic, close), dot(topic, wide)
                feature.passage_topic = dot(topic, whole)
                links += profile.links
                top_near, top_wide = max(top_near, feature.near), max(top_wide, feature.wide_topic)
                top_close = max(top_close, feature.close_topic)
                top_whole = max(top_whole, feature.passage_topic)
            for row in range(offsets[i], offsets[i + 1]):
                feature = features[row]
                feature.entity_share /= links + np.float32(1)
                feature.near_gap = top_near - feature.near
                feature.close_gap = top_close - feature.close_topic
                feature.wide_gap = top_wide - feature.wide_topic
                feature.passage_gap = top_whole - feature.passage_topic


@step
def _describe_entity(feature: Record, profile: Record) -> None:
    unit = np.float32(1 / 255)
    feature.entity_links, feature.entity_share = log1p(profile.links), profile.links
    feature.name_share = min(feature.links - feature.entity_links, np.float32(0))
    feature.contexts, feature.person = log1p(profile.contexts), profile.person * unit
    feature.topic_focus, feature.near_focus = profile.topic_focus * unit, profile.near_focus * unit
    feature.in_wikidata = profile.traits & records.IN_WIKIDATA > 0
    feature.has_article = profile.traits & records.HAS_ARTICLE > 0
    feature.described = profile.traits & records.DESCRIBED > 0
    feature.bracketed = profile.traits & records.BRACKETED_TITLE > 0
    feature.unconfirmed = profile.traits & records.UNCONFIRMED > 0
    feature.dated = profile.traits & records.DATED_TITLE > 0
