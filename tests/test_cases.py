"""Kinds of fault that users of other linkers have reported. All expected IDs are model-labelled.

Downloads, useless builds, saved Docs, workers and threads have their tests beside their code.
"""

import csv
import random
import re
import shutil
import socket
import unicodedata
from itertools import product
from pathlib import Path

import pytest
import spacy
from command_lines import run_line
from spacy.tokens import Doc, Span

from spacy_nedard import EntityRecord, Linker, NedardError

EXTRA = [
    EntityRecord("x:verrow", "Verrow", "lighthouse on a rocky island, whose lamp guides ships"),
    EntityRecord("x:tamsk", "Tamsk", "glacier that feeds a lake in the northern mountains"),
    EntityRecord("x:council", "Irish Research Council", "agency that funds research in Ireland"),
    EntityRecord("x:chat", "Internet Relay Chat", "protocol for text chat", ("IRC",), weight=200),
    EntityRecord("x:boj", "Bank of Japan", "central bank of Japan"),
    EntityRecord("x:louis", "St. Louis", "city in Missouri on the Mississippi"),
    EntityRecord("x:range", "Atlas Mountains", "mountain range in Morocco", ("Atlas",), weight=60),
]
with (Path(__file__).parent / "starter_sentences.tsv").open(encoding="utf-8") as file:
    SENTENCES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def make_nlp(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config=config).add_entities(EXTRA)
    return nlp


@pytest.fixture(scope="module")
def nlp(starter_index):
    return make_nlp()


def marked(nlp, text, label="X"):
    """Link a text whose [mentions] stand in brackets, and return their spans."""
    parts = text.replace("]", "[").split("[")
    doc = nlp.make_doc("".join(parts))
    ends = [len("".join(parts[: n + 1])) for n in range(len(parts))]
    bounds = list(zip(ends[::2], ends[1::2], strict=False))
    doc.ents = [doc.char_span(*pair, label) for pair in bounds]
    return [nlp(doc).char_span(*pair).ents[0] for pair in bounds]


def ids(nlp, text, label="X"):
    return [span.kb_id_ for span in marked(nlp, text, label)]


def found(nlp, text):
    return {ent.text: ent.kb_id_ for ent in nlp(text).ents}


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We flew to [Buenos Aires] last week.", "Q1486"),
        ("[Albert Einstein] changed physics.", "Q937"),
        ("Tourists queue at the [Eiffel Tower].", "Q243"),
    ],
)
def test_letter_case(nlp, case, text, expected):
    assert ids(nlp, case(text)) == [expected]


@pytest.mark.parametrize("name", ["BUENOS AIRES", "buenos aires"])
def test_a_name_is_found_in_any_case(nlp, name):
    assert found(nlp, f"we flew to {name} last week") == {name: "Q1486"}


@pytest.mark.parametrize(
    "text", ["Come with us tomorrow.", "They told us who won.", "Us? We never said it."]
)
def test_a_pronoun_is_no_mention(nlp, text):
    assert found(nlp, text) == {}
    assert found(nlp, "She moved to the US in spring.") == {"US": "Q30"}


@pytest.mark.parametrize("form", ["NFC", "NFD", "ASCII"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [("Zürich", "Q72"), ("São Paulo", "Q174"), ("Bogotá", "Q2841"), ("Frédéric Chopin", "Q1268")],
)
def test_accents(nlp, form, name, expected):
    name = unicodedata.normalize(form.replace("ASCII", "NFD"), name)
    name = name.encode("ascii", "ignore").decode() if form == "ASCII" else name
    assert found(nlp, f"I read a book about {name} today.") == {name: expected}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Portugal's] economy grew.", "Q45"),
        ("[Portugal’s] economy grew.", "Q45"),
        ("It broke [the European Union's] rules.", "Q458"),
        ("He lives in [the United States].", "Q30"),
        ("Shares of [Boeing Co.] fell.", "Q66"),
        ("We had burgers at [McDonald's].", "Q38076"),
    ],
)
def test_span_edges(nlp, text, expected):
    (span,) = marked(nlp, text)
    assert f"[{span.text}]" in text and span.kb_id_ == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Pierre Curie] taught in Paris. [Curie] died in 1906.", "Q37463"),
        ("[Marie Curie] taught in Paris. [Curie] died in 1934.", "Q7186"),
        ("[Denzel Washington] arrived late. [Washington] said nothing.", "Q42101"),
        ("[Michael Jordan] bought a house. [Jordan] likes it.", "Q41421"),
    ],
)
def test_a_surname_follows_the_full_name(nlp, text, expected):
    assert ids(nlp, text) == [expected] * 2
    raw = found(nlp, text.replace("[", "").replace("]", ""))
    assert list(raw.values()).count(expected) == 2


UNKNOWN_PEOPLE = [
    "[Odo Darwin] runs a kiosk. [Darwin] opens at six.",
    "[Brenda Einstein] drives our bus. [Einstein] is never late.",
    "[Kevin Mozart] fixed the roof. We paid [Mozart] in cash.",
]


@pytest.mark.parametrize("text", UNKNOWN_PEOPLE)
def test_an_unknown_person_and_the_surname_are_nil(nlp, text):
    assert ids(nlp, text, "PERSON") == ["NIL", "NIL"]


@pytest.mark.parametrize("text", UNKNOWN_PEOPLE)
def test_an_unknown_person_is_not_found_as_a_famous_one(nlp, text):
    assert found(nlp, text.replace("[", "").replace("]", "")) == {}


@pytest.mark.parametrize(
    ("namesake", "famous"),
    [
        (
            "[Niels Bohr], 19, a trainee at our bakery, won a cake contest.",
            "The physicist [Niels Bohr] explained the atom with quantum theory.",
        ),
        (
            "[Isaac Newton], 12, plays in goal for our school's football team.",
            "The physicist [Isaac Newton] stated the laws of motion and gravity.",
        ),
    ],
)
def test_a_namesake_is_nil_or_clearly_less_sure(nlp, namesake, famous):
    (doubtful,), (sure,) = marked(nlp, namesake), marked(nlp, famous)
    assert sure.kb_id_ != "NIL"
    assert doubtful.kb_id_ == "NIL" or doubtful._.nedard_score < sure._.nedard_score - 0.1


@pytest.mark.parametrize(
    ("fitting", "other", "expected"),
    [
        (
            "The lamp of [Verrow] guides ships.",
            "[Verrow] scored twice in the cup final.",
            "x:verrow",
        ),
        ("The [Tamsk] glacier is melting.", "Mrs [Tamsk] teaches the violin.", "x:tamsk"),
    ],
)
def test_an_only_candidate_can_lose(starter_index, fitting, other, expected):
    nlp = make_nlp(threshold=0.9)
    assert ids(nlp, fitting) + ids(nlp, other) == [expected, "NIL"]


ACRONYMS = [
    ("The [Irish Research Council] ([IRC]) met. [IRC] funds labs.", "x:council"),
    ("The [Inland Rowing Club] ([IRC]) met. [IRC] buys boats.", "NIL"),
    ("The [Eastern Cricket Board] ([ECB]) met. The [ECB] chose a captain.", "NIL"),
]


@pytest.mark.parametrize(("text", "expected"), ACRONYMS)
def test_an_acronym_means_its_long_form(nlp, text, expected):
    assert ids(nlp, text) == [expected] * 3
    raw = found(nlp, text.replace("[", "").replace("]", ""))
    assert raw.get("IRC", raw.get("ECB", "NIL")) == expected


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("She played nocturnes by [Chopin] on the piano.", "GPE", "Q1268"),
        ("The orchestra played a symphony by [Mozart].", "ORG", "Q254"),
        ("[Lisbon] is the capital of Portugal.", "PERSON", "Q597"),
    ],
)
def test_a_wrong_label_is_no_veto(nlp, text, label, expected):
    assert ids(nlp, text, label) == [expected]


@pytest.mark.parametrize(
    ("text", "label"),
    [("It was [2019].", "DATE"), ("We saw [three].", "CARDINAL"), ("Pay in [euro].", "MONEY")],
)
def test_dates_and_numbers_are_not_linked(starter_index, text, label):
    nlp = make_nlp(threshold=0)
    nlp.get_pipe("nedard_linker").add_entity("x:n", "2019", aliases=["three", "euro"])
    assert ids(nlp, text) != ["NIL"] == ids(nlp, text, label)


@pytest.mark.parametrize(("overwrite", "expected"), [(False, "mine"), (True, "Q597")])
def test_a_ruler_s_spans_stay(starter_index, overwrite, expected):
    nlp = make_nlp(overwrite=overwrite)
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "LAND", "pattern": "Portugal's", "id": "pt"}])
    doc = nlp.make_doc("Lisbon is Portugal's capital.")
    doc.set_ents([Span(doc, 0, 1, "TOWN", kb_id="mine", span_id="lx")], default="unmodified")
    assert [(ent.text, ent.label_, ent.id_, ent.kb_id_) for ent in nlp(doc).ents] == [
        ("Lisbon", "TOWN", "lx", expected),
        ("Portugal's", "LAND", "pt", "Q45"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Bank of Japan raised rates.", {"Bank of Japan": "x:boj", "Japan": "Q17"}),
        ("Cubs, unlike Chicago Bulls, bat.", {"Chicago": "Q1297", "Chicago Bulls": "Q128109"}),
    ],
)
def test_overlapping_spans_are_all_linked(starter_index, text, expected):
    nlp = make_nlp(spans_key="sc", mentions="ents")
    doc = nlp.make_doc(text)
    doc.spans["sc"] = [doc.char_span(text.index(n), text.index(n) + len(n)) for n in expected]
    assert {span.text: span.kb_id_ for span in nlp(doc).spans["sc"]} == expected


@pytest.mark.parametrize("starts", [None, [0], [0, 4], range(6)])
@pytest.mark.parametrize("given", [False, True])
def test_sentence_boundaries_do_not_matter(nlp, starts, given):
    words = ["We", "flew", "to", "St.", "Louis", "today"]
    flags = None if starts is None else [n in starts for n in range(6)]
    doc = Doc(nlp.vocab, words, sent_starts=flags)
    doc.ents = [Span(doc, 3, 5, "GPE")] * given
    assert [(ent.text, ent.kb_id_) for ent in nlp(doc).ents] == [("St. Louis", "x:louis")]


@pytest.mark.parametrize("method", ["hybrid", "prior", "v1", "v2", "combined", "random", "tficf"])
def test_nothing_there(starter_index, method):
    nlp = make_nlp(method=method, n_candidates=2)
    texts = ["", "\n\n", " ", "...", "🙂", "\0", "\u0301"]
    assert [nlp(text).ents for text in texts] == [doc.ents for doc in nlp.pipe(texts)] == [()] * 7
    for text in ["[🙂]", "I like [🙂] a lot.", "a[\n\n]b", "So [...] on"]:
        assert ids(nlp, text) == ["NIL"]


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_batches_in_any_order_give_what_single_calls_do(nlp, size):
    texts = [row["text"] for row in SENTENCES] + ["", "Pierre", "Curie", "Buenos", "Aires"]
    random.Random(size).shuffle(texts)
    for doc, text in zip(nlp.pipe(texts, batch_size=size), texts, strict=True):
        alone = nlp(text).ents
        assert [(e.start, e.end, e.kb_id_) for e in doc.ents] == [
            (e.start, e.end, e.kb_id_) for e in alone
        ]
        scores = [ent._.nedard_score for ent in alone]
        assert [ent._.nedard_score for ent in doc.ents] == pytest.approx(scores, abs=1e-5)


def test_candidates_come_with_probabilities_and_facts_offline(starter_index, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    (link,) = Linker().link("Mercury", [(0, 7)], candidates=10)
    scores = [candidate.score for candidate in link.candidates]
    assert scores == sorted(scores, reverse=True) and scores[-1] > 0 and sum(scores) <= 1.00001
    entities = {candidate.entity.id: candidate.entity for candidate in link.candidates}
    assert {"Q308", "Q925", "Q1150", "Q15869"} <= set(entities)
    singer = entities["Q15869"]
    assert (singer.label, singer.types) == ("Freddie Mercury", ("Q5",))
    assert "singer" in singer.description and singer.url.endswith("wikidata.org/wiki/Q15869")


@pytest.mark.parametrize(
    ("name", "description", "ours", "theirs", "rival"),
    [
        (
            "Atlas",
            "billing service",
            "Atlas sends the invoices, and the billing runs each night.",
            "We climbed the high mountains of the Atlas in Morocco.",
            "x:range",
        ),
        (
            "Mercury",
            "our queue for support tickets",
            "Customers open support tickets in Mercury.",
            "Mercury is the planet closest to the Sun.",
            "Q308",
        ),
    ],
)
def test_a_private_entity(starter_index, tmp_path, name, description, ours, theirs, rival):
    nlp = make_nlp()
    nlp.get_pipe("nedard_linker").add_entity("acme:1", name, description)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        assert [found(pipeline, text).get(name) for text in (ours, theirs)] == ["acme:1", rival]


def test_a_private_knowledge_base(tmp_path):
    names = ["".join(p) for p in product(["Bel", "Dor", "Kam", "Vas", "Tul"], "aeiou", "knrx")]
    kinds = {
        "pump": ("water pump for wells and irrigation", "We fitted a {} to lift water from wells."),
        "app": ("payroll software for salaries and taxes", "Our salaries are paid through {}."),
    }
    rows = [f"{kind}:{n},{n},{about}" for n in names for kind, (about, _) in kinds.items()]
    rows[-1] = "lone,Quillon Works,factory"
    (tmp_path / "kb.csv").write_text("\n".join(["id,name,description", *rows]))
    run_line(f"nedard build --entities {tmp_path}/kb.csv --output {tmp_path}/kb --workers 1")
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config={"index": str(tmp_path / "kb")})
    assert len(rows) == 200
    assert found(nlp, "She visited Quillon Works in Paris.") == {"Quillon Works": "lone"}
    for name, (kind, (_, text)) in product(names[:-1], kinds.items()):
        assert found(nlp, text.format(name)) == {name: f"{kind}:{name}"}


@pytest.mark.parametrize("index", ["data/enwki", "enwki", "."])
def test_a_wrong_index_is_named_with_the_remedy(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config={"index": index})
    with pytest.raises(NedardError, match=re.escape(f"'{tmp_path / index}'") + ".*nedard build"):
        nlp("Paris")


def test_a_read_only_index_is_never_written_to(starter_index, tmp_path):
    index = shutil.copytree(starter_index, tmp_path / "index")
    paths = [*index.iterdir(), index]
    for path in paths:
        path.chmod(0o555)
    before = [path.stat().st_mtime_ns for path in paths]
    assert found(make_nlp(index=str(index)), "She lives in Lisbon.") == {"Lisbon": "Q597"}
    assert [path.stat().st_mtime_ns for path in paths] == before


def test_the_starter_tells_namesakes_apart_in_raw_text(starter_index):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker")
    wrong = [
        (row["text"], links)
        for row in SENTENCES
        if row["id"] not in (links := found(nlp, row["text"])).values()
    ]
    assert len(wrong) <= 0.2 * len(SENTENCES), wrong
