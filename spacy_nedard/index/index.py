"""An index: what the arrays of a store mean."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..ids import is_qid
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
        return self._find("ids", entity_id)

    def find_title(self, title: str) -> int:
        """The row of the entity that a Wikipedia title or redirect leads to, or -1."""
        title = title.replace("_", " ")
        found = self._find("titles", title)
        return found if found >= 0 else self._find("titles", title[:1].upper() + title[1:])

    def was_trained_on(self, title: str) -> bool:
        """Whether the text of the article with this title went into the index."""
        return self._find("articles", title) >= 0

    def _find(self, table: str, text: str) -> int:
        keys, key = self.store[f"{table}.keys"], string_key(text)
        row = keys.searchsorted(key)
        found = row < len(keys) and keys[row] == key
        return int(self.store[f"{table}.values"][row]) if found else -1

    def subclasses(self, types: Iterable[str]) -> set[str]:
        """`types`, and every class that leads up to one of them through "subclass of"."""
        parents, children = self.store["classes.parents"], self.store["classes.children"]
        found = set(types)
        new = [int(name[1:]) for name in found if is_qid(name)]
        while new:
            below = children[np.isin(parents, new)].tolist()
            new = [child for child in below if f"Q{child}" not in found]
            found.update(f"Q{child}" for child in new)
        return found


def string_key(text: str) -> int:
    """A 60-bit hash of an ID or a title. The build computes the same in SQL."""
    digest = hashlib.md5(text.encode(errors="replace"), usedforsecurity=False)
    return int(digest.hexdigest()[:15], 16)
