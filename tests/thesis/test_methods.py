"""Each fast method against the literal reference."""

from collections import Counter
from copy import deepcopy
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from thesis import reference
from thesis.world import STOP_WORDS, WORDS

from spacy_nedard.errors import NedardError
from spacy_nedard.linking.batch import Batch
from spacy_nedard.linking.knowledge import Knowledge
from spacy_nedard.linking.linker import Linker
from spacy_nedard.linking.thesis.explain import chosen_senses
from spacy_nedard.linking.thesis.logistic import fit_logistic, predict_logistic
from spacy_nedard.linking.thesis.methods import Combined, learnt

GAPS = [" ", " ", ", ", "-", " 1999 ", " x ", "'s "]
pieces = st.tuples(st.sampled_from([*WORDS, "bálan"]), st.sampled_from(GAPS)).map("".join)
phrases = st.lists(pieces, max_size=9).map("".join)
METHODS = [
    *((name, {}) for name in ("v1", "v2", "combined", "random", "tficf")),
    *((name, {"all_entities": True}) for name in ("v1", "v2")),
]


def scores(linker, text, start, end):
    (link,) = linker.link(text, [(start, end)], candidates=1000)
    return {candidate.entity.id: candidate.score for candidate in link.candidates}


def examples(world, count, seed=0):
    random = Random(seed)
    for _ in range(count):
        left, right = (" ".join(random.choices(WORDS, k=random.randint(0, 8))) for _ in "lr")
        name = random.choice(world.labels)
        yield f"{left} {name} {right}", len(left) + 1, len(left) + 1 + len(name)


def assert_agrees(linker, method, model, text, start, end):
    found, mention = scores(linker, text, start, end), model.mention_senses(text, start, end)
    expected = {entity: (1 + getattr(model, method)(mention, entity)) / 2 for entity in found}
    assert found == pytest.approx(expected, abs=2e-5)
    return found


@pytest.mark.parametrize("ignore_case", [False, True])
@pytest.mark.parametrize("method", ["v1", "v2"])
@settings(max_examples=50)
@given(left=phrases, right=phrases, data=st.data())
def test_candidates_score_as_in_the_thesis(world, index, method, ignore_case, left, right, data):
    name = data.draw(st.sampled_from(world.labels))
    name = data.draw(st.sampled_from([name, name.lower(), name.upper()]))
    linker = Linker(index, method, options={"ignore_case": ignore_case})
    model = world.reference(ignore_case=ignore_case)
    span = len(left), len(left) + len(name)
    assert len(assert_agrees(linker, method, model, f"{left}{name} {right}", *span)) >= 3


@pytest.mark.parametrize("ignore_case", [False, True])
@pytest.mark.parametrize("method", ["v1", "v2"])
@settings(max_examples=25)
@given(left=phrases, name=phrases.filter(bool), right=phrases)
def test_the_search_over_all_entities_is_exact(
    world, index, method, ignore_case, left, name, right
):
    linker = Linker(index, method, options={"ignore_case": ignore_case, "all_entities": True})
    model = world.reference(ignore_case=ignore_case)
    example = left + name + right, len(left), len(left + name)
    assert_agrees(linker, method, model, *example)
    mention = model.mention_senses(*example)
    cosines = {e: round(getattr(model, method)(mention, e), 7) for e in model.entities}
    best = max(sorted(cosines, key=index.find_entity), key=cosines.get)
    (link,) = linker.link(example[0], [example[1:]])
    assert link.kb_id == (best if cosines[best] > -1 else "NIL")


@pytest.mark.parametrize(
    ("variant", "choice"),
    [
        ("description", {"window": 2, "entity_window": 3, "context_words": 1}),
        ("parent_descriptions", {"window": 8, "entity_window": 20, "context_words": 6}),
    ],
)
def test_other_contexts_and_windows(world, variant, choice):
    index = world.build(entity_context=variant, **choice, **world.pretrained)
    linker, model = Linker(index, "v2"), world.reference(variant, **choice)
    for example in examples(world, 60):
        assert assert_agrees(linker, "v2", model, *example)


@pytest.mark.parametrize("all_entities", [False, True])
@pytest.mark.parametrize("method", ["v1", "v2"])
def test_own_entities_are_learnt_like_the_others(world, index, method, all_entities):
    linker = Linker(index, method, options={"all_entities": all_entities})
    model, seen = deepcopy(world.reference()), set()
    for number, example in enumerate(examples(world, 20)):
        text, start, end = example
        linker.add_entity(f"own:{number}", text[start:end], text[end:], context=text[:start])
        model.add(f"own:{number}", text[start:end], f"{text[end:]} {text[:start]}")
        seen |= set(assert_agrees(linker, method, model, *example))
    assert sum(entity.startswith("own:") for entity in seen) >= 5


def test_min_relevance_drops_rare_candidates(world, index):
    prior, linker = Linker(index, "prior"), Linker(index, "v2", options={"min_relevance": 0.3})
    for example in examples(world, 30):
        relevant = {entity for entity, share in scores(prior, *example).items() if share > 0.3}
        assert set(scores(linker, *example)) == relevant


def test_a_name_without_senses_goes_to_its_likeliest_candidate(world, index):
    (link,), (likeliest,) = (Linker(index, m).link("Malagati", [(0, 8)]) for m in ("v2", "prior"))
    assert (link.kb_id, link.score) == (likeliest.kb_id, 0)
    model = world.reference()
    expected = [bool(model.entities[index.fields["id"][row]]) for row in range(len(index))]
    assert learnt(index).tolist() == expected


def test_combined_is_a_logistic_function_of_relevance_and_v2(world, index):
    a, b, bias = index.store["thesis.combination"]
    prior, v2, combined = (Linker(index, method) for method in ("prior", "v2", "combined"))
    for example in examples(world, 30):
        shares, similar = scores(prior, *example), scores(v2, *example)
        expected = {e: 1 / (1 + np.exp(-a * shares[e] - b * similar[e] - bias)) for e in shares}
        assert scores(combined, *example) == pytest.approx(expected, abs=1e-6)
    ranking, features = Combined(Knowledge(index)).features(Batch.of([], []))
    assert (len(ranking.entities), features.shape) == (0, (0, 2))


def test_tficf_is_the_cosine_of_weighted_counts(world, index):
    def count(text):
        return Counter(w for w in reference.words_of(text.lower()) if w not in STOP_WORDS)

    counts = {item.id: Counter() for item in world.items}
    for paragraph, entity in world.paragraphs:
        counts[entity] += count(paragraph)
    linker, other = Linker(index, "tficf"), "balan korim\n"
    for text, start, end in examples(world, 60):
        found = scores(linker, f"{other}{text}\n{other}", start + len(other), end + len(other))
        expected = reference.tficf(count(text), [counts[entity] for entity in found])
        assert len(found) >= 3 and list(found.values()) == pytest.approx(expected, abs=2e-5)


def test_random_is_uniform_and_follows_its_seed(index):
    texts = [f"Malagati {number}" for number in range(600)]

    def draws(seed):
        linker = Linker(index, "random", options={"seed": seed})
        return [link.kb_id for (link,) in linker.link_many(texts, [[(0, 8)]] * len(texts))]

    counts = Counter(draws(0))
    assert set(counts) == set(scores(Linker(index, "prior"), "Malagati", 0, 8))
    assert max(counts.values()) < 1.5 * min(counts.values())
    assert draws(0) == draws(0) != draws(1)


@pytest.mark.parametrize(("method", "options"), METHODS)
def test_batching_changes_nothing(world, index, method, options):
    linker = Linker(index, method, options=options)
    linker.add_entity("own:1", world.labels[0], "tulan zerim")
    cases = [(text, [(start, end), (0, 1), (0, end)]) for text, start, end in examples(world, 50)]
    cases[5:5] = [("", []), ("?!", [(0, 2)]), ("Pirax " * 500, [(0, 3000), (2, 4)])]
    together = linker.link_many(*zip(*cases, strict=True), candidates=3)
    assert together == [linker.link(text, spans, candidates=3) for text, spans in cases]
    assert all(0 <= link.score <= 1 for links in together for link in links)
    assert linker.link_many([], []) == []


@pytest.mark.parametrize(
    "options",
    [
        {"min_relevance": 8},
        {"min_relevance": "0.08"},
        {"ignore_case": "false"},
        {"min_relevance": 0.1, "all_entities": True},
    ],
)
def test_bad_options_are_named(index, options):
    with pytest.raises(NedardError, match=next(iter(options))):
        Linker(index, "v2", options=options)


def test_chosen_senses_are_shown_by_their_nearest_words(world, index):
    text = "tulan the Bálan Malagati Quon zerim"
    expected = []
    senses = world.reference().mention_senses(text, 10, 29)
    for written, (_, sense) in zip(["Bálan", "Quon"], senses, strict=True):
        others = sorted(world.vectors, key=lambda w: -reference.cosine(world.vectors[w], sense))  # noqa: B023
        expected.append((written, [word for word in others if word != written][:5]))
    assert chosen_senses(Knowledge(index), text, 10, 29) == expected


@given(weights=st.lists(st.floats(-3, 3), min_size=2, max_size=4))
@settings(max_examples=20)
def test_logistic_regression_recovers_the_weights(weights):
    random = np.random.default_rng(0)
    features = random.normal(size=(20_000, len(weights) - 1))
    right = random.random(len(features)) < 1 / (1 + np.exp(-features @ weights[:-1] - weights[-1]))
    assert fit_logistic(features, right) == pytest.approx(weights, abs=0.2)


@pytest.mark.parametrize("right", [[False, True], [True, True], []])
def test_logistic_regression_stays_finite(right):
    features, right = np.arange(len(right), dtype=float)[:, None], np.array(right, bool)
    weights = fit_logistic(features, right)
    assert np.isfinite(weights).all()
    assert (predict_logistic(features, weights) > 0.5).tolist() == right.tolist()
