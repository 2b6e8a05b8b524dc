"""The files of an index: `.npy` arrays, and a manifest that vouches for them."""

import hashlib
import io
import json
import math
import mmap
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from ..errors import NedardError
from ..files import landed, landing

FORMAT = 1
MANIFEST = "manifest.json"
EVALUATION = "evaluation.json"
_EDGE = 4096
_LARGE_PAGE_BYTES = 512 << 20  # The start of a file, which is most used, is read in large pieces.
_REMEDY = "Copy the index again, or rebuild it with `nedard build`."
_parsing_header = threading.Lock()  # NumPy uses `ast`, which Python 3.11 breaks between threads.

Buffer = bytes | mmap.mmap


class Store:
    """Read-only arrays by name. Every file is mapped at once, so later renames do not matter."""

    def __init__(
        self,
        manifest: dict[str, Any],
        files: Mapping[str, Buffer],
        path: Path | None,
        evaluation: bytes = b"",
    ) -> None:
        self.manifest = manifest
        self.path = path
        self._evaluation = evaluation
        self._files = files
        self._arrays: dict[str, np.ndarray] = {}
        for name, promised in manifest["files"].items():
            size = len(files[name])
            if size != promised["size"]:
                raise self._fault(name, f"has {size:,} bytes, not {promised['size']:,}")
            if _edge_digest(files[name]) != promised["edges"]:
                raise self._fault(name, "is damaged or belongs to another index")

    @classmethod
    def open(cls, path: Path) -> "Store":
        path = path.absolute()
        folder = landed(path)
        if not (folder / MANIFEST).is_file():
            raise NedardError(
                f"No index at '{path}'. Build one with `nedard build simplewiki`, "
                f"or pass the folder that holds {MANIFEST}."
            )
        manifest = _parse_manifest((folder / MANIFEST).read_bytes(), folder / MANIFEST)
        for name in manifest["files"]:
            if not (folder / name).is_file():
                raise NedardError(f"The index file '{folder / name}' is missing. {_REMEDY}")
        files = {name: _map(folder / name) for name in manifest["files"]}
        measured = folder / EVALUATION
        return cls(manifest, files, path, measured.read_bytes() if measured.is_file() else b"")

    @classmethod
    def draft(cls, folders: Iterable[Path]) -> "Store":
        """The arrays of a build in progress, unchecked. A later folder's replace an earlier's."""
        files = {path.name: _map(path) for folder in folders for path in folder.glob("*.npy")}
        return cls({"files": {}}, files, None)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Store":
        try:
            manifest, files, evaluation = srsly.msgpack_loads(data)
        except (ValueError, TypeError) as error:
            raise NedardError("These bytes are cut off, or do not hold an index.") from error
        return cls(_parse_manifest(manifest, MANIFEST), files, None, evaluation)

    @property
    def fingerprint(self) -> str:
        return self.manifest["fingerprint"]

    @property
    def size(self) -> int:
        """The bytes of all the arrays."""
        return sum(map(len, self._files.values()))

    @property
    def evaluation(self) -> dict[str, Any] | None:
        """What `nedard evaluate --save` measured, unless it is damaged or of another build."""
        try:
            saved = {"fingerprint": self.fingerprint, **srsly.json_loads(self._evaluation)}
            figures = [
                (int(result["mentions"]), float(method.get("accuracy") or 0))
                for result in saved["sets"].values()
                for method in result["methods"].values()
            ]
        except (ValueError, KeyError, TypeError, AttributeError):
            return None
        return saved if figures and saved["fingerprint"] == self.fingerprint else None

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._files

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            if name not in self:
                raise self._fault(f"{name}.npy", "is missing")
            self._arrays[name] = _view(self._files[f"{name}.npy"])
        return self._arrays[name]

    def verify(self) -> None:
        """Check every byte against the manifest."""
        for name, promised in self.manifest["files"].items():
            if hashlib.sha256(self._files[name]).hexdigest() != promised["sha256"]:
                raise self._fault(name, "is damaged")

    def save(self, path: Path) -> None:
        """Write what is mapped, which may no longer be what lies at `self.path`."""
        if self.path == path.absolute() and self._is_on_disk():
            return
        with landing(path) as draft:
            draft.mkdir()
            for name, content in self._files.items():
                (draft / name).write_bytes(content)
            if evaluation := self.evaluation:
                srsly.write_json(draft / EVALUATION, evaluation)
            srsly.write_json(draft / MANIFEST, self.manifest)

    def to_bytes(self) -> bytes:
        files = {name: memoryview(content) for name, content in self._files.items()}
        return srsly.msgpack_dumps([srsly.json_dumps(self.manifest), files, self._evaluation])

    def __reduce__(self) -> tuple[Any, ...]:
        if self._is_on_disk():
            return _reopen, (self.path, self.fingerprint)
        return Store.from_bytes, (self.to_bytes(),)

    def _is_on_disk(self) -> bool:
        try:
            return self.path is not None and Store.open(self.path).fingerprint == self.fingerprint
        except NedardError:
            return False

    def _fault(self, name: str, fault: str) -> NedardError:
        return NedardError(f"The index file '{(self.path or Path()) / name}' {fault}. {_REMEDY}")


def write_manifest(folder: Path, facts: Mapping[str, Any]) -> None:
    """Make an index of the arrays in `folder`."""
    files = {}
    for path in sorted(folder.glob("*.npy")):
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                digest.update(block)
        edges = _edge_digest(_map(path))
        size = path.stat().st_size
        files[path.name] = {"size": size, "edges": edges, "sha256": digest.hexdigest()}
    manifest = srsly.json_loads(srsly.json_dumps({"format": FORMAT, **facts, "files": files}))
    manifest["fingerprint"] = _fingerprint(manifest)
    srsly.write_json(folder / MANIFEST, {**manifest, "checksum": _checksum(manifest)})


def _checksum(manifest: Mapping[str, Any]) -> str:
    facts = {name: value for name, value in manifest.items() if name != "checksum"}
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


def _fingerprint(manifest: Mapping[str, Any]) -> str:
    digests = [(name, file["sha256"]) for name, file in sorted(manifest["files"].items())]
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:32]


def _parse_manifest(content: bytes | str, place: Path | str) -> dict[str, Any]:
    try:
        manifest = srsly.json_loads(content)
        newer = manifest["format"] > FORMAT
        whole = newer or (
            manifest["fingerprint"] == _fingerprint(manifest)
            and manifest.get("checksum") in (None, _checksum(manifest))
            and all(
                Path(name).name == name and {"size", "edges"} <= set(file)
                for name, file in manifest["files"].items()
            )
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        whole = False
    if not whole:
        raise NedardError(f"'{place}' is damaged, or is not the manifest of an index. {_REMEDY}")
    if newer:
        raise NedardError(
            f"'{place}' has index format {manifest['format']}, and this spacy_nedard reads "
            f"formats up to {FORMAT}. Upgrade spacy_nedard."
        )
    return manifest


def _reopen(path: Path, fingerprint: str) -> Store:
    store = Store.open(path)
    if store.fingerprint != fingerprint:
        raise NedardError(
            f"The index at '{path}' was replaced after this pipeline was pickled. "
            "Load the pipeline again; `nlp.to_disk` saves one with its index."
        )
    return store


def _map(path: Path) -> Buffer:
    if path.stat().st_size == 0:
        return b""
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(AttributeError, OSError):  # Only Linux has this, and it is only advice.
        mapped.madvise(mmap.MADV_HUGEPAGE, 0, _LARGE_PAGE_BYTES)
    return mapped


def _edge_digest(content: Buffer) -> str:
    """A digest of the start, middle and end: it tells files apart at a cost that never grows."""
    middle = len(content) // 2
    edges = content[:_EDGE] + content[middle : middle + _EDGE] + content[-_EDGE:]
    return hashlib.sha256(edges).hexdigest()[:16]


def _view(content: Buffer) -> np.ndarray:
    header = io.BytesIO(content[:_EDGE])
    np.lib.format.read_magic(header)
    with _parsing_header:
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(header)
    array = np.frombuffer(content, dtype, math.prod(shape), header.tell())
    return array.reshape(shape, order="F" if by_column else "C")
