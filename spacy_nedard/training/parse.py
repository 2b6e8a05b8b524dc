"""The first stage of a build: dumps become Parquet tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from ..files import landing
from ..progress import track
from ..sources import sql, wikidata, wikipedia, wikitext
from ..sources.titles import Site, article_title
from ..workers import Pool

Record = TypeVar("Record")

SHARD_SIZE = 16_000_000  # Characters of wikitext or bytes of JSON.
PAGE_OVERHEAD = 200  # Counted for each page, so that a shard of redirects is bounded too.
ROW_GROUP_ROWS = 200_000

_STRINGS = pa.list_(pa.string())
PAGES = pa.schema(
    {
        "id": pa.int64(),
        "title": pa.string(),
        "redirect": pa.string(),
        "disambiguation": pa.bool_(),
        "text": pa.string(),
        "link_start": pa.list_(pa.int32()),
        "link_end": pa.list_(pa.int32()),
        "link_target": _STRINGS,
        "side_anchor": _STRINGS,
        "side_target": _STRINGS,
        "bold": _STRINGS,
        "description": pa.string(),
        "categories": _STRINGS,
    }
)
ITEMS = pa.schema(
    {
        "qid": pa.int64(),
        "title": pa.string(),
        "label": pa.string(),
        "description": pa.string(),
        "aliases": _STRINGS,
        "instance_of": pa.list_(pa.int64()),
        "subclass_of": pa.list_(pa.int64()),
        "internal": pa.bool_(),
    }
)
PAGE_PROPS = pa.schema(
    {
        "page": pa.int64(),
        "qid": pa.int64(),
        "description": pa.string(),
        "disambiguation": pa.bool_(),
    }
)
PAGE_TABLE = pa.schema({"page": pa.int64(), "title": pa.string(), "is_redirect": pa.bool_()})


def parse_wikipedia(paths: Sequence[Path], output: Path, pool: Pool) -> Site:
    """Write the articles and redirects of a dump's parts to `output/pages-*.parquet`, in order.

    `output` is replaced whole. The shards do not depend on the pool.
    """
    site = wikipedia.read_shared_site(paths)
    batches = _batch(
        track(wikipedia.read_parts(paths), "Reading Wikipedia", unit=" pages"),
        lambda page: len(page.wikitext) + PAGE_OVERHEAD,
        SHARD_SIZE,
    )
    _write_shards(pool.map(partial(_pages_shard, site), batches), output, "pages")
    return site


def parse_wikidata(
    path: Path, output: Path, site: Site, pool: Pool, *, unlinked: bool = False
) -> None:
    """Write classes and the items with a page on `site` to `output/items-*.parquet`.

    With `unlinked`, write every item. `output` is replaced whole.
    """
    lines = wikidata.read_wanted_lines(path, site, unlinked=unlinked)
    batches = _batch(
        track(lines, "Reading Wikidata", unit=" items"), lambda line: len(line[1]), SHARD_SIZE
    )
    _write_shards(pool.map(partial(_items_shard, path, site, unlinked), batches), output, "items")


def parse_page_props(path: Path, output_file: Path) -> None:
    """Write a row for each QID, short description and disambiguation flag.

    A page has up to three rows, each with one column set: group by `page` and take `max`.
    """
    _write_rows(sql.read_page_props(path), output_file, PAGE_PROPS)


def parse_page_table(path: Path, output_file: Path) -> None:
    """Write the ID, title and redirect flag of each page in the article namespace."""
    _write_rows(sql.read_page_table(path), output_file, PAGE_TABLE)


def _pages_shard(site: Site, pages: list[wikipedia.Page]) -> bytes:
    rows = []
    for page in pages:
        title = article_title(page.title, site) or page.title
        if page.redirect is None:
            redirect, article = None, wikitext.parse(page.wikitext, site, title)
        else:
            redirect, article = article_title(page.redirect, site), wikitext.Article()
        if redirect != "":  # A redirect out of the articles leads to no entity.
            rows.append({"id": page.id, "title": title, "redirect": redirect, **vars(article)})
    return _to_parquet(pa.Table.from_pylist(rows, PAGES))


def _items_shard(path: Path, site: Site, unlinked: bool, lines: list[tuple[int, bytes]]) -> bytes:
    items = (wikidata.parse_item(path, *line, site, unlinked=unlinked) for line in lines)
    return _to_parquet(_to_table([item for item in items if item], ITEMS))


def _batch(
    records: Iterable[Record], size: Callable[[Record], int], limit: int
) -> Iterator[list[Record]]:
    """Group records until their sizes reach `limit`. No records give one empty batch."""
    batch: list[Record] = []
    total = 0
    for record in records:
        if total >= limit:
            yield batch
            batch, total = [], 0
        batch.append(record)
        total += size(record)
    yield batch


def _to_table(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table([[row[column] for row in rows] for column in range(len(schema))], schema=schema)


def _to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def _write_shards(shards: Iterable[bytes], output: Path, name: str) -> None:
    with landing(output) as draft:
        draft.mkdir()
        for number, shard in enumerate(shards):
            (draft / f"{name}-{number:05}.parquet").write_bytes(shard)


def _write_rows(rows: Iterable[tuple[Any, ...]], output_file: Path, schema: pa.Schema) -> None:
    rows = track(rows, "Reading SQL", unit=" rows")
    with landing(output_file) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as file:
        for batch in _batch(rows, lambda row: 1, ROW_GROUP_ROWS):
            file.write_table(_to_table(batch, schema))
