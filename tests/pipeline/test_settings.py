"""Each setting of the component, and its methods."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_nedard import NedardError
from spacy_nedard.pipeline.finders import Found
from spacy_nedard.registry import mention_finders

pytestmark = pytest.mark.usefixtures("starter_index")

WORDS = ["Albert", "Einstein", "met", "Zzyzx", "in", "Lisbon", "and", "Portugal"]
TAGS = ["NNP", "NNP", "VBD", "NNP", "IN", "NN", "CC", "NNPS"]
PARTS = ["PROPN" if tag.startswith("NNP") else "X" for tag in TAGS]
BY_TAGS = [("Albert Einstein", "Q937"), ("Zzyzx", "NIL"), ("Portugal", "Q45")]
BY_LOOKUP = [("Albert Einstein", "Q937"), ("Lisbon", "Q597"), ("Portugal", "Q45")]


def make_nlp(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config=config)
    return nlp


def run(annotation=None, **config):
    nlp = make_nlp(**config)
    return nlp(Doc(nlp.vocab, WORDS, **annotation or {}))


def links(spans):
    return [(span.text, span.kb_id_) for span in spans]


@pytest.mark.parametrize(
    ("mentions", "annotation", "expected"),
    [
        ("ents", {"tags": TAGS}, []),
        ("nnp", {"tags": TAGS}, BY_TAGS),
        ("nnp", {"pos": PARTS}, BY_TAGS),
        ("nnp", {"tags": ["NE"] * 8, "pos": PARTS}, BY_TAGS),
        ("nnp", {"tags": ["NN"] * 8}, []),
        ("lookup", {"tags": TAGS}, BY_LOOKUP),
        ("auto", {"tags": TAGS}, BY_TAGS),
        ("auto", {}, BY_LOOKUP),
    ],
)
def test_mentions(mentions, annotation, expected):
    assert links(run(annotation, mentions=mentions).ents) == expected


@pytest.mark.parametrize("mentions", ["ents", "nnp", "lookup", "auto"])
def test_no_found_span_overlaps_a_given_one(mentions):
    doc = run({"tags": TAGS, "ents": ["O", "B-PERSON", *"OOOOOO"]}, mentions=mentions)
    assert links(doc.ents)[0] == ("Einstein", "Q937") and doc[0].ent_type_ == ""


def test_auto_chooses_for_each_doc_of_a_batch():
    nlp = make_nlp()
    docs = [Doc(nlp.vocab, WORDS, tags=tags) for tags in (TAGS, TAGS, None, TAGS)]
    docs.insert(1, Doc(nlp.vocab, []))
    found = [links(doc.ents) for doc in nlp.pipe(docs)]
    assert found == [BY_TAGS, [], BY_TAGS, BY_LOOKUP, BY_TAGS]


def test_nnp_without_tags_names_the_remedy():
    with pytest.raises(NedardError, match="tagger.*lookup"):
        run(mentions="nnp")


def test_proper_tags():
    assert links(run({"tags": TAGS}, proper_tags=["NNP"]).ents) == BY_TAGS[:2]


def test_a_trained_pipeline_keeps_its_entities():
    base = pytest.importorskip("en_core_web_sm").load(exclude=["parser", "lemmatizer"])
    text = "Albert Einstein visited Lisbon in 1925 and never used Linux."
    before = {(ent.text, ent.label_) for ent in base(text).ents}
    for mentions in ("ents", "nnp", "lookup", "auto"):
        base.add_pipe("nedard_linker", config={"mentions": mentions})
        ents = base(text).ents
        assert before <= {(ent.text, ent.label_) for ent in ents}
        assert {("Albert Einstein", "Q937"), ("Lisbon", "Q597"), ("1925", "NIL")} <= {*links(ents)}
        assert mentions == "ents" or ("Linux", "Q388") in links(ents)
        base.remove_pipe("nedard_linker")


def register_finder(firsts, lasts):
    found = Found(np.array(firsts), np.array(lasts), np.array([True] * len(firsts)))
    mention_finders.register("tests.fixed.v1", func=lambda *_: found)
    return "tests.fixed.v1"


def test_a_registered_finder():
    doc = run(mentions=register_finder([5, 2], [6, 3]))
    assert links(doc.ents) == [("met", "NIL"), ("Lisbon", "Q597")]
    assert run(mentions=register_finder([], [])).ents == ()


@pytest.mark.parametrize("bounds", [([7], [9]), ([-1], [1]), ([2], [2]), ([0, 1], [2, 3])])
def test_a_finder_s_bad_spans_are_refused(bounds):
    with pytest.raises(NedardError, match="tests.fixed.v1"):
        run(mentions=register_finder(*bounds))


def test_threshold():
    sure = run({"tags": TAGS}, threshold=0).ents
    assert links(sure) == BY_TAGS and sure[1]._.nedard_score == 0
    low, high = sorted([sure[0], sure[2]], key=lambda ent: ent._.nedard_score)
    between = (low._.nedard_score + high._.nedard_score) / 2
    strict = run({"tags": TAGS}, threshold=between).ents
    assert [ent.text for ent in strict if ent.kb_id_ != "NIL"] == [high.text]
    assert [ent._.nedard_score for ent in strict] == [ent._.nedard_score for ent in sure]
    assert run(threshold=1).ents == ()


@pytest.mark.parametrize("spans_key", [None, "sc"])
@pytest.mark.parametrize(("overwrite", "expected"), [(False, "mine"), (True, "Q597")])
def test_overwrite(spans_key, overwrite, expected):
    nlp = make_nlp(overwrite=overwrite, spans_key=spans_key, mentions="ents", n_candidates=1)
    doc = Doc(nlp.vocab, WORDS)
    doc.ents = doc.spans["sc"] = [Span(doc, 5, 6, "GPE", kb_id="mine"), Span(doc, 7, 8, "GPE")]
    nlp(doc)
    spans = doc.spans["sc"] if spans_key else doc.ents
    assert [span.kb_id_ for span in spans] == [expected, "Q45"]
    assert (spans[0]._.nedard_score is None) == (spans[0]._.nedard_candidates is None) != overwrite


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, ["NIL", "Q45"]),
        ({"labels_discard": []}, ["Q597", "Q45"]),
        ({"labels_discard": ["GPE"]}, ["Q597", "NIL"]),
        ({"labels_discard": ["GPE", "DATE"]}, ["NIL", "NIL"]),
    ],
)
def test_labels_discard(config, expected):
    doc = run({"ents": [*"OOOOO", "B-DATE", "O", "B-GPE"]}, mentions="ents", **config)
    assert [ent.kb_id_ for ent in doc.ents] == expected
    assert [ent._.nedard_score == 0 for ent in doc.ents] == [id == "NIL" for id in expected]


def test_spans_key_takes_found_names_and_leaves_ents_alone():
    doc = run({"ents": [*"OOOOO", "B-GPE", "O", "O"]}, spans_key="names")
    assert links(doc.spans["names"]) == BY_LOOKUP and links(doc.ents) == [("Lisbon", "")]
    assert list(make_nlp(spans_key="names")("").spans["names"]) == []


@pytest.mark.parametrize("spans_key", [None, "sc"])
def test_a_second_run_changes_nothing(spans_key):
    nlp = make_nlp(spans_key=spans_key)
    doc = nlp(" ".join(WORDS))
    assert doc.to_bytes() == nlp(doc).to_bytes()


def test_label():
    assert {ent.label_ for ent in run().ents} == {"ENTITY"}
    assert {ent.label_ for ent in run(label="NAME").ents} == {"NAME"}


def test_n_candidates_and_the_url():
    text = "We flew to Paris in France."
    assert make_nlp()(text).ents[0]._.nedard_candidates is None
    paris, france = make_nlp(n_candidates=2)(text).ents
    assert paris._.nedard_candidates[0] == ("Q90", paris._.nedard_score)
    assert len(paris._.nedard_candidates) == 2 and france._.nedard_candidates[0][0] == "Q142"
    assert paris._.nedard_url == "https://www.wikidata.org/wiki/Q90"
    assert run({"tags": TAGS}).ents[1]._.nedard_url is None


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"mentions": "ner"}, "'ner'.*'lookup'"),
        ({"method": "best"}, "'best'.*hybrid"),
        ({"method_options": {"depth": 2}}, "no option 'depth'"),
        ({"threshold": 50}, "from 0 to 1"),
        ({"threshold": -0.1}, "from 0 to 1"),
        ({"threshold": "high"}, "threshold"),
        ({"label": ""}, "label"),
        ({"n_candidates": -1}, "n_candidates"),
        ({"labels_discard": "DATE"}, "labels_discard"),
        ({"proper_tags": "NNP"}, "proper_tags"),
        ({"overwrite": "maybe"}, "overwrite"),
        ({"index": ""}, "index"),
        ({"treshold": 0.5}, "treshold"),
    ],
)
def test_a_bad_setting_is_named_when_the_component_is_added(config, message):
    with pytest.raises((NedardError, ValueError), match=message):
        make_nlp(**config)


def test_candidates_of_an_entity_and_of_any_span():
    nlp = make_nlp()
    linker, doc = nlp.get_pipe("nedard_linker"), nlp("In 1925 he flew to Paris in France.")
    best, _ = linker.candidates(doc.ents[0], limit=2)
    assert (best.entity.id, best.score) == ("Q90", pytest.approx(doc.ents[0]._.nedard_score))
    assert linker.candidates(doc[7:9])[0].entity.id == "Q142"
    assert linker.candidates(doc[3:5]) == []
    with pytest.raises(NedardError, match="-1"):
        linker.candidates(doc.ents[0], limit=-1)


def test_entity():
    linker = make_nlp().get_pipe("nedard_linker")
    entity = linker.entity("Q937")
    assert (entity.label, entity.title) == ("Albert Einstein", "Albert Einstein")
    assert entity.article_url == "https://en.wikipedia.org/wiki/Albert_Einstein"
    assert [linker.entity(id) for id in ("NIL", "", "Q0")] == [None] * 3


def test_similar_entities_share_keywords_where_there_are_no_topics():
    linker = make_nlp().get_pipe("nedard_linker")
    similar = linker.similar("Q90")
    ids, scores = [c.entity.id for c in similar], [c.score for c in similar]
    assert len(ids) == 10 and "Q90" not in ids and {"Q84", "Q220", "Q2807"} & set(ids)
    assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] <= 1
    for id in ("a", "b"):
        linker.add_entity(id, "Verrow", "lighthouse with a foghorn")
    (twin,) = linker.similar("a", 1)
    assert (twin.entity.id, twin.score) == ("b", pytest.approx(1))
    linker.add_entity("c", "The")
    assert linker.similar("c") == []
    with pytest.raises(NedardError, match="'Q0'"):
        linker.similar("Q0")
