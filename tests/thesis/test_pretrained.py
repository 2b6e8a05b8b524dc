import gzip

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from thesis.world import write_vectors

from spacy_nedard.errors import NedardError
from spacy_nedard.linking.linker import Linker
from spacy_nedard.training.stages import Stage
from spacy_nedard.training.thesis.pretrained import read_senses, read_word_vectors
from spacy_nedard.training.thesis.settings import ThesisSettings
from spacy_nedard.training.thesis.word_vectors import WordVectors

GLOVE = b"the 1 0\nParis 0.5 -2e0\n"
WORDS = WordVectors(["the", "Paris"], np.array([[1, 0], [0.5, -2]]))


def read(folder, source, **settings):
    read_word_vectors(folder, source, ThesisSettings(**settings))
    found = WordVectors.load(Stage(folder, ""))
    return found.words, found.vectors.tolist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("word2vec.txt", b"2 2\n" + GLOVE),
        ("glove.txt.gz", gzip.compress(GLOVE)),
        ("windows.vec", b"\xef\xbb\xbf2 2\r\n\r\n" + GLOVE.replace(b"\n", b" \r\n")),
        ("tabs.tsv", GLOVE.replace(b" ", b"\t")),
        ("odd.txt", GLOVE + b". . . 1 1\n\xc2\xa0 1 1\nab\xff 1 1\nNew_York 1 1\nParis 9 9\n"),
    ],
)
def test_text_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path, tmp_path / name) == (WORDS.words, WORDS.vectors.tolist())
    assert read(tmp_path, tmp_path / name, vocabulary=1) == (["the"], [[1, 0]])


def test_a_binary_file(tmp_path):
    model, path = KeyedVectors(2), tmp_path / "vectors.bin"
    model.add_vectors(WORDS.words, WORDS.vectors)
    model.save_word2vec_format(str(path), binary=True)
    assert read(tmp_path, path) == (WORDS.words, WORDS.vectors.tolist())
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(NedardError, match="cut off"):
        read(tmp_path, path)


def test_a_spacy_model(world, tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "empty")
    with pytest.raises(NedardError, match="no table of word vectors"):
        read(tmp_path, str(tmp_path / "empty"))
    with pytest.raises(NedardError, match="Cannot load the spaCy model"):
        read(tmp_path, str(tmp_path / "missing"))
    for word, vector in world.vectors.items():
        nlp.vocab.set_vector(word, vector.astype(np.float32))
    nlp.to_disk(tmp_path / "model")
    from_spacy = world.build("spacy", spacy_vectors=str(tmp_path / "model"))
    from_file = world.build(word_vectors=world.pretrained["word_vectors"])
    assert np.array_equal(from_spacy.store["thesis.vectors"], from_file.store["thesis.vectors"])


def test_lower_case_vectors_serve_text_with_capitals(world, tmp_path):
    vectors = {word: vector for word, vector in world.vectors.items() if word.islower()}
    index = world.build(word_vectors=write_vectors(tmp_path / "glove.txt", vectors, header=False))
    linker = Linker(index, "v1", options={"all_entities": True})
    (upper,), (lower,) = linker.link_many(["BALAN Tulan", "balan tulan"], [[(0, 5)]] * 2)
    assert upper.score == lower.score > 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: expected a word"),
        (b"the,1,0\n", "line 1: expected a word"),
        (GLOVE + b"cut 1", "line 3: expected a word and 2 numbers"),
        (GLOVE + b"bad nan 1", "line 3"),
        (b"3 2\n" + GLOVE, "cut off after 2"),
        (b"Paris#0 1 0\n", "no vector for a word"),
    ],
)
def test_bad_word_vectors(tmp_path, content, message):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(NedardError, match=message):
        read(tmp_path, tmp_path / "vectors.txt")


@pytest.mark.parametrize(
    ("content", "inventory", "message"),
    [
        ("Paris#0 1 0 0\n", "", "3 dimensions"),
        ("Paris#0 1 0\n", "Paris#0\tnan\n", "line 1: .* a probability"),
        ("Paris 1 0\n", "", "no entry like 'word#0'"),
        ("Paris#0 1 0\n", "Paris#0,1.0\n", "line 1: expected 'word#id', a tab"),
    ],
)
def test_bad_sense_vectors(tmp_path, content, inventory, message):
    (tmp_path / "senses").write_text(content)
    (tmp_path / "inventory").write_text(inventory)
    with pytest.raises(NedardError, match=message):
        read_senses(WORDS, tmp_path / "senses", tmp_path / "inventory")
