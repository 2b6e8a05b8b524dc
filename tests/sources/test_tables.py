import bz2
import csv
import gzip
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.lines import MAX_RECORD_LENGTH, LineError
from spacy_nedard.sources.tables import read_rows

CLEAN = [{"id": "007", "text": "Zoë, a spy"}, {"id": "8", "text": "b"}]


def stream(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def rows(content, required=("id", "text")):
    return [row for _, row in read_rows(stream(content), required)]


def sift(content, required=("text",)):
    errors = []
    good = list(read_rows(stream(content), required, on_error=errors.append))
    return [(number, row["text"]) for number, row in good], [error.line for error in errors]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n007,"Zoë, a spy"\n8,b',
        'id, text\n007, "Zoë, a spy"\n8, b\n',
        "\ufeffid;text\r\n007;Zoë, a spy\r\n8;b\r\n",
        "id\ttext\r007\tZoë, a spy\r8\tb\r",
        "sep=:\nid:text\n007:Zoë, a spy\n8:b\n",
        '" ID ";Text ;;\n007;Zoë, a spy;;\n;;;\n\n8;b;;\n',
        '\nOur spies, "2026;\n;\nid;text\n007;Zoë, a spy\n8;b\n',
        "id|text\n007|Zoë, a spy\n\ufeffid|text\n8|b\n",
        '\ufeff{"ID": "007", "Text": "Zoë, a spy"}\r\n\r\n{"id": "8", "text": "b"}',
    ],
)
def test_saved_forms_read_like_the_clean_one(content):
    assert rows(content) == CLEAN


@pytest.mark.parametrize("suffix, compress", [("gz", gzip.compress), ("bz2", bz2.compress)])
def test_compressed_file(tmp_path, suffix, compress):
    path = tmp_path / f"table.csv.{suffix}"
    path.write_bytes(compress("id;text\n007;Zoë, a spy\n8;b\n".encode()))
    assert [row for _, row in read_rows(path, ["id"])] == CLEAN


def test_cut_off_gzip_file(tmp_path):
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(b"id,text\n1,a\n")[:-10])
    with pytest.raises(NedardError, match="table.csv"):
        list(read_rows(path, ["id"]))


def test_stream_is_left_open():
    source = stream("text\na\n")
    assert list(read_rows(source, ["text"])) == [(2, {"text": "a"})]
    assert not source.closed


def test_order_and_every_cell_are_kept():
    [row] = rows("Note,,Note, TEXT\n1,2,3,4\n", ["text"])
    assert row["text"] == "4"
    assert list(row.items()) == [
        ("Note", "1"),
        ("(column 2)", "2"),
        ("Note (column 3)", "3"),
        ("text", "4"),
    ]


def test_exact_spelling_wins():
    assert rows('{"Text": 1, "text": "a"}', ["text"]) == [{"Text": 1, "text": "a"}]


def test_one_column_keeps_its_commas():
    assert sift('text\na, b; c\n"d\ne"\n') == ([(2, "a, b; c"), (3, "d\ne")], [])


def test_quotes_in_unquoted_tsv_are_text():
    content = 'id\ttext\n1\t"Odd Al" Smith\n2\t"open\n3\t6" nail\n'
    assert sift(content) == ([(2, '"Odd Al" Smith'), (3, '"open'), (4, '6" nail')], [])


def test_long_cell_and_line_numbers():
    long = "word " * 100_000 + "\r\n\nend"
    assert sift(f'id,text\n1,"{long}"\n2,b\n') == ([(2, long), (5, "b")], [])


@pytest.mark.parametrize(
    "content, message",
    [
        ("Title\nid,body\n1,a\n", "line 2: no column 'text' among"),
        ("id,text,text\n1,a,b\n", "line 1: the column 'text' occurs more than once"),
        ("id,text\n1,a,b\n", "line 2: 3 cells, but the header names 2"),
        ("id,text\n1\n", "line 2: only 1 of"),
        ('id,text\n1,"a\n2,b\n', "line 2: a quote is not closed"),
        ("id,text\n1,a\n2,Zoë\n".encode("cp1252"), "line 3: this is not UTF-8.*CSV UTF-8"),
        ("id,text\n1,a\n".encode("utf-16"), "line 1: this is not UTF-8"),
        ('{"id": 1, "text": "a"}\n{"id": 2}\n', "line 2: no column 'text'"),
        ('{"id": 1,\n"text": "a"}\n', "line 1: .*one whole JSON object on each line"),
    ],
)
def test_errors_name_the_line(content, message):
    with pytest.raises(LineError, match=message) as caught:
        rows(content)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_bad_rows_are_reported_while_the_rest_go_on():
    content = b'id,text\n1,a,x\n2,\xff\n3,"open\n4,d\n5,"e\nf"\n6,"cut\n7,g\n'
    assert sift(content) == ([(5, "d"), (6, "e\nf"), (9, "g")], [2, 3, 4, 8])
    content = b'{"text": "a"}\n[1]\n{"text": "\xff"}\n{"a":' + b"[" * 10**5 + b'\n{"text": "b"}'
    assert sift(content) == ([(1, "a"), (5, "b")], [2, 3, 4])


def test_missing_column_raises_even_with_on_error():
    with pytest.raises(LineError, match="no column 'text'"):
        sift("id,body\n1,a\n")


def test_overlong_line_is_refused_by_itself():
    assert sift(f"id,text\n1,{'a' * MAX_RECORD_LENGTH}aa\n2,b\n") == ([(3, "b")], [2])


def test_many_open_quotes_are_each_reported_once():
    good, bad = sift("id,text\n" + 'a","b\n' * 20_000)
    assert (good, bad) == ([], list(range(2, 20_002)))


CELLS = st.text(st.sampled_from('ab é,;|\t"\r\n\u2028\\'), max_size=8)
TABLES = st.lists(st.tuples(st.integers(0, 9).map(str), CELLS, CELLS), max_size=6)


@given(TABLES, st.sampled_from(",;\t|"))
def test_reads_what_the_csv_module_writes(table, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "text", "more"), *table])
    assert [tuple(row.values()) for row in rows(text.getvalue())] == table


@given(TABLES)
def test_reads_what_the_json_module_writes(table):
    objects = [{"id": id, "text": text, "more": [more]} for id, text, more in table]
    assert rows("\n".join(json.dumps(item, ensure_ascii=False) for item in objects)) == objects


@given(
    st.sampled_from([b"id,text\n", b"id\ttext\n", b"text\n", b'{"text": ""}\n']),
    st.lists(st.sampled_from([b"a", b",", b"\t", b'"', b"\n", b"\r", b"\xff", b"\0", b"{", b" "])),
)
def test_any_body_gives_rows_and_reports_only(header, body):
    good, bad = sift(header + b"".join(body))
    numbers = [number for number, _ in good] + bad
    assert len(numbers) == len(set(numbers))
    assert all(text.encode().decode() == text for _, text in good)
