import pickle
import shutil

import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_nedard import Linker, NedardError
from spacy_nedard.index.store import write_manifest
from spacy_nedard.pipeline.kb import IndexKB, kb_from_index

EMPTY_KB = {"generate_empty_kb": {"@misc": "spacy_nedard.EmptyKB.v1"}}
TEXT = "Paris lies in France, far from Zzyzxq."
NAMES = ["Paris", "France", "Zzyzxq"]


def make_pipeline(**settings):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": n} for n in NAMES])
    nlp.add_pipe("entity_linker", config={**EMPTY_KB, **settings})
    return nlp


def examples(nlp, links):
    """`links` gives, for each text, the ID of its first word."""
    for text, entity_id in links.items():
        with nlp.select_pipes(disable="entity_linker"):
            predicted, gold = nlp(text), nlp(text)
        gold[0].ent_kb_id_ = entity_id
        yield Example(predicted, gold)


def ready(index, **settings):
    nlp = make_pipeline(**settings)
    gold = list(examples(nlp, {TEXT: "Q90"}))
    loader = kb_from_index(str(index))
    nlp.get_pipe("entity_linker").initialize(lambda: gold, nlp=nlp, kb_loader=loader)
    return nlp


def ids(doc):
    return [ent.kb_id_ for ent in doc.ents]


def test_candidates_are_those_of_the_prior(starter_index):
    doc = spacy.blank("en")("Mercury")
    kb = IndexKB(doc.vocab, starter_index)
    (link,) = Linker(starter_index, "prior").link("Mercury", [(0, 7)], candidates=200)
    found = kb.get_candidates(doc[:])
    assert len(found) > 1
    assert {c.entity_: c.prior_prob for c in found} == {
        c.entity.id: c.score for c in link.candidates
    }
    assert {c.alias_ for c in found} == {"Mercury"}
    assert np.array_equal(found[0].entity_vector, kb.get_vector(found[0].entity_))
    assert kb.get_vector("Q90").any() and not kb.get_vector("Q0").any()
    assert kb.get_candidates_batch([]) == []


@pytest.mark.parametrize("batch_size", [1, 8])
def test_spacy_s_linker_links_with_it(starter_index, batch_size):
    nlp = ready(starter_index, incl_context=False, candidates_batch_size=batch_size)
    assert ids(nlp(TEXT)) == ["Q90", "Q142", "NIL"]


def test_spacy_s_linker_learns_from_its_vectors(starter_index, tmp_path):
    # The starter has too little text for topics. Give half of its entities one, and these two.
    index = shutil.copytree(starter_index, tmp_path / "index")
    profiles = np.load(index / "profiles.npy")
    rows = [*range(0, len(profiles), 2), *map(Linker(index).index.find_entity, ("Q308", "Q925"))]
    profiles["topic"][rows] = np.random.default_rng(0).integers(
        -19, 20, profiles["topic"][rows].shape
    )
    (index / "profiles.npy").unlink()
    np.save(index / "profiles.npy", profiles)
    write_manifest(index, {"language": "en"})
    spacy.util.fix_random_seed(0)
    nlp = ready(index, incl_prior=False)
    nlp.get_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "Mercury"}])
    links = {"Mercury orbits the sun.": "Q308", "Mercury is a toxic metal.": "Q925"}
    gold, optimizer = list(examples(nlp, links)), nlp.create_optimizer()
    for _ in range(30):
        nlp.get_pipe("entity_linker").update(gold, sgd=optimizer)
    assert {text: ids(nlp(text))[0] for text in links} == links


def test_it_is_saved_and_pickled_with_the_pipeline(starter_index, tmp_path):
    nlp = ready(starter_index, incl_context=False)
    nlp.to_disk(tmp_path)
    spacy.load(tmp_path).to_disk(tmp_path)
    data = nlp.to_bytes(exclude=["entity_ruler"])
    from_bytes = make_pipeline(incl_context=False).from_bytes(data)
    for copy in (spacy.load(tmp_path), from_bytes):
        assert ids(copy(TEXT)) == ["Q90", "Q142", "NIL"]
    kb = pickle.loads(pickle.dumps(nlp.get_pipe("entity_linker").kb))
    assert "Q90" in [candidate.entity_ for candidate in kb.get_candidates(nlp(TEXT)[:1])]


def test_an_empty_one_says_how_to_fill_it():
    with pytest.raises(NedardError, match="set_kb"):
        IndexKB(spacy.blank("en").vocab).get_vector("Q90")
