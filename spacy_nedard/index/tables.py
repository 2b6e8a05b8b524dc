"""Views that give mapped arrays a meaning: strings, ragged rows, and tables with a hash key."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..compiled import loop, step
from .store import Store


@dataclass(frozen=True)
class Strings:
    """UTF-8 strings, end to end."""

    data: memoryview
    offsets: np.ndarray

    @classmethod
    def read(cls, store: Store, name: str) -> "Strings":
        return cls(store[f"{name}.bytes"].data, store[f"{name}.offsets"])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data[self.offsets[row] : self.offsets[row + 1]], "utf-8")

    def take(self, rows: np.ndarray) -> list[str]:
        bounds = zip(self.offsets[rows].tolist(), self.offsets[rows + 1].tolist(), strict=True)
        return [str(self.data[start:end], "utf-8") for start, end in bounds]


class KeyTable(NamedTuple):
    """Records sorted by their int64 field `key`, and where each range of keys begins.

    Keys are hashes, so a range holds a few records whatever the table's size.
    """

    records: np.ndarray
    buckets: np.ndarray

    @classmethod
    def read(cls, store: Store, name: str) -> "KeyTable":
        return cls(store[name], store[f"{name}.buckets"])

    @classmethod
    def of(cls, records: np.ndarray) -> "KeyTable":
        """A table over `records`, which are sorted by key."""
        buckets = np.zeros(len(records) // 2 + 2, np.uint32)
        records = read_only(records)
        _count_buckets(records, buckets)
        return cls(records, read_only(np.cumsum(buckets, out=buckets)))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or -1."""
        rows = np.empty(len(keys), np.int64)
        _find_rows(self.records, self.buckets, np.array(keys, np.int64), rows)
        return rows


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that Numba types like a mapped array, so that one compiled version serves both."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each of some rows starts when they stand end to end, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners_of(offsets: np.ndarray) -> np.ndarray:
    """The row that each element belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), offsets[1:] - offsets[:-1])


def ranges(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of some ranges set end to end, and every position in them."""
    offsets = offsets_of(lengths)
    return offsets, np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


@step
def _bucket(key: int, count: int) -> int:
    return (((key >> 32) + (1 << 31)) * count) >> 32


@step
def find_row(records: np.ndarray, buckets: np.ndarray, key: int) -> int:
    bucket = _bucket(key, len(buckets) - 1)
    for row in range(np.int64(buckets[bucket]), np.int64(buckets[bucket + 1])):
        if records[row].key == key:
            return row
    return -1


@loop
def _find_rows(
    records: np.ndarray, buckets: np.ndarray, keys: np.ndarray, rows: np.ndarray
) -> None:
    for i in range(len(keys)):
        rows[i] = find_row(records, buckets, keys[i])


@loop
def _count_buckets(records: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(records)):
        counts[_bucket(records[row].key, len(counts) - 1) + 1] += 1
