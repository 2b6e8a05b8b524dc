from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.nif import NifDocument, NifSpan, read_nif, write_nif

PREFIXES = """
@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SAMPLE = f"""{PREFIXES}
<http://x/d#char=0,13> a nif:Context ; nif:isString "\\uD83D\\uDE00 Paris, Rome"@en .
<http://x/d#char=2,7> nif:referenceContext <http://x/d#char=0,13> ; nif:anchorOf "Paris" ;
    nif:beginIndex "2"^^xsd:nonNegativeInteger ; nif:endIndex 7 ;
    itsrdf:taIdentRef <http://dbpedia.org/resource/Paris>, <http://www.wikidata.org/entity/Q90> .
<http://x/d#char=9,13> nif:referenceContext <http://x/d#char=0,13> .
<http://x/sentence> a nif:Sentence ; nif:referenceContext <http://x/d#char=0,13> .
"""


def test_reads_mentions_but_not_sentences():
    spans = (NifSpan(2, 7, "http://www.wikidata.org/entity/Q90"), NifSpan(9, 13))
    assert read_nif(SAMPLE) == [NifDocument("http://x/d#char=0,13", "😀 Paris, Rome", spans)]


def test_documents_come_in_natural_order():
    documents = [NifDocument(f"http://x/{number}", "text") for number in (1, 2, 10)]
    assert read_nif(write_nif(reversed(documents))) == documents


def test_a_relative_iri_does_not_show_the_working_directory():
    (document,) = read_nif(f'{PREFIXES} <d> nif:isString "a" .')
    assert not document.uri.startswith("file:")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "holds no text"),
        ("http://example.org/corpus.ttl", "not valid Turtle"),
        (SAMPLE[:-40], "not valid Turtle"),
        (SAMPLE.replace("endIndex 7", "endIndex 70"), "outside its text"),
        (SAMPLE.replace("endIndex 7", 'endIndex "x"'), "not a number"),
        (SAMPLE.replace("endIndex 7", "endIndex 8"), "anchorOf is 'Paris'"),
        (SAMPLE.replace("<http://x/d#char=0,13> a", "<http://x/e> a"), "has no nif:isString"),
    ],
)
def test_faults_are_named(data, message):
    with pytest.raises(NedardError, match=message):
        read_nif(data)


@st.composite
def documents(draw):
    text = draw(st.text(st.characters(codec="utf-8") | st.sampled_from('"\\\n\r'), min_size=1))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    bounds = draw(st.sets(edges.map(lambda pair: tuple(sorted(pair))), max_size=3))
    entities, confidences = st.sampled_from([None, "http://x/é"]), st.sampled_from([None, 0.25])
    spans = tuple(NifSpan(*pair, draw(entities), draw(confidences)) for pair in sorted(bounds))
    return NifDocument(f"http://x/d#char=0,{len(text)}", text, spans)


@given(documents())
def test_what_is_written_reads_back(document):
    assert read_nif(write_nif([document])) == [document]


@given(st.integers(0, len(SAMPLE)), st.integers(0, 30), st.text('<>"\\@^#.;,[]()_:u0-9 \n'))
def test_damaged_input_is_read_soundly_or_refused(place, length, insertion):
    with suppress(NedardError):
        found = read_nif(SAMPLE[:place] + insertion + SAMPLE[place + length :])
        assert all(0 <= s.start < s.end <= len(d.text) for d in found for s in d.spans)
        assert [d.text for d in read_nif(write_nif(found))] == [d.text for d in found]


@pytest.mark.parametrize("opening", ["[ <a> ", "( ", '"""', "<"])
def test_deep_or_unclosed_markup_is_refused(opening):
    with pytest.raises(NedardError, match="not valid Turtle"):
        read_nif(f"{PREFIXES} <d> nif:isString {opening * 100_001}")


def test_many_prefixes_and_lines_finish():
    prefixes = "".join(f"@prefix p{number}: <http://x/{number}#> .\n" for number in range(30_000))
    text = "a\n" * 300_000
    (document,) = read_nif(f'{PREFIXES}{prefixes} <d> nif:isString """{text}""" .')
    assert document.text == text
