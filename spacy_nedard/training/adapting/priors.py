"""Adds labelled pairs of a name and an entity to the NAME and CANDIDATE tables."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...index.index import Index
from ...index.records import ALIAS, CANDIDATE, LOWER_CASE, NAME, STATED
from ...index.tables import KeyTable, owners_of, ranges
from ...index.writer import array_writer
from ...linking.hybrid.mentions import CORE, Affixes, gather_mentions
from ...linking.hybrid.method import batch_places
from ...linking.knowledge import Knowledge, Matches
from ...linking.naming import KEYED_CANDIDATE, keyed_spans, name_table
from ...linking.text import EMPTY_KEY
from .labelled import Labelled, batches

VOTE_SHARE = 1.0  # What one document's label weighs, as a share of all the links of its name...
VOTE_LINKS = 3.0  # ...and in links on top of that.
SHORT_FORM = 0.1  # Scales the label of a name that shortens another name of the same entity.
LOWER_CASE_DOCUMENTS = 2  # So many must label a new name with no capital before it is looked for.
BLOCK_NAMES = 1 << 19

VOTE = np.dtype([*KEYED_CANDIDATE.descr, ("document", np.int32)])


def count_votes(index: Index, documents: Sequence[Labelled]) -> np.ndarray:
    """A VOTE for each pair of a name and an entity in each document: the links that it adds."""
    knowledge, affixes = Knowledge(index), Affixes.of(index.characters)
    parts, done = [], 0
    for batch, entities in batches(documents):
        _, mentions = gather_mentions(knowledge, batch, affixes)
        own = mentions[batch_places(mentions)]
        pairs = keyed_spans(batch.texts.points, batch.starts, batch.ends, index.characters)
        votes = np.zeros(len(batch), VOTE)
        votes[list(KEYED_CANDIDATE.names or ())] = pairs
        votes["entity"], votes["document"] = entities, done + owners_of(batch.offsets)

        # The ranker pools the links of "the Times" and of "Times", so a vote has both to outweigh.
        rivals = [knowledge.match(keys) for keys in (pairs["key"], own["keys"][:, CORE])]
        links, repeats = (
            sum(np.bincount(owners_of(r.offsets), r.candidates[field], len(batch)) for r in rivals)
            for field in ("links", "repeats")
        )
        longer = np.where(own["antecedent"] >= 0, mentions["given"][own["antecedent"]], -1)
        weight = np.where((longer >= 0) & (entities[longer] == entities), SHORT_FORM, 1)
        votes["links"] = votes["spelt"] = weight * (VOTE_SHARE * links + VOTE_LINKS)
        votes["repeats"] = weight * VOTE_SHARE * repeats
        votes["capitalised"] *= votes["links"]
        votes["kinds"], votes["stated_spelling"] = ALIAS * (weight == 1), votes["spelling"]
        parts.append(votes[(entities >= 0) & (votes["key"] != EMPTY_KEY)])
        done += len(batch.offsets) - 1
    votes = np.concatenate(parts)
    votes = votes[np.argsort(-votes["links"], kind="stable")]
    return votes[_groups(votes, "key", "entity", "document")[0]]


class Corrected(Knowledge):
    """An index as it will be with some votes. `names` and `candidates` hold the changed names."""

    def __init__(self, index: Index, votes: np.ndarray) -> None:
        super().__init__(index)
        keys = np.unique(votes["key"])
        old = super().match(keys)
        pairs = np.zeros(len(old.candidates), KEYED_CANDIDATE)
        pairs[list(CANDIDATE.names or ())] = old.candidates
        pairs["key"] = keys[owners_of(old.offsets)]
        added = votes[list(KEYED_CANDIDATE.names or ())].astype(KEYED_CANDIDATE)
        names, self.candidates = name_table(_summed(np.concatenate([pairs, added])))

        known, owners = old.names["count"] > 0, keys.searchsorted(votes["key"])
        lower = np.bincount(owners, votes["capitalised"] == 0, len(keys))
        names["proper"] = 1 - lower / np.bincount(owners, minlength=len(keys))
        names["kinds"][~known & (lower >= LOWER_CASE_DOCUMENTS)] |= LOWER_CASE
        names["kinds"] |= old.names["kinds"]
        for field in ("seen", "proper", "link_rate"):
            names[field][known] = old.names[field][known]
        self.names = KeyTable.of(names)
        self.kinds = int(index.store["names.kinds"][0]) | int(np.bitwise_or.reduce(names["kinds"]))
        self.new_names = int((~known).sum())

    def match(self, keys: np.ndarray, limit: int | np.ndarray | None = None) -> Matches:
        names, offsets, candidates = super().match(keys, limit)
        rows = self.names.find(keys)
        changed = rows >= 0
        names[changed] = self.names.records[rows[changed]]
        starts = np.where(changed, names["first"].astype(np.int64) + len(candidates), offsets[:-1])
        counts = names["count"].astype(np.int64)
        offsets, places = ranges(starts, counts if limit is None else np.minimum(counts, limit))
        return Matches(names, offsets, np.concatenate([candidates, self.candidates]).take(places))

    def known_names(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        names = self.match(spans["key"], 0).names
        known = names["count"] > 0
        return spans[known], names[known]

    def has_lower_case_names(self) -> bool:
        return bool(self.kinds & LOWER_CASE)

    def save(self, folder: Path) -> None:
        """Write the whole tables, a block of names at a time."""
        old, changed = self.index.names.records["key"], self.names.records["key"]
        starts = np.arange(BLOCK_NAMES, len(old), BLOCK_NAMES)
        blocks = zip(
            pairwise([0, *starts, len(old)]),
            np.split(changed, changed.searchsorted(old[starts])),
            strict=True,
        )
        with (
            array_writer(folder / "names.npy", NAME) as append_names,
            array_writer(folder / "candidates.npy", CANDIDATE) as append_candidates,
        ):
            written = 0
            for (low, high), own in blocks:
                keys = np.sort(np.concatenate([old[low:high], own]), kind="stable")
                names, offsets, candidates = self.match(keys[_firsts(keys)])
                names["first"] = written + offsets[:-1]
                append_names(names)
                append_candidates(candidates)
                written += len(candidates)
        np.save(folder / "names.kinds.npy", [self.kinds])
        table = KeyTable.of(np.load(folder / "names.npy", "r"))
        np.save(folder / "names.buckets.npy", table.buckets)


def _firsts(ordered: np.ndarray) -> np.ndarray:
    return np.concatenate([ordered[:1] == ordered[:1], ordered[1:] != ordered[:-1]])


def _groups(records: np.ndarray, *fields: str) -> tuple[np.ndarray, np.ndarray]:
    """The first record of each group that agrees in `fields`, and the group of each record."""
    columns = np.stack([records[field] for field in fields], 1)
    _, firsts, groups = np.unique(columns, axis=0, return_index=True, return_inverse=True)
    return firsts, groups.ravel()


def _summed(pairs: np.ndarray) -> np.ndarray:
    """One record for each name and entity, by key and the likeliest first."""
    firsts, groups = _groups(pairs, "key", "entity")
    sums = pairs[firsts]
    pairs["spelt"] *= pairs["spelling"] == sums["spelling"][groups]
    for field in ("links", "capitalised", "repeats", "spelt"):
        sums[field] = np.bincount(groups, pairs[field], len(sums))
    np.bitwise_or.at(sums["kinds"], groups, pairs["kinds"])
    weight = sums["links"] + sums["repeats"] / 4 + (sums["kinds"] & STATED > 0)
    return sums[np.lexsort((firsts, -weight, sums["key"]))]
