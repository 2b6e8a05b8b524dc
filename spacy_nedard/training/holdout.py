"""Leaves articles out of a build, so that they can be evaluated on."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..index.index import string_key
from ..sources.wikipedia import read_pages
from .corpus import page_files
from .stages import Stage

_IDENTITY = ("id", "title", "redirect", "disambiguation")


def is_held_out(title: str, one_in: int) -> bool:
    """Whether `--hold-out one_in` leaves this article out."""
    return one_in > 0 and (string_key(title) >> 20) % one_in == 0


def leave_out(folder: Path, pages: Stage, one_in: int, dumps: list[Path]) -> None:
    """Copy `pages`. An article that is left out stays as a link target, with nothing in it."""
    titles = {page.title for dump in dumps for page in read_pages(dump)}
    for file in page_files(pages):
        table = pq.read_table(file)
        rows = [
            {name: row[name] for name in _IDENTITY} | _empty(table.schema)
            if row["title"] in titles or is_held_out(row["title"], one_in)
            else row
            for row in table.to_pylist()
        ]
        pq.write_table(
            pa.Table.from_pylist(rows, table.schema), folder / file.name, compression="zstd"
        )


def _empty(schema: pa.Schema) -> dict[str, object]:
    return {
        field.name: [] if pa.types.is_list(field.type) else ""
        for field in schema
        if field.name not in _IDENTITY
    }
