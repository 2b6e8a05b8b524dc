"""Adds weak labels to the links, and writes down the context of each.

Wikipedia links only the first, full mention of a thing. Other text is full of repeats and
surnames, so we label those too, where the article leaves little doubt.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..compiled import loop
from ..index.records import STATED
from ..index.tables import owners_of
from ..index.writer import array_writer
from ..linking.batch import Batch
from ..linking.hybrid.mentions import Affixes, gather_mentions
from ..linking.hybrid.records import (
    BY_DEFINITION,
    BY_FIRST_WORDS,
    BY_GIVEN_NAME,
    BY_INITIALS,
    BY_SURNAME,
    EXACT,
)
from ..linking.knowledge import Knowledge
from ..linking.naming import PERSON
from ..linking.reading import NEAR_SLOTS, TERM, Reading, near_feature, terms_of, token_ranges
from ..progress import track
from .corpus import LABEL, Shard, labels_file, page_files, read_links, read_texts, view
from .database import Budget
from .names import FORMS, label_forms
from .stages import Stage
from .words import persons_file

MAX_REPEATS = 4  # Weak labels for one name and entity in one article.
MIN_SHARE = 0.1  # Of a name's links, for it to mean an entity that the article links elsewhere.

# A labelled mention. Places are positions in `terms.npy`.
CONTEXT = np.dtype(
    [
        ("low", np.int64),  # Where its article begins...
        ("before", np.int32),  # ...how many terms of it come before the mention...
        ("length", np.int32),  # ...in it...
        ("after", np.int32),  # ...and after it.
        ("entity", np.int32),
        ("near", np.uint16, NEAR_SLOTS),
        ("linked", np.bool_),
        ("held_out", np.bool_),
        ("is_article", np.bool_),  # Not a mention: the start of the entity's own article.
    ]
)


def label_articles(
    folder: Path, pages: Stage, entities: Stage, words: Stage, names: Stage, *, budget: Budget
) -> None:
    """Write each shard's labels, the weak labels' `forms.parquet`, and all terms and contexts."""
    (folder / "shards").mkdir()
    knowledge, persons = Knowledge(view(words, names)), np.load(persons_file(words.path))
    affixes, written = Affixes.of(knowledge.index.characters), 0

    def label(file: Path) -> tuple[pa.Table, np.ndarray, np.ndarray]:
        texts, links = read_texts(file), read_links(entities, file)
        linked = Shard(texts, links[links["linked"]])
        reading, mentions = gather_mentions(knowledge, batch := linked.batch(), affixes)
        weak = Shard(texts, _weak_labels(knowledge, batch, mentions, links, persons))
        labels = np.concatenate([links, weak.labels])
        labels = labels[np.lexsort((labels["start"], labels["text"]))]
        np.save(labels_file(folder, file), labels[labels["start"] >= 0])
        return label_forms(weak.batch(), weak.labels), *_contexts(Shard(texts, labels), reading)

    with (
        pq.ParquetWriter(folder / "forms.parquet", FORMS) as forms,
        array_writer(folder / "shards" / "terms.npy", TERM) as append_terms,
        array_writer(folder / "shards" / "contexts.npy", CONTEXT) as append_contexts,
    ):
        files = track(page_files(pages), "Labelling articles")
        for weak_forms, terms, contexts in budget.map(label, files):
            forms.write_table(weak_forms)
            contexts["low"] += written
            append_terms(terms)
            append_contexts(contexts)
            written += len(terms)


def read_contexts(labels: Stage) -> tuple[np.ndarray, np.ndarray]:
    """All TERM records, and all CONTEXT records in the order of the articles."""
    terms, contexts = (
        np.load(labels.path / "shards" / f"{name}.npy", "r") for name in ("terms", "contexts")
    )
    return np.asarray(terms), np.asarray(contexts)


def _weak_labels(
    knowledge: Knowledge, batch: Batch, mentions: np.ndarray, links: np.ndarray, persons: np.ndarray
) -> np.ndarray:
    texts, keys = mentions["text"].astype(np.int64), mentions["keys"][:, EXACT]
    is_link = mentions["given"] >= 0
    entities = np.append(links["entity"][links["linked"]], -1)[mentions["given"]]

    # A name that the article links means the same where it is not linked, if it is linked one way.
    _, groups = np.unique(keys ^ texts, return_inverse=True)
    lowest, highest = np.full((2, len(mentions)), [[np.iinfo(np.int32).max], [-1]])
    np.minimum.at(lowest, groups[is_link], entities[is_link])
    np.maximum.at(highest, groups[is_link], entities[is_link])
    open_names = highest[groups] < 0
    repeats = np.where((lowest == highest)[groups], highest[groups], -1)

    # Other names may be well-known names of the article's subject, or of an entity that it links.
    names, offsets, candidates = knowledge.match(keys, 30 * open_names)
    owners = owners_of(offsets)
    pairs = texts[owners] << 32 | candidates["entity"]
    present = links["text"].astype(np.int64) << 32 | links["entity"]
    common = candidates["links"] >= np.maximum(MIN_SHARE * names["links"][owners], 1)
    is_subject = np.isin(pairs, present[~links["linked"]])
    is_subject &= (
        common | (candidates["kinds"] & STATED > 0) | (persons[candidates["entity"]] >= PERSON)
    )
    for fitting in (common & np.isin(pairs, present), is_subject):
        repeats[owners[fitting][::-1]] = candidates["entity"][fitting][::-1]
    entities = np.where(is_link, entities, repeats)

    # Surnames and acronyms follow the full name; so do first words that name nothing else.
    relations = mentions["relation"]
    longer = np.where(mentions["antecedent"] >= 0, entities[mentions["antecedent"]], -1)
    unclaimed = names["links"] < 3
    follows = (
        (relations == BY_SURNAME) & (persons[longer] >= PERSON)
        | (relations == BY_GIVEN_NAME) & (persons[longer] >= PERSON) & (entities < 0)
        | (relations == BY_DEFINITION)
        | ((relations == BY_INITIALS) | (relations == BY_FIRST_WORDS) & unclaimed) & (entities < 0)
    )
    entities = np.where(open_names & follows & (longer >= 0), longer, entities)

    rows = np.flatnonzero(~is_link & (entities >= 0))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    turns = np.arange(len(rows)) - groups[rows].searchsorted(groups[rows])
    rows = np.sort(rows[turns < MAX_REPEATS])
    labels = np.zeros(len(rows), LABEL)
    labels["text"], labels["entity"] = texts[rows], entities[rows]
    for edge in ("start", "end"):
        labels[edge] = mentions[edge][rows] - batch.texts.offsets[texts[rows]]
    labels["held_out"] = np.isin(labels["text"], links["text"][links["held_out"]])
    return labels


def _contexts(shard: Shard, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
    batch, labels = shard.batch(), shard.labels
    terms, before = terms_of(reading)
    is_article = labels["start"] < 0
    firsts, lasts = token_ranges(reading, batch.starts + is_article, batch.ends + is_article)
    lows, highs = reading.offsets[labels["text"]], reading.offsets[labels["text"] + 1]
    lasts = np.maximum(firsts, lasts)
    contexts = np.zeros(len(labels), CONTEXT)
    contexts["low"], contexts["is_article"] = before[lows], is_article
    contexts["before"] = before[firsts] - before[lows]
    contexts["length"] = before[lasts] - before[firsts]
    contexts["after"] = before[highs] - before[lasts]
    for field in ("entity", "linked", "held_out"):
        contexts[field] = labels[field]
    _describe_neighbours(*reading[:3], firsts, lasts, lows, highs, contexts)
    return terms, contexts


@loop
def _describe_neighbours(
    points: np.ndarray,
    tokens: np.ndarray,
    words: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    contexts: np.ndarray,
) -> None:
    for i in range(len(contexts)):
        for slot in range(NEAR_SLOTS):
            contexts[i].near[slot] = near_feature(
                points, tokens, words, firsts[i], lasts[i], lows[i], highs[i], slot
            )
