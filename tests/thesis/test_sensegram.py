import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from thesis import reference

from spacy_nedard.training.thesis.sensegram import find_neighbours, induce_senses, visiting_orders
from spacy_nedard.training.thesis.settings import ThesisSettings
from spacy_nedard.training.thesis.word_vectors import WordVectors


def induce(vectors, seed=0, **options):
    words = WordVectors([f"w{row}" for row in range(len(vectors))], vectors)
    return induce_senses(words, [], ThesisSettings(**options), seed)


@settings(max_examples=30)
@given(*(st.integers(*ends) for ends in [(2, 20), (1, 12), (1, 12), (1, 4), (0, 1000)]))
def test_senses_are_those_of_the_reference(count, neighbours, resolution, min_cluster, seed):
    vectors = np.random.default_rng(seed).normal(size=(count, 4))
    found = induce(
        vectors, seed, neighbours=neighbours, resolution=resolution, min_cluster=min_cluster
    )
    orders = visiting_orders(min(neighbours, count - 1), seed)
    expected = reference.sensegram(vectors, neighbours, resolution, min_cluster, orders)
    for word, senses in enumerate(expected):
        wanted = np.reshape(senses, (-1, 4))
        assert found.vectors[found.words == word] == pytest.approx(wanted, abs=1e-5)


def test_a_word_between_two_topics_has_a_sense_for_each():
    topics = np.repeat(np.eye(8)[:2], [200, 150], axis=0)
    vectors = np.vstack(
        [topics + np.random.default_rng(0).normal(0, 0.05, topics.shape)] + [0 * topics[:1]]
    )
    vectors[-1, :2] = 1
    found = induce(vectors, neighbours=350, resolution=100)
    assert found.vectors[found.words == 350].round().tolist() == np.eye(8)[:2].tolist()


def test_equally_near_neighbours_stand_in_the_order_of_the_words():
    vectors = np.array([[1, 0], [0, 1], [0, 1], [0, 1], [1, 0]], np.float32)
    nearest, _ = find_neighbours(vectors, 2)
    assert nearest.tolist() == [[4, 1], [2, 3], [1, 3], [1, 2], [0, 1]]


def test_only_the_commonest_words_are_clustered():
    vectors = np.random.default_rng(0).random((40, 4))
    assert set(induce(vectors, sense_vocabulary=20).words) == set(range(20))
    assert not len(induce(vectors, sense_vocabulary=0).words)
