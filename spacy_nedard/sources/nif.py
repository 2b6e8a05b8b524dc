"""NIF, the Turtle format of GERBIL and of many benchmarks. Offsets count code points."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from rdflib import RDF, XSD, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from ..errors import NedardError
from .lines import excerpt

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITSRDF = Namespace("http://www.w3.org/2005/11/its/rdf#")

# What relative IRIs are resolved against. Left to itself, rdflib takes the working directory.
_BASE = "http://example.org/nif/"
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')
_SURROGATE = re.compile("[\ud800-\udfff]")
_CHAR_RANGE = re.compile(r"#char=([0-9]+),([0-9]+)$")


@dataclass(frozen=True)
class NifSpan:
    start: int
    end: int
    entity: str | None = None  # A URI.
    confidence: float | None = None


@dataclass(frozen=True)
class NifDocument:
    uri: str
    text: str
    spans: tuple[NifSpan, ...] = ()


class _PrefixlessGraph(Graph):
    def bind(self, *arguments: Any, **options: Any) -> None:
        """Forget the file's prefixes, which rdflib would file in quadratic time."""


# rdflib grows a literal with `+=`, which in Python 3.11 copies it until the function has warmed up.
Graph().parse(data="<a> <b> " + ", ".join(['""'] * 16) + " .", format="turtle", publicID=_BASE)


def read_nif(data: str, name: str = "The NIF") -> list[NifDocument]:
    """The documents of a Turtle string, in order of URI. Nothing is fetched.

    Spans are in order of place. Of several URIs for one span, Wikidata's is taken first, then
    Wikipedia's or DBpedia's. Messages call the data `name`.
    """
    graph = _PrefixlessGraph()
    try:
        graph.parse(data=data.removeprefix("\ufeff") + "\n", format="turtle", publicID=_BASE)
    except Exception as error:  # rdflib's parser raises assertion and index errors too.
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise NedardError(f"{name} is not valid Turtle ({reason}). Save it as Turtle.") from error
    texts = {
        context: _joined_surrogates(str(text))
        for context, text in graph.subject_objects(NIF.isString)
    }
    if not texts:
        raise NedardError(f"{name} holds no text. Give each nif:Context a nif:isString.")
    spans = defaultdict(list)
    for phrase, context in graph.subject_objects(NIF.referenceContext):
        if context not in texts:
            raise NedardError(
                f"{name} has a mention {excerpt(str(phrase))} whose nif:referenceContext has no "
                "nif:isString. Put the text in the same file."
            )
        if _is_mention(graph, phrase, context):
            spans[context].append(_read_span(graph, phrase, texts[context], name))
    return [
        NifDocument(
            str(context),
            texts[context],
            tuple(sorted(spans[context], key=lambda s: (s.start, s.end, s.entity or ""))),
        )
        for context in sorted(texts, key=_natural_order)
    ]


def write_nif(documents: Iterable[NifDocument]) -> str:
    """Turtle, laid out as GERBIL expects it."""
    graph = Graph()
    for document in documents:
        context = _iri(document.uri)
        _add_string(graph, context, NIF.Context, 0, len(document.text))
        graph.add((context, NIF.isString, _string(document.text)))
        for span in document.spans:
            phrase = _iri(f"{document.uri.partition('#')[0]}#char={span.start},{span.end}")
            _add_string(graph, phrase, NIF.Phrase, span.start, span.end)
            graph.add((phrase, NIF.referenceContext, context))
            graph.add((phrase, NIF.anchorOf, _string(document.text[span.start : span.end])))
            if span.entity is not None:
                graph.add((phrase, ITSRDF.taIdentRef, _iri(span.entity)))
            if span.confidence is not None:
                graph.add((phrase, ITSRDF.taConfidence, Literal(float(span.confidence))))
    # N-Triples is Turtle too. rdflib's search for prefixes takes quadratic time.
    return "\n".join(sorted(graph.serialize(format="nt").split("\n"))).lstrip() + "\n"


def _is_mention(graph: Graph, node: Node, context: Node) -> bool:
    """Corpora also mark up their sentences and words, and may refer a context to itself."""
    if (node, ITSRDF.taIdentRef, None) in graph:
        return True
    if node == context:
        return (node, NIF.anchorOf, None) in graph
    kinds = set(graph.objects(node, RDF.type))
    return NIF.Phrase in kinds or not kinds & {NIF.Sentence, NIF.Paragraph, NIF.Section, NIF.Word}


def _read_span(graph: Graph, phrase: Node, text: str, name: str) -> NifSpan:
    place = f"{name} has a mention {excerpt(str(phrase))}"
    in_uri = _CHAR_RANGE.search(str(phrase)) or (None, None, None)
    try:
        start = int(str(next(graph.objects(phrase, NIF.beginIndex), in_uri[1])))
        end = int(str(next(graph.objects(phrase, NIF.endIndex), in_uri[2])))
        confidence = max(
            (float(str(value)) for value in graph.objects(phrase, ITSRDF.taConfidence)),
            default=None,
        )
    except ValueError:
        raise NedardError(
            f"{place} whose nif:beginIndex, nif:endIndex or itsrdf:taConfidence is missing or "
            "not a number. Correct it."
        ) from None
    if not 0 <= start < end <= len(text):
        raise NedardError(
            f"{place} from {start} to {end}, which is empty or lies outside its text of "
            f"{len(text):,} characters. Count code points, with the end exclusive."
        )
    anchor = _joined_surrogates(str(next(graph.objects(phrase, NIF.anchorOf), "")))
    if anchor and anchor.casefold().split() != text[start:end].casefold().split():
        raise NedardError(
            f"{place} whose nif:anchorOf is {excerpt(anchor)}, but the text there is "
            f"{excerpt(text[start:end])}. Count code points, with the end exclusive."
        )
    entity = min(
        map(str, graph.objects(phrase, ITSRDF.taIdentRef)),
        key=lambda uri: ("wikidata.org/" not in uri, "pedia.org/" not in uri, uri),
        default=None,
    )
    return NifSpan(start, end, entity, confidence)


def _add_string(graph: Graph, node: URIRef, kind: URIRef, start: int, end: int) -> None:
    for each in (kind, NIF.String, NIF.RFC5147String):
        graph.add((node, RDF.type, each))
    graph.add((node, NIF.beginIndex, Literal(start, datatype=XSD.nonNegativeInteger)))
    graph.add((node, NIF.endIndex, Literal(end, datatype=XSD.nonNegativeInteger)))


def _string(text: str) -> Literal:
    return Literal(text, datatype=XSD.string)


def _iri(uri: str) -> URIRef:
    return URIRef(_NOT_IN_IRI.sub(lambda found: quote(found[0]), _joined_surrogates(uri)))


def _joined_surrogates(text: str) -> str:
    """Java writes a character beyond 16 bits as two escapes."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _natural_order(node: Node) -> list[str]:
    """Puts document 2 before document 10."""
    pieces = re.split("([0-9]+)", str(node))
    return [piece.zfill(20) if place % 2 else piece for place, piece in enumerate(pieces)]
