"""Output formats. Workers encode batches, so the writing process only joins the pieces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import msgspec

from ..display import PAGE_END, PAGE_START, render
from .records import Record

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from ..linking.linker import Linker

OTHER_FIELDS = "other_fields"

_ENT_COLUMNS = ("start", "end", "text", "label", "kb_id", "score")

# Apostrophes before a formula get one more, so that the guard can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-][0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?")


class Linked(NamedTuple):
    record: Record
    ents: list[dict[str, Any]]
    doc: "Doc | None"


@dataclass(frozen=True)
class Format:
    """The links go under `ents_field`; a field of that name is replaced only with `overwrite`."""

    text_field: str = "text"
    ents_field: str = "ents"
    overwrite: bool = False

    needs_docs: ClassVar[bool] = False

    def fit(self, sample: Iterable[Record], uniform: bool) -> "Format":
        """This format for a corpus that starts with `sample`. `uniform`: all have those fields."""
        return self

    def problem(self, record: Record) -> str | None:
        """Why `record` cannot be written, or None if it can."""
        return None

    def encode(self, batch: Sequence[Linked], linker: "Linker") -> bytes:
        raise NotImplementedError

    def join(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """The file's bytes, from what `encode` gave."""
        yield from pieces


class Jsonl(Format):
    def problem(self, record: Record) -> str | None:
        if self.ents_field in record.fields and not self.overwrite:
            return (
                f"the record has a field '{self.ents_field}' already. Put the links elsewhere "
                "with --ents-field NAME, or replace it with --overwrite."
            )
        return None

    def encode(self, batch: Sequence[Linked], linker: "Linker") -> bytes:
        return msgspec.json.Encoder().encode_lines(map(self.fields, batch))

    def fields(self, linked: Linked) -> dict[str, Any]:
        return {**linked.record.fields, self.ents_field: linked.ents}


@dataclass(frozen=True)
class Csv(Jsonl):
    """A row for each document. Fields that the header lacks go to OTHER_FIELDS, as JSON."""

    columns: tuple[str, ...] = ()
    open_ended: bool = False

    separator: ClassVar[str] = ","

    def fit(self, sample: Iterable[Record], uniform: bool) -> Format:
        names = [name for record in sample for name in record.fields]
        columns = dict.fromkeys([*names, self.text_field, self.ents_field])
        if not uniform:
            columns.pop(OTHER_FIELDS, None)
        return replace(self, columns=tuple(columns), open_ended=not uniform)

    def encode(self, batch: Sequence[Linked], linker: "Linker") -> bytes:
        return _table(map(self._row, batch), self.separator)

    def join(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        yield _table([[*self.columns, *[OTHER_FIELDS] * self.open_ended]], self.separator)
        yield from pieces

    def _row(self, linked: Linked) -> list[Any]:
        fields = self.fields(linked)
        row = [fields.pop(column, None) for column in self.columns]
        return [*row, fields or None] if self.open_ended else row


class Tsv(Csv):
    separator = "\t"


class Mentions(Format):
    """CSV with a row for each mention, which points to its document by file and line."""

    def encode(self, batch: Sequence[Linked], linker: "Linker") -> bytes:
        about = {}
        for kb_id in {ent["kb_id"] for linked in batch for ent in linked.ents}:
            found = linker.entity(kb_id)
            about[kb_id] = (found.label, found.description, found.url) if found else ("", "", "")
        return _table(
            (record.file, record.line, *map(ent.get, _ENT_COLUMNS), *about[ent["kb_id"]])
            for record, ents, _ in batch
            for ent in ents
        )

    def join(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        yield _table([("file", "line", *_ENT_COLUMNS, "name", "description", "url")])
        yield from pieces


class Html(Format):
    def encode(self, batch: Sequence[Linked], linker: "Linker") -> bytes:
        documents = (
            {"text": record.text, "ents": ents, "title": self._title(record)}
            for record, ents, _ in batch
        )
        return render(documents, linker=linker).encode()

    def join(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        yield PAGE_START.encode()
        yield from pieces
        yield PAGE_END.encode()

    def _title(self, record: Record) -> str:
        others = (item for item in record.fields.items() if item[0] != self.text_field)
        return " · ".join(f"{name}: {_string(value)}" for name, value in others)


class Docs(Format):
    """A DocBin. It is one compressed block, so all of it is in memory before it is written."""

    needs_docs = True

    def problem(self, record: Record) -> str | None:
        import srsly

        try:
            srsly.msgpack_dumps(self._others(record))
        except (OverflowError, ValueError) as error:
            return f"a DocBin cannot hold one of the fields ({error}). Make it a string."
        return None

    def encode(self, batch: Sequence[Linked], linker: "Linker") -> bytes:
        from spacy.tokens import DocBin

        docs = DocBin(store_user_data=True)
        for record, _, doc in batch:
            assert doc is not None
            doc.user_data["fields"] = self._others(record)
            docs.add(doc)
        return docs.to_bytes()

    def join(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        from spacy.tokens import DocBin

        docs = DocBin(store_user_data=True)
        for piece in pieces:
            docs.merge(DocBin(store_user_data=True).from_bytes(piece))
        yield docs.to_bytes()

    def _others(self, record: Record) -> dict[str, Any]:
        return {name: value for name, value in record.fields.items() if name != self.text_field}


FORMATS: dict[str, type[Format]] = {
    "jsonl": Jsonl,
    "csv": Csv,
    "tsv": Tsv,
    "mentions": Mentions,
    "html": Html,
    "docbin": Docs,
}


def spreadsheet_cell(value: Any) -> str:
    """`value` as a string, after an apostrophe if a spreadsheet would run it as a formula."""
    text = "" if value is None else _string(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _string(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _table(rows: Iterable[Iterable[Any]], separator: str = ",") -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows(map(spreadsheet_cell, row) for row in rows)
    return text.getvalue().encode()
