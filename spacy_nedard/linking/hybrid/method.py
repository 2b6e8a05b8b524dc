"""`hybrid`, from a batch to a ranking."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...index.tables import offsets_of, owners_of, ranges
from ..batch import Batch, Ranking
from ..knowledge import Knowledge
from ..naming import PERSON
from ..reading import Reading
from .candidates import merge_candidates
from .coherence import add_coherence
from .context import compare_senses, split_passages
from .features import as_matrix
from .keywords import match_keywords
from .mentions import Affixes, gather_mentions
from .network import Network, Ranker, merge_passes, note_first_pass, probabilities
from .records import BY_DEFINITION, BY_SURNAME

SHEET_MENTIONS = 2000  # Bounds the memory that a long text takes.
HINT_WEIGHT = 1.0  # What a wrong kind of entity, by the recognizer's label, costs in log-odds.
UNCONFIRMED_COST = 0.4  # Editors link to redirects, and users want the item behind one.
ORPHAN_SHARE = 0.25  # Scales the scores of an acronym or a surname that shortens an unknown name.


@dataclass(frozen=True)
class Sheet:
    """Some passages, their MENTION records, and each candidate's entity and FEATURES record."""

    passages: np.ndarray
    mentions: np.ndarray
    offsets: np.ndarray
    entities: np.ndarray
    features: np.ndarray

    def add_first_pass(self, knowledge: Knowledge, network: Network) -> np.ndarray:
        """Fill in the other features of the shortlist, and return its rows."""
        note_first_pass(network.logits(as_matrix(self.features)), self.offsets, self.features)
        return add_coherence(
            knowledge, self.passages, self.mentions, self.offsets, self.entities, self.features
        )


def make_sheets(knowledge: Knowledge, reading: Reading, mentions: np.ndarray) -> Iterator[Sheet]:
    """Sheets that cover `mentions` in order, with the features of the first network.

    The next sheet overwrites a sheet's features.
    """
    passages = split_passages(reading, mentions)
    bounds = passages["first"].searchsorted(range(0, len(mentions), SHEET_MENTIONS)).tolist()
    for low, high in pairwise(dict.fromkeys([*bounds, len(passages)])):
        some = passages[low:high]
        first = some["first"][0]
        own = mentions[first : some["last"][-1]]
        offsets, entities, features = merge_candidates(knowledge, reading, own)
        if first:
            own, some = own.copy(), some.copy()
            some["first"] -= first
            some["last"] -= first
            own["antecedent"] -= first
        for describe in (compare_senses, match_keywords):
            describe(knowledge, reading, some, own, offsets, entities, features)
        yield Sheet(some, own, offsets, entities, features)


class Hybrid:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.ranker = Ranker.read(knowledge.index.store)
        self.default_threshold = self.ranker.threshold
        self.affixes = Affixes.of(knowledge.index.characters)

    def rank(self, batch: Batch) -> Ranking:
        if not len(batch):
            return Ranking(np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))
        reading, mentions = gather_mentions(self.knowledge, batch, self.affixes)
        parts = [
            (
                sheet.offsets[1:] - sheet.offsets[:-1],
                sheet.entities,
                probabilities(self.logits(sheet, batch), sheet.offsets),
            )
            for sheet in make_sheets(self.knowledge, reading, mentions)
        ]
        counts, entities, scores = (np.concatenate(part) for part in zip(*parts, strict=True))
        places = batch_places(mentions)

        # An acronym that the text spells out means what its long form means, and the surname of
        # an unknown person is unlikely to be anyone that we know.
        relations, longer = mentions["relation"][places], mentions["antecedent"][places]
        defined, known = relations == BY_DEFINITION, counts[longer] > 0
        personal = (relations == BY_SURNAME) & (mentions["antecedent_person"][places] >= PERSON)
        orphans = (defined | personal & (longer < places)) & ~known
        places = np.where(defined & known, longer, places)
        offsets, rows = ranges(offsets_of(counts)[places], counts[places])
        scores = scores[rows]
        if orphans.any():
            scores[orphans[owners_of(offsets)]] *= ORPHAN_SHARE
        return Ranking(offsets, entities[rows], scores)

    def logits(self, sheet: Sheet, batch: Batch) -> np.ndarray:
        shortlist = sheet.add_first_pass(self.knowledge, self.ranker.first)
        second = self.ranker.second.logits(as_matrix(sheet.features), shortlist)
        logits = merge_passes(sheet.offsets, sheet.features, shortlist, second)
        logits -= UNCONFIRMED_COST * sheet.features["unconfirmed"]
        if batch.hints.any():
            hints = np.append(batch.hints, 0)[sheet.mentions["given"]][owners_of(sheet.offsets)]
            person = sheet.features["person"]
            logits -= HINT_WEIGHT * np.where(hints > 0, 1 - person, person) * (hints != 0)
        return logits


def batch_places(mentions: np.ndarray) -> np.ndarray:
    """Where each mention of the batch is among `mentions`."""
    given = (mentions["given"] >= 0).nonzero()[0]
    places = np.empty_like(given)
    places[mentions["given"][given]] = given
    return places
