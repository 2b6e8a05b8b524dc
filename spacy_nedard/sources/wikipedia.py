"""Stream the pages of a MediaWiki XML dump."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ..errors import NedardError
from .compressed import open_dump
from .titles import Site


@dataclass(frozen=True)
class Page:
    """A page of the article namespace. `redirect` is its target as the dump spells it."""

    id: int
    title: str
    redirect: str | None
    wikitext: str


def read_site(path: Path) -> Site:
    with closing(_read_elements(path)) as elements:
        root, header = next(elements)
    return Site(
        dbname=header.findtext("{*}dbname", ""),
        language=root.get("{http://www.w3.org/XML/1998/namespace}lang", "en"),
        base=header.findtext("{*}base", ""),
        case=header.findtext("{*}case", "first-letter"),
        namespaces=tuple(
            (int(n.attrib["key"]), n.text or "") for n in header.iterfind("{*}namespaces/*")
        ),
    )


def read_pages(path: Path) -> Iterator[Page]:
    for root, element in _read_elements(path):
        ns = root.tag.removesuffix("mediawiki")
        if element.findtext(ns + "ns") == "0":
            redirect = element.find(ns + "redirect")
            yield Page(
                int(element.findtext(ns + "id")),
                element.findtext(ns + "title"),
                None if redirect is None else redirect.get("title", ""),
                element.findall(ns + "revision")[-1].findtext(ns + "text", ""),
            )


def _read_elements(path):
    with open_dump(path) as stream:
        events = ElementTree.iterparse(stream, ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if event == "end" and element.tag.endswith(("}page", "}siteinfo")):
                yield root, element
                del root[:]
