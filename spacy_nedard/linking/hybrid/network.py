"""The ranker's two small networks. Each gives a candidate a logit; that of NIL is always 0."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...compiled import loop
from ...index.store import Store
from ...index.tables import read_only

HIDDEN, TOP = 64, 16
DEFAULT_RANKER = Path(__file__).parents[2] / "data" / "ranker"


class Network(NamedTuple):
    """Each layer's last row is its bias."""

    lower: np.ndarray  # (n_features + 1, HIDDEN)
    upper: np.ndarray  # (HIDDEN + 1, TOP)
    output: np.ndarray  # (TOP + 1, 1)

    def logits(self, features: np.ndarray) -> np.ndarray:
        """`features` (n_candidates, n_features) may have more columns than the network reads."""
        logits = np.empty(len(features), np.float32)
        _forward(features, *self, np.empty(HIDDEN + TOP, np.float32), logits)
        return logits


class Ranker(NamedTuple):
    first: Network
    second: Network
    threshold: float

    @classmethod
    def read(cls, arrays: Store | Mapping[str, np.ndarray]) -> "Ranker":
        first, second = (
            Network(*(read_only(arrays[f"ranker.{name}.{layer}"]) for layer in Network._fields))
            for name in ("first", "second")
        )
        return cls(first, second, float(arrays["ranker.threshold"][0]))

    @classmethod
    def default(cls) -> "Ranker":
        """Weights for an index too small to train its own."""
        return cls.read(Store.draft([DEFAULT_RANKER]))

    def save(self, folder: Path) -> None:
        for name, network in (("first", self.first), ("second", self.second)):
            for layer, weights in network._asdict().items():
                np.save(folder / f"ranker.{name}.{layer}.npy", weights.astype(np.float32))
        np.save(folder / "ranker.threshold.npy", [self.threshold])


def probabilities(logits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The softmax over each mention's candidates and NIL."""
    result = np.empty_like(logits)
    _softmax(logits, offsets, result)
    return result


def note_first_pass(logits: np.ndarray, offsets: np.ndarray, features: np.ndarray) -> None:
    _note_first_pass(logits, probabilities(logits, offsets), offsets, features)


@loop
def _forward(
    inputs: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    output: np.ndarray,
    scratch: np.ndarray,
    logits: np.ndarray,
) -> None:
    width = len(lower) - 1
    for row in range(len(inputs)):
        for unit in range(HIDDEN):
            scratch[unit] = lower[width, unit]
        for column in range(width):
            value = inputs[row, column]
            for unit in range(HIDDEN):
                scratch[unit] += value * lower[column, unit]
        for unit in range(TOP):
            scratch[HIDDEN + unit] = upper[HIDDEN, unit]
        for column in range(HIDDEN):
            value = max(scratch[column], np.float32(0))
            for unit in range(TOP):
                scratch[HIDDEN + unit] += value * upper[column, unit]
        logit = output[TOP, 0]
        for unit in range(TOP):
            logit += max(scratch[HIDDEN + unit], np.float32(0)) * output[unit, 0]
        logits[row] = logit


@loop
def _softmax(logits: np.ndarray, offsets: np.ndarray, result: np.ndarray) -> None:
    for mention in range(len(offsets) - 1):
        highest = np.float32(0)
        for row in range(offsets[mention], offsets[mention + 1]):
            highest = max(highest, logits[row])
        total = np.exp(-highest)
        for row in range(offsets[mention], offsets[mention + 1]):
            result[row] = np.exp(max(logits[row] - highest, np.float32(-80)))
            total += result[row]
        for row in range(offsets[mention], offsets[mention + 1]):
            result[row] = min(result[row] / total, 1)


@loop
def _note_first_pass(
    logits: np.ndarray, chances: np.ndarray, offsets: np.ndarray, features: np.ndarray
) -> None:
    for mention in range(len(offsets) - 1):
        best = offsets[mention]
        for row in range(offsets[mention], offsets[mention + 1]):
            best = row if logits[row] > logits[best] else best
        for row in range(offsets[mention], offsets[mention + 1]):
            feature = features[row]
            feature.first_logit, feature.first_probability = logits[row], chances[row]
            feature.first_gap, feature.best_probability = logits[best] - logits[row], chances[best]
