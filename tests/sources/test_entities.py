import io
import subprocess
import sys

import pytest

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.entities import EntityRecord, read_entities

ATLAS = EntityRecord(
    "007", "Atlas", "billing service", ("ATL", "Atlas API"), "invoices", 2.5, ("Q7397",), "u"
)


def read(content):
    return list(read_entities(io.BytesIO(content.encode())))


@pytest.mark.parametrize(
    "content",
    [
        "id,name,description,aliases,context,weight,types,url\n"
        "007,Atlas,billing service,ATL|Atlas API,invoices,2.5,Q7397,u\n8,Bolt\n",
        "\ufeffServices;;\r\nID;Name;Description;Aliases;Context;Weight;Types;URL\r\n"
        "007 ; Atlas;billing service;ATL | Atlas API|;invoices;2,5;Q7397;u\r\n8;Bolt;;;;;;\r\n",
        '{"id": "007", "name": "Atlas", "description": "billing service", "weight": 2.5, '
        '"aliases": ["ATL", "Atlas API"], "context": "invoices", "types": "Q7397", "url": "u"}\n'
        '{"id": 8, "name": "Bolt", "aliases": null, "weight": null}\n',
    ],
)
def test_every_column(content):
    assert read(content) == [ATLAS, EntityRecord("8", "Bolt")]


@pytest.mark.parametrize(
    "content, message",
    [
        ("id,name\n1,a\n\n1,b\n", "line 4: the id '1' is already on line 2"),
        ("id,label\n1,a\n", "line 1: no column 'name'"),
        ("id,name\n1, \n", "line 2: .*name is empty"),
        ("id,name\nNIL,a\n", "line 2: The id 'NIL'"),
        ("id;name;weight\n1;a;1,234\n", "line 2: .*ambiguous. Write 1234 or 1.234"),
        ("id\tname\tweight\n1\ta\t1.200\n2\tb\t2,5\n", "line 3: .*'1.200' is ambiguous"),
        ("id,name,weight\n1,a,high\n", "line 2: The weight 'high' is not a plain number"),
        ("id,name,weight\n1,a,nan\n", "line 2: .*finite number"),
        ('{"id": 1.5, "name": "a"}', "line 1: .*id must be a string, not 1.5"),
        ('{"id": 1, "name": "a", "aliases": [{}]}', "line 1: .*list of strings"),
        ("id,name\n", "lists no entities"),
        ("", "lists no entities"),
    ],
)
def test_errors_name_the_row(content, message):
    with pytest.raises(NedardError, match=message):
        read(content)


def test_misspelt_column_is_mentioned(caplog):
    assert read("id,name,alias\n1,a,b\n") == [EntityRecord("1", "a")]
    assert "ignoring the columns ['alias']" in caplog.text


@pytest.mark.parametrize(
    "fields",
    [
        {"id": ""},
        {"id": 7},
        {"id": "NIL"},
        {"name": " "},
        {"aliases": "ATL"},
        {"weight": -1},
        {"weight": float("inf")},
        {"weight": "2"},
        {"weight": True},
    ],
)
def test_record_validates_itself(fields):
    with pytest.raises(NedardError, match=next(iter(fields))):
        EntityRecord(**{"id": "1", "name": "a", **fields})


def test_record_from_lists_is_hashable():
    assert {EntityRecord("1", "a", aliases=["b"])} == {EntityRecord("1", "a", aliases=("b",))}


def test_import_is_light():
    code = "import sys, spacy_nedard.sources.entities; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"spacy", "pyarrow", "numpy"} & set(modules)


@pytest.mark.parametrize("cell", ["1234.5", "1234,5", "1,234.5", "1.234,5", "1\xa0234,50"])
def test_weight_as_spreadsheets_write_it(cell):
    assert read(f"id;name;weight\n1;a;{cell}\n")[0].weight == 1234.5


def test_point_before_three_digits_is_ambiguous_among_semicolons():
    assert read("id,name,weight\n1,a,1.234\n")[0].weight == 1.234
    with pytest.raises(NedardError, match="ambiguous"):
        read("id;name;weight\n1;a;1.234\n")
