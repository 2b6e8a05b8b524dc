"""Time the thesis's entity index, and exact search in it, on generated entities.

    python benchmarks/thesis_index.py --entities 5000000

Words follow Zipf's law, a label has 2.4 of them on average and a description 8. Vectors are
random, in the numbers that the default settings give. Times are CPU time on one thread.
"""

import argparse
import string
import time
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from spacy_nedard.index.characters import character_table
from spacy_nedard.index.store import Store
from spacy_nedard.index.tables import offsets_of
from spacy_nedard.linking.batch import Batch
from spacy_nedard.linking.thesis.entities import Entities, make_queries
from spacy_nedard.linking.thesis.search import Search
from spacy_nedard.linking.thesis.senses import SenseModel
from spacy_nedard.training.stages import Workspace
from spacy_nedard.training.thesis.entities import learn_entities
from spacy_nedard.training.thesis.sensegram import Senses
from spacy_nedard.training.thesis.senses import write_senses
from spacy_nedard.training.thesis.settings import ThesisSettings
from spacy_nedard.training.thesis.word_vectors import WordVectors

SETTINGS = ThesisSettings()
SENSES_PER_WORD = 4
CLASSES = 10_000
BLOCK = 100_000

random = np.random.default_rng(0)
spellings = map("".join, islice(product(string.ascii_lowercase, repeat=6), SETTINGS.vocabulary))
WORDS = pa.array([form for word in spellings for form in (word, word.title())])
WORDS = WORDS[: SETTINGS.vocabulary]


def phrases(count: int, mean_words: float) -> pa.Array:
    offsets = offsets_of(1 + random.poisson(mean_words - 1, count))
    ranks = (len(WORDS) ** random.random(offsets[-1])).astype(int) - 1
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype("i4"), WORDS.take(ranks)), " ")


def make_senses(folder: Path) -> None:
    owners = np.repeat(np.arange(SETTINGS.sense_vocabulary), SENSES_PER_WORD)
    words, senses = (
        random.standard_normal((len(rows), SETTINGS.width), np.float32) for rows in (WORDS, owners)
    )
    vectors = WordVectors(WORDS.to_pylist(), words)
    write_senses(folder, vectors, Senses(owners, senses), [], fill=True)


def make_entities(folder: Path, count: int) -> None:
    def block(size: int) -> pa.Table:
        empty, offsets = pa.repeat("", size), np.arange(size + 1, dtype="i4")
        parents = pa.ListArray.from_arrays(offsets, random.integers(CLASSES, size=size))
        texts = {"label": phrases(size, 2.4), "description": phrases(size, 8), "context": empty}
        facts = {"links": np.zeros(size), "types": empty}
        return pa.table({**texts, **facts, "instance_of": parents, "subclass_of": parents})

    classes = pa.table({"qid": np.arange(CLASSES), "label": phrases(CLASSES, 2)})
    pq.write_table(classes, folder / "classes.parquet")
    with pq.ParquetWriter(folder / "entities.parquet", block(1).schema) as writer:
        for start in range(0, count, BLOCK):
            writer.write_table(block(min(BLOCK, count - start)))


def megabytes(folder: Path) -> str:
    return f"{sum(file.stat().st_size for file in folder.glob('*.npy')) / 1e6:,.0f} MB"


def search_speed(model: SenseModel, averaged: bool, mentions: int) -> float:
    names, contexts = phrases(mentions, 2.4).to_pylist(), phrases(mentions, 8).to_pylist()
    texts = [f"{name} {context}" for name, context in zip(names, contexts, strict=True)]
    batch = Batch.of(texts, [[(0, len(name))] for name in names])
    search = Search(Entities.read(model, averaged))
    search.closest(model.vectors[:1].copy())
    began = time.process_time()
    search.closest(make_queries(model, batch, averaged).vectors)
    return mentions / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entities", type=int, default=5_000_000)
    parser.add_argument("--mentions", type=int, default=256)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        stage = Workspace(Path(scratch)).stage
        senses = stage("senses", make_senses)
        entities = stage("entities", make_entities, arguments.entities)
        began = time.process_time()
        learnt = stage("learnt", learn_entities, senses, entities, SETTINGS)
        print(f"{arguments.entities:,} entities learnt in {time.process_time() - began:.0f} s")
        print(f"On disk: entities {megabytes(learnt.path)}, sense model {megabytes(senses.path)}")
        model = SenseModel(Store.draft([senses.path, learnt.path]), character_table())
        for name, averaged in (("v1", False), ("v2", True)):
            speed = search_speed(model, averaged, arguments.mentions)
            print(f"{name} over all entities: {speed:,.0f} mentions a second")


if __name__ == "__main__":
    main()
