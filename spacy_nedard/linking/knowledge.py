"""The entities that a linker knows: those of its index, and the user's own on top."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from ..errors import NedardError
from ..ids import NIL, wikidata_url
from ..index.index import Index
from ..index.records import ENTITY_FIELDS, LOWER_CASE, NAME, TOPIC_WIDTH
from ..index.tables import KeyTable, owners_of, ranges
from .own import OwnEntities

_BLOCK = 1 << 13


@dataclass(frozen=True)
class Entity:
    """What is known of an entity offline. What is not known is empty."""

    id: str
    label: str
    description: str
    types: tuple[str, ...]
    title: str  # Of its Wikipedia article.
    url: str  # Its Wikidata page, or else `article_url`, or the URL that the user gave.
    article_url: str


class Matches(NamedTuple):
    """For key i: its NAME record (zeros if unknown) and `candidates[offsets[i]:offsets[i + 1]]`."""

    names: np.ndarray
    offsets: np.ndarray
    candidates: np.ndarray


class Knowledge:
    """The user's entities are numbered from `len(index)` on."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.own = OwnEntities(index)

    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        """The PROFILE records of the index's entities, and those of the user's."""
        return self.index.store["profiles"], self.own.layer().profiles

    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """What each word adds to a topic, and what each neighbour adds to a near sense."""
        return self.index.store["words.topic"], self.index.store["words.near"]

    def match(self, keys: np.ndarray, limit: int | np.ndarray | None = None) -> Matches:
        """Look names up, with at most `limit` of the index's candidates each."""
        table, candidates = self.index.names, self.index.store["candidates"]
        found = _match(table, table.find(keys), candidates, limit)
        for tier, rows in self.own.layer().tiers(keys):
            own = _match(tier.names, rows, tier.candidates, limit)
            owners = np.concatenate([owners_of(own.offsets), owners_of(found.offsets)])
            candidates = np.concatenate([own.candidates, found.candidates])
            order = np.argsort(owners, kind="stable")
            found = Matches(found.names, own.offsets + found.offsets, candidates.take(order))
        return found

    def known_names(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The SPAN records that spell a name, still in order, and their NAME records."""
        places, names = _known(self.index.names, self.index.names.find(spans["key"]))
        for tier, rows in self.own.layer().tiers(spans["key"]):
            own_places, own_names = _known(tier.names, rows)
            order = np.argsort(places := np.concatenate([places, own_places]), kind="stable")
            places, names = places[order], np.concatenate([names, own_names]).take(order)
        return spans.take(places), names

    def has_lower_case_names(self) -> bool:
        """Whether a table gave a name with no capital, so that any word may open a name."""
        return bool((self.index.store["names.kinds"][0] | self.own.kinds) & LOWER_CASE)

    def find(self, entity_id: str) -> int:
        """The entity with this ID, or -1."""
        return self.own.find(entity_id)

    def require(self, entity_id: str) -> int:
        entity = self.find(entity_id)
        if entity < 0:
            raise NedardError(
                f"No entity has the ID {entity_id!r}. Check it, or add it with `add_entity` first."
            )
        return entity

    def has_types(self) -> bool:
        return len(self.index.fields["types"].data) > 0 or any(r.types for r in self.own.records)

    def types(self, entities: np.ndarray) -> list[Sequence[str]]:
        size, joined = len(self.index), self.index.fields["types"]
        return [
            joined[entity].split("|") if entity < size else self.own.records[entity - size].types
            for entity in entities.tolist()
        ]

    def topics(self, entities: Iterable[int]) -> np.ndarray:
        """The unit topic vector of each entity (n_entities, TOPIC_WIDTH); zeros if it has none."""
        rows = [self._profile(entity)["topic"] for entity in entities]
        return np.array(rows, np.float32).reshape(-1, TOPIC_WIDTH) / 127

    def nearest(self, entity: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """The other entities with the closest topics, and their cosines."""
        (topic,) = self.topics([entity])
        return self._closest(
            entity, limit, lambda block: block["topic"].astype(np.float32) @ (topic / 127)
        )

    def sharing_keywords(self, entity: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
        """Like `nearest`, by weighted keywords, which an entity with no topic also has."""
        keywords = self._profile(entity)["keywords"]
        by_stem = np.zeros(1 << 24, np.uint8)  # Pages that stay untouched cost nothing.
        by_stem[keywords >> 8] = keywords & 255
        length = np.linalg.norm(keywords & 255)

        def cosines(block: np.ndarray) -> np.ndarray:
            weights = (block["keywords"] & 255).astype(np.float32)
            shared = (weights * by_stem[block["keywords"] >> 8]).sum(1)
            return shared / np.maximum(np.linalg.norm(weights, axis=1) * length, 1)

        return self._closest(entity, limit, cosines)

    def _profile(self, entity: int) -> np.ndarray:
        indexed, own = self.profiles()
        return indexed[entity] if entity < len(indexed) else own[entity - len(indexed)]

    def _closest(
        self, entity: int, limit: int, compare: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        cosines = np.concatenate(
            [
                compare(profiles[start : start + _BLOCK])
                for profiles in self.profiles()
                for start in range(0, len(profiles), _BLOCK)
            ]
        )
        cosines[entity] = 0
        best = np.argsort(-cosines, kind="stable")[:limit]
        best = best[cosines[best] > 0]
        return best, np.minimum(cosines[best], 1)

    def ids(self, entities: np.ndarray) -> list[str]:
        """The ID of each entity, and NIL for -1."""
        size = len(self.index)
        indexed = (entities >= 0) & (entities < size)
        ids = self.index.fields["id"].take(entities * indexed)
        for place in np.flatnonzero(~indexed).tolist():
            entity = entities[place]
            ids[place] = NIL if entity < 0 else self.own.records[entity - size].id
        return ids

    def entity(self, entity: int) -> Entity:
        if entity >= len(self.index):
            own = self.own.records[entity - len(self.index)]
            url = own.url or wikidata_url(own.id)
            return Entity(own.id, own.name, own.description, own.types, "", url, "")
        fields = {name: self.index.fields[name][entity] for name in ENTITY_FIELDS}
        base, title = self.index.store.manifest.get("article_url"), fields["title"]
        article_url = base + quote(title.replace(" ", "_"), "/(),:") if base and title else ""
        return Entity(
            fields["id"],
            fields["label"],
            fields["description"],
            tuple(filter(None, fields["types"].split("|"))),
            title,
            fields["url"] or wikidata_url(fields["id"]) or article_url,
            article_url,
        )


def _known(table: KeyTable, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = (rows >= 0).nonzero()[0]
    return places, table.records.take(rows[places])


def _match(
    table: KeyTable, rows: np.ndarray, candidates: np.ndarray, limit: int | np.ndarray | None
) -> Matches:
    names = np.zeros(len(rows), NAME)
    names.put(*_known(table, rows))
    counts = names["count"].astype(np.int64)
    offsets, positions = ranges(
        names["first"].astype(np.int64), counts if limit is None else np.minimum(counts, limit)
    )
    return Matches(names, offsets, candidates.take(positions))
