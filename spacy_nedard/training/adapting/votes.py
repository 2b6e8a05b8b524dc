"""What labels add to the counts of a name's candidates."""

from collections.abc import Sequence

import numpy as np

from ...index.index import Index
from ...index.records import ALIAS, LABEL, STATED, TITLE
from ...index.tables import owners_of
from ...linking.hybrid.mentions import Affixes, gather_mentions
from ...linking.hybrid.method import batch_places
from ...linking.hybrid.records import CORE
from ...linking.knowledge import Knowledge
from ...linking.naming import KEYED_CANDIDATE, keyed_spans
from ...linking.text import EMPTY_KEY
from .labelled import Labelled, batches

VOTE_LINKS = 30.0  # A vote adds so many links, and as many again as its name has in the index.
SHORT_FORM = 0.1  # The weight of a name that shortens another name of the entity in its text.
OVERRULING_VOTES, OVERRULING_SHARE = 2, 0.66  # Of the votes on a name.

VOTE = np.dtype([("pair", KEYED_CANDIDATE), ("document", np.int32), ("weight", np.float32)])
_COUNTS = ("links", "capitalised", "repeats", "spelt")


def count_votes(index: Index, documents: Sequence[Labelled]) -> np.ndarray:
    """A VOTE for each pair of a name and an entity in each document, however often it is there."""
    knowledge, affixes = Knowledge(index), Affixes.of(index.characters)
    parts, done = [], 0
    for batch, entities in batches(documents):
        _, mentions = gather_mentions(knowledge, batch, affixes)
        own = mentions[batch_places(mentions)]
        longer = np.where(own["antecedent"] >= 0, mentions["given"][own["antecedent"]], -1)
        weight = np.where((longer >= 0) & (entities[longer] == entities), SHORT_FORM, 1)
        pairs = keyed_spans(batch.texts.points, batch.starts, batch.ends, index.characters)

        # The ranker pools the links of "the Times" and of "Times", so a vote has both to outweigh.
        rivals = [knowledge.match(keys) for keys in (pairs["key"], own["keys"][:, CORE])]
        links, repeats = (
            sum(np.bincount(owners_of(r.offsets), r.candidates[field], len(batch)) for r in rivals)
            for field in ("links", "repeats")
        )
        pairs["entity"], pairs["repeats"] = entities, weight * repeats
        pairs["links"] = pairs["spelt"] = weight * (links + VOTE_LINKS)
        pairs["capitalised"] *= pairs["links"]
        pairs["kinds"], pairs["stated_spelling"] = ALIAS * (weight == 1), pairs["spelling"]
        votes = np.zeros(len(batch), VOTE)
        votes["pair"], votes["weight"] = pairs, weight
        votes["document"] = done + owners_of(batch.offsets)
        parts.append(votes[(entities >= 0) & (pairs["key"] != EMPTY_KEY)])
        done += len(batch.offsets) - 1
    votes = np.concatenate(parts)
    votes = votes[np.argsort(-votes["weight"], kind="stable")]
    return votes[_groups(votes["pair"]["key"], votes["pair"]["entity"], votes["document"])[0]]


def add_votes(known: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The KEYED_CANDIDATE records `known` with the votes, by key and the likeliest first.

    Also the links that each earns its entity: its share of what its name had. 0 if it has no vote.
    """
    pairs = np.concatenate([known, votes["pair"]])
    firsts, groups = _groups(pairs["key"], pairs["entity"])
    sums = pairs[firsts]
    pairs["spelt"] *= pairs["spelling"] == sums["spelling"][groups]
    for field in _COUNTS:
        sums[field] = np.bincount(groups, pairs[field], len(sums))
    np.bitwise_or.at(sums["kinds"], groups, pairs["kinds"])

    names = _groups(sums["key"])[1]
    before = np.bincount(groups[: len(known)], known["links"], len(sums))
    support = np.bincount(groups[len(known) :], votes["weight"], len(sums))
    turnout = np.bincount(names, support)[names]
    earned = (support > 0) * sums["links"] / (1 + turnout)
    _overrule(sums, names, before, support, turnout)
    likelihood = sums["links"] + sums["repeats"] / 4 + (sums["kinds"] & STATED > 0)
    order = np.lexsort((firsts, -likelihood, names))
    return sums[order], earned[order]


def _overrule(
    pairs: np.ndarray,
    names: np.ndarray,
    before: np.ndarray,
    support: np.ndarray,
    turnout: np.ndarray,
) -> None:
    """Where documents agree against the index, their entity takes the standing of a title.

    The ranker gives that more weight than any number of links. For each pair, `before` is its
    links in the index, `support` its votes, and `turnout` all the votes on its name.
    """
    agreed = (support >= OVERRULING_VOTES) & (support >= OVERRULING_SHARE * turnout)
    bar = np.full(len(pairs), np.inf)
    bar[names[agreed]] = before[agreed]
    titled = pairs["kinds"] & (TITLE | LABEL) > 0
    beaten = (support == 0) & np.where(titled, before >= bar[names], before > bar[names])
    for field in _COUNTS:
        pairs[field][beaten] /= (1 + turnout[beaten]) ** 2
    pairs["kinds"][beaten] = ALIAS  # So that it stays a candidate, however few its links.
    winners = agreed & np.isin(names, names[beaten])
    pairs["kinds"][winners] |= TITLE | LABEL
    pairs["stated_spelling"][winners] = pairs["spelling"][winners]


def _groups(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each group that agrees in all `columns`, and the group of each row."""
    rows = np.stack(columns, 1)
    _, firsts, groups = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    return firsts, groups.ravel()
