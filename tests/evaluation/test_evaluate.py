import json
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
import spacy

from spacy_nedard.errors import NedardError
from spacy_nedard.index.index import Index
from spacy_nedard.linking.knowledge import Knowledge
from spacy_nedard.linking.linker import Linker

MARKUP = "<script>alert(1)</script>"


def labelled(text, **ids):
    ents = [
        {"start": text.index(name), "end": text.index(name) + len(name), "kb_id": kb_id}
        for name, kb_id in ids.items()
    ]
    return {"text": text, "ents": ents}


@pytest.fixture
def benchmark(jsonl, index):
    """For the prior: two right, one error of each class, and one NIL."""
    linker = Linker(index, "prior")
    mercury = linker.link("Mercury", [(0, 7)], candidates=9)[0].candidates[1:]
    other = next(c.entity.id for c in mercury if c.entity.label.lower() == "mercury")
    washington = linker.link("Washington", [(0, 10)], candidates=9)[0].candidates[1:]
    longer = next(c.entity.id for c in washington if re.match(r"\w+ Washington", c.entity.label))
    return jsonl(
        labelled("They left Algeria for Angola.", Algeria="Q262", Angola="Q916"),
        labelled(f"{MARKUP} Xqzt met Zzyq.", Xqzt="Q999999999", Zzyq="NIL"),
        labelled("We saw Qqwv and Mercury.", Qqwv="Q262", Mercury=other),
        labelled("It was Washington.", Washington=longer),
        {"text": "Nobody labelled Germany.", "ents": []},
    )


@pytest.fixture
def topics(index, monkeypatch):
    """The starter is too small to learn vectors, so its entities get random ones."""
    indexed, own = Knowledge(index).profiles()
    indexed = indexed.copy()
    indexed["topic"] = np.random.default_rng(0).integers(-18, 19, indexed["topic"].shape)
    monkeypatch.setattr(Knowledge, "profiles", lambda self: (indexed, own))


def figures_of(nedard, *arguments):
    return json.loads(nedard("evaluate", *arguments, "--json", "-").stdout)


def test_figures_count_every_gold_mention(nedard, benchmark):
    figures = figures_of(nedard, benchmark, "--method", "prior")
    own = figures["sets"]["set"]
    prior = own["methods"]["prior"]
    assert (own["mentions"], own["nil_mentions"]) == (6, 1)
    assert (prior["accuracy"], prior["candidate_recall"]) == pytest.approx((2 / 6, 4 / 6))
    assert set(prior["errors"].values()) == {1}
    assert (prior["coverage"], prior["precision"]) == pytest.approx((4 / 7, 2 / 4))
    assert prior["nil"] == pytest.approx({"precision": 2 / 3, "recall": 1, "f1": 0.8})
    assert prior["end_to_end"]["precision"] == pytest.approx(2 / 5)
    assert prior["end_to_end"]["recall"] == pytest.approx(2 / 6)
    assert set(figures["speed"]["prior"]) == {"mentions_per_second", "words_per_second"}


def test_the_default_stands_beside_the_prior_and_warns_of_few_mentions(nedard, benchmark):
    printed = nedard("evaluate", benchmark).stdout
    assert re.search(r"set +hybrid +6 .*\n +prior +33\.3", printed)
    assert "only 6 mentions, so this is a smoke test" in printed


def test_the_threshold_does_not_change_accuracy(nedard, benchmark):
    loose, strict = (
        figures_of(nedard, benchmark, "--threshold", value)["sets"]["set"]["methods"]["prior"]
        for value in (0, 1)
    )
    assert loose["accuracy"] == strict["accuracy"] and loose["coverage"] > strict["coverage"]


def test_articles_of_the_index_are_pointed_out(nedard, jsonl):
    path = jsonl(labelled("Angola", Angola="Q916") | {"title": "Anarchism"})
    assert "1 of 1 documents are named like articles" in nedard("evaluate", path).stdout


def test_written_predictions_score_the_same_when_read(nedard, benchmark, tmp_path):
    stored = tmp_path / "ours.jsonl"
    first = figures_of(nedard, benchmark, "--write-predictions", stored)["sets"]["set"]["methods"]
    second = figures_of(nedard, benchmark, "--predictions", stored)["sets"]["set"]["methods"]
    assert second == {"ours": {"end_to_end": first["hybrid"]["end_to_end"]}}


@pytest.mark.parametrize(("lines", "message"), [(4, "too few lines"), (6, "line 6: .* to spare")])
def test_predictions_must_match_the_benchmark(nedard, benchmark, jsonl, lines, message):
    stored = jsonl(*[{"predictions": []}] * lines, name="other.jsonl")
    with pytest.raises(NedardError, match=message):
        nedard("evaluate", benchmark, "--predictions", stored)


def test_a_base_pipeline_finds_the_names(nedard, jsonl, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DATE", "pattern": "Angola"}])
    nlp.to_disk(tmp_path / "base")
    path = jsonl(labelled("They left Algeria for Angola.", Algeria="Q262", Angola="Q916"))
    figures = figures_of(nedard, path, "--base", tmp_path / "base", "--method", "prior")
    assert figures["sets"]["set"]["methods"]["prior"]["end_to_end"]["recall"] == 0.5


def test_save_leaves_a_sound_index(nedard, benchmark, starter_index, tmp_path):
    copy = shutil.copytree(starter_index, tmp_path / "index")
    nedard("evaluate", benchmark, "--save", index=copy)
    saved = json.loads((copy / "evaluation.json").read_text())["sets"]["set"]
    assert saved["mentions"] == 6 and saved["methods"]["prior"]["accuracy"] == pytest.approx(2 / 6)
    assert len(Index.open(copy)) == len(Index.open(starter_index))


def test_mistakes_write_nothing(nedard, benchmark, jsonl, tmp_path):
    before, stored = benchmark.read_bytes(), tmp_path / "out.jsonl"
    for arguments, message in [
        ([benchmark, "--json", benchmark], "an input"),
        ([benchmark, "--method", "best"], "Unknown method"),
        ([benchmark, "--base", "no_such_pipeline"], "Cannot load"),
        ([benchmark, "--thesis"], "its own methods"),
        ([tmp_path / "missing.jsonl"], "no file or folder"),
        ([jsonl(name="empty.jsonl")], "no mention with an ID"),
    ]:
        with pytest.raises(NedardError, match=message):
            nedard("evaluate", *arguments, "--write-predictions", stored)
    assert benchmark.read_bytes() == before and not stored.exists()


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_is_whole_and_keeps_text_as_text(nedard, benchmark, topics, tmp_path):
    nedard(
        "evaluate",
        benchmark,
        "--method",
        "prior",
        "--report",
        tmp_path / "r.html",
        "--entity",
        "Q262",
    )
    page = Tags((tmp_path / "r.html").read_text("utf-8"))
    names = [tag for tag, _ in page.found]
    assert (names.count("svg"), names.count("mark")) == (5, 4)
    assert not {"script", "link", "img"} & set(names)
    assert MARKUP in page.text and "Neighbours of Algeria" in page.text
    assert not any("nan" in own.get("points", "") for _, own in page.found)


def test_a_report_of_stored_predictions_alone(nedard, benchmark, jsonl, tmp_path):
    stored = jsonl(*[{"predictions": []}] * 5, name="silent.jsonl")
    nedard("evaluate", benchmark, "--predictions", stored, "--report", tmp_path / "r.html")
    assert "silent" in Tags((tmp_path / "r.html").read_text("utf-8")).text


@pytest.mark.parametrize("near", [[], ["--near", "Q262"]])
def test_projector_files_line_up(nedard, index, topics, tmp_path, near):
    nedard("projector", "--output", tmp_path, "--limit", 20, *near)
    lines = (tmp_path / "metadata.tsv").read_text("utf-8").splitlines()
    header, *rows = (line.split("\t") for line in lines)
    assert header == ["label", "id", "description"] and [len(row) for row in rows] == [3] * 20
    assert not near or rows[0][1] == "Q262"
    expected = Linker(index, "prior").knowledge.topics(index.find_entity(row[1]) for row in rows)
    assert np.loadtxt(tmp_path / "vectors.tsv") == pytest.approx(expected, abs=1e-4)
