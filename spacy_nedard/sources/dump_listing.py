"""Finds the newest finished dump of a wiki on Wikimedia's dump server or a mirror of it."""

import logging
import re
from dataclasses import dataclass, field

import msgspec

from ..errors import NedardError
from .transfer import Client, RemoteFile

FAMILIES = ("auto", "classic", "export")

logger = logging.getLogger(__name__)

# In order of preference. Multistream files and parts can be read in parallel.
_ARTICLE_JOBS = (
    "articlesmultistreamdump",
    "articlesmultistreamdumprecombine",
    "articlesdump",
    "articlesdumprecombine",
)
_WIKI_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_FILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,200}")
_DATE = r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}"
_DATE_LINK = re.compile(rf"""href=["']?(?:[^"'\s>]*/)?({_DATE})/?["'>]""", re.IGNORECASE)
_CHECKSUM_LINE = re.compile(r"^([0-9a-fA-F]+) [ *](?:\./)?(.+?)\r?$", re.MULTILINE)


@dataclass(frozen=True)
class Listing:
    """The files of one dump. `date` is YYYYMMDD, and `wikipedia` is in the order of page IDs."""

    date: str
    wikipedia: list[RemoteFile]
    page_props: RemoteFile


@dataclass(frozen=True)
class _ListedFile:
    size: int = 0
    sha1: str = ""


@dataclass(frozen=True)
class _Job:
    status: str = ""
    files: dict[str, _ListedFile] = field(default_factory=dict)


@dataclass(frozen=True)
class _DumpStatus:
    jobs: dict[str, _Job]


def check_file_name(name: str, origin: object) -> str:
    """Return `name`, which `origin` lists, unless it could point outside a folder."""
    if not _FILE_NAME.fullmatch(name):
        raise NedardError(
            f"{origin} lists {name!r}, which is no plain file name. Get the dump from another "
            "server, with --mirror."
        )
    return name


def find_dump(client: Client, server: str, wiki: str, date: str | None, family: str) -> Listing:
    """The newest finished dump of `wiki`, or that of `date`. The smaller classic one wins a tie."""
    _check_request(server, wiki, date, family)
    site = _Site(client, server, wiki)
    wanted = date and date.replace("-", "")
    classic = site.newest_classic(wanted) if family != "export" else None
    export = None
    if family != "classic":
        try:
            export = site.newest_export(wanted, after=classic.date if classic else "")
        except NedardError as error:
            if classic is None:
                raise
            logger.info("Could not look for a newer content export. %s", error)
    if listing := export or classic:
        return listing
    raise NedardError(
        f"{server} has no finished dump of {wiki}{f' dated {date}' if date else ''}"
        f"{f' in the family {family}' if family != 'auto' else ''}. Its dumps, finished or not, "
        f"are dated: {', '.join(site.dates)}. Try another --date, --family or --mirror."
    )


def _check_request(server: str, wiki: str, date: str | None, family: str) -> None:
    if not _WIKI_NAME.fullmatch(wiki):
        raise NedardError(f"{wiki!r} is not the name of a wiki, such as simplewiki or enwiki.")
    if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", server):
        raise NedardError(f"The mirror {server!r} must be the https:// or http:// URL of a folder.")
    if date and not re.fullmatch(_DATE, date):
        raise NedardError(f"The date {date!r} must be written YYYYMMDD or YYYY-MM-DD.")
    if family not in FAMILIES:
        raise NedardError(f"The family {family!r} must be one of: {', '.join(FAMILIES)}.")


class _Site:
    """One wiki's folders on one server."""

    def __init__(self, client: Client, server: str, wiki: str) -> None:
        self.client, self.wiki = client, wiki
        # Some mirrors keep the wikis in dumps/, beside other/. Either level may be named.
        root = server.rstrip("/").removesuffix("/dumps")
        self.exports_url = f"{root}/other/mediawiki_content_current/{wiki}"
        self.statuses: dict[str, dict[str, _Job]] = {}
        for url in dict.fromkeys([f"{server.rstrip('/')}/{wiki}", f"{root}/dumps/{wiki}"]):
            self.classic_url, self.dates = url, self.dates_in(url)
            if self.dates:
                return
        raise NedardError(
            f"{server} lists no dumps of '{wiki}'. Check the mirror, and the name: a Wikipedia's "
            "is its language code and 'wiki', such as enwiki or simplewiki."
        )

    def dates_in(self, url: str) -> list[str]:
        """The dated folders at `url` as YYYYMMDD, newest first."""
        folders = _DATE_LINK.findall(self.client.text(f"{url}/"))
        return sorted({folder.replace("-", "") for folder in folders}, reverse=True)

    def newest_classic(self, wanted: str | None) -> Listing | None:
        for date in self.dates:
            if wanted and date != wanted:
                continue
            for job in _ARTICLE_JOBS:
                articles = self.finished_files(date, job, ".xml")
                if articles and (page_props := self.page_props(date)):
                    return Listing(date, articles, page_props)
            logger.info("The classic dump of %s is not finished.", date)
        return None

    def newest_export(self, wanted: str | None, after: str) -> Listing | None:
        for date in self.dates_in(self.exports_url):
            if date <= after or (wanted and date != wanted):
                continue
            url = f"{self.exports_url}/{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2"
            articles = [
                RemoteFile(name, f"{url}/{name}", self.client.size(f"{url}/{name}"), "sha256", code)
                for name, code in self.checksums(f"{url}/SHA256SUMS").items()
                if name.endswith(".xml.bz2")
            ]
            # Exports have no tables. One from the same day or later knows all of their pages.
            later = sorted(other for other in self.dates if other >= date)
            earlier = [other for other in self.dates if other < date]
            for other in later + earlier if articles else []:
                if page_props := self.page_props(other):
                    return Listing(date, sorted(articles, key=_page_order), page_props)
        return None

    def page_props(self, date: str) -> RemoteFile | None:
        return next(iter(self.finished_files(date, "pagepropstable", "page_props.sql")), None)

    def finished_files(self, date: str, job_name: str, name_part: str) -> list[RemoteFile]:
        """The files with `name_part` in their names, if the job is done and all have checksums."""
        url = f"{self.classic_url}/{date}"
        job = self.jobs(date).get(job_name, _Job())
        listed = {name: file for name, file in job.files.items() if name_part in name}
        if job.status != "done":
            return []
        checksums = {check_file_name(name, url): file.sha1 for name, file in listed.items()}
        if not all(checksums.values()):
            checksums = self.checksums(f"{url}/{self.wiki}-{date}-sha1sums.txt")
        if not listed.keys() <= checksums.keys():
            return []
        files = []
        for name, file in listed.items():
            size = file.size or self.client.size(f"{url}/{name}")
            files.append(RemoteFile(name, f"{url}/{name}", size, "sha1", checksums[name]))
        return sorted(files, key=_page_order)

    def jobs(self, date: str) -> dict[str, _Job]:
        if date not in self.statuses:
            url = f"{self.classic_url}/{date}/dumpstatus.json"
            text = self.client.text(url) or '{"jobs": {}}'
            try:
                self.statuses[date] = msgspec.json.decode(text, type=_DumpStatus).jobs
            except msgspec.DecodeError as error:
                logger.warning("Passing over %s: %s.", url, error)
                self.statuses[date] = {}
        return self.statuses[date]

    def checksums(self, url: str) -> dict[str, str]:
        lines = _CHECKSUM_LINE.findall(self.client.text(url))
        return {check_file_name(name, url): checksum for checksum, name in lines}


def _page_order(file: RemoteFile) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", file.name)]
