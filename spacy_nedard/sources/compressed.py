"""Read a dump's bytes, whether it is `.bz2`, `.gz`, `.xz` or plain."""

import atexit
import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import indexed_bzip2

from ..errors import NedardError

BZIP2_THREADS = 4  # More would outrun the one thread that reads their output.
CHUNK_BYTES = 1 << 18
MAX_RECORD_BYTES = 1 << 27  # Wikimedia caps a page or an entity at a few megabytes.
SUFFIXES = (".bz2", ".gz", ".xz")

_SIGNATURES: dict[bytes, Any] = {
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
}
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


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
        elif suffix == ".xz":
            stream = lzma.open(file)  # noqa: SIM115
        # Decoder threads that outlive the interpreter abort it, and a reader may be left half way.
        atexit.register(stream.close)
        yield stream
    except NedardError:
        raise
    except _DAMAGE as error:
        raise NedardError(
            f"'{path}' is cut off, damaged or not a {suffix} file ({error}). Download it again."
        ) from error
    finally:
        atexit.unregister(stream.close)
        stream.close()
        file.close()


@contextmanager
def open_stream(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """Decompress a buffered stream, such as standard input, if its first bytes call for it."""
    start = stream.peek(16) if hasattr(stream, "peek") else b""
    opener = next((opener for mark, opener in _SIGNATURES.items() if re.match(mark, start)), None)
    if opener is None:
        yield stream
        return
    try:
        with opener(stream) as unpacked:
            yield unpacked
    except _DAMAGE as error:
        raise NedardError(f"'{name}' is cut off or damaged ({error}). Check its source.") from error
