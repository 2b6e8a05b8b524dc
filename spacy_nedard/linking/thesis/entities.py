"""Entities as lists of weighted senses, and their cosines with mentions (thesis 4.2.4, 4.2.5)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...compiled import loop
from ...index.tables import offsets_of, owners_of, read_only
from ..batch import Batch
from .senses import Chosen, SenseModel, dot

# The weights of an entity's senses are such that the weighted sum is v2's vector, at unit length.
PART = np.dtype([("sense", np.int32), ("weight", np.float32)])

UNKNOWN = -1.0  # The cosine where a mention or an entity has no vector.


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


def make_queries(model: SenseModel, batch: Batch, averaged: bool) -> Queries:
    """For each mention the average of its senses (v2), or each of them (v1)."""
    chosen = model.mention_senses(batch)
    if not averaged:
        return Queries(model.vectors[chosen.senses], chosen.offsets)
    vectors, _ = average(model, chosen)
    has_vector = np.count_nonzero(vectors, axis=1) > 0
    return Queries(vectors[has_vector], offsets_of(has_vector))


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
