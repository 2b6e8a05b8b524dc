"""The user's say over any method's ranking: pinned names, blocked IDs and wanted types."""

from collections.abc import Sequence

import numpy as np

from ..errors import NedardError
from ..ids import NIL
from ..index.tables import offsets_of, owners_of
from .batch import Batch, Ranking
from .knowledge import Knowledge
from .text import EMPTY_KEY, name_keys, span_keys


class Rules:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.pins: dict[str, str] = {}
        self.blocked: dict[str, int] = {}
        self.types: list[str] | None = None
        self._pinned: dict[int, int] = {}
        self._classes: set[str] | None = None

    def pin(self, name: str, entity_id: str) -> None:
        key = int(name_keys([name], self.knowledge.index.characters)[0])
        if key == EMPTY_KEY:
            raise NedardError(f"Cannot pin {name!r}: a name needs a letter or a digit.")
        entity = -1 if entity_id == NIL else self.knowledge.require(entity_id)
        if entity >= 0:
            self.knowledge.own.add_name(name, entity)
        self.pins.pop(name, None)  # The latest pin stays last, for when they are replayed.
        self.pins[name], self._pinned[key] = entity_id, entity

    def block(self, entity_id: str) -> None:
        self.blocked[entity_id] = self.knowledge.require(entity_id)

    def limit_types(self, types: Sequence[str] | None) -> None:
        if types is not None and not self.knowledge.has_types():
            raise NedardError(
                "This index knows no types, so a limit would make every mention NIL. "
                "Build it with --wikidata, or give your entities a `types` column."
            )
        self.types = None if types is None else list(types)
        self._classes = None if types is None else self.knowledge.index.subclasses(types)

    def apply(self, batch: Batch, ranking: Ranking) -> Ranking:
        """Pins overrule types, and blocks overrule both."""
        if self._classes is not None:
            ranking = self._keep_types(ranking, self._classes)
        if self._pinned:
            ranking = self._follow_pins(batch, ranking)
        if self.blocked:
            ranking = self._drop_blocked(ranking)
        return ranking

    def _keep_types(self, ranking: Ranking, classes: set[str]) -> Ranking:
        """Scores stay as they are: a name that means a person does not become a city."""
        entities, places = np.unique(ranking.entities, return_inverse=True)
        wanted = [not classes.isdisjoint(types) for types in self.knowledge.types(entities)]
        return ranking.keep(np.array(wanted, bool)[places])

    def _follow_pins(self, batch: Batch, ranking: Ranking) -> Ranking:
        characters = self.knowledge.index.characters
        keys, _ = span_keys(batch.texts.points, batch.starts, batch.ends, characters)
        free = -2
        pins = np.array([self._pinned.get(key, free) for key in keys.tolist()], np.int64)
        kept = ranking.keep((pins == free)[owners_of(ranking.offsets)])
        places = kept.offsets[:-1][pins >= 0]
        return Ranking(
            kept.offsets + offsets_of(pins >= 0),
            np.insert(kept.entities, places, pins[pins >= 0]),
            np.insert(kept.scores, places, 1.0),
        )

    def _drop_blocked(self, ranking: Ranking) -> Ranking:
        """Scores stay as they are: the runner-up is no likelier for it."""
        return ranking.keep(~np.isin(ranking.entities, list(self.blocked.values())))
