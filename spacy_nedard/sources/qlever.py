"""Entity contexts from QLever's TSV export, or from the thesis's three-column file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from ..errors import NedardError
from .lines import LineError, Source, excerpt, read_tab_separated, source_name

_ENTITY_ID = re.compile(r"(?:<?https?://www\.wikidata\.org/entity/)?([QPL][0-9]+)>?")
# QLever escapes no quote inside a literal, so the last quote is the closing one.
_LITERAL = re.compile(r'"(.*)"(?:@[A-Za-z0-9-]+|\^\^<[^<>"]*>)?')
_FAILURE_MARKER = "!!!!>>#"
_INTERNAL_LABELS = ("Template:", "Templates:", "Category:", "Portal:")


@dataclass(frozen=True)
class EntityContext:
    """A Wikidata item and the text that its senses are learnt from."""

    id: str
    label: str
    context: str


def entity_id(cell: str) -> str | None:
    """The Wikidata ID in `cell`, which holds it bare or as an IRI, or None."""
    match = _ENTITY_ID.fullmatch(cell)
    return match[1] if match else None


def read_contexts(path: Source) -> Iterator[EntityContext]:
    """Yield the items of a file with the columns ID, label and any number of texts.

    The texts are joined, also over consecutive rows of one item. Properties, templates,
    categories, portals and items with no label are left out.
    """
    is_empty = True
    for item, group in groupby(_item_rows(path), key=itemgetter(0)):
        rows = [cells for _, cells in group]
        texts = dict.fromkeys(text for cells in rows for text in cells[1:] if text)
        is_empty = False
        yield EntityContext(item, rows[0][0], " ".join(texts))
    if is_empty:
        raise NedardError(
            f"'{source_name(path)}' holds no Wikidata items. Export the result of a query from "
            "assets/queries as TSV."
        )


def _item_rows(path: Source) -> Iterator[tuple[str, list[str]]]:
    """Yield (QID, [label, text, ...])."""
    header: list[str] = []
    for position, (number, cells) in enumerate(read_tab_separated(path)):
        if position == 0 and len(cells) > 1 and _is_header(cells):
            header = cells
            continue
        try:
            item, texts = _parse_row(cells, header)
        except NedardError as error:
            raise LineError(source_name(path), number, str(error)) from None
        if item.startswith("Q") and texts[0] and not texts[0].startswith(_INTERNAL_LABELS):
            yield item, texts


def _is_header(cells: list[str]) -> bool:
    return not cells[0].startswith("<") and not any(map(str.isdigit, cells[0]))


def _parse_row(cells: list[str], header: list[str]) -> tuple[str, list[str]]:
    if any(_FAILURE_MARKER in cell for cell in cells):
        raise NedardError("QLever failed here, so the result is cut off. Run the query again.")
    is_rdf = cells[0].startswith("<")
    width = len(header) if is_rdf and header else 2
    if len(cells) < width:
        raise NedardError(
            f"expected {width} or more cells (ID, label, texts) with tabs between them, but found "
            f"{excerpt(cells)}. The file is cut off, or not TSV: export it again."
        )
    item = entity_id(cells[0])
    if is_rdf:
        # Wikidata's RDF also gives labels to things that are no entities.
        return item or "", [_literal_text(cell) for cell in cells[1:]]
    if item is None:
        raise NedardError(f"{excerpt(cells[0])} is no Wikidata ID. Start each row with a QID.")
    return item, cells[1:]


def _literal_text(cell: str) -> str:
    if cell.startswith('"'):
        literal = _LITERAL.fullmatch(cell)
        if literal is None:
            raise NedardError(f"the text {excerpt(cell)} is cut off. Export the file again.")
        cell = literal[1]
    return cell.replace("\\n", " ").strip()
