import bz2
import gzip
import json

import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_nedard.errors import NedardError
from spacy_nedard.evaluation.benchmarks import Mention, read_benchmark
from spacy_nedard.evaluation.references import resolve
from spacy_nedard.sources.nif import NifDocument, NifSpan, write_nif

TEXT = "Née in Algeria,\r\nnot Angola."
GOLD = (Mention(7, 14, "Q262"), Mention(21, 27, "Q916"))
LINKS = "7\t14\tAlgeria\tAlgeria\tQ262\n21\t27\tAngola\tAngola\t\n"


def docbin():
    doc = spacy.blank("en")(TEXT)
    doc.ents = [doc.char_span(m.start, m.end, "GPE", m.id) for m in GOLD]
    return DocBin(docs=[doc]).to_bytes()


def line(**fields):
    return json.dumps({"text": TEXT, **fields}).encode()


FILES = {
    "linked.jsonl": line(ents=[{"start": m.start, "end": m.end, "kb_id": m.id} for m in GOLD]),
    "zelda.jsonl": line(index=[[21, 27], [7, 14]], wikipedia_titles=["Angola", "algeria"]),
    "elevant.JSONL": line(labels=[{"span": m.span, "entity_id": m.id} for m in GOLD]),
    "corpus.ttl": write_nif(
        [
            NifDocument(
                "http://x/1",
                TEXT,
                (
                    NifSpan(7, 14, "http://dbpedia.org/resource/Algeria"),
                    NifSpan(21, 27, "http://www.wikidata.org/entity/Q916"),
                ),
            )
        ]
    ).encode(),
    "dev.spacy": docbin(),
    "article.tsv": LINKS.encode(),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)]
)
def test_every_format_gives_the_same_document(name, suffix, pack, tmp_path, index):
    (tmp_path / f"article.txt{suffix}").write_bytes(pack(TEXT.encode()))
    (tmp_path / (name + suffix)).write_bytes(pack(FILES[name]))
    for path in (tmp_path / (name + suffix), tmp_path):
        (document,) = read_benchmark(path, index)
        assert (document.text, document.mentions) == (TEXT, GOLD)
        assert document.complete == (name not in ("zelda.jsonl", "article.tsv"))


def test_links_may_come_from_a_spreadsheet(tmp_path, index):
    (tmp_path / "a.txt").write_bytes(TEXT.encode("utf-8-sig"))
    saved = f"Start\tEnd\tLink\tText\tID\n\t\t\t\t\n{LINKS}".replace("Algeria", '"Algeria"')
    saved = saved.replace("\t14\t", "\t14.0\t")
    (tmp_path / "a.tsv").write_bytes(saved.replace("\n", "\r\n").encode("utf-8-sig"))
    assert next(read_benchmark(tmp_path / "a.txt", index)).mentions == GOLD


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("Q999999999", "Q999999999"),
        ("https://www.wikidata.org/wiki/Q5", "Q5"),
        ("https://en.wikipedia.org/wiki/Abraham_Lincoln#Youth", "Q91"),
        ("Abraham Lincoln", "Q91"),
        ("enwiki:Abraham_Lincoln", "Q91"),
        ("http://dbpedia.org/resource/No%20such_page", "title:No_such_page"),
        ("http://aksw.org/notInWiki/Someone", "NIL"),
        ("<NIL>", "NIL"),
        (None, "NIL"),
        ("sku-17", "sku-17"),
    ],
)
def test_references(reference, expected, index):
    assert resolve(reference, index) == expected


def test_nested_and_optional_labels(jsonl, index):
    labels = [
        {"id": 0, "span": [0, 14], "entity_id": "Q1"},
        {"id": 1, "span": [7, 14], "entity_id": "Q262", "parent": 0},
        {"id": 2, "span": [17, 20], "entity_id": "DATETIME"},
        {"id": 3, "span": [21, 27], "entity_id": "<NIL>"},
    ]
    path = jsonl({"text": TEXT, "labels": labels, "evaluation_span": [0, 27]})
    (document,) = read_benchmark(path, index)
    assert document.mentions == (Mention(0, 14, "Q1", GOLD[:1]), Mention(21, 27, "NIL"))
    assert document.optional == (Mention(17, 20, "NIL", optional=True),)
    assert document.judged == (0, 27)


def test_an_entity_without_an_id_is_unlabelled(tmp_path, index):
    doc = spacy.blank("en")("Angola in May")
    doc.ents = [Span(doc, 0, 1, "GPE", kb_id="Q916"), Span(doc, 2, 3, "DATE")]
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    (document,) = read_benchmark(tmp_path / "a.spacy", index)
    assert document.mentions == (Mention(0, 6, "Q916"),) and not document.complete


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b"\n" + line(), "line 2: the text has no labels"),
        ("a.jsonl", line(ents=[{"start": 7, "end": 99, "kb_id": "Q1"}]), "outside its text"),
        ("a.jsonl", line(ents=[{"start": 7, "end": 9}]), "kb_id"),
        ("a.jsonl", line(index=[[7, 14]], wikipedia_titles=[]), "equally long"),
        ("a.jsonl", line(labels=[{"span": [0, 3], "entity_id": "Q1", "parent": 4}]), "'parent' 4"),
        ("a.jsonl", FILES["zelda.jsonl"][:-9], "line 1"),
        ("a.tsv", b"8\t15\tAlgeria\tAlgeria\tQ262", "line 1: .* not bytes"),
        ("a.tsv", b"7,14,Algeria,Algeria,Q262", "with tabs"),
        ("b.tsv", LINKS.encode(), "no 'b.txt' beside it"),
        ("a.spacy", b"junk", "not a DocBin"),
        ("a.ttl", b"\xff", "not UTF-8"),
        ("a.xlsx", b"", "does not tell its format"),
    ],
)
def test_faults_are_named(name, content, message, tmp_path, index):
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NedardError, match=message) as caught:
        list(read_benchmark(tmp_path / name, index))
    assert name in str(caught.value)
