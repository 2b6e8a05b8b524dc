"""Downloads the files that an index of a wiki is built from."""

import errno
import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from tqdm import tqdm

from ..errors import NedardError
from ..files import landing
from .dump_listing import check_file_name, find_dump
from .transfer import Client, RemoteFile

DEFAULT_SERVER = "https://dumps.wikimedia.org"
MAX_CONNECTIONS = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dump:
    """A dump on disk. `date` is YYYYMMDD, and `wikipedia` is in the order of page IDs."""

    wiki: str
    date: str
    wikipedia: list[Path]
    page_props: Path


@dataclass(frozen=True)
class _DumpFile:
    """dump.json. It holds names and no paths, so that the folder can be moved."""

    wiki: str
    date: str
    wikipedia: list[str]
    page_props: str


def download_wiki(
    wiki: str,
    folder: Path,
    *,
    mirror: str | None = None,
    date: str | None = None,
    family: str = "auto",
    contact: str | None = None,
    backoff: float = 2.0,
) -> Dump:
    """Put the newest finished dump of `wiki`, or that of `date`, in `folder`, with a dump.json.

    `family` is "classic", "export" or "auto". `mirror` and `contact` (an email address or URL for
    the User-Agent) default to `NEDARD_MIRROR` and `NEDARD_CONTACT`. `backoff` is the first wait
    after a failure, in seconds. A second call fetches only what is missing.
    """
    folder = Path(folder)
    server = mirror or os.environ.get("NEDARD_MIRROR") or DEFAULT_SERVER
    client = Client(contact or os.environ.get("NEDARD_CONTACT"), backoff)
    listing = find_dump(client, server, wiki, date, family)
    files = [*listing.wikipedia, listing.page_props]
    size = _in_units(sum(file.size for file in files))
    logger.info("%s of %s: %d files, %s, in '%s'.", wiki, listing.date, len(files), size, folder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".download.lock", timeout=0):
            missing = [file for file in files if not file.is_at(folder / file.name)]
            _check_space(missing, folder)
            _fetch_all(client, missing, folder)
            names = [file.name for file in listing.wikipedia]
            record = _DumpFile(wiki, listing.date, names, listing.page_props.name)
            with landing(folder / "dump.json") as draft:
                draft.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
            return read_dump(folder)
    except Timeout:
        raise NedardError(
            f"Another download into '{folder}' is running. Wait for it to finish."
        ) from None


def read_dump(folder: Path) -> Dump:
    """The dump that the last finished download put in `folder`."""
    folder = Path(folder)
    path = folder / "dump.json"
    remedy = f"Run `nedard download WIKI --output {folder}`."
    try:
        record = msgspec.json.decode(path.read_bytes(), type=_DumpFile)
    except (FileNotFoundError, NotADirectoryError):
        raise NedardError(f"No finished download in '{folder}'. {remedy}") from None
    except msgspec.DecodeError as error:
        raise NedardError(f"'{path}' is damaged: {error}. {remedy}") from None
    names = [*record.wikipedia, record.page_props]
    paths = [folder / check_file_name(name, path) for name in names]
    for file in paths:
        if not file.is_file():
            raise NedardError(f"'{file}' is missing. {remedy}")
    return Dump(record.wiki, record.date, paths[:-1], paths[-1])


def _check_space(files: list[RemoteFile], folder: Path) -> None:
    needed = sum(max(file.size - file.bytes_held(folder), 0) for file in files)
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise NedardError(
            f"The download needs {_in_units(needed)} in '{folder}', but only {_in_units(free)} are "
            "free. Free some space, or choose a folder on another disk."
        )


def _fetch_all(client: Client, files: list[RemoteFile], folder: Path) -> None:
    with (
        tqdm(
            desc="Downloading",
            total=sum(file.size for file in files),
            initial=sum(file.bytes_held(folder) for file in files),
            unit="B",
            unit_scale=True,
            disable=None,
            delay=1,
            leave=False,
        ) as bar,
        ThreadPoolExecutor(MAX_CONNECTIONS) as pool,
    ):
        try:
            fetches = [pool.submit(client.fetch, file, folder, bar.update) for file in files]
            for fetch in as_completed(fetches):
                fetch.result()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise NedardError(
                f"The disk of '{folder}' is full. Free some space and run this again: it goes on "
                "where it stopped."
            ) from error
        finally:
            client.stopped.set()


def _in_units(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
