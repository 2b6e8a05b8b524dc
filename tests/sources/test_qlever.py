import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import Graph, Literal
from rdflib.plugins.sparql import prepareQuery

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.qlever import EntityContext, read_contexts

QUERIES = Path(__file__).parents[2] / "assets" / "queries"
WD = "<http://www.wikidata.org/entity/"
HEADER = "?item\t?label\t?description\t?parents\n"

GRAPH = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
wd:Q1 rdfs:label "Verrow"@en, "Verro"@mul, "Verrowe"@en-gb ; wdt:P31 wd:Q2, wd:Q4 ;
    schema:description "light"@en, "Licht"@de .
wd:Q2 rdfs:label "lighthouse"@en, "pharos"@mul ; schema:description "beacon"@en ; wdt:P279 wd:Q3 .
wd:Q3 rdfs:label "tower"@en ; schema:description "structure"@en .
wd:Q4 rdfs:label "Landmark"@mul .
wd:Q5 rdfs:label "Turm"@de ; wdt:P31 wd:Q3 .
wd:Q6 rdfs:label "Category:Towers"@en .
wd:P31 rdfs:label "instance of"@en .
"""


def read(content):
    return list(
        read_contexts(io.BytesIO(content.encode() if isinstance(content, str) else content))
    )


def as_qlever_writes(term):
    if isinstance(term, Literal):
        text = term.replace("\t", " ").replace("\n", "\\n")
        return f'"{text}"' + (f"@{term.language}" if term.language else "")
    return "" if term is None else f"<{term}>"


@pytest.mark.parametrize(
    "query, first, second",
    [
        ("descriptions", "light", "beacon"),
        ("parent_labels", "Landmark light lighthouse", "beacon tower"),
        ("parent_descriptions", "beacon light", "beacon structure"),
    ],
)
def test_shipped_queries(query, first, second):
    prepared = prepareQuery((QUERIES / f"{query}.rq").read_text(encoding="utf-8"))
    result = Graph().parse(data=GRAPH, format="turtle").query(prepared)
    lines = [[f"?{name}" for name in result.vars], *(map(as_qlever_writes, row) for row in result)]
    contexts = read("".join("\t".join(line) + "\n" for line in lines))
    assert len(result) == 6
    assert sorted((c.id, c.label, " ".join(sorted(c.context.split()))) for c in contexts) == [
        ("Q1", "Verrow", first),
        ("Q2", "lighthouse", second),
        ("Q3", "tower", "structure"),
        ("Q4", "Landmark", ""),
    ]


def test_qlever_export():
    assert read(
        f'{HEADER}{WD}Q1>\t"The "Odd" One"@en\t"a\\nb"@en\t"c"\n'
        f'{WD}Q1>\t"The Odd One"@en-gb\t"d"@en-gb\t"c"\n'
        f'{WD}Q2>\t"Template:X"@en\t\t\n{WD}Q3>\t"Portal:X"@en\t\t\n'
        f'<http://example.org/x>\t"x"@en\t\t\n{WD}Q4>\t"Portal 2"@mul\t\t\n'
    ) == [EntityContext("Q1", 'The "Odd" One', "a b c d"), EntityContext("Q4", "Portal 2", "")]


@pytest.mark.parametrize("start", ["", "\ufeff", "id\tlabel\tcontext\n"])
def test_three_column_file(start):
    assert read(f'{start}Q1\t"Verrow"\ta light\r\nP2\tpart\tof\r\n\t\t\r\nQ3\tTower\r\n') == [
        EntityContext("Q1", '"Verrow"', "a light"),
        EntityContext("Q3", "Tower", ""),
    ]


@pytest.mark.parametrize(
    "content, message",
    [
        (f'{HEADER}{WD}Q1>\t"a"@en\t\t\n !!!!>># An error has occurred', "line 3: QLever failed"),
        (f'{HEADER}{WD}Q1>\t"a"@en\t"b', "line 2: expected 4 or more cells"),
        (f'{HEADER}{WD}Q1>\t"a"@en\t\t"b', "line 2: the text .* is cut off"),
        ('{"status": "ERROR"}', "line 1: .*not TSV"),
        ("Q1\ta\tb\nVerrow\ta\tb\n", "line 2: 'Verrow' is no Wikidata ID"),
        (b"Q1\t\xe9\tb\n", "line 1: this is not UTF-8"),
        (HEADER, "holds no Wikidata items"),
    ],
)
def test_errors(content, message):
    with pytest.raises(NedardError, match=message):
        read(content)


TEXTS = st.text('a é"@^<>\\\t\n', max_size=10).filter(str.strip)


@given(TEXTS, TEXTS)
def test_literals_survive(label, text):
    cells = [as_qlever_writes(Literal(value, lang="en")) for value in (label, text)]
    [found] = read("\t".join([f"{WD}Q1>", *cells]))
    assert (found.label.split(), found.context.split()) == (label.split(), text.split())


@given(st.lists(st.sampled_from([HEADER, WD, "Q1", "P1", ">", "\t", "\n", '"', "@en", "a", "\0"])))
def test_any_input_gives_items_or_a_message(pieces):
    try:
        contexts = read("".join(pieces))
    except NedardError as error:
        assert "<stream>" in str(error)
    else:
        assert all(context.id == "Q1" and context.label for context in contexts)
