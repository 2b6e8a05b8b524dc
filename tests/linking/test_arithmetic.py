"""Vector lanes, the network and its gradient, against NumPy."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from numpy.testing import assert_allclose

from spacy_nedard import lanes
from spacy_nedard.index.tables import offsets_of, read_only
from spacy_nedard.linking.hybrid.network import BLOCK, TOP, Network, probabilities
from spacy_nedard.training.fitting import Choices, slopes

RANDOM = st.integers(0, 2**32).map(np.random.default_rng)
COUNTS = st.lists(st.integers(0, 5), max_size=6)


@njit
def mix(floats, small, scale, result):
    lanes.prefetch(floats, 10**9)
    left, right = lanes.load(floats[1:], 16), lanes.load(small[3:], 16)
    total = lanes.zeros(16)
    total += left * right - left * scale
    lanes.store(result[1:], lanes.positive(total + scale))
    return lanes.dot(left, right)


@njit
def lowest_bit(bits):
    return lanes.lowest_bit(bits)


def make_layers(random, *widths):
    return [random.normal(0, n**-0.5, (n + 1, m)).astype(np.float32) for n, m in pairwise(widths)]


def forward(layers, values):
    for layer in layers[:-1]:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return (values @ layers[-1][:-1] + layers[-1][-1]).ravel()


def log_totals(logits, offsets):
    return np.array([np.logaddexp.reduce([0, *logits[a:b]]) for a, b in pairwise(offsets)])


@given(RANDOM)
def test_lanes(random):
    floats, small = random.normal(size=17).astype("f"), random.integers(-128, 128, 19, np.int8)
    scale, result = random.normal(), np.full(18, -1, np.float32)
    left, right = floats[1:], small[3:]
    assert mix(floats, small, scale, result) == pytest.approx(left @ right, abs=1e-3)
    expected = np.maximum(left * right - left * scale + scale, 0)
    assert_allclose(result, [-1, *expected, -1], atol=1e-4)


@given(st.integers(1, 2**63 - 1))
def test_lowest_bit(bits):
    assert 1 << lowest_bit(bits) == bits & -bits


@given(RANDOM, st.integers(1, 40), st.integers(1, 3), st.lists(st.integers(0, 8), max_size=11))
def test_the_network(random, width, blocks, rows):
    layers = make_layers(random, width, blocks * BLOCK, TOP, 1)
    features, rows = random.normal(size=(9, width + 2)).astype("f"), np.array(rows, np.int64)
    logits = Network(*map(read_only, layers)).logits(features, rows)
    assert_allclose(logits, forward(layers, features[rows, :width]), atol=1e-4)


@given(RANDOM, COUNTS, st.sampled_from([1, 30, 1000]))
def test_the_softmax_leaves_room_for_nil(random, counts, spread):
    offsets = offsets_of(np.array(counts, np.int64))
    logits = random.normal(0, spread, sum(counts)).astype("f")
    expected = np.exp(logits - log_totals(logits.astype(float), offsets).repeat(counts))
    assert_allclose(probabilities(logits, offsets), expected, atol=1e-5)


@settings(max_examples=20)
@given(RANDOM, COUNTS)
def test_the_gradient_is_that_of_finite_differences(random, counts):
    offsets, layers = offsets_of(np.array(counts, np.int64)), make_layers(random, 3, 5, 4, 1)
    inputs = random.normal(size=(sum(counts), 3)).astype("f")
    right = np.array(
        [row == pick for n in counts for pick in [random.integers(-1, n)] for row in range(n)], bool
    )
    exact = [layer.astype(float) for layer in layers]

    def loss(layer, place, step):
        layer[place] += step
        logits = forward(exact, inputs)
        layer[place] -= step
        return log_totals(logits, offsets).sum() - logits[right].sum()

    gradient = slopes(layers, inputs, Choices(inputs, right, offsets))
    for layer, slope in zip(exact, gradient, strict=True):
        places = np.ndindex(layer.shape)
        expected = [(loss(layer, at, 1e-6) - loss(layer, at, -1e-6)) / 2e-6 for at in places]
        assert_allclose(slope.ravel(), expected, atol=1e-4)
