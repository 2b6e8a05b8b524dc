"""Shows the ranker less than the index knows, as users' texts and tables will."""

from dataclasses import dataclass

import numpy as np

from ..index import records
from ..index.index import Index
from ..index.records import DESCRIBED, KEYWORDS, LABEL, PROFILE, STATED
from ..index.tables import offsets_of, read_only
from ..linking.hybrid.records import EXACT, KEYS
from ..linking.knowledge import Knowledge, Matches
from ..linking.own import ALIAS_SHARE, DEFAULT_WEIGHT
from ..linking.profiles import make_profiles, unit_bytes

_FAMOUS = 0.02  # Share of the entities, the most linked, that a small table is likely to have.
_TABLE_KINDS = STATED | records.SHORTENED | records.LAST_WORD | records.FIRST_WORD
_WELL_KNOWN_CONTEXTS = 15  # From so many, an entity's keywords are like those that people choose.
_LONE_DECOYS = 0.1  # A listed name that nothing else has is seldom a chance match.
_TOLD_WEIGHTS = 50, 100  # The range of a keyword's weight when a table gives it.
_WEIGHT_ERROR = 3.5  # A table's weight is off by a factor of up to e to this power.


@dataclass(frozen=True)
class Handicap:
    hidden: float  # Share of the entities that are missing, so that their mentions are NIL.
    listed: float  # Share of the rest that are known only as a row of a table would tell...
    told_words: int = 0  # ...with up to so many context words beside the description...
    weighted: bool = False  # ...and a rough guess at how common they are.
    decoys: float = 0.0  # Share of the names that an unrelated, listed entity has too.


# Each with its share of the examples: for an index with vectors, and for the default weights.
HANDICAPS = {
    Handicap(0.0, 0.0): 0.55,
    Handicap(0.08, 0.0): 0.30,
    Handicap(0.03, 0.4, decoys=0.1): 0.09,
    Handicap(0.03, 0.4, 10, decoys=0.1): 0.06,
}
TABLE_HANDICAPS = {
    Handicap(0.2, 0.0): 0.15,
    Handicap(0.2, 0.5, 40, weighted=True): 0.10,
    Handicap(0.2, 1.0): 0.10,
    Handicap(0.1, 1.0, 8): 0.20,
    Handicap(0.0, 1.0, 40): 0.10,
    Handicap(0.0, 1.0, 40, weighted=True): 0.35,
}


class Handicapped(Knowledge):
    """A listed entity is numbered like a user's own."""

    def __init__(self, index: Index, handicap: Handicap, seed: int) -> None:
        super().__init__(index)
        self.handicap, self.seed = handicap, seed
        self._rows: dict[int, int] = {}
        self._listed = read_only(np.zeros(0, PROFILE))

    def original(self, entities: np.ndarray) -> np.ndarray:
        """The rows in the index."""
        size, listed = len(self.index), np.array([*self._rows, 0])
        return np.where(entities < size, entities, listed[np.maximum(entities - size, 0)])

    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        return self.index.store["profiles"], self._listed

    def match(self, keys: np.ndarray, limit: int | np.ndarray | None = None) -> Matches:
        names, offsets, candidates = super().match(keys, limit)
        handicap, entities = self.handicap, candidates["entity"]
        listed = self._is_listable(entities) & (self._draw(entities, 2) < handicap.listed)
        famous = entities < _FAMOUS * len(self.index)
        kept = self._draw(entities, 1) >= handicap.hidden * np.where(famous, 0.25, 1)
        kept &= listed | (handicap.listed < 1)
        kept &= ~listed | (candidates["kinds"] & _TABLE_KINDS > 0) | (candidates["links"] > 2)
        candidates, listed = candidates[kept], listed[kept]
        candidates[listed] = self._as_listed(candidates[listed])
        offsets = offsets_of(kept)[offsets]

        strangers = (self._draw(keys, 8) * _FAMOUS * len(self.index)).astype(np.int64)
        rates = handicap.decoys * np.where(np.diff(offsets) > 0, 1, _LONE_DECOYS)
        has_decoy = (self._draw(keys, 7) < rates) & (np.arange(len(keys)) % KEYS == EXACT)
        has_decoy[has_decoy] = self._is_listable(strangers[has_decoy])
        decoys = np.zeros(has_decoy.sum(), candidates.dtype)
        decoys["entity"], decoys["kinds"] = strangers[has_decoy], LABEL
        candidates = np.insert(candidates, offsets[:-1][has_decoy], self._as_listed(decoys))
        return Matches(names, offsets + offsets_of(has_decoy), candidates)

    def _is_listable(self, entities: np.ndarray) -> np.ndarray:
        profiles = self.index.store["profiles"]
        if self.handicap.told_words:
            return profiles["contexts"][entities] >= _WELL_KNOWN_CONTEXTS
        return profiles["traits"][entities] & DESCRIBED > 0

    def _draw(self, entities: np.ndarray, salt: int) -> np.ndarray:
        """A number from 0 to 1 that is fixed for each entity."""
        mixed = (entities.astype(np.int64) + (self.seed * 16 + salt << 24)) * 0x5851F42D4C957F2D
        return ((mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D >> 40 & 0xFFFF) / 0x10000

    def _as_listed(self, candidates: np.ndarray) -> np.ndarray:
        """The candidates as a row of a table would give them."""
        entities = candidates["entity"].tolist()
        new = np.array(sorted(set(entities) - set(self._rows)), int)
        self._rows.update({entity: row for row, entity in enumerate(new.tolist(), len(self._rows))})
        self._listed = read_only(np.concatenate([self._listed, self._describe(new)]))
        rows, kinds = (
            np.array([self._rows[entity] for entity in entities], int),
            candidates["kinds"],
        )
        is_label = kinds & (records.TITLE | LABEL | records.BARE_TITLE) > 0
        is_alias = ~is_label & ((kinds & STATED > 0) | (candidates["links"] > 2))
        capitalised = candidates["capitalised"] >= candidates["links"] / 2
        links = self._listed["links"][rows] * (is_label + ALIAS_SHARE * is_alias)
        candidates["links"] = candidates["spelt"] = links
        candidates["capitalised"], candidates["repeats"] = links * capitalised, 0
        candidates["kinds"] = (
            kinds & (_TABLE_KINDS & ~STATED) | LABEL * is_label | records.ALIAS * is_alias
        )
        candidates["entity"] = len(self.index) + rows
        return candidates

    def _describe(self, entities: np.ndarray) -> np.ndarray:
        labels, descriptions = (
            self.index.fields[name].take(entities) for name in ("label", "description")
        )
        profiles = make_profiles(labels, descriptions, self.index)
        full = self.index.store["profiles"].take(entities)
        profiles["person"], profiles["links"] = full["person"], DEFAULT_WEIGHT
        profiles["traits"] |= full["traits"] & records.IN_WIKIDATA * (self.seed % 2)
        if self.handicap.weighted:
            error = self._draw(entities, 3) - self._draw(entities, 4)
            profiles["links"] = full["links"] * np.exp(_WEIGHT_ERROR * error) * 3 ** (self.seed % 3)
        if self.handicap.told_words:
            stems = full["keywords"] >> 8
            weights = np.interp(self._draw(stems, 5), (0, 1), _TOLD_WEIGHTS).astype(np.uint32)
            told = (
                np.arange(KEYWORDS)
                <= self.handicap.told_words * np.sqrt(self._draw(entities, 6))[:, None]
            )
            profiles["keywords"] = np.where(told & (stems > 0), stems << 8 | weights, 0)
            profiles["traits"] |= DESCRIBED
            profiles["topic"] = unit_bytes(profiles["topic"] + full["topic"].astype(np.float32))
        return profiles
