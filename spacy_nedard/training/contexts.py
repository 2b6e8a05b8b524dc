"""Finds the contexts of an entity, and the words and entities in them."""

from dataclasses import dataclass

import numpy as np

from ..compiled import loop
from ..index.tables import offsets_of, ranges
from .labels import read_contexts
from .stages import Stage

MAX_CONTEXTS = 400
ARTICLE_TERMS = 200
_BLOCK = 1 << 22


@dataclass(frozen=True)
class Contexts:
    """Those of entity e are `records[order[offsets[e]:offsets[e + 1]]]`, evenly thinned."""

    terms: np.ndarray
    records: np.ndarray
    order: np.ndarray
    offsets: np.ndarray
    totals: np.ndarray  # For each entity, before thinning.

    @classmethod
    def read(cls, labels: Stage, entity_count: int, whole: bool) -> "Contexts":
        """All contexts or, unless `whole`, those outside the fold."""
        terms, records = read_contexts(labels)
        totals = np.zeros(entity_count, np.int64)
        for start in range(0, len(records), _BLOCK):
            block = records[start : start + _BLOCK]
            totals += np.bincount(block["entity"][whole | ~block["held_out"]], None, entity_count)
        offsets = offsets_of(np.minimum(totals, MAX_CONTEXTS))
        order = np.empty(offsets[-1], np.uint32)
        _sort_by_entity(records, whole, totals, offsets, np.zeros(entity_count, np.int64), order)
        return cls(terms, records, order, offsets, totals)

    def windows(
        self, records: np.ndarray, reach: int | np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to `reach` terms on each side of each mention, and where each window begins."""
        before = np.minimum(records["before"], reach)
        after = np.minimum(records["after"], np.where(records["is_article"], ARTICLE_TERMS, reach))
        places = records["low"] + records["before"]
        starts = np.column_stack([places - before, places + records["length"]])
        offsets, positions = ranges(starts.ravel(), np.column_stack([before, after]).ravel())
        return self.terms.take(positions), offsets[::2].copy()


@loop
def _sort_by_entity(
    records: np.ndarray,
    whole: bool,
    totals: np.ndarray,
    offsets: np.ndarray,
    met: np.ndarray,
    order: np.ndarray,
) -> None:
    for i in range(len(records)):
        if whole or not records[i].held_out:
            entity = records[i].entity
            room = offsets[entity + 1] - offsets[entity]
            place = met[entity] * room // totals[entity]
            opens_place = not met[entity] or (met[entity] - 1) * room // totals[entity] < place
            if opens_place or records[i].is_article:
                order[offsets[entity] + place] = i
            met[entity] += 1
