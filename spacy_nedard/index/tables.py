"""Views that give mapped arrays a meaning: strings, ragged rows, and tables with a hash key."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..compiled import loop, step
from ..lanes import prefetch
from .store import Store

_AHEAD = 12


@dataclass(frozen=True)
class Strings:
    """UTF-8 strings, end to end."""

    data: np.ndarray
    offsets: np.ndarray

    @classmethod
    def read(cls, store: Store, name: str) -> "Strings":
        return cls(store[f"{name}.bytes"], store[f"{name}.offsets"])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.data[self.offsets[row] : self.offsets[row + 1]].data, "utf-8")

    def take(self, rows: np.ndarray) -> list[str]:
        """Decodes them in one go, with a byte between them that UTF-8 never has."""
        starts = self.offsets[rows]
        bounds, positions = ranges(starts, self.offsets[rows + 1] - starts + 1)
        joined = self.data.take(positions, mode="clip") if len(self.data) else positions.astype("B")
        joined[bounds[1:] - 1] = 0xFF
        return str(joined.data, "utf-8", "surrogateescape").split("\udcff")[:-1]


class KeyTable(NamedTuple):
    """Records sorted by their int64 field `key`, and where each range of keys begins.

    Keys are hashes, so a range holds about one record whatever the table's size.
    """

    records: np.ndarray
    buckets: np.ndarray

    @classmethod
    def read(cls, store: Store, name: str) -> "KeyTable":
        return cls(store[name], store[f"{name}.buckets"])

    @classmethod
    def of(cls, records: np.ndarray) -> "KeyTable":
        """A table over `records`, which are sorted by key."""
        buckets = np.zeros(len(records) + 2, np.uint32)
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
    np.add.accumulate(lengths, 0, np.int64, offsets[1:])
    return offsets


def owners_of(offsets: np.ndarray) -> np.ndarray:
    """The row that each element belongs to."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def ranges(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of some ranges set end to end, and every position in them."""
    offsets = offsets_of(lengths)
    return offsets, np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)


@step
def _bucket(key: int, count: int) -> int:
    return (((key >> 32) + (1 << 31)) * count) >> 32


@step
def find_row(records: np.ndarray, buckets: np.ndarray, key: int) -> int:
    bucket, found = _bucket(key, len(buckets) - 1), -1
    for row in range(np.int64(buckets[bucket]), np.int64(buckets[bucket + 1])):
        found = row if records[row].key == key else found
    return found


@loop
def _find_rows(
    records: np.ndarray, buckets: np.ndarray, keys: np.ndarray, rows: np.ndarray
) -> None:
    """Memory is the limit, so each key's bucket, and then its records, are asked for early."""
    size, last = len(buckets) - 1, len(keys) - 1
    for i in range(len(keys)):
        prefetch(buckets, _bucket(keys[min(i + 2 * _AHEAD, last)], size))
        prefetch(records, buckets[_bucket(keys[min(i + _AHEAD, last)], size)])
        rows[i] = find_row(records, buckets, keys[i])


@loop
def _count_buckets(records: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(records)):
        counts[_bucket(records[row].key, len(counts) - 1) + 1] += 1
