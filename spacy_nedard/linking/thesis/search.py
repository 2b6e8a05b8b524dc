"""Exact search over all entities (thesis 4.2.5, 1.1 and 1.2)."""

import numpy as np

from ...compiled import loop
from ...index.tables import offsets_of, owners_of, ranges
from .entities import Entities

SHORTLIST = 10
_QUERY_BLOCK = 64
_MIXER = 0x2545F4914F6CDD1D


class Search:
    """Scans each distinct vector once, under the first entity that has it.

    A query meets each sense once, and an entity's cosine is a weighted sum of those.
    """

    def __init__(self, entities: Entities) -> None:
        distinct = _distinct_averages if entities.averaged else _distinct_senses
        self.holders, self.parts, self.offsets = distinct(entities.parts, entities.offsets)
        senses, self.parts["sense"] = np.unique(self.parts["sense"], return_inverse=True)
        self.vectors = entities.vectors[senses]

    def closest(self, queries: np.ndarray) -> np.ndarray:
        """The entities with the nearest vectors (n_queries, SHORTLIST), padded with -1."""
        found = np.full((len(queries), SHORTLIST), -1)
        cosines = np.full(found.shape, -np.inf, np.float32)
        space = np.empty(len(self.vectors) * min(len(queries), _QUERY_BLOCK), np.float32)
        for start in range(0, len(queries), _QUERY_BLOCK):
            block = slice(start, start + _QUERY_BLOCK)
            width = len(found[block])
            table = space[: len(self.vectors) * width].reshape(-1, width)
            np.matmul(self.vectors, queries[block].T, table)
            totals, floors = np.full((2, width), -np.inf, np.float32)
            _scan(table, self.parts, self.offsets, totals, floors, cosines[block], found[block])
        found[found >= 0] = self.holders[found[found >= 0]]
        return found


def _distinct_senses(parts: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
    _, firsts = np.unique(parts["sense"], return_index=True)
    kept = parts[firsts]
    kept["weight"] = 1
    return owners_of(offsets)[firsts], kept, np.arange(len(kept) + 1)


def _distinct_averages(parts: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, ...]:
    """Those that share their heaviest sense stand together, which spares the cache."""
    rows = np.flatnonzero(np.diff(offsets))
    hashes = parts.view(np.int64) * _MIXER
    hashes = (hashes ^ hashes >> 29) * _MIXER
    _, firsts = np.unique(np.add.reduceat(hashes, offsets[rows]), return_index=True)
    # The bits of a weight, which is never negative, sort as the weight does.
    ranks = parts["weight"].view(np.int32).astype(np.int64) << 32 | parts["sense"]
    heaviest = np.maximum.reduceat(ranks, offsets[rows])[firsts]
    weighted = heaviest >> 32 > 0
    holders = rows[firsts[weighted][np.argsort(heaviest[weighted] & 0xFFFFFFFF, kind="stable")]]
    lengths = np.diff(offsets)[holders]
    return holders, parts[ranges(offsets[holders], lengths)[1]], offsets_of(lengths)


@loop
def _scan(
    table: np.ndarray,
    parts: np.ndarray,
    offsets: np.ndarray,
    totals: np.ndarray,
    floors: np.ndarray,
    cosines: np.ndarray,
    found: np.ndarray,
) -> None:
    """`table` holds the cosine of each sense with each query."""
    width = table.shape[1]
    for row in range(len(offsets) - 1):
        for query in range(width):
            totals[query] = 0
        for part in range(offsets[row], offsets[row + 1]):
            sense, weight = np.uint64(parts[part].sense), parts[part].weight
            for query in range(width):
                totals[query] += weight * table[sense, query]
        is_near = False
        for query in range(width):
            is_near |= totals[query] > floors[query]
        if not is_near:
            continue
        for query in range(width):
            if totals[query] > floors[query]:
                place = SHORTLIST - 1
                while place and totals[query] > cosines[query, place - 1]:
                    cosines[query, place] = cosines[query, place - 1]
                    found[query, place] = found[query, place - 1]
                    place -= 1
                cosines[query, place], found[query, place] = totals[query], row
                floors[query] = cosines[query, SHORTLIST - 1]
