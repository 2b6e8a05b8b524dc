"""An index as a knowledge base for spaCy's own `entity_linker`."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.kb import Candidate, KnowledgeBase
from spacy.tokens import Span
from spacy.util import registry
from spacy.vocab import Vocab

from ..errors import NedardError
from ..index.index import Index
from ..index.records import TOPIC_WIDTH
from ..index.store import Store
from ..linking.batch import Batch
from ..linking.knowledge import Knowledge
from ..linking.prior import find_candidates
from ..locate import locate_index


class IndexKB(KnowledgeBase):
    """Candidates with their link priors, and each entity's topic as its vector. Read-only."""

    def __init__(self, vocab: Vocab, index: Index | str | Path | None = None) -> None:
        super().__init__(vocab, TOPIC_WIDTH)
        if isinstance(index, str | Path):
            index = Index.open(locate_index(index))
        self._knowledge = None if index is None else Knowledge(index)

    @property
    def knowledge(self) -> Knowledge:
        if self._knowledge is None:
            raise NedardError("This knowledge base is empty. Call `set_kb(kb_from_index(INDEX))`.")
        return self._knowledge

    def is_empty(self) -> bool:
        return self._knowledge is None

    def get_candidates(self, mention: Span) -> list[Candidate]:
        return self.get_candidates_batch([mention])[0]

    def get_candidates_batch(self, mentions: Iterable[Span]) -> list[list[Candidate]]:
        names, knowledge = [mention.text for mention in mentions], self.knowledge
        found = find_candidates(knowledge, Batch.of(names, [[(0, len(name))] for name in names]))
        ids, vectors = knowledge.ids(found.entities), self._vectors(found.entities)
        links = knowledge.profiles()[0]["links"][found.entities]
        intern = self.vocab.strings.add
        return [
            [
                Candidate(self, intern(ids[i]), links[i], vectors[i], intern(name), found.scores[i])
                for i in range(first, last)
            ]
            for name, (first, last) in zip(names, pairwise(found.offsets), strict=True)
        ]

    def get_vector(self, entity: str) -> np.ndarray:
        """A unit vector; zeros for an unknown ID, as in spaCy's own knowledge base."""
        row = self.knowledge.find(entity)
        return self._vectors([row])[0] if row >= 0 else np.zeros(TOPIC_WIDTH, np.float32)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self.knowledge.index.store.save(Path(path))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        self._knowledge = Knowledge(Index.open(path))

    def to_bytes(self, **settings: Any) -> bytes:
        return self.knowledge.index.store.to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> None:
        self._knowledge = Knowledge(Index(Store.from_bytes(bytes_data)))

    def __reduce__(self) -> tuple[Any, ...]:
        return IndexKB, (self.vocab, self._knowledge and self._knowledge.index)

    def _vectors(self, entities: Iterable[int]) -> np.ndarray:
        vectors = self.knowledge.topics(entities)
        # spaCy divides by the norm, and a NaN would beat every other candidate.
        vectors[~vectors.any(1)] = TOPIC_WIDTH**-0.5
        return vectors


@registry.misc("spacy_nedard.KBFromIndex.v1")
def kb_from_index(index: str) -> Callable[[Vocab], IndexKB]:
    """For `entity_linker`'s `set_kb`, or its `kb_loader` in `[initialize]`."""
    return lambda vocab: IndexKB(vocab, index)


@registry.misc("spacy_nedard.EmptyKB.v1")
def empty_kb() -> Callable[[Vocab, int], IndexKB]:
    """For `entity_linker`'s `generate_empty_kb`, so that a saved pipeline loads its index."""
    return lambda vocab, entity_vector_length: IndexKB(vocab)
