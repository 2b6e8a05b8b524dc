"""SenseGram's induction of senses from word vectors (thesis 4.1.2)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...compiled import loop
from ...progress import track
from ...registry import sense_models
from .settings import SENSEGRAM, ThesisSettings
from .word_vectors import WordVectors

ROUNDS = 20
_BLOCK = 256


class Senses(NamedTuple):
    """What a sense model gives: `vectors` (n_senses, width), and the word that each belongs to.

    `words` (n_senses,) are rows of the word vectors. A word's likeliest sense comes first.
    """

    words: np.ndarray
    vectors: np.ndarray


@sense_models.register(SENSEGRAM)
def induce_senses(
    words: WordVectors, sentences: Iterable[list[str]], settings: ThesisSettings, seed: int
) -> Senses:
    """One sense for each large enough cluster among the neighbours of each common word."""
    vectors, _ = unit_vectors(words.vectors[: settings.sense_vocabulary])
    found = [Senses(np.zeros(0, np.int64), vectors[:0])]
    if len(vectors) > 1:
        size = min(settings.neighbours, len(vectors) - 1)
        reach = min(settings.resolution, len(vectors) - 1)
        nearest, cosines = find_neighbours(vectors, max(size, reach))
        orders = visiting_orders(size, seed)
        for start in track(range(0, len(vectors), _BLOCK), "Inducing senses"):
            block = np.s_[start : start + _BLOCK, :size]
            clusters = cluster(nearest[block], nearest, cosines, reach, orders)
            egos, means = _pool(vectors, nearest[block], cosines[block], clusters, settings)
            found.append(Senses(egos + start, means))
    return Senses(*map(np.concatenate, zip(*found, strict=True)))


def unit_vectors(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows at unit length, and the lengths that they had."""
    vectors = np.asarray(vectors, np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.where(lengths > 0, lengths, 1)[:, None], lengths


def find_neighbours(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` nearest other rows of each unit vector, in order, and their cosines."""
    nearest = np.empty((len(vectors), count), np.int32)
    cosines = np.empty(nearest.shape, np.float32)
    for start in track(range(0, len(vectors), _BLOCK), "Finding neighbours"):
        block = slice(start, start + _BLOCK)
        table = vectors[block] @ vectors.T
        np.fill_diagonal(table[:, start:], -np.inf)
        # Partitioning values is several times faster than partitioning their places.
        least = np.partition(table, -count)[:, -count]
        rows, columns = np.divmod(np.flatnonzero(table >= least[:, None]), len(vectors))
        best = columns[rows.searchsorted(np.arange(len(table)))[:, None] + np.arange(count)]
        for row in np.flatnonzero(np.bincount(rows) > count):  # A tie for the last place.
            best[row] = np.argsort(-table[row], kind="stable")[:count]
        values = np.take_along_axis(table, best, 1)
        order = np.argsort(-values, kind="stable")
        nearest[block] = np.take_along_axis(best, order, 1)
        cosines[block] = np.take_along_axis(values, order, 1)
    return nearest, cosines


def visiting_orders(size: int, seed: int) -> np.ndarray:
    """The order of the nodes in each round of Chinese Whispers (ROUNDS, size)."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(size), (ROUNDS, 1)), axis=1)


def cluster(
    alters: np.ndarray, nearest: np.ndarray, cosines: np.ndarray, reach: int, orders: np.ndarray
) -> np.ndarray:
    """Label the `alters` (n_egos, size) of each ego network with their clusters.

    Two alters are joined if one is among the other's `reach` nearest words.
    """
    size = alters.shape[1]
    labels = np.tile(np.arange(size), (len(alters), 1))
    _whisper(
        np.ascontiguousarray(alters),
        nearest,
        cosines,
        reach,
        orders,
        np.full(len(nearest), -1, np.int32),
        np.zeros((size, size), np.float32),
        np.empty((size, size), np.int32),
        np.zeros(size),
        labels,
    )
    return labels


def _pool(
    vectors: np.ndarray,
    alters: np.ndarray,
    cosines: np.ndarray,
    labels: np.ndarray,
    settings: ThesisSettings,
) -> Senses:
    """The mean of each cluster, weighted by similarity to the ego. Larger clusters come first."""
    related = cosines > 0
    egos, _ = np.nonzero(related)
    clusters, same, sizes = np.unique(
        egos << 32 | labels[related], return_inverse=True, return_counts=True
    )
    weights = (cosines[related] / np.bincount(same, cosines[related])[same]).astype(np.float32)
    members = csr_array((weights, (same, alters[related])), (len(clusters), len(vectors)))
    order = np.lexsort((-sizes, clusters >> 32))
    order = order[sizes[order] >= settings.min_cluster]
    return Senses(clusters[order] >> 32, members[order] @ vectors)


@loop
def _whisper(
    alters: np.ndarray,
    nearest: np.ndarray,
    cosines: np.ndarray,
    reach: int,
    orders: np.ndarray,
    nodes: np.ndarray,
    weights: np.ndarray,
    edges: np.ndarray,
    votes: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Chinese Whispers: each node in turn takes the label with the most weight on its edges.

    `nodes` (by word), `weights`, `edges` and `votes` are scratch space. The last column of `edges`
    counts each node's edges.
    """
    size = alters.shape[1]
    for ego in range(len(alters)):
        for node in range(size):
            nodes[alters[ego, node]], edges[node, -1] = node, 0
        for node in range(size):
            for rank in range(reach):
                other = nodes[nearest[alters[ego, node], rank]]
                cosine = cosines[alters[ego, node], rank]
                if other >= 0 and cosine > 0 and weights[node, other] == 0:
                    weights[node, other] = weights[other, node] = cosine
                    edges[node, edges[node, -1]], edges[other, edges[other, -1]] = other, node
                    edges[node, -1] += 1
                    edges[other, -1] += 1
        for turn in range(len(orders)):
            changed = False
            for place in range(size):
                node = orders[turn, place]
                for edge in range(edges[node, -1]):
                    votes[labels[ego, edges[node, edge]]] += weights[node, edges[node, edge]]
                best, most = labels[ego, node], 0.0
                for edge in range(edges[node, -1]):
                    label = labels[ego, edges[node, edge]]
                    if votes[label] > most:
                        best, most = label, votes[label]
                    votes[label] = 0
                changed |= best != labels[ego, node]
                labels[ego, node] = best
            if not changed:
                break
        for node in range(size):
            nodes[alters[ego, node]] = -1
            for edge in range(edges[node, -1]):
                weights[node, edges[node, edge]] = 0
