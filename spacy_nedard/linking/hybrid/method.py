"""`hybrid`, from a batch to a ranking."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...compiled import loop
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

SHEET_MENTIONS = 700  # Few enough for their features to stay in the CPU's cache.
HINT_WEIGHT = 1.0  # What a wrong kind of entity, by the recognizer's label, costs in log-odds.
UNCONFIRMED_COST = 0.8  # Editors link to redirects, and users want the item behind one.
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
        counts, parts = [], []
        for sheet in make_sheets(self.knowledge, reading, mentions):
            counts.append(sheet.offsets[1:] - sheet.offsets[:-1])
            parts.append((sheet.entities, probabilities(self.logits(sheet, batch), sheet.offsets)))
        sizes = np.concatenate(counts)
        entities, scores = map(np.concatenate, zip(*parts, strict=True))
        places, shares = np.empty(len(batch), np.int64), np.empty(len(batch), np.float32)
        _choose_sources(mentions, sizes, places, shares)
        offsets, rows = ranges(offsets_of(sizes)[places], sizes[places])
        return Ranking(offsets, entities[rows], scores[rows] * shares.repeat(sizes[places]))

    def logits(self, sheet: Sheet, batch: Batch) -> np.ndarray:
        shortlist = sheet.add_first_pass(self.knowledge, self.ranker.first)
        second = self.ranker.second.logits(as_matrix(sheet.features), shortlist)
        logits = merge_passes(sheet.offsets, sheet.features, shortlist, second)
        logits -= UNCONFIRMED_COST * sheet.features["unconfirmed"]
        if np.count_nonzero(batch.hints):
            hints = np.append(batch.hints, 0)[sheet.mentions["given"]][owners_of(sheet.offsets)]
            person = sheet.features["person"]
            logits -= HINT_WEIGHT * np.where(hints > 0, 1 - person, person) * (hints != 0)
        return logits


@loop
def _choose_sources(
    mentions: np.ndarray, sizes: np.ndarray, places: np.ndarray, shares: np.ndarray
) -> None:
    """For each mention of the batch, whose candidates it gets, and what share of their scores.

    An acronym that the text spells out means what its long form means, and the surname of an
    unknown person is unlikely to be anyone that we know.
    """
    for i in range(len(mentions)):
        mention = mentions[i]
        if mention.given >= 0:
            longer, defined = mention.antecedent, mention.relation == BY_DEFINITION
            personal = mention.relation == BY_SURNAME and mention.antecedent_person >= PERSON
            is_orphan = (defined or personal and longer < i) and sizes[longer] == 0
            places[mention.given] = longer if defined and not is_orphan else i
            shares[mention.given] = ORPHAN_SHARE if is_orphan else 1


def batch_places(mentions: np.ndarray) -> np.ndarray:
    """Where each mention of the batch is among `mentions`."""
    given = (mentions["given"] >= 0).nonzero()[0]
    places = np.empty_like(given)
    places[mentions["given"][given]] = given
    return places
