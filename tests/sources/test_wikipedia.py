import pytest

from spacy_nedard.errors import NedardError
from spacy_nedard.sources import compressed, wikipedia
from spacy_nedard.sources.wikipedia import Page, read_pages, read_parts, read_shared_site, read_site
from spacy_nedard.sources.wikitext import parse


def page(number, text="Text", namespace=0, extra=""):
    return (
        f"<page><title>P{number}</title><ns>{namespace}</ns><id>{number}</id>{extra}"
        f"<revision><id>99</id><text>{text}</text></revision></page>"
    )


def dump(*pages, dbname="dewiki"):
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="de"><siteinfo>'
        f'<dbname>{dbname}</dbname><namespaces><namespace key="6">Datei</namespace></namespaces>'
        f"</siteinfo>{''.join(pages)}</mediawiki>"
    )


@pytest.fixture
def save(tmp_path):
    def save(text, name="dump.xml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("chunk_bytes", [7, 1 << 18])
def test_pages(save, monkeypatch, chunk_bytes):
    monkeypatch.setattr(compressed, "CHUNK_BYTES", chunk_bytes)
    path = save(
        dump(
            page(1, "Köln &amp; Bonn", extra="<revision><text>Old</text></revision>"),
            page(2, namespace=6),
            page(3, "", extra='<redirect title="P1"/>'),
            page(4, "#redirect: [[P1|x]]"),
            page(5, "#Item [[P1]]"),
        )
    )
    site = read_site(path)
    assert (site.dbname, site.language, site.namespaces) == ("dewiki", "de", ((6, "Datei"),))
    first, *others = read_pages(path)
    assert first == Page(1, "P1", None, "Köln & Bonn")
    assert [(each.id, each.redirect) for each in others] == [(3, "P1"), (4, "P1"), (5, None)]


def test_bulgarian_dump_in_utf16():
    from gensim.test.utils import datapath

    path = datapath("bgwiki-latest-pages-articles-shortened.xml.bz2")
    site = read_site(path)
    [only] = read_pages(path)
    article = parse(only.wikitext, site, only.title)
    assert (site.dbname, site.language) == ("bgwiki", "bg")
    assert "календар" in article.description
    assert article.link_target
    assert article.categories


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty or not a MediaWiki"),
        ('[\n{"id": "Q1"}\n]', "empty or not a MediaWiki"),
        ('<?xml version="1.0" encoding="nonsense"?><a/>', "empty or not a MediaWiki"),
        ("<html><body>404</body></html>", "not MediaWiki's"),
        (f"<mediawiki>{page(1)}</mediawiki>", "no <siteinfo>"),
        (dump(page(1), page(2))[:-30], "cut off"),
        (dump(page("x")), "<id> of 'Px'"),
        (dump(page(1, namespace=6)), "no articles"),
    ],
)
def test_bad_files_are_named(save, text, message):
    paths = [save(text)]
    with pytest.raises(NedardError, match=message) as error:
        read_shared_site(paths)
        list(read_parts(paths))
    assert "dump.xml" in str(error.value)


def test_parts_that_do_not_belong_together(save):
    first = save(dump(page(1), page(5000)), "1.xml")
    with pytest.raises(NedardError, match="from dewiki, but .*2.xml' is from frwiki"):
        read_shared_site([first, save(dump(page(2), dbname="frwiki"), "2.xml")])
    with pytest.raises(NedardError, match="each part once"):
        read_shared_site([first, first])
    with pytest.raises(NedardError, match="Page 5000 .* an earlier part"):
        list(read_parts([first, save(dump(page(2), page(5000)), "3.xml")]))


def test_a_huge_page_is_refused(save, monkeypatch):
    monkeypatch.setattr(wikipedia, "MAX_RECORD_BYTES", 300_000)
    assert len(list(read_pages(save(dump(*(page(n, "x" * 9999) for n in range(99))))))) == 99
    with pytest.raises(NedardError, match="edit histories"):
        list(read_pages(save(dump(page(1, "x" * 999_999)))))
