"""Grow an index to the size of English Wikipedia's, and time linking with it. Linux only.

    python benchmarks/large_index.py build/sample build/large

Each entity becomes several in a row, and each name leads to all of them, so real text meets more
candidates, spread over the whole file. Further names have random keys, a number of candidates that
follows Zipf's law, and favour the first entities. The links that come out are not for use, and
the thesis's models are left out. The result takes about 7 GB.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from shutil import copyfile

import numpy as np
import pyarrow as pa
from speed import GENSIM_DATA, in_new_process

from spacy_nedard.files import landing
from spacy_nedard.index.index import Index
from spacy_nedard.index.records import CANDIDATE, MAX_CANDIDATES, NAME, PROFILE
from spacy_nedard.index.store import write_manifest
from spacy_nedard.index.tables import KeyTable, owners_of, ranges
from spacy_nedard.index.writer import array_writer, strings_writer

BLOCK = 1 << 18
KEY_RANGES = 32
ZIPF_EXPONENT = 3  # 1.4 candidates a name; the sample has 1.5.
SPEED_ROWS = ("given", "raw", "tweet", "start_up", "memory")

random = np.random.default_rng(0)


def origins(base: Index, copies: int) -> Iterator[np.ndarray]:
    """In blocks, the row of `base` that each new entity is a copy of."""
    size = len(base) * copies
    return (np.arange(at, min(at + BLOCK, size)) // copies for at in range(0, size, BLOCK))


def write_entities(folder: Path, base: Index, copies: int) -> None:
    with array_writer(folder / "profiles.npy", PROFILE) as append:
        for rows in origins(base, copies):
            profiles = base.store["profiles"].take(rows)
            profiles["neighbours"] = np.maximum(profiles["neighbours"] * copies, -1)
            append(profiles)
    for name, strings in base.fields.items():
        column = pa.LargeStringArray.from_buffers(
            len(strings), pa.py_buffer(strings.offsets), pa.py_buffer(strings.data)
        )
        with strings_writer(folder, f"entities.{name}") as append_strings:
            for rows in origins(base, copies):
                append_strings(column.take(rows))
    for table in ("ids", "titles"):  # The further keys only take up room.
        keys = base.store[f"{table}.keys"]
        keys = np.append(keys, random.integers(keys.max(), size=len(keys) * (copies - 1)))
        order = np.argsort(keys)
        np.save(folder / f"{table}.keys.npy", keys[order])
        values = base.store[f"{table}.values"].take(order, mode="wrap")
        np.save(folder / f"{table}.values.npy", values * np.int32(copies))


def real_names(base: Index, names: np.ndarray, copies: int) -> tuple[np.ndarray, np.ndarray]:
    """The names again, where copy n of a candidate has 1 / n ** 2 of its links."""
    grown = names.copy()
    counts = names["count"].astype(np.int64)
    grown["count"] = np.minimum(counts * copies, MAX_CANDIDATES)
    offsets, places = ranges(np.zeros(len(names), np.int64), grown["count"])
    owners = owners_of(offsets)
    copy, rank = np.divmod(places, counts[owners])
    candidates = base.store["candidates"].take(names["first"][owners] + rank)
    candidates["entity"] = candidates["entity"] * copies + copy
    candidates["links"] /= (copy + 1) ** 2
    return grown, candidates


def made_up_names(base: Index, keys: np.ndarray, entities: int) -> tuple[np.ndarray, np.ndarray]:
    names = np.resize(base.names.records[: len(keys)], len(keys))
    names["key"] = keys
    names["count"] = np.minimum(random.zipf(ZIPF_EXPONENT, len(keys)), MAX_CANDIDATES)
    total = int(names["count"].sum())
    candidates = np.resize(base.store["candidates"][:total], total)
    candidates["entity"] = entities * random.random(total) ** 2
    return names, candidates


def write_names(folder: Path, base: Index, copies: int, count: int) -> None:
    records, written = base.names.records, 0
    edges = [-(2**63) + (2**64 - 1) * part // KEY_RANGES for part in range(KEY_RANGES + 1)]
    further = max(count - len(records), 0) // KEY_RANGES
    with (
        array_writer(folder / "names.npy", NAME) as append_names,
        array_writer(folder / "candidates.npy", CANDIDATE) as append_candidates,
    ):
        for low, high in pairwise(edges):
            real = real_names(
                base, records[slice(*records["key"].searchsorted([low, high]))], copies
            )
            keys = random.integers(low, high, further)
            made_up = made_up_names(base, keys, len(base) * copies)
            names, candidates = map(np.concatenate, zip(real, made_up, strict=True))
            order = np.argsort(names["key"])
            firsts = names["count"].cumsum(dtype=np.int64) - names["count"]
            names = names.take(order)
            offsets, places = ranges(firsts[order], names["count"])
            names["first"] = offsets[:-1] + written
            append_names(names)
            append_candidates(candidates.take(places))
            written += len(places)
    np.save(folder / "names.buckets.npy", KeyTable.of(np.load(folder / "names.npy", "r")).buckets)


def grow(source: Path, target: Path, entities: int, names: int) -> None:
    base = Index.open(source)
    copies = max(round(entities / len(base)), 1)
    with landing(target) as draft:
        draft.mkdir()
        write_entities(draft, base, copies)
        write_names(draft, base, copies, names)
        for file in source.glob("*.npy"):
            if not file.name.startswith("thesis.") and not (draft / file.name).exists():
                copyfile(file, draft / file.name)
        facts = {name: base.store.manifest[name] for name in ("language", "article_url")}
        write_manifest(draft, facts)


def time_warm(path: Path) -> None:
    index = Index.open(path)
    print(
        f"\n{len(index):,} entities, {len(index.names.records):,} names, "
        f"{len(index.store['candidates']):,} candidates, {index.store.size / 1e9:.1f} GB\n",
        flush=True,
    )
    index.store.verify()  # Reads it into the page cache.
    command = [sys.executable, Path(__file__).with_name("speed.py"), "--index", path]
    subprocess.run([*command, "--rows", *SPEED_ROWS], check=True)


COLD = """
import sys, time, psutil, spacy
nlp = spacy.blank("en")
docs = list(nlp.pipe(sys.stdin))
began, read = time.monotonic(), psutil.Process().io_counters().read_bytes
nlp.add_pipe("nedard_linker", config={"index": sys.argv[1]})
for number, doc in enumerate(docs, 1):
    nlp(doc)
    if number in (1, len(docs)):
        print(time.monotonic() - began, (psutil.Process().io_counters().read_bytes - read) / 1e6)
"""


def time_cold(index: Path) -> None:
    """Drop the index from the page cache, and link the Lee corpus by the clock."""
    for path in index.glob("*.npy"):
        with path.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    texts = (GENSIM_DATA / "lee_background.cor").read_text("utf-8")
    figures = in_new_process(COLD, index, stdin=texts)
    print("| cold: opening and the first story | {:.1f} s, {:,.0f} MB read |".format(*figures[:2]))
    print("| cold: opening and all 300 stories | {:.1f} s, {:,.0f} MB read |".format(*figures[2:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path, help="an index built from a dump")
    parser.add_argument("target", type=Path, help="made, unless it exists")
    parser.add_argument("--entities", type=int, default=7_000_000)
    parser.add_argument("--names", type=int, default=30_000_000)
    options = parser.parse_args()
    if not options.target.exists():
        grow(options.source, options.target, options.entities, options.names)
    for path in (options.source, options.target):
        time_warm(path)
    time_cold(options.target)


if __name__ == "__main__":
    main()
