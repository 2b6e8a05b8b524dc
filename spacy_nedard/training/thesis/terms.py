"""Counts the words in the paragraphs that link to each entity, for TF-ICF (thesis chapter 2)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...index.characters import character_table
from ...index.tables import KeyTable, offsets_of, ranges
from ...index.writer import array_writer
from ...linking.text import Texts
from ...linking.thesis.tficf import MAX_COUNT, TERM_BITS, TermReader
from ...progress import track
from ..corpus import Shard, entity_blocks, labels_file, page_files, read_shards, view
from ..database import Budget
from ..stages import Stage
from .settings import ThesisSettings

MAX_ENTITY_PARAGRAPHS = 200
MAX_ENTITY_TERMS = 1000
_BLOCK_TERMS = 1 << 21

# A paragraph that tells of an entity: a range of the spilled terms.
_PARAGRAPH = np.dtype([("start", np.int64), ("length", np.int32), ("entity", np.int32)])


def count_terms(
    folder: Path,
    entities: Stage,
    pages: Stage,
    labels: Stage,
    stop_words: list[int],
    settings: ThesisSettings,
    seed: int,
    *,
    budget: Budget,
) -> None:
    """Write each entity's commonest terms with their counts. `stop_words` are sorted keys."""
    stops = KeyTable.of(np.array(stop_words, np.int64).view([("key", np.int64)]))
    reader, spill = TermReader(character_table(), stops), folder / "spill.npy"
    links = np.zeros(len(view(entities)), np.int64)
    for file in page_files(pages):
        mentions = np.load(labels_file(labels.path, file))
        np.add.at(links, mentions["entity"][mentions["linked"]], 1)
    found, written = [np.zeros(0, _PARAGRAPH)], 0
    with array_writer(spill, np.int32) as append:
        for source in (
            _linking_paragraphs(reader, pages, labels, links, settings, seed, budget),
            _descriptions(reader, entities, links),
        ):
            for terms, paragraphs in source:
                paragraphs["start"] += written
                found.append(paragraphs)
                append(terms)
                written += len(terms)
    paragraphs = np.concatenate(found)
    del found
    paragraphs = paragraphs[np.argsort(paragraphs["entity"], kind="stable")]
    _write_vectors(folder, np.load(spill, "r"), paragraphs, len(links), settings)
    spill.unlink()


def fair_share(sizes: np.ndarray, budget: int, most: int) -> int:
    """The highest cap, from 1 to `most`, that keeps the sum of `sizes` within `budget`."""
    reaching = np.bincount(np.minimum(sizes, most), minlength=most + 1)[::-1].cumsum()[::-1]
    return max(1, int(reaching[1:].cumsum().searchsorted(budget, "right")))


def _linking_paragraphs(
    reader: TermReader,
    pages: Stage,
    labels: Stage,
    links: np.ndarray,
    settings: ThesisSettings,
    seed: int,
    budget: Budget,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Where an entity has too many links, a random part of them."""
    cap = fair_share(links, settings.max_paragraphs, MAX_ENTITY_PARAGRAPHS)
    random = np.random.default_rng(seed)

    def draw(shard: Shard) -> Shard:
        drawn = random.random(len(shard.labels)) * links[shard.labels["entity"]] < cap
        return shard.where(shard.labels["linked"] & drawn)

    def read(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        terms, starts, ends = reader.paragraphs(shard.batch())
        # A paragraph counts once for an entity, however often it links to it.
        _, rows = np.unique(starts << 32 | shard.labels["entity"], return_index=True)
        return _pack(terms, starts[rows], ends[rows], shard.labels["entity"][rows])

    return budget.map(read, map(draw, track(read_shards(pages, labels), "Reading paragraphs")))


def _descriptions(
    reader: TermReader, entities: Stage, links: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """What stands in for the paragraphs of an entity that no article links to."""
    for block in entity_blocks(entities, "entity", "label", "description", "context"):
        block = block.filter(links[block["entity"].to_numpy()] == 0)
        columns = (block[name].to_pylist() for name in ("label", "description", "context"))
        texts = Texts.of([" ".join(parts) for parts in zip(*columns, strict=True)])
        terms, places = reader.terms(texts)
        bounds = places.searchsorted(texts.offsets)
        yield _pack(terms, bounds[:-1], bounds[1:], block["entity"].to_numpy())


def _pack(
    terms: np.ndarray, starts: np.ndarray, ends: np.ndarray, entities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Only the terms that lie in a paragraph, and the _PARAGRAPH records that point into them."""
    size = len(terms) + 1
    used = (np.bincount(starts, None, size) - np.bincount(ends, None, size)).cumsum()[:-1] > 0
    paragraphs = np.empty(len(starts), _PARAGRAPH)
    paragraphs["start"], paragraphs["length"] = offsets_of(used)[starts], ends - starts
    paragraphs["entity"] = entities
    return terms[used], paragraphs


def _write_vectors(
    folder: Path, terms: np.ndarray, paragraphs: np.ndarray, size: int, settings: ThesisSettings
) -> None:
    owners = np.ascontiguousarray(paragraphs["entity"])
    sizes = np.bincount(owners, paragraphs["length"], size).astype(np.int64)
    cap = fair_share(sizes, settings.max_terms, MAX_ENTITY_TERMS)
    edges = np.flatnonzero(np.diff(sizes.cumsum() // _BLOCK_TERMS)) + 1
    kept = np.zeros(size, np.int64)
    with array_writer(folder / "thesis.terms.npy", np.uint32) as append:
        for block in track(np.split(paragraphs, owners.searchsorted(edges)), "Counting terms"):
            _, places = ranges(block["start"], block["length"])
            entities = np.repeat(block["entity"].astype(np.int64), block["length"])
            pairs, counts = np.unique(entities << 32 | terms[places], return_counts=True)
            # Sorted by entity, then by falling count.
            pairs = np.sort(pairs | (MAX_COUNT - np.minimum(counts, MAX_COUNT)) << TERM_BITS)
            entities, counts = np.unique(pairs >> 32, return_counts=True)
            kept[entities] = np.minimum(counts, cap)
            _, places = ranges(offsets_of(counts)[:-1], kept[entities])
            append(pairs[places] & 0xFFFFFFFF ^ MAX_COUNT << TERM_BITS)
    np.save(folder / "thesis.terms.offsets.npy", offsets_of(kept))
