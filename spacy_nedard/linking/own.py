"""The user's own entities and names: a small index in memory, on top of the mapped one."""

import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..errors import NedardError
from ..index.index import Index
from ..index.records import ALIAS, LABEL, LOWER_CASE, MAX_CANDIDATES, PROFILE
from ..index.tables import KeyTable, ranges, read_only
from ..sources.entities import EntityRecord
from ..sources.lines import excerpt
from .naming import (
    HUMAN,
    KEYED_CANDIDATE,
    PERSON,
    bare,
    keyed_candidates,
    name_table,
    person_scores,
    shorter_names,
)
from .profiles import make_profiles
from .reading import read
from .text import EMPTY_KEY, Texts

DEFAULT_WEIGHT = 10.0
ALIAS_SHARE = 0.5
MAX_RECENT = 1000  # Pairs of a name and an entity.


class Tier(NamedTuple):
    """KEYED_CANDIDATE records, by key and then the likeliest first, and the tables they make."""

    pairs: np.ndarray
    names: KeyTable
    candidates: np.ndarray

    @classmethod
    def of(cls, *parts: np.ndarray) -> "Tier":
        """The result does not depend on the order in which the pairs came."""
        pairs = np.concatenate(parts)
        columns = pairs["spelling"], pairs["kinds"], pairs["entity"], -pairs["links"], pairs["key"]
        pairs = pairs.take(np.lexsort(columns))
        places = np.arange(len(pairs)) - pairs["key"].searchsorted(pairs["key"])
        pairs = pairs.compress(places < MAX_CANDIDATES)
        names, candidates = name_table(pairs)
        return cls(pairs, KeyTable.of(names), read_only(candidates))

    def pairs_of(self, keys: np.ndarray) -> np.ndarray:
        rows = self.names.find(keys)
        names = self.names.records.take(rows[rows >= 0])
        return self.pairs.take(ranges(names["first"], names["count"])[1])


class Layer(NamedTuple):
    """New names go to a small tier, so that an addition costs the same however many came before.

    A name in `recent` has all its candidates there, and hides its copy in `settled`.
    """

    settled: Tier
    recent: Tier
    profiles: np.ndarray

    def extended(self, pairs: np.ndarray, profiles: np.ndarray) -> "Layer":
        settled, recent, _ = self
        keys = np.setdiff1d(pairs["key"], recent.pairs["key"])
        parts = recent.pairs, settled.pairs_of(keys), pairs
        if sum(map(len, parts)) <= MAX_RECENT:
            return Layer(settled, Tier.of(*parts), profiles)
        visible = settled.pairs.compress(recent.names.find(settled.pairs["key"]) < 0)
        return Layer(Tier.of(visible, recent.pairs, pairs), Tier.of(pairs[:0]), profiles)

    def tiers(self, keys: np.ndarray) -> Iterator[tuple[Tier, np.ndarray]]:
        """Each tier that has names, and its row for each key, or -1."""
        hidden = np.zeros(len(keys), bool)
        for tier in (self.recent, self.settled):
            if len(tier.pairs):
                rows = np.where(hidden, -1, tier.names.find(keys))
                hidden = rows >= 0
                yield tier, rows


class Name(NamedTuple):
    """`links` is None where the name is to be as likely as the index's best entity for it."""

    text: str
    entity: int
    kinds: int
    links: float | None


def stated_names(record: EntityRecord, entity: int) -> Iterator[Name]:
    """The names that a row of a table gives."""
    weight = record.weight
    for text in dict.fromkeys([bare(record.name), *record.aliases]):
        is_label = text == bare(record.name)
        kinds = (LABEL if is_label else ALIAS) | LOWER_CASE * text.islower()
        yield Name(text, entity, kinds, weight if is_label or not weight else weight * ALIAS_SHARE)


class OwnEntities:
    """Additions are only noted; the arrays catch up when they are next needed."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.given: list[EntityRecord] = []  # Also those that add names to an indexed entity.
        self.records: list[EntityRecord] = []
        self.kinds = 0  # Of all the names.
        self._entities: dict[str, int] = {}
        self._new_names: list[Name] = []
        self._profiles = np.zeros(0, PROFILE)
        empty = Tier.of(np.zeros(0, KEYED_CANDIDATE))
        self._layer = Layer(empty, empty, read_only(self._profiles))
        self._lock = threading.Lock()

    def find(self, entity_id: str) -> int:
        own = self._entities.get(entity_id)
        return self.index.find_entity(entity_id) if own is None else own

    def add(self, records: Iterable[EntityRecord]) -> None:
        records = list(records)
        with self._lock:
            seen: set[str] = set()
            for record in records:
                if not isinstance(record, EntityRecord):
                    raise NedardError(
                        f"Expected an EntityRecord, not {excerpt(record)}. "
                        "Make one from a dict with `EntityRecord(**row)`."
                    )
                if record.id in self._entities or record.id in seen:
                    raise NedardError(
                        f"The ID {record.id!r} was already added. Give each entity its own ID, "
                        "and all its names at once, as aliases."
                    )
                seen.add(record.id)
            for record in records:
                entity = self.index.find_entity(record.id)
                if entity < 0:
                    entity = self._entities[record.id] = len(self.index) + len(self.records)
                    self.records.append(record)
                self.given.append(record)
                self._note(stated_names(record, entity))

    def add_name(self, name: str, entity: int) -> None:
        with self._lock:
            self._note([Name(name, entity, ALIAS | LOWER_CASE * name.islower(), None)])

    def layer(self) -> Layer:
        if self._new_names:
            with self._lock:
                if self._new_names:
                    pairs = self._pairs(self._new_names + self._add_profiles())
                    profiles = read_only(self._profiles[: len(self.records)])
                    self._layer, self._new_names = self._layer.extended(pairs, profiles), []
        return self._layer

    def _note(self, names: Iterable[Name]) -> None:
        for name in names:
            self._new_names.append(name)
            self.kinds |= name.kinds

    def _add_profiles(self) -> list[Name]:
        """Describe the new entities, and return their shorter names."""
        done = len(self._layer.profiles)
        records = self.records[done:]
        titles = [record.name for record in records]
        descriptions = [f"{record.description} {record.context}".strip() for record in records]
        profiles = make_profiles(titles, descriptions, self.index)
        guessed = person_scores(read(Texts.of([bare(title) for title in titles]), self.index))
        persons = [
            HUMAN in record.types if record.types else guess
            for record, guess in zip(records, guessed, strict=True)
        ]
        profiles["person"] = np.multiply(persons, 255)
        profiles["links"] = [DEFAULT_WEIGHT if r.weight is None else r.weight for r in records]
        if len(self.records) > len(self._profiles):
            self._profiles = np.concatenate([self._profiles, np.zeros(len(self.records), PROFILE)])
        self._profiles[done : len(self.records)] = profiles
        return [
            Name(text, len(self.index) + done + number, kinds, 0.0)
            for number, title in enumerate(titles)
            for text, kinds in shorter_names(title, persons[number] >= PERSON, False)
        ]

    def _pairs(self, names: list[Name]) -> np.ndarray:
        pairs = keyed_candidates([name.text for name in names], self.index.characters)
        pairs["entity"] = [name.entity for name in names]
        pairs["kinds"] = [name.kinds for name in names]
        rows = self.index.names.find(pairs["key"])
        rivals = np.full(len(rows), DEFAULT_WEIGHT)
        best = self.index.store["candidates"][self.index.names.records["first"][rows[rows >= 0]]]
        rivals[rows >= 0] = np.maximum(best["links"], DEFAULT_WEIGHT)
        links = np.array([name.links for name in names], float)
        pairs["links"] = np.where(np.isnan(links), rivals, links)
        pairs["capitalised"] *= pairs["links"]
        pairs["spelt"], pairs["stated_spelling"] = pairs["links"], pairs["spelling"]
        return pairs.compress(pairs["key"] != EMPTY_KEY)
