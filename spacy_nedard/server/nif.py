"""Answers a NIF request as GERBIL and ELEVANT expect."""

from typing import Literal
from urllib.parse import quote

from ..errors import NedardError
from ..ids import NIL, is_qid
from ..linking.explanation import spans_of
from ..linking.linker import Link, Linker
from ..sources.nif import NifDocument, NifSpan, read_nif, write_nif
from . import limits

Uris = Literal["wikidata", "wikipedia"]


def annotate(linker: Linker, body: bytes, uris: Uris) -> str:
    """Link the mentions of each document or, where it marks none, the names found in it."""
    try:
        documents = read_nif(body.decode(), "The body")
    except UnicodeDecodeError as error:
        raise NedardError(f"Byte {error.start} of the body is not UTF-8. Send UTF-8.") from error
    longest = max(len(document.uri) for document in documents)
    limits.check(longest, limits.MAX_URI_LENGTH, "characters in a document's URI", "Shorten it.")
    given = [sorted({(span.start, span.end) for span in own.spans}) for own in documents]
    limits.check_lengths(span for own in given for span in own)
    texts = [document.text for document in documents]
    spans = [own or spans_of(linker.batch([text])) for own, text in zip(given, texts, strict=True)]
    results = len(texts) + sum(map(len, spans))
    limits.check(results, limits.MAX_RESULTS, "documents and mentions", "Split the request.")
    return write_nif(
        NifDocument(
            document.uri,
            document.text,
            tuple(
                _span(linker, link, uris) for link in links if document.spans or link.kb_id != NIL
            ),
        )
        for document, links in zip(documents, linker.link_many(texts, spans), strict=True)
    )


def _span(linker: Linker, link: Link, uris: Uris) -> NifSpan:
    entity = linker.entity(link.kb_id)
    if entity is None:  # GERBIL takes a URI outside the knowledge bases that it knows for NIL.
        uri = f"http://aksw.org/notInWiki/{quote('_'.join(link.text.split()), '')}"
        return NifSpan(link.start, link.end, uri, 1 - link.score)
    if uris == "wikipedia" and entity.article_url:
        uri = entity.article_url
    elif is_qid(entity.id):
        uri = f"http://www.wikidata.org/entity/{entity.id}"
    elif entity.url.lower().startswith(("http://", "https://")):
        uri = entity.url
    else:
        uri = f"urn:nedard:{quote(entity.id, '')}"
    return NifSpan(link.start, link.end, uri, link.score)
