"""What an evaluation has counted, and the JSON that is made of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import process_time
from typing import Any

import numpy as np

from ..index.index import Index
from .given import GivenTally, Gold
from .matching import Counts
from .statistics import SCORE_BINS, Rate, precision_recall, score_bins, share

FEW_MENTIONS = 1000
MAX_WORDS = 6


class FoundTally:
    """One linker on the raw text of one set."""

    def __init__(self) -> None:
        self.f1, self.links = Rate(), 0

    def add(self, counts: Counts) -> None:
        self.f1.add(2 * counts.right, 2 * counts.right + counts.wrong + counts.missed)
        self.links += counts.right + counts.wrong

    def figures(self) -> dict[str, Any]:
        scores = precision_recall(self.f1.hits // 2, self.links, self.f1.cases - self.links)
        return scores | {"f1_interval": self.f1.interval(cases_per_trial=2)}


@dataclass
class SetResult:
    """`relevances` counts mentions by their highest prior, `lengths` by their words."""

    documents: int = 0
    mentions: int = 0
    nil_mentions: int = 0
    seen_documents: int = 0
    complete: bool = True
    relevances: np.ndarray = field(default_factory=lambda: np.zeros(SCORE_BINS, np.int64))
    lengths: Counter[int] = field(default_factory=Counter)
    given: dict[str, GivenTally] = field(default_factory=lambda: defaultdict(GivenTally))
    found: dict[str, FoundTally] = field(default_factory=lambda: defaultdict(FoundTally))

    def describe(self, gold: Gold, relevances: np.ndarray, rows: np.ndarray, index: Index) -> None:
        owners, with_id = np.unique(gold.owners[rows]), rows[gold.has_id[rows]]
        self.documents += len(owners)
        self.seen_documents += sum(index.was_trained_on(gold.documents[i].name) for i in owners)
        self.mentions += len(with_id)
        self.nil_mentions += len(rows) - len(with_id)
        self.complete &= all(gold.documents[owner].complete for owner in owners)
        self.relevances += np.bincount(score_bins(relevances[with_id]), minlength=SCORE_BINS)
        self.lengths.update(min(len(gold.name(row).split()), MAX_WORDS) for row in with_id)

    def figures(self) -> dict[str, Any]:
        methods = {name: tally.figures() for name, tally in self.given.items()}
        for name, tally in self.found.items():
            methods.setdefault(name, {})["end_to_end"] = tally.figures()
        return {
            "documents": self.documents,
            "seen_documents": self.seen_documents,
            "mentions": self.mentions,
            "nil_mentions": self.nil_mentions,
            "complete": self.complete,
            "smoke_test": self.mentions < FEW_MENTIONS,
            "methods": methods,
        }


@dataclass
class Results:
    sets: dict[str, SetResult] = field(default_factory=lambda: defaultdict(SetResult))
    _amounts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _seconds: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))

    @contextmanager
    def timing(self, method: str, unit: str, amount: int) -> Iterator[None]:
        """Count the CPU time of the block towards the method's speed."""
        start = process_time()
        yield
        self._seconds[method, unit] += process_time() - start
        self._amounts[method, unit] += amount

    def figures(self) -> dict[str, Any]:
        speed: dict[str, dict[str, float | None]] = {}
        for (method, unit), amount in self._amounts.items():
            rate = share(amount, self._seconds[method, unit])
            speed.setdefault(method, {})[f"{unit}_per_second"] = rate
        return {"sets": {name: own.figures() for name, own in self.sets.items()}, "speed": speed}
