"""Links a corpus: this process reads and writes, in order, and a pool does the rest."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..batching import batched
from ..errors import NedardError
from ..progress import track
from ..sources.lines import Source
from ..workers import Pool
from .formats import Format
from .job import Job, Outcome
from .outputs import check_output, open_output
from .recipe import Recipe
from .records import Reader, Report, unparsed_weight

BATCH_CHARACTERS = 250_000


@dataclass
class Tally:
    """Counts what was written, and passes each problem on to `report`."""

    report: Report
    documents: int = 0
    mentions: int = 0
    problems: int = 0

    def problem(self, error: NedardError) -> None:
        self.problems += 1
        self.report(error)

    def pieces(self, outcomes: Iterable[Outcome]) -> Iterator[bytes]:
        for outcome in outcomes:
            self.documents += outcome.documents
            self.mentions += outcome.mentions
            for error in outcome.problems:
                self.problem(error)
            if outcome.piece:
                yield outcome.piece
        if self.problems and not self.documents:
            raise NedardError(
                "No document could be read, so nothing was written. "
                "If files were misread, see --text-field, --input-format and --lines."
            )


def link_corpus(
    sources: Sequence[Source],
    output: Path | None,
    *,
    recipe: Recipe,
    reader: Reader,
    format: Format,
    pool: Pool,
    report: Report,
) -> Tally:
    """Write the links of `sources` to `output`, or to standard output.

    Bad records go to `report` and are left out. Batches do not depend on `pool`, so neither
    does the output.
    """
    check_output(output, [*sources, *recipe.entities])
    tally = Tally(report)
    with closing(reader.scan(sources, tally.problem)) as records, open_output(output) as file:
        batches = batched(track(records, "Linking", unit="doc"), unparsed_weight, BATCH_CHARACTERS)
        first = next(batches, [])  # Sent even if empty, so that a bad recipe is always found.
        uniform = len(sources) == 1 and not any(isinstance(item[2], str) for item in first)
        format = format.fit(reader.parse(first, report=lambda _: None), uniform)
        outcomes = pool.map(Job(recipe.absolute(), reader, format), chain([first], batches))
        pieces = tally.pieces(outcomes)
        started = [*islice(pieces, 1)]  # A run that fails at once prints no header.
        for piece in format.join(chain(started, pieces)):
            file.write(piece)
            file.flush()
    return tally
