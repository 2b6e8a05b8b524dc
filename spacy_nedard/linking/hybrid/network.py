"""The ranker's two small networks. Each gives a candidate a logit; that of NIL is always 0."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...compiled import loop
from ...errors import NedardError
from ...index.store import Store
from ...index.tables import read_only
from ...lanes import dot, load, positive, store
from .features import FIRST_PASS_WIDTH, NAMES

BLOCK, TOP = 32, 16  # The lower layer's units are a multiple of BLOCK.
DEFAULT_RANKER = Path(__file__).parents[2] / "data" / "ranker"


class Network(NamedTuple):
    """Each layer's last row is its bias."""

    lower: np.ndarray  # (n_features + 1, n_units)
    upper: np.ndarray  # (n_units + 1, TOP)
    output: np.ndarray  # (TOP + 1, 1)

    def logits(self, features: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """For some `rows` of `features` (n_candidates, n_features), whose last may go unread."""
        rows = np.arange(len(features)) if rows is None else rows
        logits = np.empty(len(rows), np.float32)
        _forward(features, rows, *self, np.empty((4, len(self.upper)), np.float32), logits)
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
        if (len(first.lower), len(second.lower)) != (FIRST_PASS_WIDTH + 1, len(NAMES) + 1):
            raise NedardError("This index's ranker reads other features. Build the index again.")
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


def merge_passes(
    offsets: np.ndarray, features: np.ndarray, shortlist: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Logits for all rows. One off the shortlist stays as far behind as the first pass put it."""
    logits = np.empty(len(features), np.float32)
    _merge_passes(offsets, features, shortlist, second, logits)
    return logits


@loop
def _merge_passes(
    offsets: np.ndarray,
    features: np.ndarray,
    shortlist: np.ndarray,
    second: np.ndarray,
    logits: np.ndarray,
) -> None:
    high = 0
    for mention in range(len(offsets) - 1):
        low, shift = high, np.float32(0)
        while high < len(shortlist) and shortlist[high] < offsets[mention + 1]:
            feature = features[shortlist[high]]
            shift = second[high] - feature.first_logit if feature.first_gap == 0 else shift
            high += 1
        for row in range(offsets[mention], offsets[mention + 1]):
            logits[row] = features[row].first_logit + shift
        for place in range(low, high):
            logits[shortlist[place]] = second[place]


@loop
def _forward(
    inputs: np.ndarray,
    rows: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    output: np.ndarray,
    hidden: np.ndarray,
    logits: np.ndarray,
) -> None:
    """Four rows at a time, which share each load of the weights."""
    width, units, last = len(lower) - 1, len(upper) - 1, len(rows) - 1
    for i in range(0, len(rows), 4):
        places = i, min(i + 1, last), min(i + 2, last), min(i + 3, last)
        w, x = inputs[rows[places[0]]], inputs[rows[places[1]]]
        y, z = inputs[rows[places[2]]], inputs[rows[places[3]]]
        for start in range(0, units, BLOCK):
            p = q = r = s = load(lower[width, start:], BLOCK)
            for column in range(width):
                weights = load(lower[column][start:], BLOCK)
                p, q = p + weights * w[column], q + weights * x[column]
                r, s = r + weights * y[column], s + weights * z[column]
            for turn, sums in enumerate((p, q, r, s)):
                store(hidden[turn, start:], positive(sums))
        a = b = c = d = load(upper[units], TOP)
        for unit in range(units):
            top = load(upper[unit], TOP)
            a, b = a + top * hidden[0, unit], b + top * hidden[1, unit]
            c, d = c + top * hidden[2, unit], d + top * hidden[3, unit]
        tops = a, b, c, d
        for turn in range(4):
            logits[places[turn]] = dot(positive(tops[turn]), load(output, TOP)) + output[TOP, 0]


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
