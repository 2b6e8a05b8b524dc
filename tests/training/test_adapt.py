import json
import os
import shutil

import numpy as np
import pytest
import spacy
from command_lines import run_line
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_nedard.cli.adapt import adapt as command
from spacy_nedard.errors import NedardError
from spacy_nedard.index.index import Index
from spacy_nedard.index.records import TITLE
from spacy_nedard.linking.hybrid.network import Ranker
from spacy_nedard.linking.knowledge import Knowledge
from spacy_nedard.linking.linker import Linker
from spacy_nedard.training.adapting import priors, tuning
from spacy_nedard.training.adapting.labelled import gather_documents
from spacy_nedard.training.adapting.validation import answer, cross_validate
from spacy_nedard.training.adapting.votes import count_votes
from spacy_nedard.training.fitting import Choices, fit_network

CITY, PRINCE, APPLE = "Q90", "Q167646", "Q312"


def notes(name, kb_id, count):
    return [(f"{name} is in note {number}.", [(0, len(name), kb_id)]) for number in range(count)]


def write(path, documents):
    rows = [
        {"text": text, "ents": [{"start": a, "end": b, "kb_id": kb_id} for a, b, kb_id in labels]}
        for text, labels in documents
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def adapt(tmp_path, starter_index):
    def run(documents, base=starter_index, output=tmp_path / "adapted", options=""):
        file = write(tmp_path / "labels.jsonl", documents)
        return run_line(f"nedard adapt --index '{base}' '{file}' --output '{output}' {options}")

    return run


@pytest.fixture(scope="module")
def index(starter_index):
    return Index.open(starter_index)


def best(folder, name, method="hybrid"):
    (link,) = Linker(folder, method, 0).link(f"We talked about {name}.", [(16, 16 + len(name))])
    return link.kb_id


def test_a_few_labels_overturn_a_prior(adapt, tmp_path, starter_index):
    adapt(notes("Paris", PRINCE, 3))
    for method in ("hybrid", "prior"):
        assert best(starter_index, "Paris", method) == CITY
        assert best(tmp_path / "adapted", "Paris", method) == PRINCE
    (link,) = Linker(tmp_path / "adapted").link("Paris", [(0, 5)], candidates=30)
    assert CITY in [candidate.entity.id for candidate in link.candidates]


def test_one_label_against_many_overturns_nothing(adapt, tmp_path):
    adapt([*notes("Paris", CITY, 8), ("Paris again.", [(0, 5, PRINCE)])])
    assert best(tmp_path / "adapted", "Paris") == CITY


def test_new_names_are_found_and_linked(adapt, tmp_path):
    printed = adapt([*notes("Fruitco", APPLE, 3), *notes("the orchard gang", APPLE, 3)])
    assert "0 changed, 2 new" in printed
    links = Linker(tmp_path / "adapted", threshold=0).link("I left Fruitco for the orchard gang.")
    assert [(link.text, link.kb_id) for link in links][0] == ("Fruitco", APPLE)
    assert best(tmp_path / "adapted", "the orchard gang") == APPLE


def test_a_document_votes_once_and_its_last_copy_holds(index):
    text = "Paris, Paris and Paris."
    labels = [(0, 5, CITY), (7, 12, PRINCE), (17, 22, PRINCE)]
    documents, _ = gather_documents([(text, labels), (text, [(0, 5, PRINCE)])], index)
    assert count_votes(index, documents)["pair"]["entity"].tolist() == [index.find_entity(PRINCE)]


def test_the_result_is_a_whole_index_that_says_where_it_came_from(adapt, tmp_path, starter_index):
    base = shutil.copytree(starter_index, tmp_path / "base")
    scored = write(tmp_path / "scored.jsonl", notes("Paris", CITY, 1))
    run_line(f"nedard evaluate '{scored}' --index '{base}' --save")
    adapt(notes("Fruitco", APPLE, 2), base)
    adapt(notes("Pipco", APPLE, 2), tmp_path / "adapted", tmp_path / "again")
    before, after = Index.open(base).store, Index.open(tmp_path / "again")
    before.verify()
    assert before.evaluation and after.store.evaluation is None
    assert set(after.store.manifest["files"]) == set(before.manifest["files"])
    assert after.store.manifest["counts"]["names"] == len(after.names.records)
    shutil.rmtree(base)
    shown = run_line(f"nedard info '{tmp_path / 'again'}' --verify")
    assert f"from {before.fingerprint}, with 2 labels" in shown
    assert shown.count("labels.jsonl") == 2
    assert best(after, "Fruitco") == best(after, "Pipco") == APPLE


def test_it_copies_where_it_cannot_link_and_repeats_itself(adapt, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    documents = notes("Paris", PRINCE, 120)
    assert "fine-tuned" in adapt(documents)
    monkeypatch.setattr(os, "link", refuse)
    adapt(documents, output=tmp_path / "copied")
    linked, copied = (Index.open(tmp_path / name).store for name in ("adapted", "copied"))
    assert linked.fingerprint == copied.fingerprint


@settings(max_examples=15)
@given(
    labels=st.lists(
        st.tuples(
            st.sampled_from(["Paris", "paris", "Apple", "Zork", "Qux Ltd", "!"]),
            st.sampled_from([CITY, PRINCE, APPLE, "NIL"]),
        ),
        min_size=1,
        max_size=12,
    ),
    block=st.sampled_from([97, 1000, 1 << 19]),
)
def test_saved_tables_equal_those_in_memory(index, tmp_path_factory, monkeypatch, labels, block):
    monkeypatch.setattr(priors, "BLOCK_NAMES", block)
    texts = [notes(name, kb_id, number + 1)[-1] for number, (name, kb_id) in enumerate(labels)]
    votes = count_votes(index, gather_documents(texts, index)[0])
    corrected, folder = priors.Corrected(index, votes), tmp_path_factory.mktemp("tables")
    corrected.save(folder)
    names, candidates = (np.load(folder / f"{name}.npy") for name in ("names", "candidates"))
    assert np.array_equal(
        names["key"], np.union1d(index.names.records["key"], votes["pair"]["key"])
    )
    assert np.array_equal(names["first"], names["count"].cumsum() - names["count"])
    assert np.array_equal(candidates, corrected.match(names["key"]).candidates)
    others = np.setdiff1d(names["key"], votes["pair"]["key"])
    assert np.array_equal(corrected.match(others)[2], Knowledge(index).match(others)[2])
    for pair in votes["pair"]:
        own = corrected.match(np.array([pair["key"]])).candidates
        assert own["links"][own["entity"] == pair["entity"]] >= pair["links"]


def test_documents_that_disagree_leave_the_title_where_it_is(index):
    def titled(documents):
        votes = count_votes(index, gather_documents(documents, index)[0])
        candidates = priors.Corrected(index, votes).candidates
        return index.find_entity(PRINCE) in candidates["entity"][candidates["kinds"] & TITLE > 0]

    assert titled(notes("Paris", PRINCE, 2))
    assert not titled([*notes("Paris", PRINCE, 2), *notes("PARIS", CITY, 2)])


def test_fine_tuning_starts_from_the_given_weights(index):
    start, random = Ranker.read(index.store).second, np.random.default_rng(0)
    width, units = len(start.lower) - 1, start.lower.shape[1]
    features = random.normal(1, 2, (40, width)).astype(np.float32)
    choices = Choices(features, np.arange(40) % 4 == 0, np.arange(0, 41, 4))
    same = fit_network(choices, np.ones(width, bool), units, 1, random, start, pace=0)
    assert same.logits(features) == pytest.approx(start.logits(features), abs=1e-3)


def test_nil_labels_teach_the_ranker_and_enough_of_them_the_threshold(index, monkeypatch):
    monkeypatch.setattr(tuning, "best_threshold", lambda *_: 0.99)
    base = Ranker.read(index.store)

    def tuned(count):
        texts = [*notes("Paris", "NIL", count), *notes("Apple", APPLE, count)]
        documents, _ = gather_documents(texts, index)
        return tuning.tune_ranker(index, documents, count_votes(index, documents))

    def paris(ranker):
        linker = Linker(index)
        linker.method.ranker = ranker
        return linker.link("Paris is in a note.", [(0, 5)])[0].score

    few, many = tuned(100), tuned(600)
    assert tuned(20) is None
    assert paris(many) < paris(few) < paris(base)
    assert (few.threshold, many.threshold) == (base.threshold, 0.99)


def test_cross_validation_never_learns_from_the_document_it_tests(index):
    unique = [notes(f"Zork{chr(97 + number)}", APPLE, 1)[0] for number in range(6)]
    documents, _ = gather_documents([*unique, *unique, *notes("Fruitco", APPLE, 6)], index)
    assert not answer(Knowledge(index), Ranker.read(index.store), documents).right.any()
    for answers in cross_validate(index, documents, 4):
        assert answers.right.tolist() == [False] * 6 + [True] * 6


def test_folds_print_before_and_after(adapt):
    printed = adapt(notes("Fruitco", APPLE, 6), options="--folds 3 --size 2")
    rows = [line.rsplit(None, 5)[:3] for line in printed.splitlines()[3:8]]
    assert rows[0] == ["before", "0", "0.0"] and rows[1] == ["priors", "2", "100.0"]
    assert rows[4] == ["priors and ranker", "4", "100.0"]


def test_a_docbin_adapts_an_index_from_a_table(tmp_path):
    (tmp_path / "own.csv").write_text(
        "id,name,description,aliases,weight\nA,Atlas,our billing system,,900\n"
        "B,Atlas Team,a team,Atlas,1\n"
    )
    run_line(f"nedard build --entities '{tmp_path}/own.csv' --output '{tmp_path}/own'")
    docs = list(spacy.blank("en").pipe(text for text, _ in notes("Atlas", "B", 3)))
    for doc in docs:
        doc.ents = [doc.char_span(0, 5, "ORG", "B")]
    DocBin(docs=docs).to_disk(tmp_path / "labels.spacy")
    run_line(f"nedard adapt -i '{tmp_path}/own' '{tmp_path}/labels.spacy' -o '{tmp_path}/new'")
    assert [best(tmp_path / name, "Atlas") for name in ("own", "new")] == ["A", "B"]


def test_ids_that_the_index_lacks_are_reported(tmp_path, starter_index, capsys):
    file = write(tmp_path / "a.jsonl", [*notes("Paris", CITY, 1), *notes("Zork", "ACME-1", 2)])
    command([file], str(starter_index), tmp_path / "adapted")
    warning = capsys.readouterr().err
    assert "1, in 2 of the labels ('ACME-1')" in warning and "--entities" in warning


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (notes("Zork", "ACME-1", 2), "", "nothing to learn.*'ACME-1'"),
        ([("No names.", [])], "", "nothing to learn"),
        ([*notes("Paris", CITY, 1), ("Paris", [(0, 9, CITY)])], "", "line 2"),
        (notes("Paris", CITY, 2), "--folds 3", "lower --folds"),
        (notes("Paris", CITY, 2), "--size 3", "Add --folds"),
    ],
)
def test_bad_input_writes_nothing(adapt, tmp_path, documents, options, message):
    with pytest.raises(NedardError, match=message):
        adapt(documents, options=options)
    assert os.listdir(tmp_path) == ["labels.jsonl"]


def test_it_replaces_neither_its_base_nor_other_files(adapt, tmp_path, starter_index):
    for output in (starter_index, starter_index / "inside", tmp_path):
        with pytest.raises(NedardError, match="as --output"):
            adapt(notes("Paris", CITY, 1), output=output)
    assert (tmp_path / "labels.jsonl").exists()


def test_a_damaged_base_is_refused(adapt, tmp_path, starter_index):
    file = shutil.copytree(starter_index, tmp_path / "base") / "profiles.npy"
    content = bytearray(file.read_bytes())
    content[len(content) // 4] ^= 1
    file.write_bytes(content)
    with pytest.raises(NedardError, match="profiles.npy' is damaged"):
        adapt(notes("Paris", CITY, 1), file.parent)


def test_a_failed_write_leaves_the_old_output(adapt, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    adapt(notes("Fruitco", APPLE, 2))
    monkeypatch.setattr(Ranker, "save", fail)
    with pytest.raises(NedardError, match="disk is full"):
        adapt(notes("Paris", CITY, 1))
    assert best(tmp_path / "adapted", "Fruitco") == APPLE
    assert sorted(os.listdir(tmp_path)) == ["adapted", "labels.jsonl"]
