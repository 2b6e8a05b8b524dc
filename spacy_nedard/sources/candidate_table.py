"""The thesis's candidate table: which articles a name links to, and how often."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import NedardError
from .lines import LineError, Source, excerpt, read_tab_separated, source_name
from .qlever import entity_id

_PREFIX = re.compile(r"\Al(?:nr|rn)m__?")


@dataclass(frozen=True)
class CandidateRow:
    """`relevance` is the share of the links with the text `name` that point to `title`.

    `name` is in the table's own normal form (LNRM), and `title` is spelled as in the table.
    """

    name: str
    title: str
    relevance: float
    id: str


def read_candidate_table(path: Source) -> Iterator[CandidateRow]:
    """Yield the rows of a TSV file of name, title, relevance and QID, with or without a header.

    Rows with an empty name (a link text of punctuation alone) or with no QID are left out.
    """
    is_empty = True
    for position, (number, cells) in enumerate(read_tab_separated(path)):
        if position == 0 and len(cells) >= 4 and not re.search(r"\d", cells[2] + cells[3]):
            continue
        try:
            row = _parse_row(cells)
        except NedardError as error:
            raise LineError(source_name(path), number, str(error)) from None
        if row.name and row.id:
            is_empty = False
            yield row
    if is_empty:
        raise NedardError(
            f"'{source_name(path)}' holds no candidates. Each row needs a name, a title, a "
            "relevance and a QID."
        )


def _parse_row(cells: list[str]) -> CandidateRow:
    if len(cells) < 4 or any(cells[4:]):
        raise NedardError(
            f"found {excerpt(cells)}. Write four cells with tabs between them: name, title, "
            "relevance and QID."
        )
    name, title, share, item = cells[:4]
    try:
        relevance = float(share.replace(",", "."))
    except ValueError:
        relevance = math.nan
    if not 0 <= relevance <= 1:
        raise NedardError(f"the relevance is {excerpt(share)}. Write a number from 0 to 1.")
    qid = entity_id(item) or ""
    if item and not qid.startswith("Q"):
        raise NedardError(f"{excerpt(item)} is no QID. Write it like Q64, or leave it empty.")
    return CandidateRow(_PREFIX.sub("", name), title, relevance, qid)
