"""Documents from files. One process cuts files into batches, and the workers parse the JSON."""

import io
import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, NamedTuple

from ..errors import NedardError
from ..sources.lines import (
    MAX_RECORD_LENGTH,
    NOT_UTF8,
    LineError,
    Source,
    excerpt,
    scan_lines,
    source_name,
    text_problem,
)
from ..sources.tables import Lines, Table
from .inputs import KINDS, content_suffix

FILE_FIELD = "file"
RECORD_COST = 40  # What a record weighs in a batch besides its text, so that empty ones count.

Report = Callable[[NedardError], object]
Unparsed = tuple[str, int, str | dict[str, Any]]  # File, line, and a line of JSON or the fields.

_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


class Record(NamedTuple):
    """A document. `fields` holds `text` too, among the user's other fields."""

    file: str
    line: int
    text: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Reader:
    """`kind` is "text", "jsonl", "csv" or "tsv"; None goes by the suffix, then the first line.

    A text file is one document, or with `lines` one a line. `name_files` gives these a field
    with the file's name.
    """

    kind: str | None = None
    lines: bool = False
    text_field: str = "text"
    name_files: bool = False

    def scan(self, sources: Iterable[Source], report: Report) -> Generator[Unparsed, None, None]:
        """Every record in order. A fault that ends one file does not end the others."""
        for source in sources:
            try:
                yield from self._scan(source, report)
            except NedardError as error:
                report(error)

    def parse(self, batch: Iterable[Unparsed], report: Report) -> Iterator[Record]:
        for (file, is_json), run in groupby(batch, lambda item: (item[0], type(item[2]) is str)):
            rows: Any = (item[1:] for item in run)
            if is_json:
                rows = Table(file, [self.text_field], (), report).json_rows(rows)
            for line, fields in rows:
                text = fields[self.text_field]
                if isinstance(text, str):
                    yield Record(file, line, text, fields)
                else:
                    problem = f"'{self.text_field}' is {excerpt(text)}. Make it a string."
                    report(LineError(file, line, problem))

    def _scan(self, source: Source, report: Report) -> Iterator[Unparsed]:
        file = os.fsencode(source_name(source)).decode(errors="backslashreplace")
        start, lines = _peek(scan_lines(source))
        kind = self.kind or KINDS.get(content_suffix(file))
        if kind == "jsonl" or (kind is None and not self.lines and _JSON_OBJECT.match(start)):
            for number, line in lines:
                yield file, number, line
        elif kind not in ("csv", "tsv"):
            yield from self._texts(file, lines, report)
        elif start:
            for number, row in Table(file, [self.text_field], (), report).delimited_rows(lines):
                yield file, number, dict(row)

    def _texts(self, file: str, lines: Lines, report: Report) -> Iterator[Unparsed]:
        origin = {FILE_FIELD: file} if self.name_files else {}
        for number, whole in _stripped(lines) if self.lines else [(1, _whole(lines))]:
            text = whole[:MAX_RECORD_LENGTH]  # A text that this cuts is refused by its length.
            if problem := NOT_UTF8 if "\0" in text else text_problem(text):
                report(LineError(file, number, problem))
            else:
                yield file, number, {**origin, self.text_field: text}


def unparsed_weight(item: Unparsed) -> int:
    content = item[2]
    length = len(content) if isinstance(content, str) else sum(map(len, content.values()))
    return length + RECORD_COST


def record_weight(record: Record) -> int:
    return len(record.text) + RECORD_COST


def _peek(lines: Lines) -> tuple[str, Lines]:
    """The first line that is not blank, or "" if there is none, and all the lines."""
    taken = []
    for numbered in lines:
        taken.append(numbered)
        if not numbered[1].isspace():
            return numbered[1], chain(taken, lines)
    return "", iter(taken)


def _stripped(lines: Lines) -> Lines:
    return ((number, line.rstrip("\r\n")) for number, line in lines)


def _whole(lines: Lines) -> str:
    """All the lines as one text, or enough of them to tell that it is too long."""
    text = io.StringIO(newline="")
    for _, line in lines:
        text.write(line)
        if text.tell() > MAX_RECORD_LENGTH:
            break
    return text.getvalue()
