"""A worker's part: parse a batch of records, link them and encode the results."""

import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from threadpoolctl import ThreadpoolController

from ..batching import batched
from ..errors import NedardError
from ..sources.lines import LineError
from .formats import Format, Linked
from .recipe import Recipe
from .records import Reader, Record, Report, Unparsed, record_weight

if TYPE_CHECKING:
    from .annotators import Annotator

LINKED_AT_ONCE = 60_000  # Characters: enough to hide Python's overhead, and few for the cache.

_opened = threading.local()  # A Dask worker may have threads, which cannot share a memory zone.


class Outcome(NamedTuple):
    piece: bytes
    documents: int
    mentions: int
    problems: list[NedardError]


@dataclass(frozen=True)
class Job:
    """Travels with every batch. `run` tells a long-lived worker when to open its files anew."""

    recipe: Recipe
    reader: Reader
    format: Format
    run: uuid.UUID = field(default_factory=uuid.uuid4)

    def __call__(self, batch: list[Unparsed]) -> Outcome:
        annotator, libraries = self._open()
        problems: list[NedardError] = []
        records = self._usable(batch, annotator.max_length, problems.append)
        linked: list[Linked] = []
        # Each worker has one core: BLAS threads would only take time from the others.
        with libraries.limit(limits=1), annotator.scope():
            for part in batched(records, record_weight, LINKED_AT_ONCE):
                results = annotator.annotate([record.text for record in part])
                linked += (Linked(r, *result) for r, result in zip(part, results, strict=True))
            piece = self.format.encode(linked, annotator.linker) if linked else b""
        return Outcome(piece, len(linked), sum(len(one.ents) for one in linked), problems)

    def _open(self) -> tuple["Annotator", ThreadpoolController]:
        if getattr(_opened, "run", None) != self.run:
            from .annotators import open_annotator  # Slow, and a process that only reads skips it.

            annotator = open_annotator(self.recipe, self.format.needs_docs)
            _opened.tools, _opened.run = (annotator, ThreadpoolController()), self.run
        return _opened.tools

    def _usable(self, batch: list[Unparsed], max_length: int, report: Report) -> Iterator[Record]:
        for record in self.reader.parse(batch, report):
            problem = self.format.problem(record)
            if len(record.text) > max_length:
                problem = (
                    f"the text is longer than the limit of {max_length:,} characters. Split it; "
                    "--lines makes a document of each line of a text file."
                )
            if problem:
                report(LineError(record.file, record.line, problem))
            else:
                yield record
