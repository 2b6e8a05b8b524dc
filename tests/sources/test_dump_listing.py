import re

import pytest
from mock_wikimedia import MockWikimedia, classic_dump, content_export

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.dump_listing import find_dump
from spacy_nedard.sources.transfer import Client

STATUS = "/xwiki/20260201/dumpstatus.json"


def classic(date, parts=1, **options):
    return classic_dump("xwiki", date, [b"articles"] * parts, b"props", **options)


def export(date, parts=1, **options):
    return content_export("xwiki", date, [b"export"] * parts, **options)


def find(files, wiki="xwiki", date=None, family="auto", path=""):
    with MockWikimedia(files) as server:
        return find_dump(Client(None, 0), server.url + path, wiki, date, family)


@pytest.mark.parametrize(
    "newest",
    [
        classic("20260301", status="in-progress"),
        {"/xwiki/20260301/index.html": b""},
        {"/xwiki/20260301/dumpstatus.json": b'{"jobs": {'},
        export("2026-03-01", finished=False),
        export("2026-02-01"),
    ],
)
def test_newest_finished_dump_is_chosen(newest):
    listing = find(classic("20260101") | classic("20260201") | newest)
    assert listing.date == "20260201"
    assert [file.name for file in [*listing.wikipedia, listing.page_props]] == [
        "xwiki-20260201-pages-articles-multistream.xml.bz2",
        "xwiki-20260201-page_props.sql.gz",
    ]


def test_plain_articles_stand_in_for_multistream():
    [file] = find(classic("20260201", multistream=False)).wikipedia
    assert file.name == "xwiki-20260201-pages-articles.xml.bz2"


@pytest.mark.parametrize("family", ["classic", "export"])
def test_parts_come_in_page_order(family):
    listing = find(classic("20260201", 11) | export("2026-02-01", 11), family=family)
    firsts = [int(re.search(r"-p(\d+)p", file.name)[1]) for file in listing.wikipedia]
    assert firsts == list(range(100, 1200, 100))


@pytest.mark.parametrize("path", ["/mirror", "/mirror/dumps/"])
def test_newer_export_on_a_mirror_with_a_dumps_folder(path):
    dumps = classic("20260101") | classic("20260201", status="failed")
    files = {f"/mirror/dumps{name}": content for name, content in dumps.items()}
    files |= {f"/mirror{name}": content for name, content in export("2026-02-01").items()}
    listing = find(files, path=path)
    assert [(file.algorithm, file.size) for file in listing.wikipedia] == [("sha256", 6)]
    assert listing.page_props.name == "xwiki-20260201-page_props.sql.gz"


def test_export_falls_back_on_older_page_props():
    listing = find(classic("20251201") | classic("20260101") | export("2026-02-01"))
    assert (listing.date, listing.page_props.name[:14]) == ("20260201", "xwiki-20260101")


def test_forbidden_exports_leave_the_classic_dump():
    with MockWikimedia(classic("20260101") | export("2026-02-01")) as server:
        server.fail("/other/", 403)
        assert find_dump(Client(None, 0), server.url, "xwiki", None, "auto").date == "20260101"


@pytest.mark.parametrize("date", ["20260101", "2026-01-01"])
def test_date(date):
    files = classic("20260101") | classic("20260201") | export("2026-03-01")
    assert find(files, date=date).date == "20260101"


def test_checksums_come_from_their_own_file_if_the_status_has_none():
    files = classic("20260201")
    expected = find(files).page_props.checksum
    files[STATUS] = files[STATUS].replace(b'"sha1"', b'"other"')
    assert find(files).page_props.checksum == expected
    del files["/xwiki/20260201/xwiki-20260201-sha1sums.txt"]
    with pytest.raises(NedardError, match="no finished dump"):
        find(files)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"wiki": "ywiki"}, "lists no dumps of 'ywiki'"),
        ({"wiki": "../xwiki"}, "not the name of a wiki"),
        ({"date": "20250101"}, "dated 20250101.*are dated: 20260201"),
        ({"date": "../x"}, "YYYYMMDD"),
        ({"family": "export"}, "no finished dump of xwiki in the family export"),
        ({"family": "new"}, "one of: auto, classic, export"),
        ({"path": "/?x"}, "URL of a folder"),
    ],
)
def test_errors(options, message):
    with pytest.raises(NedardError, match=message):
        find(classic("20260201"), **options)


@pytest.mark.parametrize("family", ["classic", "export"])
@pytest.mark.parametrize("start", [b"../", b"/", b"a\\\\", b"C:"])
def test_listed_names_cannot_leave_the_folder(family, start):
    files = classic("20260201") | export("2026-02-01")
    files = {path: content.replace(b"xwiki-", start) for path, content in files.items()}
    with pytest.raises(NedardError, match="no plain file name"):
        find(files, family=family)
