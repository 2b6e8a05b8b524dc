"""Gives each entity senses of its own, from the contexts of its mentions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..index.index import Index
from ..index.records import HAS_ARTICLE, IN_WIKIDATA, NEIGHBOURS, PROFILE, UNCONFIRMED
from ..index.tables import offsets_of, owners_of, ranges
from ..index.writer import array_writer
from ..linking.profiles import (
    PASSAGE_TERMS,
    Passages,
    make_profiles,
    strongest,
    sum_rows,
    tally,
    unit_bytes,
)
from ..linking.reading import NEAR_SLOTS
from ..progress import track
from .contexts import Contexts
from .corpus import entity_blocks, view
from .database import Budget
from .stages import Stage
from .words import persons_file

NEIGHBOUR_REACH = 8  # Mentions on each side.
ARTICLE_NEIGHBOURS = 48
WEAK_WEIGHT = 0.3
_BLOCK_CONTEXTS = 25_000
_COLUMNS = ("entity", "title", "label", "description", "context", "qid")


def build_profiles(
    folder: Path,
    entities: Stage,
    words: Stage,
    vectors: Stage,
    names: Stage,
    labels: Stage,
    whole: bool,
    *,
    budget: Budget,
) -> None:
    """Write the PROFILE table; unless `whole`, without what the fold's articles add."""
    index = view(entities, words, vectors, names)
    contexts = Contexts.read(labels, len(index), whole)
    persons = np.load(persons_file(words.path))
    candidates, links = index.store["candidates"], np.zeros(len(index))
    for start in range(0, len(candidates), 1 << 22):
        some = candidates[start : start + (1 << 22)]
        links += np.bincount(some["entity"], some["links"], len(index))

    def learn(block: pa.RecordBatch) -> np.ndarray:
        rows = block["entity"].to_numpy()
        profiles = _profiles(index, contexts, block, rows)
        profiles["links"], profiles["person"] = links[rows], 255 * persons[rows]
        return profiles

    with array_writer(folder / "profiles.npy", PROFILE) as append:
        for profiles in budget.map(learn, _blocks(entities, contexts)):
            append(profiles)


def _blocks(entities: Stage, contexts: Contexts) -> Iterator[pa.RecordBatch]:
    """The entities, in blocks with a bounded number of contexts."""
    for block in track(entity_blocks(entities, *_COLUMNS), "Learning entity senses"):
        rows = block["entity"].to_numpy()
        cuts = np.flatnonzero(np.diff(contexts.offsets[rows] // _BLOCK_CONTEXTS)) + 1
        for part in np.split(rows, cuts):
            yield block.slice(part[0] - rows[0], len(part))


def describe(block: pa.RecordBatch) -> tuple[list[str], list[str]]:
    """The title and the describing words of each entity."""
    titles = pc.if_else(pc.equal(block["title"], ""), block["label"], block["title"])
    words = pc.binary_join_element_wise(block["description"], block["context"], " ")
    return titles.to_pylist(), pc.utf8_trim_whitespace(words).to_pylist()


def _profiles(
    index: Index, contexts: Contexts, block: pa.RecordBatch, rows: np.ndarray
) -> np.ndarray:
    bounds = contexts.offsets[rows[0] : rows[-1] + 2]
    places, offsets = contexts.order[bounds[0] : bounds[-1]].astype(np.int64), bounds - bounds[0]
    records = contexts.records.take(places)
    terms, starts = contexts.windows(records, PASSAGE_TERMS // 2)
    passages = Passages(terms, np.ones(len(terms), np.float32), starts[offsets])
    profiles = make_profiles(*describe(block), index, passages)

    weights = np.ones(len(terms), np.float32)
    topics = sum_rows(index.store["words.topic"], terms["row"], weights, starts)
    profiles["topic_focus"] = _focus(topics, offsets)
    weights = np.repeat(
        np.where(records["linked"], 1, WEAK_WEIGHT) * ~records["is_article"], NEAR_SLOTS
    )
    slots = np.arange(len(records) + 1) * NEAR_SLOTS
    nears = sum_rows(
        index.store["words.near"], records["near"].ravel(), weights.astype(np.float32), slots
    )
    profiles["near"], profiles["near_focus"] = (
        unit_bytes(_totals(nears, offsets)),
        _focus(nears, offsets),
    )
    profiles["neighbours"] = _neighbours(contexts, places, records, offsets)
    has_article = np.bincount(owners_of(offsets), records["is_article"], len(rows)) > 0
    in_wikidata = block["qid"].is_valid().to_numpy(zero_copy_only=False)
    is_target = pc.not_equal(block["title"], "").to_numpy(zero_copy_only=False)
    unconfirmed = is_target & ~has_article & ~in_wikidata
    traits = HAS_ARTICLE * has_article | IN_WIKIDATA * in_wikidata | UNCONFIRMED * unconfirmed
    profiles["traits"] |= traits.astype(np.uint8)
    return profiles


def _totals(vectors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return sum_rows(vectors, np.arange(len(vectors)), np.ones(len(vectors), np.float32), offsets)


def _focus(vectors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The length of each group's sum, as a share of the sum of its lengths, times 255."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    lengths = np.bincount(owners_of(offsets), lengths, len(offsets) - 1)
    return 255 * np.linalg.norm(_totals(vectors, offsets), axis=1) / (lengths * 1.001 + 1e-6)


def _neighbours(
    contexts: Contexts, places: np.ndarray, records: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """The entities that are mentioned near an entity most, for how common they are."""
    reach = np.where(records["is_article"], ARTICLE_NEIGHBOURS, NEIGHBOUR_REACH)
    firsts = np.maximum(places - NEIGHBOUR_REACH, 0)
    bounds, around = ranges(firsts, np.minimum(places + reach + 1, len(contexts.records)) - firsts)
    owners, others = owners_of(bounds), contexts.records["entity"][around]
    wanted = (contexts.records["low"][around] == records["low"][owners]) & (
        others != records["entity"][owners]
    )
    closeness = (1 / (1 + 0.1 * np.abs(around - places[owners])))[wanted].astype(np.float32)
    others, counts, groups = tally(others[wanted], closeness, offsets_of(wanted)[bounds[offsets]])
    totals = contexts.totals[others]
    scores = (
        counts
        * np.log(1 + len(contexts.records) / (2 * NEIGHBOUR_REACH * totals))
        * totals
        / (totals + 2)
    )
    return strongest(others, scores, groups, NEIGHBOURS, -1)
