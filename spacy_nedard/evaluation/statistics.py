"""Running sums, from which rates, their intervals and calibration are read in constant memory."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

Z_95 = 1.959964
SCORE_BINS = 100
CALIBRATION_BINS = 10


@dataclass
class Rate:
    """Hits over cases, added a document at a time."""

    hits: int = 0
    cases: int = 0
    _documents: int = 0
    _hits_squared: int = 0
    _cases_squared: int = 0
    _products: int = 0

    def add(self, hits: int, cases: int) -> None:
        self.hits += hits
        self.cases += cases
        self._documents += cases > 0
        self._hits_squared += hits * hits
        self._cases_squared += cases * cases
        self._products += hits * cases

    @property
    def value(self) -> float | None:
        return share(self.hits, self.cases)

    def interval(self, cases_per_trial: int = 1) -> tuple[float, float] | None:
        """Wilson's 95% interval, widened as far as the cases of a document go together.

        F1 counts each gold mention and its link as two cases of one trial.
        """
        if not self.cases:
            return None
        rate, size = self.hits / self.cases, self.cases / cases_per_trial
        spread = self._hits_squared - 2 * rate * self._products + rate**2 * self._cases_squared
        if self._documents > 1 and spread > 1e-9:
            variance = spread / self.cases**2 * self._documents / (self._documents - 1)
            size = min(size, rate * (1 - rate) / variance)
        pull = Z_95**2 / size
        centre = (rate + pull / 2) / (1 + pull)
        reach = Z_95 * sqrt((rate * (1 - rate) + pull / 4) / size) / (1 + pull)
        return max(min(centre - reach, rate), 0.0), min(max(centre + reach, rate), 1.0)


class Confidences:
    """How often the best candidate was right, by its score."""

    def __init__(self) -> None:
        self.counts, self.hits, self.sums = np.zeros((3, SCORE_BINS))

    def add(self, scores: np.ndarray, right: np.ndarray) -> None:
        bins = score_bins(scores)
        self.counts += np.bincount(bins, minlength=SCORE_BINS)
        self.hits += np.bincount(bins, right, SCORE_BINS)
        self.sums += np.bincount(bins, scores, SCORE_BINS)

    def calibration(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean score, the share right and the size of each bin that is not empty."""
        counts, hits, sums = (
            column.reshape(CALIBRATION_BINS, -1).sum(1)
            for column in (self.counts, self.hits, self.sums)
        )
        used = counts > 0
        return sums[used] / counts[used], hits[used] / counts[used], counts[used]

    def calibration_error(self) -> float | None:
        scores, right, counts = self.calibration()
        return share(float(np.abs(scores - right) @ counts), float(counts.sum()))

    def by_threshold(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of links and their precision, as the threshold falls."""
        used = self.counts[::-1] > 0
        links, hits = self.counts[::-1].cumsum()[used], self.hits[::-1].cumsum()[used]
        return links, hits / links


def score_bins(scores: np.ndarray) -> np.ndarray:
    return np.clip((scores * SCORE_BINS).astype(np.int64), 0, SCORE_BINS - 1)


def share(part: float, whole: float) -> float | None:
    """None where there is nothing to measure."""
    return part / whole if whole else None


def precision_recall(right: int, given: int, wanted: int) -> dict[str, float | None]:
    return {
        "precision": share(right, given),
        "recall": share(right, wanted),
        "f1": share(2 * right, given + wanted),
    }
