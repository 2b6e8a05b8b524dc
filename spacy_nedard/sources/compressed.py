"""Read a dump's bytes, whether it is `.bz2`, `.gz` or plain."""

import atexit
import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import indexed_bzip2

from ..errors import NedardError

BZIP2_THREADS = 4  # More would outrun the one thread that reads their output.
CHUNK_BYTES = 1 << 18
MAX_RECORD_BYTES = 1 << 27  # Wikimedia caps a page or an entity at a few megabytes.


def read_chunks(path: Path) -> Iterator[bytes]:
    """Yield the decompressed bytes of a file, piece by piece."""
    with open_dump(path) as stream:
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Yield each decompressed line with its number, counted from 1."""
    with open_dump(path) as stream:
        for number, line in enumerate(iter(partial(stream.readline, MAX_RECORD_BYTES), b""), 1):
            if len(line) == MAX_RECORD_BYTES:
                raise NedardError(
                    f"Line {number} of '{path}' is longer than {MAX_RECORD_BYTES >> 20} MB, "
                    "as no line of a Wikimedia dump is. Check that this is the right file."
                )
            yield number, line if number > 1 else line.removeprefix(codecs.BOM_UTF8)


@contextmanager
def open_dump(path: Path) -> Iterator[Any]:
    suffix = Path(path).suffix.lower()
    try:
        file = open(path, "rb", CHUNK_BYTES)  # noqa: SIM115
    except OSError as error:
        raise NedardError(f"Cannot open '{path}': {error.strerror}. Check the path.") from error
    stream: Any = file
    try:
        if suffix == ".bz2":
            stream = indexed_bzip2.open(str(path), min(BZIP2_THREADS, os.cpu_count() or 1))
        elif suffix == ".gz":
            stream = io.BufferedReader(gzip.GzipFile(fileobj=file), CHUNK_BYTES)
        # Decoder threads that outlive the interpreter abort it, and a reader may be left half way.
        atexit.register(stream.close)
        yield stream
    except NedardError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error) as error:
        raise NedardError(
            f"'{path}' is cut off, damaged or not a {suffix} file ({error}). Download it again."
        ) from error
    finally:
        atexit.unregister(stream.close)
        stream.close()
        file.close()
