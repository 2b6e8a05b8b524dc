"""Learns what each word adds to a sense, so that two contexts of one entity come out alike.

Each step takes pairs of contexts from different articles, sums each one's word vectors, and
raises the cosine of the true pairs against all other pairings in the step.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..compiled import loop
from ..index.records import NEAR_WIDTH, TOPIC_WIDTH
from ..index.tables import ranges
from ..lanes import load, store
from ..linking.profiles import PASSAGE_TERMS, sum_rows
from ..linking.reading import NEAR_FEATURES, NEAR_SLOTS
from ..progress import track
from .contexts import Contexts
from .corpus import view
from .stages import Stage

STEP_PAIRS = 512
PARTNERS = 3  # Contexts on the entity's side of a pair.
MIN_PAIRS = 20_000  # From fewer, vectors would be noise, and none are kept.
MAX_PAIRS_PER_ENTITY = 60

Bags = tuple[np.ndarray, np.ndarray]  # Rows of the vectors, and where each bag begins.


@dataclass(frozen=True)
class _Recipe:
    name: str
    sharpness: float  # What cosines are multiplied by before the softmax.
    rate: float


def train_vectors(
    folder: Path, entities: Stage, words: Stage, labels: Stage, max_pairs: int, seed: int
) -> None:
    """Write `words.topic` and `words.near`. The fold's articles take no part."""
    index, random = view(entities, words), np.random.default_rng(seed)
    contexts = Contexts.read(labels, len(index), whole=False)
    counts = np.diff(contexts.offsets)
    chances = np.where(counts > 1, np.minimum(counts, MAX_PAIRS_PER_ENTITY), 0).cumsum()
    if chances[-1] < MIN_PAIRS:
        np.save(folder / "words.topic.npy", np.zeros((0, TOPIC_WIDTH), np.int8))
        np.save(folder / "words.near.npy", np.zeros((0, NEAR_WIDTH), np.int8))
        return
    steps = min(max_pairs, 3 * chances[-1]) // STEP_PAIRS

    def draw() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One context of each of some entities, others of the same, and where those begin."""
        chosen = np.unique(
            chances.searchsorted(random.integers(chances[-1], size=2 * STEP_PAIRS), "right")
        )
        chosen = random.permutation(chosen)
        places = (
            random.integers(counts[chosen], size=(1 + PARTNERS, len(chosen)))
            + contexts.offsets[chosen]
        )
        records = contexts.records.take(contexts.order[places.T])
        elsewhere = records["low"][:, 1:] != records["low"][:, :1]
        usable = np.flatnonzero(elsewhere.any(1) & ~records["is_article"][:, 0])[:STEP_PAIRS]
        offsets, _ = ranges(usable, elsewhere[usable].sum(1))
        return records[usable, 0], records[usable, 1:][elsewhere[usable]], offsets

    def topics() -> tuple[Bags, Bags]:
        mentions, partners, offsets = draw()
        terms, starts = contexts.windows(mentions, random.choice([4, 8, 16, 32], len(mentions)))
        partner_terms, partner_starts = contexts.windows(partners, PASSAGE_TERMS // 2)
        return (terms["row"], starts), (partner_terms["row"], partner_starts[offsets])

    def neighbours() -> tuple[Bags, Bags]:
        mentions, partners, offsets = draw()
        starts = np.arange(len(mentions) + 1) * NEAR_SLOTS
        return (mentions["near"].ravel(), starts), (partners["near"].ravel(), offsets * NEAR_SLOTS)

    weights = np.zeros(len(index.words.records), np.float32)
    weights[index.words.records["row"]] = index.words.records["weight"]
    topic = random.standard_normal((len(weights), TOPIC_WIDTH), np.float32) * (
        0.1 * weights[:, None]
    )
    _train(topic, topics, steps, _Recipe("topic", 12.0, 0.1), folder)
    near = random.standard_normal(
        (NEAR_SLOTS * NEAR_FEATURES, NEAR_WIDTH), np.float32
    ) * np.float32(0.02)
    _train(near, neighbours, steps // 2, _Recipe("near", 6.0, 0.05), folder)


def _train(
    vectors: np.ndarray,
    draw: Callable[[], tuple[Bags, Bags]],
    steps: int,
    recipe: _Recipe,
    folder: Path,
) -> None:
    history = np.full(len(vectors), 1e-6, np.float32)
    for _ in track(range(steps), f"Learning {recipe.name} vectors"):
        sides = [(rows.astype(np.int32), offsets) for rows, offsets in draw()]
        sums = [
            sum_rows(vectors, rows, np.ones(len(rows), np.float32), offsets)
            for rows, offsets in sides
        ]
        if len(sums[0]) < 2:
            continue
        lengths = [np.linalg.norm(side, axis=1, keepdims=True) + np.float32(1e-6) for side in sums]
        left, right = (side / length for side, length in zip(sums, lengths, strict=True))
        errors = np.exp((left * np.float32(recipe.sharpness)) @ right.T)
        errors /= errors.sum(1, keepdims=True)
        errors[np.diag_indices(len(errors))] -= 1
        slopes = errors @ right, errors.T @ left
        for bags, unit, length, slope in zip(sides, (left, right), lengths, slopes, strict=True):
            slope = (slope - unit * (slope * unit).sum(1, keepdims=True)) / length
            _descend(vectors, history, *bags, slope, (slope**2).mean(1), recipe.rate)
    vectors *= 127 / np.quantile(np.abs(vectors[:20_000]), 0.9999)
    np.save(
        folder / f"words.{recipe.name}.npy",
        np.rint(vectors, out=vectors).clip(-127, 127, out=vectors).astype(np.int8),
    )


@loop
def _descend(
    vectors: np.ndarray,
    history: np.ndarray,
    rows: np.ndarray,
    offsets: np.ndarray,
    slopes: np.ndarray,
    sizes: np.ndarray,
    rate: float,
) -> None:
    """An AdaGrad step, with one running sum for each row."""
    for bag in range(len(slopes)):
        for i in range(offsets[bag], offsets[bag + 1]):
            row = rows[i]
            if row >= 0:
                history[row] += sizes[bag]
                pace = np.float32(rate / np.sqrt(history[row]))
                for column in range(0, vectors.shape[1], NEAR_WIDTH):
                    part = vectors[row, column:]
                    store(
                        part, load(part, NEAR_WIDTH) - load(slopes[bag, column:], NEAR_WIDTH) * pace
                    )
