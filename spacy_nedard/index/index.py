"""An index: what the arrays of a store mean."""

import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .records import ENTITY_FIELDS
from .store import Store
from .tables import KeyTable, Strings


class Index:
    """Read-only views on a store. Entities are rows, the most linked first."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @classmethod
    def open(cls, path: str | Path) -> "Index":
        return cls(Store.open(Path(path)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, (self.store,)

    def __len__(self) -> int:
        return len(self.fields["id"])

    @property
    def language(self) -> str:
        return self.store.manifest["language"]

    @cached_property
    def characters(self) -> np.ndarray:
        return self.store["characters"]

    @cached_property
    def fields(self) -> dict[str, Strings]:
        """Each of ENTITY_FIELDS, by entity. Types are joined by "|"."""
        return {name: Strings.read(self.store, f"entities.{name}") for name in ENTITY_FIELDS}

    @cached_property
    def names(self) -> KeyTable:
        """NAME records, which point into `store["candidates"]`."""
        return KeyTable.read(self.store, "names")

    @cached_property
    def words(self) -> KeyTable:
        """WORD records."""
        return KeyTable.read(self.store, "words")

    def find_entity(self, entity_id: str) -> int:
        """The row of the entity with this ID, or -1."""
        keys, (key,) = self.store["entities.keys"], id_keys([entity_id])
        rows = self.store["entities.by_key"][keys.searchsorted(key) : keys.searchsorted(key, "right")]
        return next((int(row) for row in rows if self.fields["id"][row] == entity_id), -1)

    def subclasses(self, types: Iterable[str]) -> set[str]:
        """`types`, and every class that leads up to one of them through "subclass of"."""
        parents, children = self.store["classes.parents"], self.store["classes.children"]
        found = set(types)
        new = [int(name[1:]) for name in found if name[:1] == "Q" and name[1:].isdecimal()]
        while new:
            below = children[np.isin(parents, new)].tolist()
            new = [child for child in below if f"Q{child}" not in found]
            found.update(f"Q{child}" for child in new)
        return found


def id_keys(ids: Iterable[str]) -> np.ndarray:
    """A short hash of each ID. Several IDs may share one."""
    return np.array([zlib.crc32(name.encode(errors="replace")) for name in ids], np.uint32)
