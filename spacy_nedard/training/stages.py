"""Keeps each finished stage of a build, under a key made from its inputs and settings."""

import dataclasses
import hashlib
import logging
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..about import __version__
from ..files import landing

logger = logging.getLogger("spacy_nedard")


@dataclass(frozen=True)
class Stage:
    """A finished stage. The arrays directly in `path` are what it can give to an index."""

    path: Path
    key: str


class Workspace:
    """A folder of stages. One build at a time may use it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def stage(self, name: str, work: Callable[..., object], *inputs: Any, **means: Any) -> Stage:
        """Call `work(folder, *inputs, **means)`, unless a run on equal `inputs` has finished.

        `inputs` decide the result: stages, files, dataclasses and plain values. `means`, such as
        a pool or a memory budget, must not.
        """
        key = hashlib.sha256(repr((__version__, name, _identify(inputs))).encode()).hexdigest()[:12]
        path = self.path / f"{name}-{key}"
        if path.is_dir():
            logger.info("%s: kept from an earlier run", name)
            return Stage(path, key)
        for leftover in self.path.glob(f".{name}-{'?' * len(key)}.*"):
            shutil.rmtree(leftover)
        began = time.monotonic()
        with landing(path) as draft:
            draft.mkdir()
            work(draft, *inputs, **means)
        logger.info("%s: done in %.0f s", name, time.monotonic() - began)
        for outdated in set(self.path.glob(f"{name}-{'?' * len(key)}")) - {path}:
            shutil.rmtree(outdated)
        return Stage(path, key)


def _identify(value: Any) -> Any:
    if isinstance(value, Stage):
        return value.key
    if isinstance(value, Path):
        status = value.stat()
        return str(value.resolve()), status.st_size, status.st_mtime_ns
    if dataclasses.is_dataclass(value):
        return _identify(vars(value))
    if isinstance(value, dict):
        return sorted((name, _identify(item)) for name, item in value.items())
    if isinstance(value, list | tuple):
        return [_identify(item) for item in value]
    return value
