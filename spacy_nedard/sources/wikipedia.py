"""Stream the pages of a MediaWiki XML dump."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from ..errors import NedardError
from .compressed import MAX_RECORD_BYTES, read_chunks
from .titles import Site

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_REDIRECT = re.compile(r"\s*#(\w+)[\s:]*\[\[([^\[\]|\n]*)")
_REMEDY = "Pass a pages-articles dump: .xml, .xml.bz2 or .xml.gz."


@dataclass(frozen=True)
class Page:
    """A page of the article namespace. Both titles are spelled as in the dump."""

    id: int
    title: str
    redirect: str | None
    wikitext: str


def read_site(path: Path) -> Site:
    """The wiki that a dump comes from. Only the header is read."""
    root, header = next(_read_elements(path), (Element(""), Element("")))
    dbname = header.findtext("{*}dbname") or header.findtext("{*}sitename")
    if not dbname:
        raise NedardError(f"'{path}' has no <siteinfo> that names its wiki. {_REMEDY}")
    language = root.get(_LANGUAGE, "en").lower()
    return Site(
        dbname=dbname,
        language="en" if language in ("simple", "en-simple") else language,
        base=header.findtext("{*}base", ""),
        case=header.findtext("{*}case", "first-letter"),
        namespaces=tuple(
            (_to_number(name.get("key"), path, "A namespace's key"), name.text or "")
            for name in header.iterfind("{*}namespaces/*")
        ),
    )


def read_pages(path: Path) -> Iterator[Page]:
    """Yield the articles and redirects of one file, each with its last revision."""
    for root, page in _read_elements(path):
        xmlns = root.tag.removesuffix("mediawiki")
        if page.tag != xmlns + "page":
            continue
        title = page.findtext(xmlns + "title")
        if not title:
            raise NedardError(f"A page in '{path}' has no <title>. {_REMEDY}")
        if _to_number(page.findtext(xmlns + "ns"), path, f"The <ns> of '{title}'") != 0:
            continue
        revisions = page.findall(xmlns + "revision")
        wikitext = revisions[-1].findtext(xmlns + "text", "") if revisions else ""
        yield Page(
            _to_number(page.findtext(xmlns + "id"), path, f"The <id> of '{title}'"),
            title,
            _find_redirect(page.find(xmlns + "redirect"), wikitext),
            wikitext,
        )


def read_shared_site(paths: Sequence[Path]) -> Site:
    """The wiki of a dump's parts. Refuses at once mixed wikis and parts that start alike."""
    if not paths:
        raise NedardError(f"No Wikipedia dump was given. {_REMEDY}")
    site = read_site(paths[0])
    starts: dict[int, Path] = {}
    for path in paths:
        if (dbname := read_site(path).dbname) != site.dbname:
            raise NedardError(
                f"'{paths[0]}' is from {site.dbname}, but '{path}' is from {dbname}. "
                "Pass the parts of one wiki's dump."
            )
        if page := next(read_pages(path), None):
            if page.id in starts:
                raise _overlap(page, path, f"'{starts[page.id]}'")
            starts[page.id] = path
    if not starts:
        raise NedardError(f"'{paths[0]}' holds no articles. {_REMEDY}")
    return site


def read_parts(paths: Sequence[Path]) -> Iterator[Page]:
    """Yield the pages of all parts in order. A page in two parts would count twice: refuse it."""
    earlier: dict[int, int] = {}  # A bit for each page ID, in blocks of 1,024.
    for path in paths:
        seen = dict(earlier)
        for page in read_pages(path):
            block, bit = page.id >> 10, 1 << (page.id & 1023)
            if earlier.get(block, 0) & bit:
                raise _overlap(page, path, "an earlier part")
            seen[block] = seen.get(block, 0) | bit
            yield page
        earlier = seen


def _overlap(page: Page, path: Path, other: str) -> NedardError:
    return NedardError(
        f"Page {page.id} ('{page.title}') of '{path}' is also in {other}. "
        "Pass each part once, and either the parts or the joined file."
    )


def _find_redirect(element: Element | None, wikitext: str) -> str | None:
    """The target in `<redirect>`, or else in the text, since some exports lack it."""
    if element is not None and "title" in element.attrib:
        return element.attrib["title"]
    written = _REDIRECT.match(wikitext)
    if written and (element is not None or written[1].upper() == "REDIRECT"):
        return written[2]
    return None


def _to_number(text: str | None, path: Path, what: str) -> int:
    if text is None or not re.fullmatch(r"-?[0-9]{1,18}", text.strip()):
        raise NedardError(f"{what} in '{path}' is missing or not a number. {_REMEDY}")
    return int(text)


def _read_elements(path: Path) -> Iterator[tuple[Element, Element]]:
    """Yield the root with each of its children, which is forgotten afterwards."""
    parser: Any = XMLPullParser(["start"])
    root = None
    unfinished_bytes = 0
    try:
        for chunk in read_chunks(path):
            parser.feed(chunk)
            for _, element in parser.read_events():
                if root is None:
                    root = element
                    if root.tag.rpartition("}")[2] != "mediawiki":
                        raise NedardError(f"'{path}' is XML, but not MediaWiki's. {_REMEDY}")
            unfinished_bytes += len(chunk)
            if root is not None and len(root) > 1:  # All but the last child are complete.
                yield from ((root, child) for child in root[:-1])
                del root[:-1]
                unfinished_bytes = 0
            if unfinished_bytes > MAX_RECORD_BYTES:
                raise NedardError(
                    f"'{path}' has a page of over {MAX_RECORD_BYTES >> 20} MB, as a dump with "
                    f"edit histories does. {_REMEDY}"
                )
        parser.close()
    except NedardError:
        raise
    except (ParseError, LookupError, ValueError) as error:  # The last two: unknown encodings.
        if root is None:
            message = f"'{path}' is empty or not a MediaWiki XML dump ({error}). {_REMEDY}"
        else:
            message = f"'{path}' is cut off or damaged ({error}). Download it again."
        raise NedardError(message) from error
    if root is not None:
        yield from ((root, child) for child in root)
