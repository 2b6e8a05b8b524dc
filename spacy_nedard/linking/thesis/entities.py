"""Entities as lists of weighted senses, and their cosines with mentions (thesis 4.2.4, 4.2.5)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...compiled import loop
from ...index.tables import owners_of, read_only
from .senses import Chosen, SenseModel, dot

# The weights of an entity's senses are such that the weighted sum is v2's vector, at unit length.
PART = np.dtype([("sense", np.int32), ("weight", np.float32)])

SHORTLIST = 10
UNKNOWN = -1.0  # The cosine where a mention or an entity has no vector.
_QUERY_BLOCK = 32
_TIE = 2e-6  # Rounding errors in a cosine stay below this.


class Queries(NamedTuple):
    """Unit vectors. Those of mention i are `vectors[offsets[i]:offsets[i + 1]]`."""

    vectors: np.ndarray
    offsets: np.ndarray


def average(model: SenseModel, chosen: Chosen) -> tuple[np.ndarray, np.ndarray]:
    """Each name's tf-idf average of senses at unit length (or zeros), and its PART records."""
    owners = owners_of(chosen.offsets)
    _, same, counts = np.unique(
        owners << 32 | chosen.words, return_inverse=True, return_counts=True
    )
    idf = model.store[f"thesis.{model.variant}.idf"][chosen.words]
    weights = (counts[same] * idf * model.lengths[chosen.senses]).astype(np.float32)
    shape = len(chosen.offsets) - 1, len(model.vectors)
    sums = csr_array((weights, chosen.senses, chosen.offsets), shape) @ model.vectors
    norms = np.linalg.norm(sums, axis=1)
    norms[norms == 0] = np.inf
    parts = np.empty(len(weights), PART)
    parts["sense"], parts["weight"] = chosen.senses, weights / norms[owners]
    return sums / norms[:, None], parts


class Entities(NamedTuple):
    """The PART records of entity i are `parts[offsets[i]:offsets[i + 1]]`.

    If `averaged`, an entity is the sum of its parts (v2). If not, each part stands for it (v1).
    """

    vectors: np.ndarray
    parts: np.ndarray
    offsets: np.ndarray
    averaged: bool

    @classmethod
    def read(cls, model: SenseModel, averaged: bool) -> "Entities":
        name = f"thesis.{model.variant}.entities"
        return cls(model.vectors, model.store[name], model.store[f"{name}.offsets"], averaged)

    @classmethod
    def learn(
        cls, model: SenseModel, labels: list[str], contexts: list[str], averaged: bool = True
    ) -> "Entities":
        chosen = model.label_senses(labels, contexts)
        _, parts = average(model, chosen)
        return cls(model.vectors, read_only(parts), read_only(chosen.offsets), averaged)

    def cosines(self, queries: Queries, mentions: np.ndarray, entities: np.ndarray) -> np.ndarray:
        """For each pair of a mention and an entity, the highest cosine between their vectors."""
        cosines = np.full(len(entities), UNKNOWN)
        _cosines(*self, *queries, mentions, entities, cosines)
        return cosines

    def closest(self, queries: np.ndarray) -> np.ndarray:
        """The nearest entities (n_queries, SHORTLIST), padded with -1. Ties go to the first."""
        found = np.full((len(queries), SHORTLIST), -1)
        cosines = np.full(found.shape, -np.inf, np.float32)
        for start in range(0, len(queries), _QUERY_BLOCK):
            block = slice(start, start + _QUERY_BLOCK)
            table = self.vectors @ queries[block].T
            totals, floors = np.full((2, table.shape[1]), -np.inf, np.float32)
            _closest(table, *self[1:], totals, floors, cosines[block], found[block])
        return found


@loop
def _cosines(
    vectors: np.ndarray,
    parts: np.ndarray,
    offsets: np.ndarray,
    averaged: bool,
    queries: np.ndarray,
    query_offsets: np.ndarray,
    mentions: np.ndarray,
    entities: np.ndarray,
    cosines: np.ndarray,
) -> None:
    for i in range(len(entities)):
        for query in range(query_offsets[mentions[i]], query_offsets[mentions[i] + 1]):
            total = weights = 0.0
            for part in range(offsets[entities[i]], offsets[entities[i] + 1]):
                cosine = dot(vectors, parts[part].sense, queries, query)
                total += parts[part].weight * cosine
                weights += parts[part].weight
                if not averaged and cosine > cosines[i]:
                    cosines[i] = cosine
            if averaged and weights:
                cosines[i] = total


@loop
def _closest(
    table: np.ndarray,
    parts: np.ndarray,
    offsets: np.ndarray,
    averaged: bool,
    totals: np.ndarray,
    floors: np.ndarray,
    cosines: np.ndarray,
    found: np.ndarray,
) -> None:
    """`table` holds the cosine of each sense with each query."""
    width = len(totals)
    for entity in range(len(offsets) - 1):
        for query in range(width):
            totals[query] = 0 if averaged else -1
        has_vector = False
        for part in range(offsets[entity], offsets[entity + 1]):
            row, weight = table[parts[part].sense], parts[part].weight
            has_vector |= weight > 0 or not averaged
            if averaged:
                for query in range(width):
                    totals[query] += weight * row[query]
            else:
                for query in range(width):
                    totals[query] = max(totals[query], row[query])
        better = 0
        for query in range(width):
            better += totals[query] > floors[query]
        for query in range(width if has_vector and better else 0):
            if totals[query] > floors[query]:
                place = SHORTLIST - 1
                while place and totals[query] > cosines[query, place - 1] + _TIE:
                    cosines[query, place] = cosines[query, place - 1]
                    found[query, place] = found[query, place - 1]
                    place -= 1
                cosines[query, place], found[query, place] = totals[query], entity
                floors[query] = cosines[query, SHORTLIST - 1] + _TIE
