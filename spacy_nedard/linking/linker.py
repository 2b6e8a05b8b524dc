"""The linker for people with no pipeline. The spaCy component is a thin layer over it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import NedardError
from ..ids import NIL
from ..index.index import Index
from ..locate import locate_index
from ..sources.entities import EntityRecord, read_entities
from .batch import Batch, Ranking
from .explanation import Explainer, Explanation
from .knowledge import Entity, Knowledge
from .methods import make_method
from .recognizer import find_names
from .rules import Rules
from .text import Texts

MAX_LENGTH = 10_000_000
Span = tuple[int, int]


@dataclass(frozen=True)
class Candidate:
    entity: Entity
    score: float


@dataclass(frozen=True)
class Link:
    """A mention and its ID. For NIL, `score` is that of the best candidate, or 0."""

    start: int
    end: int
    text: str
    kb_id: str
    score: float
    candidates: tuple[Candidate, ...] = ()


class Linker:
    """Links mentions in plain strings.

    `index` is a directory or the name of a built index. Below `threshold` a mention is NIL;
    None takes the method's own. `options` go to the method.
    """

    def __init__(
        self,
        index: Index | str | Path = "starter",
        method: str = "hybrid",
        threshold: float | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        check_threshold(threshold)
        self.index = index if isinstance(index, Index) else Index.open(locate_index(index))
        self.knowledge = Knowledge(self.index)
        self.rules = Rules(self.knowledge)
        self.method = make_method(method, self.knowledge, options or {})
        self.threshold = self.method.default_threshold if threshold is None else threshold
        self._arguments = (self.index, method, threshold, options)

    def link(
        self, text: str, spans: Sequence[Span] | None = None, *, candidates: int = 0
    ) -> list[Link]:
        """Link each (start, end) of `spans`; with none given, find names and drop NIL ones.

        Each link carries up to `candidates` ranked candidates.
        """
        return self.link_many([text], None if spans is None else [spans], candidates=candidates)[0]

    def link_many(
        self,
        texts: Sequence[str],
        spans: Sequence[Sequence[Span]] | None = None,
        *,
        candidates: int = 0,
    ) -> list[list[Link]]:
        """`link` for several texts, which is faster than one by one."""
        batch = self.batch(texts, spans)
        ranking = self.rank(batch)
        ids, scores = self.decide(ranking)
        starts, ends = batch.starts.tolist(), batch.ends.tolist()
        results = []
        for number, text in enumerate(texts):
            shift, links = int(batch.texts.offsets[number]), []
            for i in range(batch.offsets[number], batch.offsets[number + 1]):
                if spans is not None or ids[i] != NIL:
                    start, end = starts[i] - shift, ends[i] - shift
                    ranked = self.ranked(ranking, i, candidates) if candidates else ()
                    links.append(Link(start, end, text[start:end], ids[i], scores[i], ranked))
            results.append(links)
        return results

    def explain(self, text: str, spans: Sequence[Span] | None = None) -> list[Explanation]:
        """What `link` gives, with the reasons. Names that it finds and leaves NIL are kept."""
        return list(Explainer(self, text, spans).explain())

    def batch(self, texts: Sequence[str], spans: Sequence[Sequence[Span]] | None = None) -> Batch:
        """A checked batch of the given spans, or of the names that `lookup` finds."""
        if isinstance(texts, str):
            raise NedardError("Expected a list of texts. For one text, call `link`.")
        for text in texts:
            if not isinstance(text, str):
                raise NedardError(f"A text must be a string, not a {type(text).__name__}.")
            if len(text) > MAX_LENGTH:
                raise NedardError(
                    f"A text has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
                    "Split it."
                )
        if spans is None:
            return find_names(self.knowledge, Texts.of(texts))
        if len(spans) != len(texts):
            raise NedardError(f"Got {len(texts)} texts and {len(spans)} lists of spans.")
        for text, own in zip(texts, spans, strict=True):
            for start, end in own:
                if not 0 <= start < end <= len(text):
                    raise NedardError(
                        f"The span ({start}, {end}) is empty or lies outside its text of "
                        f"{len(text):,} characters. Give (start, end) as string indices."
                    )
        return Batch.of(texts, spans)

    def rank(self, batch: Batch) -> Ranking:
        """The method's scores, under the user's pins, blocks and types."""
        return self.rules.apply(batch, self.method.rank(batch))

    def decide(self, ranking: Ranking) -> tuple[list[str], list[float]]:
        """Each mention's ID, which may be NIL, and its score."""
        entities, scores = ranking.best()
        entities[scores < self.threshold] = -1
        return self.knowledge.ids(entities), scores.tolist()

    def ranked(self, ranking: Ranking, mention: int, limit: int) -> tuple[Candidate, ...]:
        """The best candidates of one mention, in order."""
        _check_limit(limit)
        rows = slice(*ranking.offsets[mention : mention + 2])
        entities, scores = ranking.entities[rows], ranking.scores[rows]
        return tuple(
            Candidate(self.knowledge.entity(entities[row]), float(scores[row]))
            for row in np.argsort(-scores, kind="stable")[:limit]
        )

    def entity(self, entity_id: str) -> Entity | None:
        """What is known of an ID; None for NIL and for an unknown one."""
        entity = self.knowledge.find(entity_id)
        return self.knowledge.entity(entity) if entity >= 0 else None

    def similar(self, entity_id: str, limit: int = 10) -> list[Candidate]:
        """The entities most like this one, by the cosine of their topics or else keywords."""
        _check_limit(limit)
        knowledge, centre = self.knowledge, self.knowledge.require(entity_id)
        search = (
            knowledge.nearest if knowledge.topics([centre]).any() else knowledge.sharing_keywords
        )
        entities, cosines = search(centre, limit)
        return [
            Candidate(self.knowledge.entity(entity), cosine)
            for entity, cosine in zip(entities.tolist(), cosines.tolist(), strict=True)
        ]

    def add_entity(
        self,
        id: str,
        name: str,
        description: str = "",
        *,
        aliases: Iterable[str] = (),
        context: str = "",
        weight: float | None = None,
        types: Iterable[str] = (),
        url: str = "",
    ) -> None:
        """Add an entity, or further names for one of the index. The index is not changed."""
        names, classes = _strings(aliases), _strings(types)
        self.add_entities(
            [EntityRecord(id, name, description, names, context, weight, classes, url)]
        )

    def add_entities(self, table: str | Path | Iterable[EntityRecord]) -> None:
        """Add all the rows of a CSV, TSV or JSONL table or, if one is bad, none."""
        self.knowledge.own.add(
            read_entities(Path(table)) if isinstance(table, str | Path) else table
        )

    def pin(self, name: str, entity_id: str) -> None:
        """Always link `name` to this ID, which may be NIL."""
        self.rules.pin(name, entity_id)

    def block(self, entity_id: str) -> None:
        """Never give this ID."""
        self.rules.block(entity_id)

    def limit_types(self, types: Iterable[str] | None) -> None:
        """Give only instances of these classes or of their subclasses. None lifts the limit."""
        self.rules.limit_types(None if types is None else _strings(types))

    def customisation(self) -> dict[str, Any]:
        """The user's entities and rules, as plain JSON values."""
        return {
            "entities": [asdict(record) for record in self.knowledge.own.given],
            "pins": dict(self.rules.pins),
            "blocked": sorted(self.rules.blocked),
            "types": self.rules.types,
        }

    def customise(self, saved: Mapping[str, Any]) -> None:
        """Apply what `customisation` gave."""
        for record in saved["entities"]:
            self.add_entity(**record)
        for name, entity_id in saved["pins"].items():
            self.pin(name, entity_id)
        for entity_id in saved["blocked"]:
            self.block(entity_id)
        self.limit_types(saved["types"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Linker, self._arguments, (self.threshold, self.customisation())

    def __setstate__(self, state: tuple[float, dict[str, Any]]) -> None:
        self.threshold, saved = state
        self.customise(saved)


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise NedardError(f"The threshold is a probability, from 0 to 1, not {threshold!r}.")


def _check_limit(limit: int) -> None:
    if limit < 0:
        raise NedardError(f"Cannot give {limit} candidates. Ask for 0 or more.")


def _strings(values: Iterable[str]) -> tuple[str, ...]:
    if not isinstance(values, Iterable):
        raise NedardError(f"Give aliases and types as a list of strings, not {values!r}.")
    return (values,) if isinstance(values, str) else tuple(values)
