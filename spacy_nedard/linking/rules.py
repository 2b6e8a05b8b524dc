"""The user's say over any method's ranking: pinned names, blocked IDs and wanted types."""

from collections.abc import Sequence

import numpy as np

from ..errors import NedardError
from ..ids import NIL
from ..index.records import STATED
from ..index.tables import offsets_of, owners_of
from .batch import Batch, Ranking
from .hybrid.mentions import Affixes, gather_mentions
from .hybrid.method import batch_places
from .hybrid.records import CORE, EXACT
from .knowledge import Knowledge
from .text import EMPTY_KEY, name_keys

UNPINNED = -2


class Rules:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.pins: dict[str, str] = {}
        self.blocked: dict[str, int] = {}
        self.types: list[str] | None = None
        self._pinned: dict[int, int] = {}
        self._classes: set[str] | None = None
        self._affixes = Affixes.of(knowledge.index.characters)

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
        if types is not None and not types:
            raise NedardError("No types would make every mention NIL. None lifts the limit.")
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

    def pinned(self, batch: Batch) -> np.ndarray:
        """The entity that each mention is pinned to: -1 for NIL, or UNPINNED.

        A pin reaches past an article, a possessive or a company suffix, unless a title, label or
        alias has them too: one on "McDonald" leaves "McDonald's" alone.
        """
        if not self._pinned or not len(batch):
            return np.full(len(batch), UNPINNED)
        _, mentions = gather_mentions(self.knowledge, batch, self._affixes)
        keys = mentions["keys"][batch_places(mentions)]
        exact, core = (
            np.array([self._pinned.get(key, UNPINNED) for key in keys[:, slot].tolist()])
            for slot in (EXACT, CORE)
        )
        places = np.flatnonzero((exact == UNPINNED) & (core != UNPINNED))
        _, offsets, candidates = self.knowledge.match(keys[places, EXACT])
        stated = owners_of(offsets)[candidates["kinds"] & STATED > 0]
        places = np.delete(places, stated)
        exact[places] = core[places]
        return exact

    def _keep_types(self, ranking: Ranking, classes: set[str]) -> Ranking:
        """Scores stay as they are: a name that means a person does not become a city."""
        entities, places = np.unique(ranking.entities, return_inverse=True)
        wanted = [not classes.isdisjoint(types) for types in self.knowledge.types(entities)]
        return ranking.keep(np.array(wanted, bool)[places])

    def _follow_pins(self, batch: Batch, ranking: Ranking) -> Ranking:
        pins = self.pinned(batch)
        kept = ranking.keep((pins == UNPINNED)[owners_of(ranking.offsets)])
        places = kept.offsets[:-1][pins >= 0]
        return Ranking(
            kept.offsets + offsets_of(pins >= 0),
            np.insert(kept.entities, places, pins[pins >= 0]),
            np.insert(kept.scores, places, 1.0),
        )

    def _drop_blocked(self, ranking: Ranking) -> Ranking:
        """Scores stay as they are: the runner-up is no likelier for it."""
        return ranking.keep(~np.isin(ranking.entities, list(self.blocked.values())))
