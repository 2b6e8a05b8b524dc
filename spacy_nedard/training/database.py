"""DuckDB, which joins and aggregates within a memory budget by spilling to disk."""

import errno
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import NedardError
from ..index.writer import array_writer
from ..workers import Item, Pool, Result

Database = duckdb.DuckDBPyConnection
BLOCK_ROWS = 100_000


@dataclass(frozen=True)
class Budget:
    """What a build may use. It never changes the result."""

    workers: int
    memory: int  # Bytes.

    @property
    def threads(self) -> int:
        """Each needs up to a gigabyte, for a shard or for its part of a query."""
        return max(1, min(self.workers, self.memory >> 30))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """An ordered, lazy `map` over threads, for work in Numba, NumPy and Arrow."""
        with ThreadPoolExecutor(self.threads) as executor:
            pool = Pool(self.threads, executor.submit) if self.threads > 1 else Pool()
            yield from pool.map(function, items)


@contextmanager
def open_database(folder: Path, budget: Budget) -> Iterator[Database]:
    with TemporaryDirectory(dir=folder) as spill:
        settings = {
            "memory_limit": f"{budget.memory // 3}B",
            "threads": str(budget.threads),
            "temp_directory": spill,
            "preserve_insertion_order": "false",
        }
        try:
            with duckdb.connect(config={**settings}) as database:
                database.execute("SET enable_progress_bar = false")
                # The same hash as `index.string_key`.
                database.execute(
                    "CREATE MACRO string_key(text) AS ('0x' || md5(text)[:15])::BIGINT"
                )
                yield database
        except duckdb.OutOfMemoryException as error:
            raise NedardError(
                "The memory budget is too small for this input. Run the build again with a larger "
                "--memory; finished stages are kept."
            ) from error
        except duckdb.IOException as error:
            if "No space left" in str(error):
                raise OSError(errno.ENOSPC, str(error)) from error
            raise


def add_view(
    database: Database, name: str, files: Iterable[Path], schema: pa.Schema | None = None
) -> None:
    """Make Parquet files a view. With none, the view is empty and has `schema`."""
    if paths := [str(file) for file in files]:
        database.read_parquet(paths, hive_partitioning=False).create_view(name)
    else:
        assert schema is not None
        database.register(name, schema.empty_table())


def blocks(database: Database, query: str) -> Iterator[pa.RecordBatch]:
    yield from database.sql(query).to_arrow_reader(BLOCK_ROWS)


def save_query(database: Database, query: str, file: Path) -> None:
    """Write a query's rows to Parquet, in the query's order."""
    reader = database.sql(query).to_arrow_reader(BLOCK_ROWS)
    with pq.ParquetWriter(file, reader.schema, compression="zstd") as writer:
        for block in reader:
            writer.write_batch(block)


def save_columns(database: Database, query: str, folder: Path, name: str, **dtypes: type) -> None:
    """Write each column of a query as the array `name.column`."""
    database.execute(f"CREATE OR REPLACE TABLE saved AS {query}")
    order = ", ".join(f'"{column}"' for column in dtypes)
    for column, dtype in dtypes.items():
        with array_writer(folder / f"{name}.{column}.npy", dtype) as append:
            for block in blocks(database, f'SELECT "{column}" FROM saved ORDER BY {order}'):
                append(block[0].to_numpy())


def to_records(block: pa.RecordBatch, dtype: np.dtype) -> np.ndarray:
    """Records from the columns that are named like their fields."""
    records = np.zeros(len(block), dtype)
    for name in set(dtype.names or ()) & set(block.schema.names):
        records[name] = block[name].to_numpy(zero_copy_only=False)
    return records


def to_table(records: np.ndarray, **columns: np.ndarray) -> pa.Table:
    return pa.table({name: records[name] for name in records.dtype.names or ()} | columns)
