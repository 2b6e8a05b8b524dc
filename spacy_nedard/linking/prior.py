"""The thesis's candidates, and its baseline that picks the one most often linked."""

import numpy as np

from ..index.records import LABEL, STATED, TITLE
from ..index.tables import owners_of
from .batch import Batch, Ranking
from .knowledge import Knowledge
from .text import span_keys

# A name that a source states counts as part of a link, so that it has a prior and breaks ties.
_TITLE_LINKS = 0.5
_STATED_LINKS = 0.1


def find_candidates(knowledge: Knowledge, batch: Batch) -> Ranking:
    """The entities that each mention's LNRM form names, scored by relevance (the link prior)."""
    keys, _ = span_keys(batch.texts.points, batch.starts, batch.ends, knowledge.index.characters)
    _, offsets, candidates = knowledge.match(keys)
    kinds = candidates["kinds"]
    links = (
        candidates["links"]
        + _TITLE_LINKS * (kinds & (TITLE | LABEL) > 0)
        + _STATED_LINKS * (kinds & STATED > 0)
    )
    owners = owners_of(offsets)
    totals = np.bincount(owners, links, len(batch))[owners]
    relevance = (links / np.maximum(totals, 1e-9)).astype(np.float32)
    return Ranking(offsets, candidates["entity"].astype(np.int64), relevance).keep(links > 0)


class Prior:
    default_threshold = 0.0

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    def rank(self, batch: Batch) -> Ranking:
        return find_candidates(self.knowledge, batch)
