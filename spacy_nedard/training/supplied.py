"""Entities and names that come from tables and not from dumps, as Parquet."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import NedardError
from ..index.records import ALIAS
from ..linking.own import DEFAULT_WEIGHT, stated_names
from ..sources.entities import EntityRecord, read_entities
from .database import BLOCK_ROWS

# One row is a name of an entity. The first of an entity's rows also describes it.
SUPPLIED = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "kinds": pa.int32(),
        "links": pa.float64(),
        "label": pa.string(),
        "description": pa.string(),
        "context": pa.string(),
        "types": pa.string(),
        "url": pa.string(),
    }
)
RELEVANCE_LINKS = 100  # The links that a relevance of 1 stands for.


def read_supplied(
    folder: Path, entities: list[Path], contexts: Path | None, candidates: Path | None
) -> None:
    rows = _rows(entities, contexts, candidates)
    with pq.ParquetWriter(folder / "supplied.parquet", SUPPLIED) as writer:
        while block := list(islice(rows, BLOCK_ROWS)):
            writer.write_table(pa.Table.from_pylist(block, SUPPLIED))


def _rows(
    entities: list[Path], contexts: Path | None, candidates: Path | None
) -> Iterator[dict[str, Any]]:
    sources: dict[str, Path] = {}
    for table in entities:
        for record in read_entities(table):
            if record.id in sources:
                raise NedardError(
                    f"The id {record.id!r} is in both '{sources[record.id]}' and '{table}'. "
                    "Give each entity one row."
                )
            sources[record.id] = table
            yield from _entity_rows(record, DEFAULT_WEIGHT)
    if contexts:
        from ..sources.qlever import read_contexts

        for entry in read_contexts(contexts):
            yield from _entity_rows(EntityRecord(entry.id, entry.label, context=entry.context), 0)
    if candidates:
        from ..sources.candidate_table import read_candidate_table

        for row in read_candidate_table(candidates):
            links = row.relevance * RELEVANCE_LINKS
            label = row.title.replace("_", " ")
            yield {"id": row.id, "name": row.name, "kinds": ALIAS, "links": links, "label": label}


def _entity_rows(record: EntityRecord, default_links: float) -> Iterator[dict[str, Any]]:
    facts = {
        "label": record.name,
        "description": record.description or None,
        "context": record.context or None,
        "types": "|".join(record.types) or None,
        "url": record.url or None,
    }
    for name in stated_names(record, 0):
        links = default_links if name.links is None else name.links
        yield {"id": record.id, "name": name.text, "kinds": name.kinds, "links": links, **facts}
        facts = {}
