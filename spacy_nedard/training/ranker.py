"""Trains `hybrid`'s ranker on the fold's articles, against an index that has not seen them."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import numpy as np

from ..index.index import Index
from ..index.tables import owners_of
from ..linking.batch import Batch, Ranking
from ..linking.hybrid.features import FIRST_PASS_WIDTH, NAMES, as_matrix, columns
from ..linking.hybrid.mentions import Affixes, gather_mentions
from ..linking.hybrid.method import make_sheets
from ..linking.hybrid.network import Network, Ranker, probabilities
from ..linking.knowledge import Knowledge
from ..progress import track
from .corpus import read_shards, view
from .examples import Example, make_examples
from .fitting import Choices, fit_network
from .handicap import HANDICAPS, TABLE_HANDICAPS, Handicap, Handicapped
from .settings import RankerSettings
from .stages import Stage
from .words import persons_file

MIN_MENTIONS = 30_000  # With fewer, the shipped weights do better.
FIRST_UNITS, SECOND_UNITS = 32, 64
CORPUS_GROUPS = "usage", "senses", "kinship"  # Features that only a large corpus can give.
RECALL_WEIGHT = 1.5  # The examples hold more impostors than real text, so F1 would ask too much.
TABLE_RECALL_WEIGHT = 2.0  # People list the entities that they expect to meet.
GROUP_TEXTS = 150  # Share one handicap.

logger = logging.getLogger("spacy_nedard")


def train_ranker(
    folder: Path,
    pages: Stage,
    words: Stage,
    labels: Stage,
    fold: list[Stage],
    settings: RankerSettings,
    seed: int,
) -> None:
    index, random = view(*fold), Random(seed)
    persons = np.load(persons_file(words.path))
    shards = (shard.where(shard.labels["held_out"]) for shard in read_shards(pages, labels))
    examples = list(make_examples(list(shards), persons, settings.for_tables, random))
    random.shuffle(examples)
    totals = np.cumsum([0, *(len(example.mentions) for example in examples)])
    if totals[-1] < MIN_MENTIONS or not len(index.store["words.topic"]):
        logger.info("ranker: too few links to train on, so the default weights are used")
        Ranker.default().save(folder)
        return
    examples = examples[: totals.searchsorted(settings.max_mentions)]

    generator = np.random.default_rng(seed)
    handicaps = TABLE_HANDICAPS if settings.for_tables else HANDICAPS
    unused = columns(*settings.without, *(CORPUS_GROUPS if settings.for_tables else ()))
    used = ~np.isin(np.arange(len(NAMES)), unused)
    choices = Choices.joined(list(_choices(index, examples, handicaps, None, seed)))
    first = fit_network(choices, used[:FIRST_PASS_WIDTH], FIRST_UNITS, settings.epochs, generator)
    del choices
    choices = Choices.joined(list(_choices(index, examples, handicaps, first, seed)))
    second = fit_network(choices, used, SECOND_UNITS, settings.epochs, generator)
    sample = choices.take(np.arange(0, len(choices), len(choices) // 50_000 + 1))
    threshold = best_threshold(
        sample, second, TABLE_RECALL_WEIGHT if settings.for_tables else RECALL_WEIGHT
    )
    Ranker(first, second, threshold).save(folder)


def _choices(
    index: Index,
    examples: list[Example],
    handicaps: dict[Handicap, float],
    first: Network | None,
    seed: int,
) -> Iterator[Choices]:
    """Each group of examples is seen under a handicap of its own."""
    random = Random(seed)
    for start in track(range(0, len(examples), GROUP_TEXTS), "Preparing examples"):
        group = examples[start : start + GROUP_TEXTS]
        (handicap,) = random.choices(list(handicaps), list(handicaps.values()))
        knowledge = Handicapped(index, handicap, random.getrandbits(30))
        spans = [[mention[:2] for mention in example.mentions] for example in group]
        batch = Batch.of([example.text for example in group], spans)
        gold = np.array([mention[2] for example in group for mention in example.mentions])
        yield from make_choices(knowledge, batch, gold, first, knowledge.original)


def make_choices(
    knowledge: Knowledge,
    batch: Batch,
    gold: np.ndarray,
    first: Network | None,
    original: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Iterator[Choices]:
    """The mentions that have candidates, with all features if the `first` network is there.

    `gold` has each mention's entity, and `original` gives candidates the numbers that it uses.
    """
    affixes = Affixes.of(knowledge.index.characters)
    for sheet in make_sheets(knowledge, *gather_mentions(knowledge, batch, affixes)):
        given = sheet.mentions["given"][owners_of(sheet.offsets)]
        rows = (
            np.flatnonzero(given >= 0) if first is None else sheet.add_first_pass(knowledge, first)
        )
        right = original(sheet.entities[rows]) == gold[given[rows]]
        offsets = np.unique(rows.searchsorted(sheet.offsets))
        yield Choices(as_matrix(sheet.features)[rows].astype(np.float16), right, offsets)


def best_threshold(
    choices: Choices, network: Network, recall_weight: float = RECALL_WEIGHT
) -> float:
    """The threshold with the highest F-score, where a link on a NIL mention is a wrong one."""
    scores = probabilities(network.logits(choices.features.astype(np.float32)), choices.offsets)
    rows, best = Ranking(choices.offsets, np.arange(len(scores)), scores).best()
    order = np.argsort(-best)
    linked = np.arange(1, len(order) + 1)
    merits = np.cumsum(choices.right[rows[order]]) / (linked + recall_weight * choices.right.sum())
    return round(float(best[order][merits.argmax()]), 2)
