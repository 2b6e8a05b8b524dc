"""Where the results go: a file that lands whole, or standard output."""

import bz2
import gzip
import lzma
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..errors import NedardError
from ..files import landing
from ..sources.lines import Source, source_name
from ..sources.tables import JSON_SUFFIXES
from .formats import FORMATS, Format
from .inputs import content_suffix

_SUFFIXES = {
    **dict.fromkeys(JSON_SUFFIXES, "jsonl"),
    **{".csv": "csv", ".tsv": "tsv", ".html": "html", ".htm": "html", ".spacy": "docbin"},
}
_PACKERS: dict[str, Any] = {
    # Fast levels, since one process compresses for all the workers.
    ".gz": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),
    ".bz2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    ".xz": lambda file: lzma.open(file, "wb", preset=0),  # noqa: SIM115
}


def choose_format(name: str | None, output: Path | None) -> type[Format]:
    """The format called `name`, or else the one that the suffix of `output` stands for."""
    if name is None:
        suffix = content_suffix(output or "")
        name = _SUFFIXES.get(suffix) if suffix else "jsonl"
    if name is None:
        raise NedardError(
            f"Cannot tell the format of '{output}'. End its name in one of "
            f"{', '.join(sorted(_SUFFIXES))}, or give --format."
        )
    if name == "docbin" and output is None and sys.stdout.isatty():
        raise NedardError("A DocBin is binary. Write it to a file, with --output FILE.spacy.")
    return FORMATS[name]


def check_output(output: Path | None, inputs: Iterable[Source]) -> None:
    """Refuse to write over an input, under whatever name or redirection."""
    if output is not None and output.is_dir():
        raise NedardError(f"The output '{output}' is a folder. Give the name of a file.")
    if written := _identity(output or sys.stdout.buffer):
        for source in inputs:
            if _identity(source) == written:
                raise NedardError(
                    f"The output is also the input '{source_name(source)}'. Write to another "
                    "file, outside the folders that are read."
                )


@contextmanager
def open_output(output: Path | None) -> Iterator[IO[bytes]]:
    if output is None:
        yield sys.stdout.buffer
        return
    with ExitStack() as stack:
        is_device = output.exists() and not output.is_file()
        path = output if is_device else stack.enter_context(landing(output))
        try:
            file = stack.enter_context(open(path, "wb"))
        except OSError as error:
            raise NedardError(
                f"Cannot write '{output}': {error.strerror}. Choose another place."
            ) from error
        if output.is_file():
            path.chmod(stat.S_IMODE(output.stat().st_mode))  # A private file stays private.
        pack = _PACKERS.get(output.suffix.lower())
        yield stack.enter_context(pack(file)) if pack else file


def _identity(file: Source) -> tuple[int, int] | None:
    """What all the names of a regular file share."""
    with suppress(OSError):
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
