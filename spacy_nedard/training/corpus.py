"""Reads the articles of a build back, with the entities that they mention."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..index.index import Index
from ..index.store import Store
from ..index.tables import offsets_of
from ..linking.batch import Batch
from ..linking.text import Texts
from .database import BLOCK_ROWS, to_records
from .stages import Stage

LABEL = np.dtype(
    [
        ("text", np.int32),  # Row of the shard.
        ("start", np.int32),  # In that text.
        ("end", np.int32),
        ("entity", np.int32),
        ("linked", np.bool_),  # False for a weak label: an unlinked mention that we inferred.
        ("held_out", np.bool_),  # Its article is in the fold that rankers are trained on.
    ]
)


@dataclass(frozen=True)
class Shard:
    """Articles, and their LABEL records in the order of the text."""

    texts: list[str]
    labels: np.ndarray

    def where(self, wanted: np.ndarray) -> "Shard":
        """The labels under the mask `wanted`, and only the texts that have one."""
        labels = self.labels[wanted]
        rows, labels["text"] = np.unique(labels["text"], return_inverse=True)
        return Shard([self.texts[row] for row in rows], labels)

    def batch(self) -> Batch:
        """A batch with one mention for each label."""
        texts, labels = Texts.of(self.texts), self.labels
        offsets = offsets_of(np.bincount(labels["text"], minlength=len(texts)))
        shift = texts.offsets[labels["text"]]
        hints = np.zeros(len(labels), np.int8)
        return Batch(texts, offsets, labels["start"] + shift, labels["end"] + shift, hints)


def page_files(pages: Stage) -> list[Path]:
    return sorted(pages.path.glob("pages-*.parquet"))


def read_texts(file: Path) -> list[str]:
    """The text of each page of a shard; empty for a redirect."""
    return pq.read_table(file, columns=["text"])["text"].fill_null("").to_pylist()


def read_links(entities: Stage, file: Path) -> np.ndarray:
    """A shard's links as LABEL records. One that starts at -1 gives its article's own entity."""
    shard = int(file.stem.rpartition("-")[2])
    table = pq.read_table(entities.path / "links.parquet", filters=[("shard", "=", shard)])
    links = to_records(table, LABEL)
    links["linked"] = links["start"] >= 0
    return links


def entity_blocks(
    entities: Stage, *columns: str, rows: int = BLOCK_ROWS
) -> Iterator[pa.RecordBatch]:
    """Some columns of the entities, in the order of the index."""
    with pq.ParquetFile(entities.path / "entities.parquet") as file:
        yield from file.iter_batches(rows, columns=list(columns))


def view(*stages: Stage) -> Index:
    """An index of what some stages have made so far."""
    return Index(Store.draft(stage.path for stage in stages))


def labels_file(labels: Path, file: Path) -> Path:
    return labels / "shards" / f"{file.stem}.npy"


def read_shards(pages: Stage, labels: Stage) -> Iterator[Shard]:
    for file in page_files(pages):
        yield Shard(read_texts(file), np.load(labels_file(labels.path, file)))
