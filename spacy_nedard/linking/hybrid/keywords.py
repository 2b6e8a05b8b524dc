"""Looks for each candidate's keywords, and the words of its title, in the passage."""

import numpy as np

from ...compiled import Record, loop, step
from ...index.records import KEYWORDS
from ...lanes import lowest_bit, prefetch
from ..knowledge import Knowledge
from ..profiles import KEYWORD_SCALE
from ..reading import Reading
from .candidates import log1p
from .context import AHEAD, profile_of

CLOSE_TOKENS = 15  # A word this far from the mention counts half as close.
_MASK = (1 << 13) - 1
_FREE = 1 << 24  # No stem is so large.

# The stems of a passage, one to a slot: the rare clash loses a word, and never invents one.
_STEM = np.dtype([("stem", np.int32), ("position", np.int16), ("count", np.int16)])
_NO_STEMS = np.array([(_FREE, 0, 0)], _STEM).tobytes() * (_MASK + 2)  # Stop words go last.


def match_keywords(
    knowledge: Knowledge,
    reading: Reading,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill in the keyword features."""
    _match(
        reading.tokens,
        reading.words,
        *knowledge.profiles(),
        passages,
        mentions,
        offsets,
        entities,
        np.frombuffer(bytearray(_NO_STEMS), _STEM),
        features,
    )


@loop
def _match(
    tokens: np.ndarray,
    words: np.ndarray,
    indexed: np.ndarray,
    own: np.ndarray,
    passages: np.ndarray,
    mentions: np.ndarray,
    offsets: np.ndarray,
    entities: np.ndarray,
    stems: np.ndarray,
    features: np.ndarray,
) -> None:
    """A stem's `position` is its latest up to a little past the mention, or else its first."""
    for passage in passages:
        low, high = passage.low, passage.high
        for position in range(high - 1, low - 1, -1):
            stem = tokens[position].stem
            entry = stems[stem & _MASK if words[position].weight > 0 else _MASK + 1]
            entry.count = entry.count * (entry.stem == stem) + 1
            entry.stem, entry.position = stem, position - low
        passed = low
        for i in range(passage.first, passage.last):
            if offsets[i] == offsets[i + 1]:
                continue
            first, last = mentions[i].first, min(mentions[i].last, high)
            while passed < min(last + CLOSE_TOKENS, high):
                entry = stems[tokens[passed].stem & _MASK]
                entry.position = (
                    passed - low if entry.stem == tokens[passed].stem else entry.position
                )
                passed += 1
            _flip(stems, tokens[first:last], 1)  # The mention's own words fit every candidate.
            top = top_close = top_qualifier = np.float32(0)
            for row in range(offsets[i], offsets[i + 1]):
                prefetch(indexed, entities[min(row + AHEAD, len(entities) - 1)])
                profile, feature = profile_of(entities[row], indexed, own), features[row]
                _match_keywords(feature, profile, stems, first - low, last - low)
                _match_qualifiers(feature, profile, stems, first - low, last - low)
                top, top_close = max(top, feature.keywords), max(top_close, feature.close_keywords)
                top_qualifier = max(top_qualifier, feature.qualifier_repeats)
            for row in range(offsets[i], offsets[i + 1]):
                feature = features[row]
                feature.keyword_gap = top - feature.keywords
                feature.close_keyword_gap = top_close - feature.close_keywords
                feature.qualifier_gap = top_qualifier - feature.qualifier_repeats
            _flip(stems, tokens[first:last], -1)
        for position in range(low, high):
            stems[tokens[position].stem & _MASK].stem = _FREE


@step
def _flip(stems: np.ndarray, tokens: np.ndarray, sign: int) -> None:
    for token in tokens:
        entry = stems[token.stem & _MASK]
        if entry.stem == sign * token.stem:
            entry.stem = -entry.stem


@step
def _closeness(entry: Record, first: int, last: int) -> np.float32:
    distance = np.float32(max(first - entry.position, entry.position - last + 1))
    return np.float32(CLOSE_TOKENS) / (np.float32(CLOSE_TOKENS) + distance)


@step
def _match_keywords(
    feature: Record, profile: Record, stems: np.ndarray, first: int, last: int
) -> None:
    total = hits = np.int64(0)
    for place in range(KEYWORDS):  # With no branch, which the CPU could not predict.
        keyword = np.int64(profile.keywords[place])
        hits |= np.int64(stems[(keyword >> 8) & _MASK].stem == keyword >> 8) << place
        total += keyword & 255
    found = close = repeats = best = np.float32(0)
    while hits:
        keyword = np.int64(profile.keywords[lowest_bit(hits)])
        hits &= hits - 1
        entry = stems[(keyword >> 8) & _MASK]
        weight = np.float32(keyword & 255) * np.float32(1 / KEYWORD_SCALE)
        found, best = found + weight, max(best, weight)
        close += weight * _closeness(entry, first, last)
        repeats += weight * np.float32(min(entry.count, 8) - 1)
    feature.keywords, feature.close_keywords = log1p(found), log1p(close)
    feature.keyword_repeats, feature.best_keyword = log1p(repeats), best
    feature.keyword_share = found * np.float32(KEYWORD_SCALE) / np.float32(total + 50)


@step
def _match_qualifiers(
    feature: Record, profile: Record, stems: np.ndarray, first: int, last: int
) -> None:
    for qualifier in profile.qualifiers:
        if not qualifier:
            break
        stem, weight = np.int64(qualifier) >> 8, np.float32(qualifier & 255) * np.float32(1 / 128)
        entry = stems[stem & _MASK]
        if entry.stem == stem:
            closeness = _closeness(entry, first, last)
            feature.qualifiers_found += weight
            feature.qualifiers_close += weight * closeness * closeness
            feature.qualifier_repeats += weight * log1p(np.float32(entry.count))
        elif entry.stem != -stem:
            feature.qualifiers_missing += weight
