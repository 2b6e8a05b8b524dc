import logging
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from thesis import reference
from thesis.world import World

from spacy_nedard.errors import NedardError
from spacy_nedard.index.index import Index
from spacy_nedard.index.tables import Strings
from spacy_nedard.linking.linker import Linker
from spacy_nedard.linking.thesis.methods import learnt
from spacy_nedard.registry import sense_models
from spacy_nedard.training.build import Inputs, build_index
from spacy_nedard.training.settings import read_settings
from spacy_nedard.training.thesis import combination
from spacy_nedard.training.thesis.sensegram import Senses
from spacy_nedard.training.thesis.terms import fair_share


@sense_models.register("tests.adagram.v1")
def adagram_like(words, sentences, settings, seed):
    """Like AdaGram, it learns from contexts, and opens a new sense when none fits."""
    rows, senses = {word: row for row, word in enumerate(words.words)}, {}
    for sentence in sentences:
        context = words.vectors[[rows[word] for word in sentence if word in rows]].sum(0)
        for row in {rows[word] for word in sentence if word in rows}:
            own = senses.setdefault(row, [])
            best = max(own, key=lambda sense: reference.cosine(sense, context), default=None)
            if len(own) < 3 and (best is None or reference.cosine(best, context) < 0.2):
                own.append(context.copy())
            else:
                best += context
    owners = [row for row, own in senses.items() for _ in own]
    return Senses(np.array(owners), np.array([sense for own in senses.values() for sense in own]))


@sense_models.register("tests.broken.v1")
def broken(words, sentences, settings, seed):
    return Senses(np.array([len(words.words)]), words.vectors[:1])


def spellings(index):
    strings = Strings.read(index.store, "thesis.spellings")
    return strings.take(np.arange(len(strings)))


def test_training_is_repeatable(world, tmp_path):
    first, second = world.build(), World(tmp_path).build()
    files = [
        {n: f for n, f in i.store.manifest["files"].items() if "thesis" in n}
        for i in (first, second)
    ]
    assert files[0] == files[1]
    assert len(first.store["thesis.vectors"]) > len(spellings(first)) > 0


def test_the_vocabulary_is_the_commonest_words(world):
    counts = Counter(w for text, _ in world.paragraphs for w in reference.words_of(text.lower()))
    words = spellings(world.build(vocabulary=10, lower_case=True))
    assert [counts[word] for word in words] == [count for _, count in counts.most_common(10)]
    words = spellings(world.build(max_tokens=7, min_count=1))
    assert set(words) == set(reference.words_of(world.paragraphs[0][0])[:7])


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"resolution": 3}, {"senses", "entities", "combination"}),
        ({"entity_context": "description"}, {"entities", "combination"}),
        ({"max_terms": 100}, {"terms"}),
    ],
)
def test_a_setting_redoes_only_what_depends_on_it(world, caplog, change, redone):
    world.build()
    with caplog.at_level(logging.INFO, "spacy_nedard"):
        caplog.clear()
        world.build(**change)
    done = {message.partition(":")[0] for message in caplog.messages if ": done" in message}
    assert done == {f"thesis-{name}" for name in redone}


def test_another_sense_model_plugs_in(world):
    index = world.build(
        sense_model="tests.adagram.v1", word_vectors=world.pretrained["word_vectors"]
    )
    assert set(index.store["thesis.cased.words"]["count"]) <= {2, 3}
    (link,) = Linker(index, "v2", options={"all_entities": True}).link("Quon tulan", [(0, 4)])
    assert link.kb_id != "NIL"
    with pytest.raises(NedardError, match="'tests.broken.v1' must return"):
        world.build(sense_model="tests.broken.v1")


@pytest.mark.parametrize(
    ("setting", "wanted"),
    [
        ({"max_label_words": 1}, lambda item, links: " " not in item.label),
        (
            {"capitalised_only": True},
            lambda item, links: not any(map(str.islower, item.label.split())),
        ),
        ({"min_links": 4}, lambda item, links: links >= 4),
        ({"excluded_types": ("Q901",)}, lambda item, links: item.instance_of != "Q901"),
        ({"excluded_types": ("Q900",)}, lambda item, links: False),
    ],
)
def test_filters_choose_the_entities_to_learn(world, index, setting, wanted):
    links = Counter(entity for _, entity in world.paragraphs)
    expected = learnt(index)
    for item in world.items:
        expected[index.find_entity(item.id)] &= wanted(item, links[item.id])
    assert expected.sum() < learnt(index).sum()
    assert learnt(world.build(**setting, **world.pretrained)).tolist() == expected.tolist()


def test_the_combination_is_fitted_on_the_fold(world, monkeypatch):
    fits = []

    def fit(features, right):
        fits.append((features, right))
        return np.array([1.0, 2.0, 3.0])

    monkeypatch.setattr(combination, "MIN_LINKS", 1)
    monkeypatch.setattr(combination, "fit_logistic", fit)
    index = world.build(window=4, **world.pretrained)
    ((features, right),) = fits
    assert index.store["thesis.combination"].tolist() == [1, 2, 3]
    assert 0 < right.sum() == round(features[:, 0].sum()) < len(world.paragraphs) / 3


def test_a_table_alone_builds_and_links(tmp_path, caplog):
    table = tmp_path / "entities.csv"
    table.write_text("id,name,description\na,Mercury,small planet\nb,Mercury,liquid metal\n")
    build_index(Inputs(entities=(table,)), tmp_path / "index")
    index, example = Index.open(tmp_path / "index"), ("Mercury is a metal.", [(0, 7)])
    assert Linker(index, "tficf").link(*example)[0].kb_id == "b"
    for method in ("v1", "v2", "combined"):
        assert Linker(index, method).link(*example)[0].kb_id == "a"
    assert Linker(index, "v1", options={"all_entities": True}).link(*example)[0].kb_id == "NIL"
    assert "has no senses" in caplog.text


@given(st.lists(st.integers(0, 30), max_size=10), st.integers(1, 100), st.integers(1, 20))
def test_fair_share_is_the_highest_cap_within_the_budget(sizes, budget, most):
    fitting = [cap for cap in range(most + 1) if sum(min(cap, n) for n in sizes) <= budget]
    assert fair_share(np.array(sizes, int), budget, most) == max(1, *fitting)


def test_the_terms_stay_within_their_budget(world):
    index = world.build(max_terms=200, max_paragraphs=200, **world.pretrained)
    assert 100 < len(index.store["thesis.terms"]) <= 200


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("resolution=0", "resolution must be at least 1"),
        ("entity_context=parents", "entity_context"),
        ("sense_model=adagram", "No sense model 'adagram'.*spacy_nedard.sensegram.v1"),
        ("word_vectors=missing.txt", "No file at 'missing.txt'"),
        ("sense_vectors=senses.txt", "Set word_vectors"),
        ('excluded_types=["human"]', "takes QIDs"),
    ],
)
def test_bad_settings_are_refused_before_the_build(override, message):
    with pytest.raises(NedardError, match=message):
        read_settings(None, [f"thesis.{override}"])
