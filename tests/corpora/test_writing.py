import csv
import gzip
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_nedard.corpora import formats, run
from spacy_nedard.corpora.formats import spreadsheet_cell
from spacy_nedard.sources.compressed import read_chunks

TEXT = "Angela Merkel flew to Japan."


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def rows(text, **dialect):
    return list(csv.DictReader(io.StringIO(text, newline=""), **dialect))


@pytest.fixture
def one_per_batch(monkeypatch):
    monkeypatch.setattr(run, "BATCH_CHARACTERS", 1)


def test_other_fields_and_their_order_are_kept(link):
    record = {"z": 2**70, "body": TEXT, "text": {"a": [None, 0.1]}}
    [written] = link("--text-field", "body", stdin=jsonl(record)).records
    assert len(written.pop("ents")) == 2
    assert list(written.items()) == list(record.items())


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_field_is_replaced_only_on_request(link, format):
    def written(*options):
        return link("--format", format, *options, stdin=jsonl({"text": TEXT, "ents": "mine"}))

    assert (written().status, written().out) == (1, "") and "--ents-field" in written().err
    beside, over = written("--ents-field", "links").out, written("--overwrite").out
    assert "mine" in beside and "links" in beside and "Q567" in beside
    assert "mine" not in over and "Q567" in over
    assert written("--ents-field", "text").status == 2


def test_a_table_gains_one_column(link):
    Path("a.csv").write_text(f'=id,text\n-1,"{TEXT}\nyes"\n=1+1,@home\n')
    assert link("a.csv", "-o", "b.tsv").status == 0
    first, second = rows(Path("b.tsv").read_text(), delimiter="\t")
    assert json.loads(first.pop("ents")) == link("a.csv").records[0]["ents"]
    assert first == {"'=id": "-1", "text": f"{TEXT}\nyes"}
    assert second == {"'=id": "'=1+1", "text": "'@home", "ents": "[]"}


def test_csv_loses_no_field_that_turns_up_late(link, one_per_batch):
    given = jsonl({"id": 1, "text": "a", "other_fields": 2}, {"text": "b", "late": [True]})
    assert rows(link("--format", "csv", stdin=given).out) == [
        {"id": "1", "text": "a", "ents": "[]", "other_fields": '{"other_fields":2}'},
        {"id": "", "text": "b", "ents": "[]", "other_fields": '{"late":[true]}'},
    ]


@given(st.text("'=+-@\t\r 1.e(A"))
def test_no_cell_is_a_formula_and_the_guard_can_be_undone(text):
    cell = spreadsheet_cell(text)
    if cell.lstrip().startswith(tuple("=+-@")):
        assert float(cell) is not None
    assert re.sub(r"^'(?='*([\t\r]|\s*[=+\-@]))", "", cell) == text


def test_entity_names_stay_text(link):
    Path("own.csv").write_text("id,name,description\n@x,Verrow,<b>@lighthouse\n")
    options = ("--entities", "own.csv", "--pin", "Verrow=@x", "--lines")
    given = "no\nWe saw <i> Verrow"
    [row] = rows(link(*options, "--format", "mentions", stdin=given).out)
    assert (row["line"], row["start"], row["kb_id"], row["name"]) == ("2", "11", "'@x", "Verrow")
    page = link(*options, "--format", "html", stdin=given).out
    assert "&lt;b&gt;@lighthouse" in page and "<i>" not in page and page.count("<html>") == 1


def test_docbin(link, one_per_batch):
    given = jsonl({"id": 1, "text": TEXT}, {"id": 2**70, "text": ""}, {"id": 3, "text": "In Peru."})
    done = link("-o", "a.spacy", stdin=given)
    assert done.status == 3 and "line 2: a DocBin cannot hold" in done.err
    docs = list(DocBin().from_disk("a.spacy").get_docs(spacy.blank("en").vocab))
    assert [[ent.kb_id_ for ent in doc.ents] for doc in docs] == [["Q567", "Q17"], ["Q419"]]
    assert [doc.user_data["fields"] for doc in docs] == [{"id": 1}, {"id": 3}]
    assert docs[0].ents[0]._.nedard_score > 0


@pytest.mark.parametrize("name", ["a.jsonl", "new/a.jsonl.gz", "a.jsonl.bz2", "a.xz"])
def test_output_files(link, name):
    assert link("-o", name, stdin=TEXT).out == ""
    assert b"".join(read_chunks(Path(name))).decode() == link(stdin=TEXT).out


def test_an_unknown_suffix_is_not_guessed(link):
    assert "give --format" in link("-o", "a.xlsx", stdin=TEXT).err


def test_an_input_is_never_overwritten(link):
    Path("a.jsonl").write_text(jsonl({"text": TEXT}))
    Path("own.csv").write_text("id,name\nx,Verrow\n")
    os.link("a.jsonl", "alias.jsonl")
    for source, output in [("a.jsonl", "alias.jsonl"), (".", "a.jsonl"), ("a.jsonl", "own.csv")]:
        assert "also the input" in link(source, "--entities", "own.csv", "-o", output).err
    assert Path("a.jsonl").read_text() == jsonl({"text": TEXT})


def test_a_failed_run_leaves_the_old_output(link, one_per_batch, monkeypatch):
    Path("a.jsonl").write_text("old")
    assert "nothing was written" in link("-o", "a.jsonl", stdin='{"body": ""}').err

    def fill_disk(self, pieces):
        yield next(pieces)
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(formats.Jsonl, "join", fill_disk)
    assert "disk is full" in link("--lines", "-o", "a.jsonl", stdin="a\nb").err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.jsonl": "old"}


def test_a_private_output_stays_private(link):
    Path("a.jsonl").touch(0o600)
    assert link("-o", "a.jsonl", stdin=TEXT).status == 0
    assert Path("a.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_closed_pipe_ends_quietly_and_spacy_is_never_imported(starter_index):
    code = (
        "import atexit, sys; from spacy_nedard.cli.app import main\n"
        "atexit.register(lambda: 'spacy' in sys.modules and print('spacy', file=sys.stderr))\n"
        "main()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code, "link", "--lines"], **pipes) as process:
        process.stdin.write(gzip.compress(f"{TEXT}\n".encode() * 50_000))
        process.stdin.close()
        assert json.loads(process.stdout.readline())["text"] == TEXT
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
