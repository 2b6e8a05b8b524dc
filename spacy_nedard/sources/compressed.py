"""Open a dump, whatever its compression."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import indexed_bzip2

from ..errors import NedardError

BZIP2_THREADS = 4  # More would outrun the one thread that reads their output.


@contextmanager
def open_dump(path: Path) -> Iterator[BinaryIO]:
    """Yield the decompressed bytes of a `.bz2`, `.gz` or plain file."""
    suffix = Path(path).suffix.lower()
    try:
        if suffix == ".bz2":
            stream = indexed_bzip2.open(str(path), min(BZIP2_THREADS, os.cpu_count() or 1))
        elif suffix == ".gz":
            stream = io.BufferedReader(gzip.open(path), 1 << 20)
        else:
            stream = open(path, "rb")
        with stream:
            yield cast(BinaryIO, stream)
    except (OSError, EOFError, zlib.error) as error:
        raise NedardError(f"Cannot read '{path}': {error}.") from error
