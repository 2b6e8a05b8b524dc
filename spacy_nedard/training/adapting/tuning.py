"""Fine-tunes the ranker on labelled documents, each seen with the priors of the others."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...index.index import Index
from ...linking.hybrid.network import Network, Ranker
from ..fitting import STEP_MENTIONS, Choices, fit_network
from ..ranker import best_threshold, make_choices
from .labelled import Labelled, batches, deal
from .priors import Corrected

FOLDS = 10
EPOCHS, MAX_STEPS, PACE = 10, 1500, 0.25
MIN_DOCUMENTS, MIN_MENTIONS = 10, 100  # With fewer, the ranker stays as it is.
THRESHOLD_MENTIONS, THRESHOLD_NILS = 1000, 100  # With fewer, the threshold does.


def tune_ranker(index: Index, documents: Sequence[Labelled], votes: np.ndarray) -> Ranker | None:
    """None if there is too little to learn from. `votes` are those of `documents`."""
    if len(documents) < MIN_DOCUMENTS:
        return None
    base = Ranker.read(index.store)
    choices = list(_choices(index, documents, votes, None))
    if sum(map(len, choices)) < MIN_MENTIONS:
        return None
    first = _tune(base.first, Choices.joined(choices))
    shortlists = Choices.joined(list(_choices(index, documents, votes, first)))
    second = _tune(base.second, shortlists)
    nils = sum(entity < 0 for document in documents for entity in document.entities)
    enough = len(shortlists) >= THRESHOLD_MENTIONS and nils >= THRESHOLD_NILS
    return Ranker(first, second, best_threshold(shortlists, second) if enough else base.threshold)


def _tune(network: Network, choices: Choices) -> Network:
    """Fewer mentions make fewer steps, and so move the weights less far."""
    epochs = min(EPOCHS, -(-MAX_STEPS * STEP_MENTIONS // len(choices)))
    used, units = np.count_nonzero(network.lower[:-1], 1) > 0, network.lower.shape[1]
    return fit_network(choices, used, units, epochs, np.random.default_rng(0), network, PACE)


def _choices(
    index: Index, documents: Sequence[Labelled], votes: np.ndarray, first: Network | None
) -> Iterator[Choices]:
    """Each fold is seen without its votes: a label that voted for itself would teach nothing."""
    folds = deal(len(documents), FOLDS)
    for fold in range(FOLDS):
        knowledge = Corrected(index, votes[folds[votes["document"]] != fold])
        for batch, gold in batches([documents[i] for i in np.flatnonzero(folds == fold).tolist()]):
            yield from make_choices(knowledge, batch, gold, first)
