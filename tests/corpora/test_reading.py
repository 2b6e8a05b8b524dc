import bz2
import gzip
import json
import lzma
from pathlib import Path

import pytest

from spacy_nedard.corpora import annotators, records

TEXTS = ["Angela Merkel flew to Japan.", "nothing here"]
JSONL = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def test_a_text_file_is_one_document_with_exact_offsets(link):
    text = "😀 Zürich\r\n\r\nAngela Merkel flew to Japan.\r\n"
    Path("a.txt").write_bytes(text.encode("utf-8-sig"))
    run = link("a.txt")
    [record] = run.records
    assert (run.status, run.err, list(record), record["text"]) == (0, "", ["text", "ents"], text)
    assert run.ids[0][-2:] == ["Q567", "Q17"]
    for ent in record["ents"]:
        assert list(ent) == ["start", "end", "text", "kb_id", "score"]
        assert text[ent["start"] : ent["end"]] == ent["text"] and 0 < ent["score"] <= 1


def test_output_lines_match_input_lines(link):
    assert link("--lines", stdin='a\r\n\n{"b"}').texts == ["a", "", '{"b"}']


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_and_standard_input(link, suffix):
    packed = PACKERS[suffix](JSONL.encode())
    Path(f"a.JSONL{suffix}").write_bytes(packed)
    assert link(f"a.JSONL{suffix}").texts == link(stdin=packed).texts == TEXTS
    if suffix:
        run = link(stdin=packed[:-9])
        assert run.status and "'<stdin>' is cut off" in run.err


def test_standard_input_is_jsonl_only_if_it_looks_so(link):
    assert link("-", stdin="\n" + JSONL).texts == TEXTS
    assert link(stdin="{{Infobox}} BZh9").texts == ["{{Infobox}} BZh9"]
    assert link("--input-format", "text", stdin=JSONL).texts == [JSONL]
    assert link("--input-format", "csv", stdin="text\na\n").texts == ["a"]


def test_a_spreadsheet_reads_like_a_clean_table(link):
    Path("a.csv").write_text('id,text\n1,"Japan; Peru"\n')
    Path("b.csv").write_bytes('\ufeffExport;\r\n\r\nid;Text\r\n1;"Japan; Peru"\r\n;\r\n'.encode())
    assert link("a.csv").out == link("b.csv").out
    assert link("b.csv").records[0]["id"] == "1"


def test_folders_are_read_in_order_of_name(link, caplog):
    Path("d/b").mkdir(parents=True)
    for name in ("c.txt", "b/z.md", "a.txt", ".hidden.txt", "photo.png"):
        Path("d", name).write_text(name)
    run = link("d")
    assert run.texts == ["a.txt", "b/z.md", "c.txt"]
    assert [Path(record["file"]).read_text() for record in run.records] == run.texts
    assert "photo.png" in caplog.text
    assert len(link("d", "--input-format", "text").texts) == 4


def test_bad_records_are_reported_and_the_rest_go_through(link):
    lines = [b'{"text":"a"}', b"{oops", b'{"text":null}', b'{"id":1}', b'{"text":"\xff"}', b"[]"]
    Path("a.jsonl").write_bytes(b"\n".join([*lines, b"", b'{"text":"b"}']))
    Path("b.csv").write_text("id,text\n1,c,extra\n2,d\n")
    Path("c.csv").write_text("id,body\n1,e\n")
    Path("d.txt").write_bytes("f".encode("utf-16-le"))
    Path("e.txt.gz").write_text("not gzip")
    run = link(".")
    assert (run.status, run.texts) == (3, ["a", "b", "d"])
    for place in [*(f"a.jsonl', line {n}:" for n in range(2, 7)), "b.csv', line 2:", "c.csv"]:
        assert place in run.err
    assert "d.txt" in run.err and "e.txt.gz" in run.err and "files: 9." in run.err


def test_a_long_text_is_refused_by_itself(link, monkeypatch):
    monkeypatch.setattr(annotators, "MAX_LENGTH", 10)
    monkeypatch.setattr(records, "MAX_RECORD_LENGTH", 20)
    for name, length in {"a.txt": 5, "b.txt": 6, "c.txt": 500}.items():
        Path(name).write_text("x\n" * length)
    run = link(".")
    assert (run.status, run.texts) == (3, ["x\n" * 5])
    assert run.err.count("longer than the limit of 10 characters") == 2


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_an_empty_table_is_no_error_but_a_bad_index_is(link, name):
    Path(name).touch()
    assert (link(name).status, link(name).out) == (0, "")
    run = link(name, "--index", "nowhere", "--format", "html")
    assert (run.status, run.out) == (1, "") and "nowhere" in run.err


def test_missing_inputs(link):
    assert "no file or folder 'a.txt'" in link("a.txt").err
    assert "has no file that ends in" in link(".").err
