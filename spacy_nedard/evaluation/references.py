"""The many ways in which benchmarks name an entity."""

import re
from urllib.parse import unquote

from ..ids import NIL, is_qid
from ..index.index import Index

_NO_ENTITY = re.compile(r"|NIL[0-9]*|nil|<NIL>|<NO_MAPPING>|--NME--|Unknown(?:[0-9]+|NoMapping)")
_WIKIDATA = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/|wd:)?[Qq]([0-9]+)")
_ARTICLE = re.compile(
    r"https?://[\w.-]*(?:wikipedia\.org/wiki|dbpedia\.org/(?:resource|page))/(.+)"
)
_OUTSIDE_WIKI = re.compile(r"https?://.*/(?:notInWiki|unknown_entity|emergingEntities)/", re.I)


def resolve(reference: str | None, index: Index) -> str:
    """The ID that an ID, a title, or a URI of Wikidata, Wikipedia or DBpedia stands for.

    What the index lacks keeps an ID of its own, and so counts as a miss rather than as NIL.
    """
    reference = (reference or "").strip()
    if is_qid(reference):
        return reference
    if _NO_ENTITY.fullmatch(reference) or _OUTSIDE_WIKI.match(reference):
        return NIL
    if index.find_entity(reference) >= 0:
        return reference
    if item := _WIKIDATA.fullmatch(reference):
        return f"Q{item[1]}"
    if article := _ARTICLE.fullmatch(reference):
        return resolve_title(unquote(article[1].partition("#")[0]), index)
    title = reference.removeprefix(f"{index.store.manifest.get('wiki')}:")
    return known_title(title, index) or reference


def resolve_title(title: str, index: Index) -> str:
    """The ID of an article, or `title:Its_title` if the index lacks it."""
    return known_title(title, index) or f"title:{title.replace(' ', '_')}"


def known_title(title: str, index: Index) -> str | None:
    entity = index.find_title(title)
    return index.fields["id"][entity] if entity >= 0 else None
