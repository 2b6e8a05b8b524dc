"""Turns the `index` setting into a directory, building the starter index when it is first used."""

import atexit
import hashlib
import logging
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from .about import __version__
from .errors import NedardError
from .files import data_folder, landed

STARTER = "starter"
STARTER_TABLES = Path(__file__).parent / "data" / "starter"

logger = logging.getLogger("spacy_nedard")


def named_index(name: str) -> Path:
    return data_folder() / "indexes" / name


def locate_index(index: str | Path) -> Path:
    """A directory that holds an index wins over a built index of the same name."""
    path = Path(index).expanduser()
    if (landed(path) / "manifest.json").is_file():
        return path
    if str(index) == STARTER:
        return _starter(data_folder())
    if str(index) == path.name and landed(named_index(path.name)).is_dir():
        return named_index(path.name)
    return path


def _starter(home: Path) -> Path:
    data = b"".join(file.read_bytes() for file in sorted(STARTER_TABLES.parent.glob("*/*.*")))
    name = f"{STARTER}-{__version__}-{hashlib.sha256(data).hexdigest()[:8]}"
    path = home / "indexes" / name
    if not (path / "manifest.json").is_file():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.parent / f".{name}.lock"):
                _build_starter(path)
        except OSError:  # The data folder is read-only.
            path = _temporary_folder() / name
            _build_starter(path)
    return path


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="spacy_nedard-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _build_starter(path: Path) -> None:
    if (path / "manifest.json").is_file():
        return
    tempfile.TemporaryFile(dir=path.parent).close()
    logger.warning(
        "Building the starter index, once, in %s. That can take a minute. It is a demonstration "
        "that knows about 1,100 well-known entities. For real work, run `nedard build simplewiki` "
        '(or enwiki) and pass --index simplewiki, or config={"index": "simplewiki"} in spaCy.',
        path,
    )
    command = [sys.executable, "-m", "spacy_nedard.training.starter", str(path)]
    finished = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if finished.returncode:
        raise NedardError(f"The starter index could not be built:\n{finished.stderr[-2000:]}")
