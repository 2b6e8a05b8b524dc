"""The user's own entities and names: a small index in memory, on top of the mapped one."""

import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..errors import NedardError
from ..index.index import Index
from ..index.records import ALIAS, LABEL, LOWER_CASE, PROFILE
from ..index.tables import KeyTable, read_only
from ..sources.entities import EntityRecord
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


class Layer(NamedTuple):
    names: KeyTable
    candidates: np.ndarray
    profiles: np.ndarray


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
        self._pairs = np.zeros(0, KEYED_CANDIDATE)
        self._profiles = np.zeros(0, PROFILE)
        self._layer = self._make_layer(0)
        self._lock = threading.Lock()

    def find(self, entity_id: str) -> int:
        own = self._entities.get(entity_id)
        return self.index.find_entity(entity_id) if own is None else own

    def add(self, records: Iterable[EntityRecord]) -> None:
        records = list(records)
        with self._lock:
            seen: set[str] = set()
            for record in records:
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
                    self._add_names(self._new_names + self._add_profiles())
                    self._layer, self._new_names = self._make_layer(len(self.records)), []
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

    def _add_names(self, names: list[Name]) -> None:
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
        pairs = pairs[np.argsort(pairs["key"], kind="stable")]
        pairs = pairs[pairs["key"] != EMPTY_KEY]
        whole = f"V{KEYED_CANDIDATE.itemsize}"  # NumPy copies records far faster as plain bytes.
        places = self._pairs["key"].searchsorted(pairs["key"], "right")
        self._pairs = np.insert(self._pairs.view(whole), places, pairs.view(whole)).view(
            KEYED_CANDIDATE
        )

    def _make_layer(self, size: int) -> Layer:
        names, candidates = name_table(self._pairs)
        return Layer(KeyTable.of(names), read_only(candidates), read_only(self._profiles[:size]))
