"""Fits a network so that its softmax, over a mention's candidates and NIL, picks the right one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..index.tables import offsets_of, ranges, read_only
from ..linking.hybrid.network import TOP, Network, probabilities
from ..progress import track

STEP_MENTIONS = 256
RATE, DECAY = 0.004, 0.2


@dataclass(frozen=True)
class Choices:
    """Mention i has the rows `offsets[i]:offsets[i + 1]`. If none is `right`, it is NIL."""

    features: np.ndarray  # (n_candidates, n_features)
    right: np.ndarray
    offsets: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        return cls(
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.right for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, mentions: np.ndarray) -> "Choices":
        starts = self.offsets[mentions]
        offsets, rows = ranges(starts, self.offsets[mentions + 1] - starts)
        return Choices(self.features.take(rows, 0), self.right[rows], offsets)


def fit_network(
    choices: Choices,
    used: np.ndarray,
    units: int,
    epochs: int,
    random: np.random.Generator,
    start: Network | None = None,
    pace: float = 1.0,
) -> Network:
    """Train with AdamW on the first `len(used)` features, except where that mask is false.

    It goes on from the weights of `start`, if given. `pace` scales the learning rate.
    """
    width = len(used)
    sample = choices.features[:: len(choices.features) // 100_000 + 1, :width].astype(np.float32)
    centre, scale = sample.mean(0), used / np.maximum(sample.std(0), np.float32(0.2))
    layers = [
        np.vstack([random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]).astype(
            np.float32
        )
        for inputs, outputs in pairwise([width, units, TOP, 1])
    ]
    if start is not None:
        layers = [np.array(layer) for layer in start]
        layers[0][-1] += centre @ layers[0][:-1]
        layers[0][:-1] /= np.where(used, scale, 1)[:, None]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    order = np.concatenate([random.permutation(len(choices)) for _ in range(epochs)])
    steps = -(-len(order) // STEP_MENTIONS)
    for step in track(range(steps), "Training the ranker"):
        some = choices.take(order[step * STEP_MENTIONS :][:STEP_MENTIONS])
        inputs = (some.features[:, :width].astype(np.float32) - centre) * scale
        rate = pace * RATE * min((step + 1) / 100, 1 - step / steps)
        for layer, slope, mean, square in zip(
            layers, slopes(layers, inputs, some), means, squares, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-6) + DECAY * layer)
            layer[np.abs(layer) < 1e-12] = mean[np.abs(mean) < 1e-12] = 0  # Subnormals are slow.
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    return Network(*map(read_only, layers))


def slopes(layers: list[np.ndarray], inputs: np.ndarray, choices: Choices) -> list[np.ndarray]:
    """The gradient of the summed cross-entropy, for each layer."""
    activations = [inputs]
    for layer in layers:
        output = activations[-1] @ layer[:-1] + layer[-1]
        activations.append(output if layer is layers[-1] else np.maximum(output, 0, out=output))
    error = probabilities(activations.pop().ravel(), choices.offsets) - choices.right
    error = np.where(np.abs(error) < 1e-9, 0, error)[:, None]
    result = []
    for layer, below in zip(layers[::-1], activations[::-1], strict=True):
        result.append(np.vstack([below.T @ error, error.sum(0)]))
        if below is not inputs:
            error = (error @ layer[:-1].T) * (below > 0)
    return result[::-1]
