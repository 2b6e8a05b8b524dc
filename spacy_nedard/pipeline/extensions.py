"""The attributes that the component adds to spans. Their values are plain, so Docs serialise."""

from spacy.tokens import Span

from ..ids import wikidata_url

SCORE = "nedard_score"
CANDIDATES = "nedard_candidates"


def register_extensions() -> None:
    for name in (SCORE, CANDIDATES):
        if not Span.has_extension(name):
            Span.set_extension(name, default=None)
    if not Span.has_extension("nedard_url"):
        Span.set_extension("nedard_url", getter=span_url)


def span_url(span: Span) -> str | None:
    return wikidata_url(span.kb_id_) or None
