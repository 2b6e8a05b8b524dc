"""One pass over the benchmarks, a batch of documents at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..batching import batched
from ..errors import NedardError
from ..index.index import Index
from ..linking.knowledge import Knowledge
from ..linking.linker import Linker
from ..linking.prior import find_candidates
from ..progress import track
from .benchmarks import read_benchmark
from .documents import Document, Mention
from .given import Answers, Gold
from .matching import match
from .offsets import SETS, SETS_FACTS, plain_name
from .predictions import StoredPredictions
from .results import Results, SetResult
from .systems import System

_WARM_UP = Document("Paris is in France.", (Mention(0, 5, "Q90"),))


@dataclass
class Evaluation:
    """`linkers` get the gold mentions, and `systems` the raw text. Both are keyed by name.

    `on_links` is given each document's links from the first of `systems`, and `on_batch` each
    batch of gold with the mentions that each of `linkers` got right.
    """

    index: Index
    linkers: Mapping[str, Linker]
    systems: Mapping[str, System] = field(default_factory=dict)
    on_links: Callable[[list[Mention]], object] | None = None
    on_batch: Callable[[Gold, dict[str, np.ndarray]], object] | None = None
    read: Callable[[Path, Index], Iterable[Document]] = read_benchmark
    batch_characters: int = 200_000

    def run(self, paths: Sequence[Path]) -> Results:
        results, knowledge = Results(), Knowledge(self.index)
        self._warm_up(knowledge)
        for path, name in zip(paths, distinct_names(paths), strict=True):
            own = Results()
            documents = track(self.read(path, self.index), name, unit=" documents")
            for batch in batched(documents, lambda each: len(each.text) + 1, self.batch_characters):
                self._add(Gold.of(batch, knowledge), own.sets, results)
            if not any(result.mentions for result in own.sets.values()):
                raise NedardError(f"'{path}' has no mention with an ID, so nothing can be scored.")
            for subset in sorted(own.sets, key=[*SETS, *own.sets].index):
                results.sets[set_name(paths, name, subset)] = own.sets[subset]
        for system in self.systems.values():
            if isinstance(system, StoredPredictions):
                system.finish()
        return results

    def _warm_up(self, knowledge: Knowledge) -> None:
        """Keeps the loading of compiled code out of the speed."""
        for linker in self.linkers.values():
            linker.rank(Gold.of([_WARM_UP], knowledge).batch)
        for system in self.systems.values():
            if not isinstance(system, StoredPredictions):
                system([_WARM_UP])

    def _add(self, gold: Gold, sets: dict[str, SetResult], clock: Results) -> None:
        rows_of = gold.sets()
        _, relevances = find_candidates(Knowledge(self.index), gold.batch).best()
        for subset, rows in rows_of.items():
            sets[subset].describe(gold, relevances, rows, self.index)
        right = {}
        for name, linker in self.linkers.items():
            with clock.timing(name, "mentions", len(gold.batch)):
                ranking = linker.rank(gold.batch)
            answers = Answers.of(gold, ranking, linker)
            right[name] = answers.right
            for subset, rows in rows_of.items():
                sets[subset].given[name].add(gold, answers, rows)
        for place, (name, system) in enumerate(self.systems.items()):
            found = self._find(name, system, gold.documents, clock)
            for document, links in zip(gold.documents, found, strict=True):
                for subset, part in _subsets(document).items():
                    sets[subset].found[name].add(match(part, links))
                if self.on_links and place == 0:
                    self.on_links(links)
        if self.on_batch:
            self.on_batch(gold, right)

    @staticmethod
    def _find(
        name: str, system: System, documents: Sequence[Document], clock: Results
    ) -> list[list[Mention]]:
        if isinstance(system, StoredPredictions):
            return system(documents)
        with clock.timing(name, "words", sum(len(each.text.split()) for each in documents)):
            return system(documents)


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name without its suffixes, or its whole path if another has that name."""
    names = [p.resolve().name if p.is_dir() else plain_name(p).stem for p in paths]
    return [n if names.count(n) == 1 else str(p) for n, p in zip(names, paths, strict=True)]


def set_name(paths: Sequence[Path], benchmark: str, subset: str) -> str:
    """A folder of sets that is evaluated alone need not be named."""
    if len(paths) == 1 and (paths[0] / SETS_FACTS).is_file():
        return subset
    return f"{benchmark}/{subset}" if subset else benchmark


def _subsets(document: Document) -> dict[str, Document]:
    """The document as each subset sees it. With no mentions, it still shows up stray links."""
    names = {name for mention in document.mentions for name in mention.subsets or ("",)}
    if names <= {""}:
        return {"": document} if names or document.complete else {}
    return {
        name: replace(
            document, mentions=tuple(m for m in document.mentions if name in (m.subsets or ("",)))
        )
        for name in names
    }
