"""Measures what adapting gains, on documents that it has not learnt from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import NedardError
from ...index.index import Index
from ...linking.hybrid.method import Hybrid
from ...linking.hybrid.network import Ranker
from ...linking.knowledge import Knowledge
from ...progress import track
from .labelled import Labelled, batches, deal
from .priors import Corrected
from .tuning import tune_ranker
from .votes import count_votes


class Answers(NamedTuple):
    """For each label of some documents, in order."""

    right: np.ndarray  # Whether the best candidate is the labelled entity.
    linked: np.ndarray  # Whether its score reaches the threshold.


def cross_validate(
    index: Index, documents: Sequence[Labelled], folds: int, size: int | None = None
) -> tuple[Answers, Answers]:
    """The answers with adapted priors, and with the tuned ranker too.

    Each fold is answered after learning from the others, or from `size` of their documents.
    """
    if folds > len(documents):
        raise NedardError(
            f"{folds} folds need as many labelled documents, and there are {len(documents)}. "
            "Label more, or lower --folds."
        )
    places, base = deal(len(documents), folds), Ranker.read(index.store)
    owners = places.repeat([len(document.spans) for document in documents])
    results = np.zeros((2, 2, len(owners)), bool)
    for fold in track(range(folds), "Cross-validating"):
        others = np.random.default_rng(fold).permutation(np.flatnonzero(places != fold))
        taught = [documents[i] for i in others[:size]]
        tested = [documents[i] for i in np.flatnonzero(places == fold).tolist()]
        votes = count_votes(index, taught)
        knowledge = Corrected(index, votes)
        rankers = base, tune_ranker(index, taught, votes) or base
        for result, ranker in zip(results, rankers, strict=True):
            result[:, owners == fold] = answer(knowledge, ranker, tested)
    return Answers(*results[0]), Answers(*results[1])


def answer(knowledge: Knowledge, ranker: Ranker, documents: Sequence[Labelled]) -> Answers:
    method = Hybrid(knowledge)
    method.ranker = ranker
    parts = []
    for batch, gold in batches(documents):
        entities, scores = method.rank(batch).best()
        found = entities >= 0
        parts.append([found & (entities == gold), found & (scores >= ranker.threshold)])
    return Answers(*np.concatenate(parts, 1))
