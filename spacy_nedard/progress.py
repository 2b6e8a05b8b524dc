"""Progress bars, drawn on standard error when it is a terminal."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def track(
    items: Iterable[Item], description: str, *, total: int | None = None, unit: str = "it"
) -> Iterator[Item]:
    """Yield `items` under a bar that shows once the work has taken a second."""
    yield from tqdm(items, description, total, unit=unit, disable=None, delay=1, leave=False)
