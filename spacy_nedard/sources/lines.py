"""Numbered lines of a UTF-8 file or stream, in bounded memory."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from os import PathLike
from pathlib import Path
from typing import IO

from ..errors import NedardError
from .compressed import open_dump, open_stream

Source = str | PathLike[str] | IO[bytes]

MAX_RECORD_LENGTH = 20_000_000
TOO_LONG = f"the record is longer than the limit of {MAX_RECORD_LENGTH:,} characters. Split it."
NOT_UTF8 = 'this is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet: "CSV UTF-8").'

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


class LineError(NedardError):
    """A fault in the record that starts at `line` of the file or stream called `name`."""

    def __init__(self, name: str, line: int, problem: str) -> None:
        super().__init__(name, line, problem)
        self.name, self.line, self.problem = name, line, problem

    def __str__(self) -> str:
        return f"'{self.name}', line {self.line}: {self.problem}"


def source_name(source: Source) -> str:
    """What messages call `source`."""
    if isinstance(source, str | PathLike):
        return str(source)
    return str(getattr(source, "name", "<stream>"))


def scan_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Yield (number, line with its ending), sound or not: ask `text_problem` about each.

    A file or a buffered stream may be compressed (gzip, bzip2, xz). A stream is left open.
    """
    with ExitStack() as stack:
        if isinstance(source, str | PathLike):
            source = stack.enter_context(open_dump(Path(source)))
        else:
            source = stack.enter_context(open_stream(source, source_name(source)))
        text = io.TextIOWrapper(source, "utf-8-sig", "surrogateescape", newline="")
        stack.callback(lambda: text.closed or text.detach())
        for number in count(1):
            line = rest = text.readline(MAX_RECORD_LENGTH + 1)
            if not line:
                return
            while len(rest) > MAX_RECORD_LENGTH and not rest.endswith(("\n", "\r")):
                rest = text.readline(MAX_RECORD_LENGTH + 1)
            yield number, line


def text_problem(text: str) -> str | None:
    """Why text from `scan_lines` cannot be used, or None if it can."""
    if len(text) > MAX_RECORD_LENGTH:
        return TOO_LONG
    return NOT_UTF8 if not text.isascii() and _UNDECODED_BYTE.search(text) else None


def read_tab_separated(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yield (number, trimmed cells) for each line with content. Quotes are ordinary characters."""
    for number, line in scan_lines(source):
        if problem := text_problem(line):
            raise LineError(source_name(source), number, problem)
        if not line.isspace():
            yield number, [cell.strip() for cell in line.split("\t")]


def excerpt(value: object) -> str:
    """`value` quoted for a message, and cut if it is long."""
    quoted = repr(value)
    return quoted if len(quoted) <= 80 else f"{quoted[:77]}..."
