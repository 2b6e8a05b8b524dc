import shutil
import threading
from types import SimpleNamespace

import pytest
from filelock import FileLock
from mock_wikimedia import MockWikimedia, classic_dump, content_export
from typer.testing import CliRunner

from spacy_nedard.cli.app import app
from spacy_nedard.errors import NedardError
from spacy_nedard.sources import transfer
from spacy_nedard.sources.download import download_wiki, read_dump

ARTICLES = bytes(range(256)) * 40
XML = "xwiki-20260101-pages-articles-multistream.xml.bz2"


@pytest.fixture
def server(monkeypatch):
    with MockWikimedia(classic_dump("xwiki", "20260101", [ARTICLES], b"props")) as server:
        monkeypatch.setenv("NEDARD_MIRROR", server.url)
        monkeypatch.delenv("NEDARD_CONTACT", raising=False)
        yield server


@pytest.fixture
def download(server, tmp_path):
    return lambda **options: download_wiki(
        "xwiki", tmp_path, mirror=server.url, backoff=0, **options
    )


def ranges(server):
    return [request.headers["Range"] for request in server.gets(XML)]


def test_download_and_read_back_from_a_moved_folder(server, tmp_path):
    dump = download_wiki("xwiki", tmp_path / "a", mirror=server.url)
    assert dump == read_dump(tmp_path / "a")
    dump = read_dump((tmp_path / "a").rename(tmp_path / "b"))
    assert (dump.wiki, dump.date, dump.wikipedia) == ("xwiki", "20260101", [tmp_path / "b" / XML])
    assert (dump.wikipedia[0].read_bytes(), dump.page_props.read_bytes()) == (ARTICLES, b"props")


def test_export(server, download):
    server.files |= content_export("xwiki", "2026-02-01", [b"one", b"two"])
    assert [path.read_bytes() for path in download().wikipedia] == [b"one", b"two"]


def test_only_missing_or_damaged_files_are_fetched_again(server, download):
    download().page_props.write_bytes(b"prOps")
    assert download().page_props.read_bytes() == b"props"
    assert (len(server.gets(XML)), len(server.gets("page_props"))) == (1, 2)


@pytest.mark.parametrize(
    "faults, expected",
    [
        ([429, 503], [None, None, None]),
        (["half"], [None, "bytes=5120-"]),
        (["half", "no range"], [None, "bytes=5120-"]),
        (["half", "corrupt"], [None, "bytes=5120-", None]),
        (["gzip header"], [None]),
        (["half"] * 8, [None, *(f"bytes={10240 - (10240 >> n)}-" for n in range(1, 9))]),
    ],
)
def test_passing_faults(server, download, faults, expected):
    server.fail(XML, *faults)
    assert download().wikipedia[0].read_bytes() == ARTICLES
    assert ranges(server) == expected


def test_lasting_faults_install_nothing_and_a_new_run_resumes(server, download, tmp_path):
    for faults, message in [
        ([403], "403.*--contact"),
        ([404], "404.*--mirror"),
        (["corrupt", "corrupt"], "wrong sha1 checksum"),
        (["half", *[503] * 5], "6 attempts: HTTP 503.*run this again"),
    ]:
        server.fail(XML, *faults)
        with pytest.raises(NedardError, match=message):
            download()
        assert not (tmp_path / XML).exists()
        with pytest.raises(NedardError, match="No finished download"):
            read_dump(tmp_path)
    assert download().wikipedia[0].read_bytes() == ARTICLES
    assert ranges(server)[-1] == "bytes=5120-"
    assert not list(tmp_path.glob("*.part"))


def test_failed_update_keeps_the_old_dump(server, download, tmp_path):
    old = download()
    server.files |= classic_dump("xwiki", "20260201", [b"new"], b"props")
    server.fail("20260201-pages", 403)
    with pytest.raises(NedardError, match="403"):
        download()
    assert read_dump(tmp_path) == old


@pytest.mark.parametrize("held, expected", [(ARTICLES, []), (ARTICLES + b"x", [None])], ids="=>")
def test_partial_file_of_full_length(server, download, tmp_path, held, expected):
    (tmp_path / f"{XML}.part").write_bytes(held)
    assert download().wikipedia[0].read_bytes() == ARTICLES
    assert ranges(server) == expected


@pytest.mark.parametrize("header, expected", [("7", [7, 7, 8]), ("soon", [2, 4, 8])])
def test_waits_follow_retry_after(server, monkeypatch, header, expected):
    waits = []
    client = transfer.Client(None, backoff=2)
    monkeypatch.setattr(client.stopped, "wait", waits.append)
    server.retry_after = header
    server.fail("/xwiki/", 429, 429, 503)
    assert "20260101" in client.text(f"{server.url}/xwiki/")
    assert waits == expected


def test_long_retry_after_is_not_sat_out(server, download):
    server.retry_after = "Fri, 01 Jan 2100 00:00:00 GMT"
    server.fail(XML, 429)
    with pytest.raises(NedardError, match="asks for a pause"):
        download()
    assert len(server.gets(XML)) == 1


def test_user_agent(server, download):
    download(contact="me@example.org")
    [agent] = {request.headers["User-Agent"] for request in server.requests}
    assert agent.startswith("spacy_nedard/") and " (me@example.org) requests/" in agent
    with pytest.raises(NedardError, match="one line"):
        download(contact="me\r\nHost: x")


def test_three_connections(server, download):
    server.files = classic_dump("xwiki", "20260101", [ARTICLES] * 6, b"props")
    three, waiting, counts = threading.Barrier(3, timeout=20), set(), []

    def hold(path):
        if ".xml" in path:
            waiting.add(path)
            three.wait()
            threading.Event().wait(0.05)
            counts.append(len(waiting))
            waiting.remove(path)

    server.before_reply = hold
    assert len(download().wikipedia) == 6
    assert max(counts) == 3


def test_free_space_is_checked_first_for_what_is_missing(server, download, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=6000))
    with pytest.raises(NedardError, match="needs 10.2kB .* only 6.00kB"):
        download()
    assert not server.gets(XML)
    (tmp_path / f"{XML}.part").write_bytes(ARTICLES[:5000])
    assert download().wikipedia[0].read_bytes() == ARTICLES


def test_one_download_at_a_time(download, tmp_path):
    with FileLock(tmp_path / ".download.lock"), pytest.raises(NedardError, match="Another"):
        download()


def test_read_dump_names_the_fault(download, tmp_path):
    download().page_props.unlink()
    with pytest.raises(NedardError, match="page_props.sql.gz' is missing"):
        read_dump(tmp_path)
    (tmp_path / "dump.json").write_text("{}")
    with pytest.raises(NedardError, match="is damaged"):
        read_dump(tmp_path)


def test_command_takes_its_defaults_from_the_environment(server, tmp_path, monkeypatch):
    monkeypatch.setenv("NEDARD_HOME", str(tmp_path))
    result = CliRunner().invoke(app, ["download", "xwiki"], catch_exceptions=False)
    dump = read_dump(tmp_path / "downloads")
    assert result.stdout.splitlines() == [str(dump.wikipedia[0]), str(dump.page_props)]
