"""Stored predictions in ELEVANT's `simple-jsonl`: a line for each document, matched by order."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import srsly
from msgspec import Struct

from ..errors import NedardError
from ..index.index import Index
from ..sources.lines import LineError
from ..sources.tables import read_rows
from .documents import Document, Mention, check_span
from .layouts import convert
from .references import resolve

_SAME_ORDER = "It needs one line for each document of the benchmark, in the same order."


class _Prediction(Struct):
    entity_reference: str | None
    start_char: int
    end_char: int


class _Line(Struct):
    predictions: list[_Prediction]


class StoredPredictions:
    """Gives each document the next line of a file."""

    def __init__(self, path: Path, index: Index) -> None:
        self.path, self.index = path, index
        self.rows = read_rows(path, ["predictions"])

    def __call__(self, documents: Sequence[Document]) -> list[list[Mention]]:
        return [self._next(document) for document in documents]

    def finish(self) -> None:
        if extra := next(self.rows, None):
            raise LineError(str(self.path), extra[0], f"the file has lines to spare. {_SAME_ORDER}")

    def _next(self, document: Document) -> list[Mention]:
        number, row = next(self.rows, (0, None))
        if row is None:
            raise NedardError(f"'{self.path}' has too few lines. {_SAME_ORDER}")
        try:
            predictions = convert(row, _Line).predictions
            for found in predictions:
                check_span(found.start_char, found.end_char, document.text)
        except NedardError as error:
            raise LineError(str(self.path), number, f"{error} {_SAME_ORDER}") from None
        return [
            Mention(found.start_char, found.end_char, resolve(found.entity_reference, self.index))
            for found in predictions
        ]


def prediction_line(links: Iterable[Mention]) -> str:
    found = [{"entity_reference": m.id, "start_char": m.start, "end_char": m.end} for m in links]
    return srsly.json_dumps({"predictions": found}) + "\n"
