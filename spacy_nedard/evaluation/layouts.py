"""Benchmarks in JSON lines: ZELDA's layout, ELEVANT's, and what `nedard link` prints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..errors import NedardError
from ..ids import NIL
from ..index.index import Index
from ..sources.lines import LineError
from ..sources.tables import read_rows
from .documents import Document, Mention, check_span, in_order
from .references import resolve, resolve_title

MAX_NESTING = 50
_NUMBERS = ("DATETIME", "QUANTITY")


class _Ent(Struct):
    start: int
    end: int
    kb_id: str | int | None


class _Linked(Struct):
    text: str
    ents: list[_Ent]

    def document(self, name: str, index: Index) -> Document:
        mentions = []
        for ent in self.ents:
            check_span(ent.start, ent.end, self.text)
            reference = None if ent.kb_id is None else str(ent.kb_id)
            mentions.append(Mention(ent.start, ent.end, resolve(reference, index)))
        return Document(self.text, in_order(mentions), name)


class _Zelda(Struct):
    text: str
    index: list[tuple[int, int]]
    wikipedia_titles: list[str]
    subsets: list[tuple[str, ...]] | None = None

    def document(self, name: str, index: Index) -> Document:
        subsets = self.subsets or [()] * len(self.index)
        if not len(self.index) == len(self.wikipedia_titles) == len(subsets):
            raise NedardError("'index', 'wikipedia_titles' and any 'subsets' must be equally long.")
        mentions = []
        for (start, end), title, sets in zip(
            self.index, self.wikipedia_titles, subsets, strict=True
        ):
            if start < len(self.text) < end:  # As one mention of ZELDA's own WNED-Wiki does.
                end = len(self.text)
            check_span(start, end, self.text)
            mentions.append(Mention(start, end, resolve_title(title, index), subsets=sets))
        return Document(self.text, in_order(mentions), name, complete=False)


class _Label(Struct):
    span: tuple[int, int]
    entity_id: str | None
    id: int | None = None
    parent: int | None = None
    optional: bool = False
    desc: bool = False  # A description, such as "the king's son", which is optional too.
    type: str | None = None


class _Elevant(Struct):
    text: str
    labels: list[_Label]
    evaluation_span: tuple[int, int] | None = None

    def document(self, name: str, index: Index) -> Document:
        children = defaultdict(list)
        for label in self.labels:
            check_span(*label.span, self.text)
            children[label.parent].append(label)

        def mention(label: _Label, depth: int = 0) -> Mention:
            is_number = label.entity_id in _NUMBERS or label.type in _NUMBERS
            below = children.pop(label.id, []) if depth < MAX_NESTING else []
            return Mention(
                *label.span,
                NIL if label.entity_id in _NUMBERS else resolve(label.entity_id, index),
                tuple(mention(child, depth + 1) for child in below),
                label.optional or label.desc or is_number,
            )

        roots = [mention(label) for label in children.pop(None, [])]
        if children:
            raise NedardError(
                f"the 'parent' {next(iter(children))} leads to no outermost label. Correct it."
            )
        required = in_order([root for root in roots if not root.optional])
        optional = in_order([root for root in roots if root.optional])
        return Document(self.text, required, name, optional, self.evaluation_span)


_LAYOUTS: Mapping[str, Any] = {"labels": _Elevant, "index": _Zelda, "ents": _Linked}


def read_jsonl(path: Path, index: Index) -> Iterator[Document]:
    for number, row in read_rows(path, ["text"], list(_LAYOUTS)):
        try:
            layout = next((_LAYOUTS[key] for key in _LAYOUTS if key in row), None)
            if layout is None:
                raise NedardError(
                    "the text has no labels. Give 'ents' (as `nedard link` prints them), "
                    "'labels' (ELEVANT) or 'index' and 'wikipedia_titles' (ZELDA)."
                )
            name = str(row.get("title") or row.get("id") or f"line {number}")
            document = convert(row, layout).document(name, index)
        except NedardError as error:
            raise LineError(str(path), number, str(error)) from None
        yield document


def convert(row: Mapping[str, Any], layout: Any) -> Any:
    """`row` as the Struct `layout`. Numbers may be written as strings."""
    try:
        return msgspec.convert(dict(row), layout, strict=False)
    except msgspec.ValidationError as error:
        raise NedardError(f"{error}. Correct that field.") from None
