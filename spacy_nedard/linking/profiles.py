"""Sums an entity's passages up as a profile: a topic vector, keywords and title words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled import loop
from ..index.index import Index
from ..index.records import (
    BRACKETED_TITLE,
    DATED_TITLE,
    DESCRIBED,
    KEYWORDS,
    NEAR_WIDTH,
    PROFILE,
    QUALIFIERS,
    SURPRISE,
)
from ..index.tables import owners_of, ranges
from ..lanes import load, prefetch, store, zeros
from .reading import read, terms_of
from .text import Texts

PASSAGE_TERMS = 40
DESCRIPTION_WEIGHT = 2.0  # A describing word counts as if it stood in so many passages...
DESCRIPTION_SHARE = 0.3  # ...and in this share of those that the entity has.
KEYWORD_SCALE = 16  # A keyword's stored weight is its log-odds times this.


class Passages(NamedTuple):
    """Entity i has `terms[offsets[i]:offsets[i + 1]]`, each of which counts `weights` times."""

    terms: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    def joined(self, other: "Passages") -> "Passages":
        """Each entity's terms here, then its terms in `other`."""
        starts = np.column_stack([self.offsets[:-1], other.offsets[:-1] + len(self.terms)])
        lengths = np.column_stack([np.diff(self.offsets), np.diff(other.offsets)])
        _, order = ranges(starts.ravel(), lengths.ravel())
        return Passages(
            np.concatenate([self.terms, other.terms]).take(order),
            np.concatenate([self.weights, other.weights])[order],
            self.offsets + other.offsets,
        )


def read_passages(texts: Sequence[str], weight: float, index: Index) -> Passages:
    reading = read(Texts.of(texts), index)
    terms, before = terms_of(reading)
    return Passages(terms, np.full(len(terms), weight, np.float32), before[reading.offsets])


def make_profiles(
    titles: Sequence[str],
    descriptions: Sequence[str],
    index: Index,
    passages: Passages | None = None,
) -> np.ndarray:
    """PROFILE records with what follows from words alone."""
    profiles = np.zeros(len(titles), PROFILE)
    profiles["neighbours"] = -1
    profiles["traits"] = [
        DESCRIBED * bool(description)
        | BRACKETED_TITLE * title.endswith(")")
        | DATED_TITLE * title[:4].isdigit()
        for title, description in zip(titles, descriptions, strict=True)
    ]
    named = read_passages(titles, 1.0, index)
    owners = owners_of(named.offsets)
    from_end = named.offsets[1:][owners] - 1 - np.arange(len(owners))
    last = from_end < QUALIFIERS
    profiles["qualifiers"][owners[last], from_end[last]] = named.terms["keyword"][last]

    described = read_passages(descriptions, DESCRIPTION_WEIGHT, index)
    if passages is not None:
        profiles["contexts"] = np.diff(passages.offsets) / PASSAGE_TERMS
        described.weights[:] += (
            DESCRIPTION_SHARE * profiles["contexts"][owners_of(described.offsets)]
        )
    known = described.joined(named)
    terms, weights, offsets = known if passages is None else known.joined(passages)
    profiles["topic"] = unit_bytes(
        sum_rows(index.store["words.topic"], terms["row"], weights, offsets)
    )
    words, counts, word_offsets = tally(terms["keyword"] >> 8, weights, offsets)
    rarities = (terms["keyword"] & 255).astype(np.float32) * weights
    rarity = tally(terms["keyword"] >> 8, rarities, offsets)[1] / counts  # Of a stem's words.
    shares = np.minimum(
        counts / (DESCRIPTION_WEIGHT + profiles["contexts"][owners_of(word_offsets)]), 1
    )
    odds = np.log(shares / PASSAGE_TERMS) + rarity * np.float32(SURPRISE / 255)
    odds = np.maximum(odds, 0) * counts / (counts + 1)
    packed = words << 8 | np.clip(odds * KEYWORD_SCALE, 1, 255).astype(np.int64)
    profiles["keywords"] = strongest(packed, odds * np.sqrt(shares), word_offsets, KEYWORDS, 0)
    return profiles


def sum_rows(
    vectors: np.ndarray, rows: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Weighted sums (n_groups, width) of `vectors[rows]`, leaving out rows that it lacks.

    The width is a multiple of NEAR_WIDTH.
    """
    sums = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    _sum_rows(vectors, np.array(rows, np.int32), weights, offsets, sums)
    return sums


def unit_bytes(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return np.rint(vectors * (127 / np.maximum(lengths, 1e-9))).astype(np.int8)


def tally(
    values: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's distinct values, their summed weights, and the groups' new offsets."""
    longest = int(np.diff(offsets).max(initial=0))
    slots = np.full(2 << longest.bit_length(), -1, np.int64)
    distinct, sums = np.empty(len(values), np.int64), np.empty(len(values), np.float32)
    new_offsets = np.zeros(len(offsets), np.int64)
    _tally(values.astype(np.int64), weights, offsets, slots, distinct, sums, new_offsets)
    return distinct[: new_offsets[-1]], sums[: new_offsets[-1]], new_offsets


def strongest(
    values: np.ndarray, scores: np.ndarray, offsets: np.ndarray, count: int, filler: int
) -> np.ndarray:
    """For each group, the values (n_groups, count) with the highest positive scores, in order."""
    chosen = np.full((len(offsets) - 1, count), filler, np.int64)
    _strongest(values, scores.astype(np.float32), offsets, np.empty(count, np.float32), chosen)
    return chosen


@loop
def _sum_rows(
    vectors: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    sums: np.ndarray,
) -> None:
    for group in range(len(sums)):
        for column in range(0, sums.shape[1], NEAR_WIDTH):
            total = zeros(NEAR_WIDTH)
            for i in range(offsets[group], offsets[group + 1]):
                if not column:
                    prefetch(vectors, rows[min(i + 16, len(rows) - 1)])
                if 0 <= rows[i] < len(vectors):
                    total += load(vectors[rows[i], column:], NEAR_WIDTH) * weights[i]
            store(sums[group, column:], total)


@loop
def _tally(
    values: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    distinct: np.ndarray,
    sums: np.ndarray,
    new_offsets: np.ndarray,
) -> None:
    count, mask = 0, len(slots) - 1
    for group in range(len(offsets) - 1):
        for i in range(offsets[group], offsets[group + 1]):
            slot = (values[i] * 0x9E3779B1 >> 12) & mask
            while slots[slot] >= new_offsets[group] and distinct[slots[slot]] != values[i]:
                slot = (slot + 1) & mask
            if slots[slot] < new_offsets[group]:  # Left by an earlier group, so free.
                slots[slot], distinct[count], sums[count] = count, values[i], 0
                count += 1
            sums[slots[slot]] += weights[i]
        new_offsets[group + 1] = count


@loop
def _strongest(
    values: np.ndarray,
    scores: np.ndarray,
    offsets: np.ndarray,
    best: np.ndarray,
    chosen: np.ndarray,
) -> None:
    for group in range(len(chosen)):
        size = 0
        for i in range(offsets[group], offsets[group + 1]):
            if scores[i] > (best[size - 1] if size == len(best) else 0):
                size = min(size + 1, len(best))
                place = size - 1
                while place and best[place - 1] < scores[i]:
                    best[place], chosen[group, place] = best[place - 1], chosen[group, place - 1]
                    place -= 1
                best[place], chosen[group, place] = scores[i], values[i]
