"""Polite HTTP: requests that wait and retry, and files that resume and are checked."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import TypeVar

import requests
import urllib3

from ..about import __version__
from ..errors import NedardError

Result = TypeVar("Result")

MAX_ATTEMPTS = 6
MAX_RETRY_AFTER_SECONDS = 900
TIMEOUT_SECONDS = 60

logger = logging.getLogger(__name__)

_CHUNK_BYTES = 1 << 18
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


@dataclass(frozen=True)
class RemoteFile:
    """A file on a server. `algorithm` is hashlib's name for the kind of `checksum`."""

    name: str
    url: str
    size: int
    algorithm: str
    checksum: str

    def is_at(self, path: Path) -> bool:
        """Whether `path` holds exactly this file."""
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        digest = hashlib.new(self.algorithm, usedforsecurity=False)
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
        return digest.hexdigest() == self.checksum.lower()

    def partial_path(self, folder: Path) -> Path:
        return folder / f"{self.name}.part"

    def bytes_held(self, folder: Path) -> int:
        """How much of this file an unfinished download has put in `folder`."""
        partial = self.partial_path(folder)
        return partial.stat().st_size if partial.exists() else 0


class NotFound(NedardError):
    """The server has nothing at a URL."""


class _Setback(Exception):
    """A failure that may pass, after `wait` seconds if the server says so."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class Client:
    """Makes one connection for each call, so it may be shared between threads.

    `backoff` is the first wait after a failure, in seconds. Each further one is twice as long.
    """

    def __init__(self, contact: str | None, backoff: float) -> None:
        if contact and not (contact.isascii() and contact.isprintable()):
            raise NedardError(f"The contact {contact!r} must be one line of ASCII text.")
        self.backoff = backoff
        self.stopped = Event()
        self.headers = {
            "User-Agent": f"spacy_nedard/{__version__} ({contact or 'dump downloader'}) "
            f"requests/{requests.__version__}",
            "Accept-Encoding": "identity",
        }

    def text(self, url: str) -> str:
        """The page at `url`, or "" if there is none."""
        try:
            return self._retry(url, lambda: self._request("GET", url).text)
        except NotFound:
            return ""

    def size(self, url: str) -> int:
        """The length of the file at `url`, in bytes."""
        with self._retry(url, lambda: self._request("HEAD", url)) as response:
            length = response.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise NedardError(f"The server gives no size for {url}. Choose another with --mirror.")
        return int(length)

    def fetch(self, file: RemoteFile, folder: Path, advance: Callable[[int], object]) -> None:
        """Put `file` in `folder`, under its name only once its checksum is right.

        `advance` gets each change in the number of bytes held.
        """
        partial = file.partial_path(folder)
        for _ in range(2):
            self._retry(
                file.url,
                lambda: self._append(file, folder, advance),
                progress=lambda: file.bytes_held(folder),
            )
            if file.is_at(partial):
                partial.replace(folder / file.name)
                return
            logger.warning("%s has the wrong checksum, and is discarded.", file.name)
            advance(-file.bytes_held(folder))
            partial.unlink(missing_ok=True)
        raise NedardError(
            f"{file.url} arrived twice with the wrong {file.algorithm} checksum. Try again later, "
            "or choose another server with --mirror or another dump with --date."
        )

    def _append(self, file: RemoteFile, folder: Path, advance: Callable[[int], object]) -> None:
        held = file.bytes_held(folder)
        if held >= file.size:
            return
        with self._request("GET", file.url, start=held) as response:
            resumed = response.headers.get("Content-Range", "").startswith(f"bytes {held}-")
            if not resumed:
                advance(-held)
                held = 0
            with file.partial_path(folder).open("ab" if resumed else "wb") as partial:
                # Some servers call a .gz file gzip-encoded. The checksum is of the packed bytes.
                for chunk in response.raw.stream(_CHUNK_BYTES, decode_content=False):
                    held += partial.write(chunk)
                    advance(len(chunk))
                    if held > file.size or self.stopped.is_set():
                        break
        if held < file.size:
            raise _Setback(f"got {held:,} of {file.size:,} bytes")

    def _request(self, method: str, url: str, start: int = 0) -> requests.Response:
        headers = {**self.headers, "Range": f"bytes={start}-"} if start else self.headers
        response = requests.request(
            method, url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS
        )
        if response.ok:
            return response
        response.close()
        status = f"HTTP {response.status_code} {response.reason}"
        if response.status_code in _PASSING_STATUSES:
            raise _Setback(status, _retry_after(response))
        if response.status_code == 403:
            raise NedardError(
                f"The server refused {url} ({status}). Wikimedia wants HTTPS and a way to reach "
                "you: pass your email address or URL with --contact (or NEDARD_CONTACT), or choose "
                "another server with --mirror."
            )
        raise (NotFound if response.status_code == 404 else NedardError)(
            f"Could not get {url} ({status}). Choose another server with --mirror or another dump "
            "with --date."
        )

    def _retry(
        self, url: str, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0
    ) -> Result:
        """Call `attempt` until it works. The count of failures restarts when `progress` grows."""
        failures, furthest = 0, progress()
        while not self.stopped.is_set():
            try:
                return attempt()
            except _Setback as error:
                setback = error
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                setback = _Setback(str(error))
            failures = 1 if progress() > furthest else failures + 1
            furthest = max(furthest, progress())
            if setback.wait > MAX_RETRY_AFTER_SECONDS:
                raise NedardError(
                    f"The server of {url} asks for a pause of {setback.wait / 60:.0f} minutes. "
                    "Run this again then, or choose another server with --mirror."
                )
            if failures == MAX_ATTEMPTS:
                raise NedardError(
                    f"Could not get {url} in {failures} attempts: {setback}. Check the network and "
                    "run this again: it goes on where it stopped."
                )
            if not self.stopped.is_set():
                wait = max(setback.wait, self.backoff * 2 ** (failures - 1))
                logger.info("%s: %s. Trying again in %.0f s.", url, setback, wait)
                self.stopped.wait(wait)
        raise NedardError(f"The download of {url} was stopped. Run this again to resume it.")


def _retry_after(response: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0
