import json
import re

import numpy as np
import pytest
import spacy
from spacy.training import Corpus

from spacy_nedard.errors import NedardError
from spacy_nedard.evaluation.benchmarks import read_benchmark
from spacy_nedard.evaluation.offsets import SETS

PAGES = {
    "A/B: a trip?": "We saw [[Algeria]]n hills, [[Abraham Lincoln]] and [[Angola|that land]].\n\n"
    "Then [[Angola|Mercury]] and [[No such page]].",
    "Anarchism": "The index was built from this, in [[Angola]].",
    "Trip (disambiguation)": "* [[Angola]]\n{{disambiguation}}",
    "Voyage": "#REDIRECT [[Angola]]",
    "Second trip": "To [[Angola]].",
}


def write_dump(path, pages):
    xml = "".join(
        f"<page><title>{title}</title><ns>0</ns><id>{number}</id>"
        f"<revision><text>{text}</text></revision></page>"
        for number, (title, text) in enumerate(pages.items(), 1)
    )
    path.write_text(f"<mediawiki><siteinfo><dbname>enwiki</dbname></siteinfo>{xml}</mediawiki>")
    return path


@pytest.fixture
def dump(tmp_path):
    return write_dump(tmp_path / "dump.xml", PAGES)


def names(path, index):
    return [d.text[m.start : m.end] for d in read_benchmark(path, index) for m in d.mentions]


def test_each_set_holds_its_links_in_both_formats(nedard, dump, index, tmp_path):
    output = tmp_path / "sets"
    printed = nedard("sets", "--wikipedia", dump, "--output", output, "--articles", 1).stdout
    assert "by capitalisation" in printed and "1 articles that the index" in printed
    expected = {
        "2k": ["Algerian", "Abraham Lincoln", "Mercury"],
        "ambig": ["Mercury"],
        "oneword": ["Algerian", "Mercury"],
        "noner": ["Algerian", "Abraham Lincoln", "that land", "Mercury"],
        "full": ["Algerian", "Abraham Lincoln", "Mercury", "Angola"],
    }
    for folder in (output, output / "docbin"):
        assert {name: names(folder / name, index) for name in SETS} == expected
    first, _ = read_benchmark(output, index)
    assert first.name == "A/B: a trip?"
    assert first.mentions[0].subsets == ("2k", "oneword", "noner", "full")
    (links,) = (output / "2k").glob("*.tsv")
    assert links.read_text().splitlines()[0] == "7\t15\tAlgeria\tAlgerian\tQ262"
    (example,) = Corpus(output / "docbin" / "ambig")(spacy.blank("en"))
    assert [ent.kb_id_ for ent in example.reference.ents] == ["Q916"]
    figures = json.loads(nedard("evaluate", output, "--json", "-").stdout)["sets"]
    assert {name: own["mentions"] for name, own in figures.items()} == {
        name: len(own) for name, own in expected.items()
    }


def test_a_tagger_keeps_only_whole_nnp_runs(nedard, dump, index, tmp_path):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    for words, tag in [("Paris Abraham Lincoln Mercury To Angola", "NNP"), ("Algerian", "NNPS")]:
        ruler.add([[{"ORTH": {"IN": words.split()}}]], {"TAG": tag})
    nlp.to_disk(tmp_path / "base")
    arguments = ["--wikipedia", dump, "--output", tmp_path / "sets", "--base"]
    assert "by NNP tags" in nedard("sets", *arguments, tmp_path / "base").stdout
    assert names(tmp_path / "sets" / "2k", index) == ["Abraham Lincoln", "Mercury"]
    with pytest.raises(NedardError, match="has no tagger"):
        nedard("sets", *arguments, "blank:en")


def test_failures_leave_the_output_alone(nedard, dump, tmp_path):
    with pytest.raises(NedardError, match="something other than sets"):
        nedard("sets", "--wikipedia", dump, "--output", tmp_path)
    nedard("sets", "--wikipedia", dump, "--output", tmp_path / "sets")
    before = sorted(tmp_path.rglob("*"))
    write_dump(dump, {"Anarchism": PAGES["Anarchism"]})
    with pytest.raises(NedardError, match="--hold-out"):
        nedard("sets", "--wikipedia", dump, "--output", tmp_path / "sets")
    assert sorted(tmp_path.rglob("*")) == before


def test_the_thesis_tables(nedard, tmp_path):
    links = "[[Algeria]] and [[Angola]] and [[Angola|Mercury]] and [[Algeria|Qqwv]]. "
    dump = write_dump(tmp_path / "dump.xml", {"Trip": links * 5})
    nedard("sets", "--wikipedia", dump, "--output", tmp_path / "sets")
    outputs = ["--json", tmp_path / "t.json", "--report", tmp_path / "t.html"]
    printed = nedard("evaluate", tmp_path / "sets", "--thesis", *outputs).stdout
    assert re.search(r"model +2k +ambig +oneword +noner\n", printed)
    assert re.search(r"Oracle +0.500 +0.000 +0.500 +0.500\n", printed)
    assert printed.count("NEDardv") == 10 and "candidates > 0.08" in printed
    assert "Table 5.1" in (tmp_path / "t.html").read_text("utf-8")
    extra = json.loads((tmp_path / "t.json").read_text())["thesis"]
    tested = np.flatnonzero(np.random.default_rng(0).permutation(20) >= 14)
    own = extra["combination"]["2k"]
    assert own["mentions"] == 6 and own["combined"] == own["prior"] == np.mean(tested % 4 < 2)
