"""Writes arrays and string tables a block at a time, so that none has to fit in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike


@contextmanager
def array_writer(
    path: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()
) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that appends rows to the `.npy` file at `path`."""
    descriptor = np.lib.format.dtype_to_descr(np.dtype(dtype))
    length = 0

    def write_header() -> None:
        # NumPy pads the header so that the first axis can grow in place.
        header = {"descr": descriptor, "fortran_order": False, "shape": (length, *row_shape)}
        np.lib.format.write_array_header_1_0(file, header)

    def append(rows: np.ndarray) -> None:
        nonlocal length
        file.write(np.ascontiguousarray(rows, dtype).tobytes())
        length += len(rows)

    with path.open("wb") as file:
        write_header()
        yield append
        file.seek(0)
        write_header()


@contextmanager
def strings_writer(folder: Path, name: str) -> Iterator[Callable[[pa.Array | list[str]], None]]:
    """Yield a function that appends to the table that `Strings.read(store, name)` reads."""
    size = 0

    def append(strings: pa.Array | list[str]) -> None:
        nonlocal size
        column = pa.array(strings, pa.large_string()).cast(pa.large_string()).fill_null("")
        if len(column):
            _, offset_buffer, data = column.buffers()
            offsets = np.frombuffer(offset_buffer, np.int64)[column.offset :][: len(column) + 1]
            append_bytes(np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]])
            append_offsets(offsets[1:] - offsets[0] + size)
            size += offsets[-1] - offsets[0]

    with (
        array_writer(folder / f"{name}.bytes.npy", np.uint8) as append_bytes,
        array_writer(folder / f"{name}.offsets.npy", np.int64) as append_offsets,
    ):
        append_offsets(np.zeros(1))
        yield append
