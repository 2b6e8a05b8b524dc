"""What every method takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..compiled import loop
from ..index.tables import offsets_of, owners_of
from .text import Texts

# What a recognizer's label says of a mention.
UNLABELLED, PERSON, NOT_PERSON = 0, 1, -1


@dataclass(frozen=True)
class Batch:
    """Texts and their mentions, which may overlap and stand in any order within a text.

    The mentions of text i are `offsets[i]:offsets[i + 1]`. `starts` and `ends` (n_mentions,) are
    positions in `texts.points`, and `hints` holds UNLABELLED, PERSON or NOT_PERSON.
    """

    texts: Texts
    offsets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    hints: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], spans: Sequence[Sequence[tuple[int, int]]]) -> "Batch":
        """A batch from strings and, for each, the (start, end) of its mentions."""
        joined = Texts.of(texts)
        offsets = offsets_of(np.array([len(own) for own in spans], np.int64))
        bounds = np.array([span for own in spans for span in own], np.int64).reshape(-1, 2)
        shift = joined.offsets[owners_of(offsets)]
        hints = np.zeros(len(bounds), np.int8)
        return cls(joined, offsets, bounds[:, 0] + shift, bounds[:, 1] + shift, hints)

    def __len__(self) -> int:
        return len(self.starts)


@dataclass(frozen=True)
class Ranking:
    """Scored candidates. Those of mention i are `offsets[i]:offsets[i + 1]`, in no set order.

    `entities` (n_candidates,) int64 are rows of the index; `scores` float32 lie from 0 to 1.
    """

    offsets: np.ndarray
    entities: np.ndarray
    scores: np.ndarray

    def best(self) -> tuple[np.ndarray, np.ndarray]:
        """Each mention's winning entity (the first on a tie, -1 for none) and its score."""
        count = len(self.offsets) - 1
        entities, scores = np.full(count, -1, np.int64), np.zeros(count, np.float32)
        _choose(self.offsets, self.entities, self.scores, entities, scores)
        return entities, scores

    def keep(self, wanted: np.ndarray) -> "Ranking":
        """The candidates where the mask `wanted` is true."""
        offsets = offsets_of(wanted)[self.offsets]
        return Ranking(offsets, self.entities[wanted], self.scores[wanted])


class Method(Protocol):
    """A way to score candidates. A mention's scores depend on its own text alone."""

    default_threshold: float

    def rank(self, batch: Batch) -> Ranking: ...


@loop
def _choose(
    offsets: np.ndarray,
    entities: np.ndarray,
    scores: np.ndarray,
    best_entities: np.ndarray,
    best_scores: np.ndarray,
) -> None:
    for mention in range(len(offsets) - 1):
        for row in range(offsets[mention], offsets[mention + 1]):
            if row == offsets[mention] or scores[row] > best_scores[mention]:
                best_entities[mention], best_scores[mention] = entities[row], scores[row]
