"""An index with the votes of labelled documents in its names, candidates and link counts."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from ...files import landed
from ...index.index import Index
from ...index.records import CANDIDATE, LOWER_CASE, NAME
from ...index.tables import KeyTable, owners_of, ranges, read_only
from ...index.writer import array_writer
from ...linking.knowledge import Knowledge, Matches
from ...linking.naming import KEYED_CANDIDATE, name_table
from .votes import add_votes

LOWER_CASE_DOCUMENTS = 2  # So many must label a new name with no capital before it is looked for.
BLOCK_NAMES = 1 << 19


class Corrected(Knowledge):
    """It answers as the saved index will, and holds only the names with a vote in memory."""

    def __init__(self, index: Index, votes: np.ndarray) -> None:
        super().__init__(index)
        keys, voted = np.unique(votes["pair"]["key"], return_inverse=True)
        old = super().match(keys)
        pairs = np.zeros(len(old.candidates), KEYED_CANDIDATE)
        pairs[list(CANDIDATE.names or ())] = old.candidates
        pairs["key"] = keys[owners_of(old.offsets)]
        pairs, earned = add_votes(pairs, votes)
        names, self.candidates = name_table(pairs)

        known = old.names["count"] > 0
        lower = np.bincount(voted, votes["pair"]["capitalised"] == 0, len(keys))
        names["proper"] = 1 - lower / np.bincount(voted, minlength=len(keys))
        names["kinds"][~known & (lower >= LOWER_CASE_DOCUMENTS)] |= LOWER_CASE
        names["kinds"] |= old.names["kinds"]
        for field in ("seen", "proper", "link_rate"):
            names[field][known] = old.names[field][known]
        self.names, self.new_keys = KeyTable.of(names), keys[~known]
        self.kinds = int(index.store["names.kinds"][0]) | int(np.bitwise_or.reduce(names["kinds"]))

        # The ranker distrusts an obscure entity. Mode "c" copies only the pages that change.
        assert index.store.path is not None
        self._profiles = np.load(landed(index.store.path) / "profiles.npy", "c")
        more = earned > self._profiles["links"][pairs["entity"]]
        np.maximum.at(self._profiles["links"], pairs["entity"][more], earned[more])

    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        return read_only(self._profiles), self.own.layer().profiles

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
        old = self.index.names.records["key"]
        starts = np.arange(BLOCK_NAMES, len(old), BLOCK_NAMES)
        blocks = zip(
            pairwise([0, *starts, len(old)]),
            np.split(self.new_keys, self.new_keys.searchsorted(old[starts])),
            strict=True,
        )
        with (
            array_writer(folder / "names.npy", NAME) as append_names,
            array_writer(folder / "candidates.npy", CANDIDATE) as append_candidates,
        ):
            written = 0
            for (low, high), own in blocks:
                keys = np.sort(np.concatenate([old[low:high], own]), kind="stable")
                names, offsets, candidates = self.match(keys)
                names["first"] = written + offsets[:-1]
                append_names(names)
                append_candidates(candidates)
                written += len(candidates)
        np.save(folder / "profiles.npy", self._profiles)
        np.save(folder / "names.kinds.npy", [self.kinds])
        table = KeyTable.of(np.load(folder / "names.npy", "r"))
        np.save(folder / "names.buckets.npy", table.buckets)
