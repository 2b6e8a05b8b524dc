"""What `nedard build` makes of small dumps and tables."""

import bz2
import gzip
import random

import numpy as np
import pytest
import spacy
from command_lines import run_line
from mock_wikimedia import MockWikimedia, classic_dump
from small_wikis import PAGES, build, item, page_props_sql, wiki_xml, write_wiki
from spacy.tokens import Doc

from spacy_nedard import Linker, NedardError
from spacy_nedard.linking.hybrid.network import Ranker
from spacy_nedard.linking.text import name_keys
from spacy_nedard.training import ranker, vectors
from spacy_nedard.training.starter import excerpt_path


def link(linker, name):
    return linker.link(name, [(0, len(name))])[0].kb_id


@pytest.fixture(scope="module")
def prior(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    options = write_wiki(folder, PAGES, without=["Tamsk Lake"])
    return Linker(build(folder / "index", options), "prior")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Orla", "Q1"),
        ("Brem", "Q2"),
        ("the old port", "Q1"),
        ("Orlaburg", "Q1"),  # A redirect.
        ("Orlatown", "Q1"),  # A redirect to a redirect.
        ("Tamsk Lake", "enwiki:Tamsk_Lake"),
        ("Lake Tamsk", "enwiki:Tamsk_Lake"),
        ("List of ports", "Q5"),
        ("Orla (names)", "NIL"),
        ("Category:Ports", "NIL"),
        ("Nowhere", "NIL"),
        ("Loop", "NIL"),
    ],
)
def test_names_lead_to_the_ids_of_page_props(prior, name, expected):
    assert link(prior, name) == expected


def test_links_give_the_prior_and_articles_the_facts(prior):
    city, singer = prior.link("Orla", [(0, 4)], candidates=5)[0].candidates
    assert (city.entity.id, singer.entity.id) == ("Q1", "Q3") and city.score > singer.score
    assert (singer.entity.label, singer.entity.title) == ("Orla", "Orla (singer)")
    assert "singer" in singer.entity.description
    assert prior.entity("enwiki:Tamsk_Lake").url == "https://en.wikipedia.org/wiki/Tamsk_Lake"
    assert len(prior.index) == 5


def test_partial_keeps_missing_pages_and_a_table_joins_in(tmp_path):
    (tmp_path / "own.tsv").write_text("id\tname\taliases\nQ2\tBrem\tBremville\nx\tVerrow\t\n")
    options = [*write_wiki(tmp_path, PAGES), "--partial", "--entities", tmp_path / "own.tsv"]
    linker = Linker(build(tmp_path / "index", options), "prior")
    names = ["Nowhere", "Bremville", "Verrow", "Orla (names)"]
    assert [link(linker, name) for name in names] == ["enwiki:Nowhere", "Q2", "x", "NIL"]


def test_a_german_wiki(tmp_path):
    pages = {
        "Köln": "'''Köln''' ist eine Stadt am [[Rhein]] und liegt bei [[Bonn]]. "
        "[[Datei:Dom.jpg|mini|Der Dom]] [[Kategorie:Stadt]]",
        "Rhein": "Der '''Rhein''' ist ein Fluss. Er fließt durch [[Köln]] und [[Bonn]].",
        "Bonn": "'''Bonn''' ist eine Stadt am [[Rhein]] und nahe [[Köln|Kölle]].",
        "Kategorie:Stadt": "Städte wie [[Köln]].",
    }
    items = [
        item(365, "Köln", "dewiki", {"en": "Cologne", "mul": "Colonia", "de": "Stadt Köln"}),
        item(584, "Rhein", "dewiki", {"en": "Rhine", "mul": "Rhenus"}),
        item(586, "Bonn", "dewiki", {"en": "Bonn City"}),
    ]
    options = write_wiki(tmp_path, pages, items=items, dbname="dewiki", language="de")
    config = {"index": str(build(tmp_path / "index", [*options, "--partial"]))}
    nlp = spacy.blank("de")
    linker = nlp.add_pipe("nedard_linker", config=config).linker
    labels = [linker.entity(id).label for id in ("Q365", "Q584", "Q586")]
    assert labels == ["Stadt Köln", "Rhenus", "Bonn"] and len(linker.index) == 3
    words = linker.index.words
    rows = words.find(name_keys(["und", "eine", "Stadt"], linker.index.characters))
    assert list(words.records["weight"][rows] > 0) == [False, False, True] and rows.min() >= 0

    tokens = ["Die", "Stadt", "Kölle", "liegt", "am", "Rhein"]
    tags = ["ART", "NN", "NE", "VVFIN", "APPRART", "NE"]
    parts = ["DET", "NOUN", "PROPN", "VERB", "ADP", "PROPN"]
    tagged = Doc(nlp.vocab, tokens, tags=tags, pos=parts)
    for doc in nlp.pipe([tagged, "Er wohnt in Kölle am Rhein."]):
        assert [(ent.text, ent.kb_id_) for ent in doc.ents] == [
            ("Kölle", "Q365"),
            ("Rhein", "Q584"),
        ]

    english = spacy.blank("en")
    english.add_pipe("nedard_linker", config=config)
    with pytest.raises(NedardError, match="language 'de'.*pipeline is for 'en'"):
        english("Köln")


def test_the_bulgarian_dump_in_utf16(tmp_path):
    dump = excerpt_path().with_name("bgwiki-latest-pages-articles-shortened.xml.bz2")
    (tmp_path / "props.sql").write_text(page_props_sql(PAGES))
    options = ["--wikipedia", dump, "--page-props", tmp_path / "props.sql", "--partial"]
    linker = Linker(build(tmp_path / "index", options), "prior")
    assert linker.index.language == "bg"
    assert link(linker, "григориански календар") == "bgwiki:Григориански_календар"


def test_a_wiki_s_name_gives_a_named_index(tmp_path, monkeypatch):
    monkeypatch.setenv("NEDARD_HOME", str(tmp_path))
    articles = bz2.compress(wiki_xml(PAGES, "simplewiki").encode())
    props = gzip.compress(page_props_sql(PAGES).encode())
    with MockWikimedia(classic_dump("simplewiki", "20260101", [articles], props)) as server:
        run_line(f"nedard build simplewiki --mirror {server.url}")
    nlp = spacy.blank("en")
    component = nlp.add_pipe("nedard_linker", config={"index": "simplewiki"})
    assert [ent.kb_id_ for ent in nlp("We drove to the town of Brem.").ents] == ["Q2"]
    store = component.linker.index.store
    assert store.path == tmp_path / "indexes" / "simplewiki"
    assert (store.manifest["wiki"], store.manifest["dump_date"]) == ("simplewiki", "2026-01-01")


TOPICS = {
    "planet": "orbit telescope crater moon gravity comet astronomer eclipse",
    "singer": "album concert guitar song stage chorus drummer tour",
    "river": "bridge flood bank ferry delta salmon barge valley",
}
NAMES = ["Verrow", "Tamsk", "Quillon", "Orla", "Brem", "Dalsvik"]


def sentence(chance, kind, name):
    words = chance.choices(TOPICS[kind].split(), k=6)
    return f"The {' '.join(words[:3])} of {name} and {' '.join(words[3:])}."


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Two builds of a wiki where each name has three meanings, which context tells apart."""
    folder, chance = tmp_path_factory.mktemp("trained"), random.Random(0)
    pages = {f"{name} ({kind})": f"'''{name}''' is a thing." for name in NAMES for kind in TOPICS}
    for number, kind in enumerate([*TOPICS] * 100):
        links = [f"[[{name} ({kind})|{name}]]" for name in chance.sample(NAMES, 4)]
        pages[f"Essay {number}"] = "\n\n".join(sentence(chance, kind, link) for link in links)
    options = [*write_wiki(folder, pages), "--set", "ranker.epochs=60"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vectors, "MIN_PAIRS", 100)
        patch.setattr(ranker, "MIN_MENTIONS", 100)
        return build(folder / "a", options), build(folder / "b", [*options, "--workers", 2])


def test_a_build_trains_its_own_vectors_and_ranker(trained):
    linker, chance = Linker(trained[0], threshold=0), random.Random(1)
    weights = Ranker.read(linker.index.store).second.lower
    assert np.isfinite(weights).all() and not np.array_equal(weights, Ranker.default().second.lower)
    for name in NAMES:
        for kind in TOPICS:
            text = sentence(chance, kind, name)
            (found,) = linker.link(text, [(text.index(name), text.index(name) + len(name))])
            assert linker.entity(found.kb_id).title == f"{name} ({kind})"
    assert linker.knowledge.topics([linker.index.find_entity("Q1")]).any()
    assert not any("(singer)" in other.entity.title for other in linker.similar("Q1", 5))


def test_two_builds_are_the_same_to_the_byte_whatever_the_workers(trained):
    first, second = ({path.name: path.read_bytes() for path in own.iterdir()} for own in trained)
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == []
