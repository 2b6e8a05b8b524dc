import pytest

from spacy_nedard.server import limits
from spacy_nedard.sources.nif import NifDocument, NifSpan, read_nif, write_nif

TEXT = '😀 Steve Jobs said "café" in France to Xqzt Blarg.\r\n'
WIKIDATA = "http://www.wikidata.org/entity/"
GERBIL = {"Content-Type": "application/x-turtle", "Accept": "application/x-turtle"}


def annotate(client, *documents, **options):
    response = client.post("/nif", content=write_nif(documents).encode(), **options)
    assert response.headers["content-type"] == "application/x-turtle; charset=utf-8"
    return read_nif(response.text)


def links(document):
    return [(document.text[span.start : span.end], span.entity) for span in document.spans]


def test_names_are_found_in_a_request_with_no_content_type_as_elevant_sends_it(client):
    (answer,) = annotate(client, NifDocument("http://example.org/0", TEXT))
    assert (answer.uri, answer.text) == ("http://example.org/0", TEXT)
    assert links(answer) == [("Steve Jobs", WIKIDATA + "Q19837"), ("France", WIKIDATA + "Q142")]


def test_given_mentions_all_come_back_as_gerbil_expects(client, served_linker):
    uri = f"http://www.aksw.org/gerbil/NifWebService/request_0#char=0,{len(TEXT)}"
    spans = (NifSpan(28, 34, WIKIDATA + "Q1"), NifSpan(38, 48))
    (answer,) = annotate(client, NifDocument(uri, TEXT, spans), headers=GERBIL)
    assert answer.uri == uri
    assert links(answer) == [
        ("France", WIKIDATA + "Q142"),
        ("Xqzt Blarg", "http://aksw.org/notInWiki/Xqzt_Blarg"),
    ]
    france, _ = served_linker.link(TEXT, [(28, 34), (38, 48)])
    assert answer.spans[0].confidence == pytest.approx(france.score, abs=1e-6)


def test_own_entities_get_uris_and_documents_stay_apart(client):
    first, second = annotate(
        client,
        NifDocument("http://example.org/1", "We met Zorblat."),
        NifDocument("http://example.org/2", "Quuxly in France", (NifSpan(0, 6),)),
        params={"uris": "wikipedia"},
    )
    assert links(first) == [("Zorblat", "urn:nedard:own%2F%3Cb%3E1%3C%2Fb%3E")]
    assert links(second) == [("Quuxly", "https://example.org/quuxly")]


@pytest.mark.parametrize(
    ("body", "message"),
    [(b"", "no text"), (b"{}", "not valid Turtle"), (b"caf\xe9", "UTF-8")],
)
def test_a_malformed_body_gets_400(client, body, message):
    response = client.post("/nif", content=body, headers=GERBIL)
    assert response.status_code == 400
    assert message in response.json()["detail"]


@pytest.mark.parametrize(
    "document",
    [
        NifDocument("http://example.org/0", "Paris, " * limits.MAX_RESULTS),
        NifDocument("http://example.org/0", "a" * 2000, (NifSpan(0, 2000),)),
        NifDocument("http://example.org/" + "a" * 2000, "Paris"),
    ],
)
def test_too_much_work_gets_413(client, document):
    assert client.post("/nif", content=write_nif([document])).status_code == 413
