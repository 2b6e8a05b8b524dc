"""The thesis's methods: NEDardv1, NEDardv2, v2 combined with the prior, and random choice."""

import hashlib
import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import NedardError
from ...index.index import Index
from ...index.tables import owners_of, ranges
from ..batch import Batch, Ranking
from ..knowledge import Knowledge
from ..naming import bare
from ..prior import find_candidates
from .entities import Entities, Queries, make_queries
from .logistic import predict_logistic
from .search import Search
from .senses import SenseModel

SCORE_DIGITS = 5  # Equal vectors must tie, whatever the rounding errors in their cosines.

logger = logging.getLogger("spacy_nedard")


def learnt(index: Index) -> np.ndarray:
    """Whether each entity of the index has a thesis model (with case kept)."""
    return (
        np.diff(Entities.read(SenseModel(index.store, index.characters), averaged=False).offsets)
        > 0
    )


@dataclass
class _Table:
    """Entities that are numbered from `first` on."""

    first: int
    entities: Entities

    def __len__(self) -> int:
        return len(self.entities.offsets) - 1

    @cached_property
    def search(self) -> Search:
        return Search(self.entities)


class _SenseMethod:
    """Scores are (1 + cosine) / 2, and 0 where the mention or the entity has no vector.

    Candidates stand in the order of their relevance, so a tie goes to the likeliest.
    """

    default_threshold = 0.0
    averaged: bool

    def __init__(
        self,
        knowledge: Knowledge,
        ignore_case: bool = False,
        all_entities: bool = False,
        min_relevance: float = 0.0,
    ) -> None:
        for name, value in {"ignore_case": ignore_case, "all_entities": all_entities}.items():
            if not isinstance(value, bool):
                raise NedardError(f"The option {name} is true or false, not {value!r}.")
        if not isinstance(min_relevance, int | float) or not 0 <= min_relevance < 1:
            raise NedardError(
                f"The option min_relevance is at least 0 and below 1, not {min_relevance!r}."
            )
        if all_entities and min_relevance:
            raise NedardError(
                "min_relevance filters a name's candidates, and all_entities uses none. "
                "Set only one of them."
            )
        self.knowledge, self.all_entities = knowledge, all_entities
        self.min_relevance = min_relevance
        self.model = SenseModel(knowledge.index.store, knowledge.index.characters, ignore_case)
        self._indexed = _Table(0, Entities.read(self.model, self.averaged))
        self._own: _Table | None = None
        if not len(self._indexed.entities.parts):
            logger.warning(
                "This index has no senses for its entities, so the thesis's methods ignore the "
                "context. Build it with a Wikipedia dump, or set word_vectors in [thesis]."
            )

    def rank(self, batch: Batch) -> Ranking:
        if self.all_entities:
            queries = self.queries(batch)
            return self.score(queries, *self._search(queries))
        candidates = relevant_candidates(self.knowledge, batch)
        candidates = candidates.keep(candidates.scores > self.min_relevance)
        return self.score(self.queries(batch), candidates.offsets, candidates.entities)

    def queries(self, batch: Batch) -> Queries:
        return make_queries(self.model, batch, self.averaged)

    def score(self, queries: Queries, offsets: np.ndarray, entities: np.ndarray) -> Ranking:
        mentions, cosines = owners_of(offsets), np.empty(len(entities))
        for table in self._tables():
            rows = entities - table.first
            inside = (rows >= 0) & (rows < len(table))
            cosines[inside] = table.entities.cosines(queries, mentions[inside], rows[inside])
        scores = ((1 + cosines) / 2).round(SCORE_DIGITS).clip(0, 1)
        return Ranking(offsets, entities, scores.astype(np.float32))

    def _search(self, queries: Queries) -> tuple[np.ndarray, np.ndarray]:
        """Each mention's nearest entities, in the order of the index."""
        vectors, same = np.unique(queries.vectors, axis=0, return_inverse=True)
        mentions, pairs = owners_of(queries.offsets)[:, None], []
        for table in self._tables():
            found = table.search.closest(vectors)[same.ravel()]
            pairs.append((mentions << 32 | found + table.first)[found >= 0])
        owners, entities = np.divmod(np.unique(np.concatenate(pairs)), 1 << 32)
        return owners.searchsorted(np.arange(len(queries.offsets))), entities

    def _tables(self) -> list[_Table]:
        """The index's entities and the user's."""
        records = self.knowledge.own.records[:]
        if not records:
            return [self._indexed]
        own = self._own
        if own is None or len(own) != len(records):
            labels = [bare(record.name) for record in records]
            contexts = [f"{record.description} {record.context}" for record in records]
            entities = Entities.learn(self.model, labels, contexts, self.averaged)
            own = self._own = _Table(len(self._indexed), entities)
        return [self._indexed, own]


class V1(_SenseMethod):
    """The entity with the word whose sense is closest to that of any word of the mention."""

    averaged = False


class V2(_SenseMethod):
    """The entity whose tf-idf average of senses is closest to the mention's."""

    averaged = True


class Combined:
    """A logistic regression on relevance and v2's score (thesis 5.6), fitted by the build."""

    default_threshold = 0.0

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.v2 = knowledge, V2(knowledge)

    def features(self, batch: Batch) -> tuple[Ranking, np.ndarray]:
        """The candidates, scored by relevance, and each one's relevance and v2 score (n, 2)."""
        candidates = relevant_candidates(self.knowledge, batch)
        scored = self.v2.score(self.v2.queries(batch), candidates.offsets, candidates.entities)
        return candidates, np.column_stack([candidates.scores, scored.scores])

    def rank(self, batch: Batch) -> Ranking:
        candidates, features = self.features(batch)
        scores = predict_logistic(features, self.knowledge.index.store["thesis.combination"])
        return Ranking(candidates.offsets, candidates.entities, scores.astype(np.float32))


class Random:
    """Any candidate, with equal chance. The seed, the text and the span decide which."""

    default_threshold = 0.0

    def __init__(self, knowledge: Knowledge, seed: int = 0) -> None:
        self.knowledge, self.seed = knowledge, seed

    def rank(self, batch: Batch) -> Ranking:
        candidates, texts = find_candidates(self.knowledge, batch), batch.texts
        counts = np.diff(candidates.offsets)
        draws = np.zeros(len(batch), np.int64)
        for text in np.flatnonzero(np.diff(batch.offsets)):
            low, high = texts.offsets[text : text + 2]
            whole = hashlib.sha256(texts.points[low:high].tobytes()).digest()
            for i in range(batch.offsets[text], batch.offsets[text + 1]):
                span = f"{self.seed} {batch.starts[i] - low} {batch.ends[i] - low}".encode()
                draws[i] = int.from_bytes(hashlib.sha256(whole + span).digest()[:7], "big")
        # Every candidate scores its chance, and the one drawn stands first and so wins the tie.
        mentions = owners_of(candidates.offsets)
        _, turned = ranges(draws, counts)
        rows = candidates.offsets[mentions] + turned % counts[mentions]
        scores = (1 / counts[mentions]).astype(np.float32)
        return Ranking(candidates.offsets, candidates.entities[rows], scores)


def relevant_candidates(knowledge: Knowledge, batch: Batch) -> Ranking:
    """Each mention's candidates, the most relevant first."""
    found = find_candidates(knowledge, batch)
    order = np.lexsort((-found.scores, owners_of(found.offsets)))
    return Ranking(found.offsets, found.entities[order], found.scores[order])
