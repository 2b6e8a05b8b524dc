"""Where indexes live, and writes that land whole or not at all."""

import errno
import glob
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from .errors import NedardError

_COPY_BYTES = 16 << 20  # Linux caches large writes in large pages, which are quick to map.
_ABANDONED_SECONDS = 24 * 3600  # A younger draft may be that of a writer that still runs.


def data_folder() -> Path:
    """The folder of named indexes and downloads: `NEDARD_HOME`, or the user's data folder."""
    return Path(os.environ.get("NEDARD_HOME") or user_data_path("spacy_nedard", appauthor=False))


@contextmanager
def landing(target: Path) -> Iterator[Path]:
    """Yield an unused path beside `target`, and rename what was written there to `target`.

    It may be a file or a directory. Nothing is rewritten in place, so a failure leaves the old
    `target` whole, and a process that has mapped its files goes on reading them.
    """
    target = Path(target).resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(target)
        yield draft
        if draft.is_dir() and target.is_dir():
            _remove(_set_aside(target))
            target.rename(_set_aside(target))
        draft.replace(target)
        _remove(_set_aside(target))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise NedardError(
                f"The disk is full while writing '{target}'. Free some space and run this again."
            ) from error
        raise
    finally:
        _remove(draft)


def landed(target: Path) -> Path:
    """`target`, or its old copy if a writer is, or was killed, between its two renames."""
    if not target.exists() and _set_aside(target.resolve()).exists():
        return _set_aside(target.resolve())
    return target


def copy_for_mapping(source: Path, target: Path) -> None:
    with source.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy, _COPY_BYTES)


def _remove_abandoned_drafts(target: Path) -> None:
    """A writer that is killed leaves its draft, which may be as large as an index."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.draft"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(draft)


def _set_aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.replaced")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()
