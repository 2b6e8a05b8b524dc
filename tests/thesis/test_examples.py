"""The worked examples of the thesis's chapter 4."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from thesis import reference

from spacy_nedard.index.characters import character_table
from spacy_nedard.index.store import Store
from spacy_nedard.linking.batch import Batch
from spacy_nedard.linking.text import Texts
from spacy_nedard.linking.thesis.senses import CHOICE, STOP, SenseModel
from spacy_nedard.linking.thesis.words import read_words
from spacy_nedard.training.thesis.sensegram import Senses
from spacy_nedard.training.thesis.senses import write_senses
from spacy_nedard.training.thesis.word_vectors import WordVectors

TEXT = "Windows is a widely used operating system, but Jobs and Linus wanted to build their own."
CONTEXT = "German film producer and screenwriter"
KNOWN = list(dict.fromkeys(reference.words_of(f"{TEXT} {CONTEXT} Microsoft in Florian Eichinger")))


def make_model(folder, senses=()):
    """Each word has an axis of its own. `senses` are pairs of a word and the axis of a sense."""
    axes = np.eye(len(KNOWN))
    rows = np.array([[KNOWN.index(word) for word in pair] for pair in senses], int).reshape(-1, 2)
    stop_words = ["is", "but", "and", "to", "in", "their"]
    found = Senses(rows[:, 0], axes[rows[:, 1]])
    write_senses(folder, WordVectors(KNOWN, axes), found, stop_words, fill=True)
    np.save(folder / "thesis.choice.npy", np.array([(5, 5, 3)], CHOICE))
    return SenseModel(Store.draft([folder]), character_table())


def test_preprocessing(tmp_path):
    text = "Microsoft's Windows10 is a widely-used operating system in Malagati."
    model, words = make_model(tmp_path), read_words(Texts.of([text]), character_table())
    known, _ = model.known(words)
    found = [text[token["start"] : token["end"]] for token in words.tokens[known]]
    assert found == ["Microsoft", "Windows", "is", "widely", "used", "operating", "system", "in"]
    chosen = model.mention_senses(Batch.of([text], [[(0, 21), (39, 55)]]))
    assert [KNOWN[sense] for sense in chosen.senses] == found[0:2] + found[5:7]
    assert chosen.offsets.tolist() == [0, 2, 4]


@given(st.text("abZéÖ1 -'.\n", max_size=60) | st.text("ab", min_size=19, max_size=22))
def test_words_are_those_of_the_reference(text):
    words = read_words(Texts.of([text]), character_table())
    found = [reference.words_of(text[token["start"] : token["end"]]) for token in words.tokens]
    assert found == [[word] for word in reference.words_of(text)]


@pytest.mark.parametrize(
    ("span", "window"),
    [
        ((25, 41), ["Windows", "widely", "used", "Jobs", "Linus", "wanted"]),
        # The thesis prints this one without "system", which is the fifth word to the right.
        ((0, 7), ["widely", "used", "operating", "system"]),
    ],
)
def test_a_mention_s_window(tmp_path, span, window):
    rows, _ = make_model(tmp_path).windows(Batch.of([TEXT], [[span]]))
    assert [KNOWN[row] for row in rows if row != STOP] == window


def test_an_entity_s_window(tmp_path):
    def is_heard(other):
        senses = [("Florian", "Linus"), ("Florian", other)]
        (tmp_path / other).mkdir()
        chosen = make_model(tmp_path / other, senses).label_senses(["Florian Eichinger"], [CONTEXT])
        return chosen.senses[0] == len(KNOWN) + 1

    heard = [word for word in f"Florian Eichinger {CONTEXT}".split() if is_heard(word)]
    assert heard == ["Eichinger", "German", "film", "producer"]
