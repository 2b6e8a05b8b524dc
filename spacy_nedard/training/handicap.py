"""Shows the ranker less than the index knows, as users' texts and tables will."""

from dataclasses import dataclass

import numpy as np

from ..index import records
from ..index.index import Index
from ..index.records import DESCRIBED, LABEL, PROFILE, STATED
from ..index.tables import offsets_of, read_only
from ..linking.knowledge import Knowledge, Matches
from ..linking.own import DEFAULT_WEIGHT
from ..linking.profiles import make_profiles

_FAMOUS = 0.02  # Share of the entities, the most linked, that a small table is likely to have.
_TABLE_KINDS = STATED | records.SHORTENED | records.LAST_WORD | records.FIRST_WORD


@dataclass(frozen=True)
class Handicap:
    hidden: float  # Share of the entities that are missing, so that their mentions are NIL.
    unlinked: float  # Share of those with a description that are known by it alone.
    table: bool = False  # No text to learn from: no vectors, no counts of uses.
    weighted: bool = True  # Whether the table says how common its entities are.


# Each with its share of the examples.
HANDICAPS = {
    Handicap(0.0, 0.0): 0.45,
    Handicap(0.08, 0.0): 0.25,
    Handicap(0.03, 0.3): 0.12,
    Handicap(0.5, 1.0, table=True): 0.10,
    Handicap(0.5, 1.0, table=True, weighted=False): 0.08,
}


class Handicapped(Knowledge):
    """An entity known by its description alone is numbered like a user's own."""

    def __init__(self, index: Index, handicap: Handicap, seed: int) -> None:
        super().__init__(index)
        self.handicap, self.seed = handicap, seed
        self._rows: dict[int, int] = {}
        self._described = read_only(np.zeros(0, PROFILE))

    def original(self, entities: np.ndarray) -> np.ndarray:
        """The rows in the index."""
        size = len(self.index)
        return np.where(
            entities < size, entities, np.array([*self._rows, 0])[np.maximum(entities - size, 0)]
        )

    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        return self.index.store["profiles"], self._described

    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        topic, near = super().vectors()
        return (topic[:0], near[:0]) if self.handicap.table else (topic, near)

    def match(self, keys: np.ndarray, limit: int | np.ndarray | None = None) -> Matches:
        names, offsets, candidates = super().match(keys, limit)
        handicap, entities = self.handicap, candidates["entity"]
        described = self.index.store["profiles"]["traits"][entities] & DESCRIBED > 0
        famous = entities < _FAMOUS * len(self.index)
        kept = self._draw(entities, 1) >= handicap.hidden * np.where(famous, 0.25, 1)
        if handicap.table:
            kept &= described & (
                (candidates["kinds"] & _TABLE_KINDS > 0) | (candidates["links"] > 5)
            )
            names["seen"] = 0
        candidates, described = candidates[kept], described[kept]
        unlinked = described & (self._draw(candidates["entity"], 2) < handicap.unlinked)
        candidates[unlinked] = self._as_listed(candidates[unlinked])
        return Matches(names, offsets_of(kept)[offsets], candidates)

    def _draw(self, entities: np.ndarray, salt: int) -> np.ndarray:
        """A number from 0 to 1 that is fixed for each entity."""
        mixed = (entities.astype(np.int64) + self.seed * 7919 + salt) * 0x5851F42D4C957F2D
        return ((mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D >> 40 & 0xFFFF) / 0x10000

    def _as_listed(self, candidates: np.ndarray) -> np.ndarray:
        """The candidates as a row of a table would give them."""
        new = np.array(
            [e for e in np.unique(candidates["entity"]).tolist() if e not in self._rows], int
        )
        self._rows.update({entity: row for row, entity in enumerate(new.tolist(), len(self._rows))})
        labels, descriptions = (
            self.index.fields[name].take(new) for name in ("label", "description")
        )
        profiles = make_profiles(labels, descriptions, self.index)
        full = self.index.store["profiles"].take(new)
        profiles["person"], profiles["links"] = full["person"], full["links"]
        profiles["traits"] |= full["traits"] & records.IN_WIKIDATA * (self.seed % 2)
        kinds = candidates["kinds"]
        stated = (kinds & STATED > 0) | (candidates["links"] > 5)
        if not self.handicap.weighted:
            share = candidates["capitalised"] / np.maximum(candidates["links"], 1e-6)
            candidates["capitalised"] = (
                DEFAULT_WEIGHT * stated * np.where(candidates["links"] > 0, share > 0.5, 1)
            )
            candidates["links"], profiles["links"] = DEFAULT_WEIGHT * stated, DEFAULT_WEIGHT
        if self.handicap.table:
            profiles["topic"] = 0
        is_label = kinds & (records.TITLE | LABEL | records.BARE_TITLE) > 0
        candidates["kinds"] = kinds & (_TABLE_KINDS & ~STATED) | np.where(
            is_label, LABEL, records.ALIAS * stated
        )
        candidates["repeats"], candidates["spelt"] = 0, candidates["links"]
        candidates["entity"] = [
            len(self.index) + self._rows[e] for e in candidates["entity"].tolist()
        ]
        self._described = read_only(np.concatenate([self._described, profiles]))
        return candidates
