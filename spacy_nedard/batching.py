"""Cuts a stream into batches of about equal work."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batched(
    items: Iterable[Item], weight: Callable[[Item], int], size: int, max_items: int | None = None
) -> Iterator[list[Item]]:
    """Lists of `items` that end as soon as they weigh `size`, or hold `max_items`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= size or (max_items is not None and len(batch) >= max_items):
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
