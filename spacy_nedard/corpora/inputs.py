"""The files to link: which they are, and what each holds."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import NedardError
from ..sources import compressed
from ..sources.lines import Source, excerpt
from ..sources.tables import JSON_SUFFIXES

STANDARD_STREAM = "-"
KINDS = {
    **dict.fromkeys((".txt", ".text", ".md"), "text"),
    **dict.fromkeys(sorted(JSON_SUFFIXES), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
}

logger = logging.getLogger("spacy_nedard")


def content_suffix(name: str | Path) -> str:
    """The suffix that says what a file holds: ".csv" for "A.CSV.gz"."""
    stem, suffix = os.path.splitext(str(name).lower())
    return os.path.splitext(stem)[1] if suffix in compressed.SUFFIXES else suffix


def list_sources(paths: Sequence[Path], *, any_suffix: bool = False) -> list[Source]:
    """`paths`, with "-" as standard input and each folder as its files, sorted by name."""
    sources: list[Source] = []
    for path in paths:
        if str(path) == STANDARD_STREAM:
            sources.append(sys.stdin.buffer)
        elif path.is_dir():
            sources += _folder_files(path, any_suffix)
        elif path.exists():
            sources.append(str(path))
        else:
            raise NedardError(
                f"There is no file or folder {excerpt(str(path))}. Check the path. "
                "To link a text itself, send it to standard input."
            )
    return sources


def _folder_files(folder: Path, any_suffix: bool) -> list[str]:
    files: list[str] = []
    skipped: list[str] = []
    for file in _walk(str(folder)):
        wanted = os.path.isfile(file) and (any_suffix or content_suffix(file) in KINDS)
        (files if wanted else skipped).append(file)
    if not files:
        raise NedardError(
            f"The folder '{folder}' has no file that ends in {', '.join(KINDS)}. "
            "To read all its files, say what they hold with --input-format."
        )
    if skipped:
        logger.warning(
            "Skipped %d of the entries in '%s', such as '%s': not text, JSONL or CSV files.",
            *(len(skipped), folder, skipped[0]),
        )
    return files


def _walk(folder: str) -> Iterator[str]:
    """All that is not hidden. Links to folders are not followed, as they may form a loop."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path)
        else:
            yield entry.path
