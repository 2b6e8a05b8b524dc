"""Rows of CSV, TSV and JSONL tables, as programs and spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice
from pathlib import PurePath
from typing import Any

import msgspec

from .lines import (
    MAX_RECORD_LENGTH,
    TOO_LONG,
    LineError,
    Source,
    excerpt,
    scan_lines,
    source_name,
    text_problem,
)

MAX_TITLE_LINES = 30
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}

Lines = Iterator[tuple[int, str]]

_SEPARATORS = ",\t;|"
# A lone surrogate occurs in no decoded text, so a table of one column keeps its bare commas.
_NO_SEPARATOR = "\ud800"
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_EMPTY_ROW = re.compile(r'[\s,;|"]*')
_QUOTING = 'Put quotes around a cell that holds a separator or a quote, and write " in it as "".'


class Row(dict[str, Any]):
    """A row's values in the file's order: strings from CSV and TSV, any JSON value from JSONL.

    The columns that were asked for have the caller's spelling, the others the file's. `separator`
    is the file's: None for JSONL and for a table of one column.
    """

    separator: str | None = None


def read_rows(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    on_error: Callable[[LineError], object] | None = None,
) -> Iterator[tuple[int, Row]]:
    """Yield (the number of its first line, row) for each row of a table that is not empty.

    `source` is a path, compressed or not, or a binary stream. The `required` and `optional`
    columns are found whatever their letter case and padding; every row has the required ones.
    A bad row raises `LineError`, unless `on_error` is given: that gets the error, and reading
    goes on. A fault of the whole table, such as a header without a required column, always raises.
    """
    table = Table(source_name(source), required, optional, on_error)
    lines = dropwhile(lambda numbered: numbered[1].isspace(), scan_lines(source))
    first = next(lines, None)
    if first is None:
        return
    suffixes = {suffix.lower() for suffix in PurePath(table.name).suffixes[-2:]}
    is_json = suffixes & JSON_SUFFIXES or first[1].lstrip().startswith("{")
    read = table.json_rows if is_json else table.delimited_rows
    yield from read(chain([first], lines))


class Table:
    """One pass over one table. `json_rows` also takes any part of its lines."""

    def __init__(
        self,
        name: str,
        required: Sequence[str],
        optional: Sequence[str],
        on_error: Callable[[LineError], object] | None,
    ) -> None:
        self.name, self.required, self.on_error = name, required, on_error
        self.wanted = {_fold(column): column for column in (*required, *optional)}

    def report(self, number: int, problem: str) -> None:
        error = LineError(self.name, number, problem)
        if self.on_error is None:
            raise error from None
        self.on_error(error)

    def columns(self, names: Sequence[str]) -> list[str]:
        """The key for each of the file's `names`. An exact spelling wins over a similar one."""
        folded = {
            fold: column
            for fold, column in self.wanted.items()
            if column not in names or names.count(column) > 1
        }
        return [folded.get(_fold(name), name) for name in names]

    def header_problem(self, names: Sequence[str], columns: Sequence[str]) -> str | None:
        for column in self.wanted.values():
            if columns.count(column) > 1:
                return f"the column '{column}' occurs more than once. Rename or remove the others."
        if missing := [f"'{column}'" for column in self.required if column not in columns]:
            return (
                f"no column {' or '.join(missing)} among {excerpt(list(names))}. "
                f"The table needs columns named: {', '.join(self.required)}."
            )
        return None

    def json_rows(self, lines: Lines) -> Iterator[tuple[int, Row]]:
        names: list[str] | None = None
        for number, line in lines:
            if line.isspace():
                continue
            if problem := text_problem(line):
                self.report(number, problem)
                continue
            try:
                fields = msgspec.json.decode(line.lstrip("\ufeff"), type=dict)
            except (msgspec.DecodeError, RecursionError) as error:
                self.report(number, f"{error}. Write one whole JSON object on each line.")
                continue
            if list(fields) != names:  # Most lines have the fields of the line before.
                names = list(fields)
                columns = self.columns(names)
                fault = self.header_problem(names, columns)
            if fault:
                self.report(number, fault)
                continue
            yield number, Row(zip(columns, fields.values(), strict=True))

    def delimited_rows(self, lines: Lines) -> Iterator[tuple[int, Row]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))
        header_number, separator, names = self.find_header(lines)
        names = _distinct(names, keep=self.wanted)
        columns = self.columns(names)
        if problem := self.header_problem(names, columns):
            raise LineError(self.name, header_number, problem)
        width = len(columns)
        least = max((columns.index(column) + 1 for column in self.required), default=1)
        for number, cells in _records(lines, separator, width, least, self.report):
            if width > 1 and cells[0].lstrip("\ufeff") == names[0] and cells[1:] == names[1:]:
                continue
            row = Row(zip(columns, cells, strict=True))
            row.separator = separator[0] if separator != _NO_SEPARATOR else None
            yield number, row

    def find_header(self, lines: Lines) -> tuple[int, str, list[str]]:
        """Take lines up to the first with the required columns: (number, separator, names)."""
        separators = _SEPARATORS
        nearest: tuple[int, int, list[str]] = (-1, 1, [])
        filled = (numbered for numbered in lines if not _EMPTY_ROW.fullmatch(numbered[1]))
        for number, line in islice(filled, MAX_TITLE_LINES + 1):
            if problem := text_problem(line):
                raise LineError(self.name, number, problem)
            if stated := _SEPARATOR_LINE.fullmatch(line):
                separators = stated[1]
                continue
            marks = [
                f"{mark} " if line.count(mark) == line.count(f"{mark} ") else mark
                for mark in separators
            ]
            splits = [(next(_reader([line], mark, strict=False)), mark) for mark in marks]
            for names, separator in sorted(splits, key=lambda split: -len(split[0])):
                if len(names) == 1:
                    separator = _NO_SEPARATOR
                while names and not names[-1].strip():
                    names.pop()
                found = len(set(self.required) & set(self.columns(names)))
                if found == len(set(self.required)):
                    return number, separator, names
                if found > nearest[0]:
                    nearest = found, number, names
        _, number, names = nearest
        problem = self.header_problem(names, self.columns(names))
        raise LineError(self.name, number, problem or "the table has no header. Add one.")


def _fold(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _distinct(names: Sequence[str], keep: Mapping[str, str]) -> list[str]:
    """Give unnamed and repeated columns names of their own, except those in `keep`."""
    distinct, seen = [], set()
    for position, name in enumerate(names, 1):
        while not name.strip() or (name in seen and _fold(name) not in keep):
            name = f"{name} (column {position})".lstrip()
        seen.add(name)
        distinct.append(name)
    return distinct


def _reader(lines: Iterable[str], separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    """A CSV parser. A `separator` with a space after it also takes the spaces that start a cell."""
    padded = len(separator) > 1
    return csv.reader(lines, delimiter=separator[0], strict=strict, skipinitialspace=padded)


class _Feed:
    """Hands lines to a CSV parser, and takes back those that a stray quote swallowed."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.returned: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []
        self.length = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        # Of the returned lines only the last may start a longer record, which keeps time linear.
        if self.taken and self.returned:
            raise csv.Error("a quote is not closed")
        self.taken.append(self.returned.popleft() if self.returned else next(self.lines))
        line = self.taken[-1][1]
        self.length += len(line)
        if self.length > MAX_RECORD_LENGTH:
            raise csv.Error(TOO_LONG)
        return line

    def start_record(self) -> None:
        self.taken.clear()
        self.length = 0

    def keep_first_line(self) -> None:
        self.returned.extend(self.taken[1:])
        del self.taken[1:]


def _records(
    lines: Lines, separator: str, width: int, least: int, report: Callable[[int, str], None]
) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, `width` cells). A row may end early, but not before `least` cells."""
    feed = _Feed(lines)
    reader = _reader(feed, separator)
    while True:
        feed.start_record()
        # A returned line may be the inside of a cell: only a full row is taken for a row.
        needed = width if feed.returned else least
        cells: list[str] | None = None
        with suppress(csv.Error):
            cells = next(reader, [])
        if not feed.taken:
            return
        number, first_line = feed.taken[0]
        if cells is None:
            feed.keep_first_line()
            # Programs write TSV with no quoting at all, so there a quote may be mere text.
            if separator[0] == "\t":
                cells = first_line.rstrip("\r\n").split("\t")
        if problem := text_problem("".join(line for _, line in feed.taken)):
            report(number, problem)
        elif cells is None and feed.length > MAX_RECORD_LENGTH:
            report(number, f"a quote is not closed, or {TOO_LONG}")
        elif cells is None:
            report(number, f"a quote is not closed, or text follows a closing quote. {_QUOTING}")
        elif not "".join(cells).strip():
            continue
        elif len(cells) < needed:
            report(number, f"only {len(cells)} of the header's {width} cells. Complete the row.")
        elif "".join(cells[width:]).strip():
            report(number, f"{len(cells)} cells, but the header names {width}. {_QUOTING}")
        else:
            yield number, cells[:width] + [""] * (width - len(cells))
