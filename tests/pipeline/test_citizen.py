"""The component keeps spaCy's contracts for Docs, configs and analysis."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_nedard import NedardError

TEXT = "Paris is the capital of France."


@pytest.fixture
def nlp(starter_index):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker")
    return nlp


def links(spans):
    return [(span.text, span.kb_id_, span._.nedard_score) for span in spans]


def test_threads_share_one_component_from_its_first_call(nlp):
    nlp.get_pipe("nedard_linker").add_entity("acme", "Acme Rockets", "maker of rockets")
    texts = [f"{name} met Acme Rockets in Paris." for name in ("Einstein", "NASA", "Peru")] * 30
    docs = [nlp.make_doc(text) for text in texts]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            threaded = [links(doc.ents) for doc in pool.map(nlp, docs)]
    finally:
        sys.setswitchinterval(interval)
    assert threaded == [links(nlp(text).ents) for text in texts]
    assert all("acme" in [link[1] for link in found] for found in threaded)


def test_a_memory_zone_frees_the_ids_and_the_next_one_has_them_again(nlp):
    results = []
    for _ in range(2):
        with nlp.memory_zone():
            results.append([(ent.label_, ent.kb_id_) for ent in nlp(TEXT).ents])
        assert "Q142" not in nlp.vocab.strings
    results.append([(ent.label_, ent.kb_id_) for ent in nlp(TEXT).ents])
    assert results == [[("ENTITY", "Q90"), ("ENTITY", "Q142")]] * 3


def test_analyze_pipes_sees_what_it_assigns(nlp):
    analysis = nlp.analyze_pipes()
    assert analysis["problems"] == {"nedard_linker": []}
    for attribute in ("doc.ents", "token.ent_kb_id", "span._.nedard_score"):
        assert analysis["attrs"][attribute]["assigns"] == ["nedard_linker"]


def test_a_span_group_keeps_its_overlaps_and_attrs_and_ents_stay_empty(starter_index):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config={"spans_key": "sc", "mentions": "ents", "threshold": 0})
    doc = nlp.make_doc("New York City lies far from France.")
    doc.spans["sc"] = [
        Span(doc, 0, 3, "A"),
        Span(doc, 0, 2, "B"),
        Span(doc, 6, 7, "C", span_id="f"),
    ]
    doc.spans["sc"].attrs["scores"] = [1, 2, 3]
    copy = Doc(nlp.vocab).from_bytes(nlp(doc).to_bytes())
    group = copy.spans["sc"]
    assert [span.label_ for span in group] == ["A", "B", "C"]
    assert (group[0].kb_id_, group[2].kb_id_, group[2].id_) == ("Q60", "Q142", "f")
    assert group[1].kb_id_ and list(group.attrs["scores"]) == [1, 2, 3]
    assert not doc.ents


def test_given_entities_keep_their_label_id_and_bounds(nlp):
    doc = nlp.make_doc("Albert Einstein left France in May.")
    doc.set_ents([Span(doc, 1, 2, "PERSON", span_id="ae")], blocked=[doc[2:3]], default="missing")
    nlp(doc)
    assert [(ent.text, ent.label_, ent.id_) for ent in doc.ents][0] == ("Einstein", "PERSON", "ae")
    assert doc.ents[0].kb_id_ == "Q937"
    assert [token.ent_iob_ for token in doc[:3]] == ["", "B", "B"]


def test_overwrite_leaves_no_stale_id(starter_index):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config={"overwrite": True})
    doc = nlp.make_doc("Zzyzxq is unknown.")
    doc.ents = [Span(doc, 0, 1, "ORG", kb_id="Q90")]
    assert nlp(doc).ents[0].kb_id_ == "NIL"


def test_ids_and_scores_survive_doc_bytes_and_scores_survive_json(nlp):
    doc = nlp(TEXT)
    assert links(Doc(nlp.vocab).from_bytes(doc.to_bytes()).ents) == links(doc.ents)
    exported = doc.to_json(underscore=["nedard_score"])["underscore_span"]["nedard_score"]
    assert [item["value"] for item in exported] == [ent._.nedard_score for ent in doc.ents]


def test_a_sourced_component_brings_its_index_and_entities(starter_index, tmp_path):
    source = spacy.blank("en")
    index = shutil.copytree(starter_index, tmp_path / "index")
    source.add_pipe("nedard_linker", config={"index": str(index)}).add_entity(
        "acme", "Acme Rockets"
    )
    source.to_disk(tmp_path / "source")
    shutil.rmtree(index)
    target = spacy.blank("en")
    target.add_pipe("nedard_linker", name="links", source=spacy.load(tmp_path / "source"))
    target.to_disk(tmp_path / "target")
    for nlp in (target, spacy.load(tmp_path / "target")):
        doc = nlp("Acme Rockets is a company in France.")
        assert [(ent.label_, ent.kb_id_) for ent in doc.ents] == [
            ("ENTITY", "acme"),
            ("ENTITY", "Q142"),
        ]


def test_the_error_handler_gets_a_failure_in_a_call_and_in_a_stream(starter_index):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config={"mentions": "nnp"})
    errors = []
    nlp.set_error_handler(lambda name, pipe, docs, error: errors.append((name, type(error))))
    assert nlp(TEXT).text == TEXT and list(nlp.pipe([TEXT])) == []
    assert errors == [("nedard_linker", NedardError)] * 2
