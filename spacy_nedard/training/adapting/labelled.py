"""The user's labelled documents, with rows of the index in place of IDs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...ids import NIL
from ...index.index import Index
from ...linking.batch import Batch

NO_ENTITY, UNKNOWN_ID = -1, -2  # In place of a row. For this index, NIL is the answer to both.
BATCH_CHARACTERS = 500_000


@dataclass(frozen=True)
class Labelled:
    text: str
    spans: list[tuple[int, int]]
    entities: list[int]


def gather_documents(
    documents: Iterable[tuple[str, Iterable[tuple[int, int, str]]]], index: Index
) -> tuple[list[Labelled], Counter[str]]:
    """The texts that have labels (start, end, ID), and the labels of each ID that the index lacks.

    Copies of a text become one document, in which the last label of a span holds.
    """
    texts: dict[str, dict[tuple[int, int], str]] = {}
    for text, labels in documents:
        for start, end, entity_id in labels:
            texts.setdefault(text, {})[start, end] = entity_id
    counts = Counter(entity_id for spans in texts.values() for entity_id in spans.values())
    found = {entity_id: index.find_entity(entity_id) for entity_id in counts}
    rows = {name: row if row >= 0 else UNKNOWN_ID for name, row in found.items()} | {NIL: NO_ENTITY}
    return (
        [
            Labelled(text, list(spans), [rows[entity_id] for entity_id in spans.values()])
            for text, spans in texts.items()
        ],
        Counter({name: count for name, count in counts.items() if rows[name] == UNKNOWN_ID}),
    )


def batches(documents: Sequence[Labelled]) -> Iterator[tuple[Batch, np.ndarray]]:
    """The documents in order, a few at a time, with the labelled entity of each mention."""
    groups = np.cumsum([len(document.text) for document in documents]) // BATCH_CHARACTERS
    for low, high in pairwise([*np.unique(groups, return_index=True)[1], len(documents)]):
        some = documents[low:high]
        batch = Batch.of([own.text for own in some], [own.spans for own in some])
        yield batch, np.array([entity for own in some for entity in own.entities])


def deal(count: int, folds: int) -> np.ndarray:
    """A fold for each of so many documents: evenly, at random, and the same every time."""
    return np.random.default_rng(0).permutation(count) % folds
