import bz2
import os
import signal

import pyarrow.parquet as pq
import pytest

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.titles import Site
from spacy_nedard.training import parse
from spacy_nedard.workers import Pool, open_pool


@pytest.fixture
def dump(tmp_path, monkeypatch):
    monkeypatch.setattr(parse, "SHARD_SIZE", 2000)
    redirects = {1: '<redirect title="page_0#Top"/>', 2: '<redirect title="Help:Pages"/>'}
    pages = "".join(
        f"<page><title>Page {n}</title><ns>0</ns><id>{n}</id>{redirects.get(n, '')}<revision>"
        f"<text>'''Page {n}''' precedes [[page {n + 1}]].</text></revision></page>"
        for n in range(200)
    )
    xml = f"<mediawiki><siteinfo><dbname>enwiki</dbname></siteinfo>{pages}</mediawiki>"
    (tmp_path / "dump.xml.bz2").write_bytes(bz2.compress(xml.encode()))
    return tmp_path / "dump.xml.bz2"


def shards(dump, name, pool):
    parse.parse_wikipedia([dump], dump.parent / name, pool)
    return {path.name: path.read_bytes() for path in (dump.parent / name).iterdir()}


def test_pages(dump, tmp_path):
    assert parse.parse_wikipedia([dump], tmp_path / "out", Pool()).dbname == "enwiki"
    article, redirect, *others = pq.read_table(tmp_path / "out").to_pylist()
    assert article["text"] == article["description"] == "Page 0 precedes page 1."
    assert [article[f"link_{key}"] for key in ("start", "end", "target")] == [
        [16],
        [22],
        ["Page 1"],
    ]
    assert (article["redirect"], redirect["redirect"], redirect["text"]) == (None, "Page 0", "")
    assert [row["id"] for row in others] == list(range(3, 200))


def test_shards_do_not_depend_on_the_workers(dump):
    expected = shards(dump, "one", Pool())
    assert len(expected) > 10
    with open_pool(2) as pool:
        assert shards(dump, "two", pool) == expected


def test_a_dask_worker_may_be_killed_midway(dump):
    distributed = pytest.importorskip("distributed")
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **on_loopback
        ) as cluster,
        open_pool(1, cluster.scheduler_address) as pool,
    ):
        submitted = []

        def submit(function, item):
            submitted.append(pool.submit(function, item))
            if len(submitted) == 10:  # Kill a worker that holds a result which `map` still needs.
                submitted[-1].result()
                [holder] = submitted[-1].client.who_has(submitted[-1:])[submitted[-1].key]
                os.kill(submitted[-1].client.run(os.getpid)[holder], signal.SIGKILL)
            return submitted[-1]

        assert shards(dump, "dask", Pool(pool.workers, submit)) == shards(dump, "local", Pool())
        assert len(submitted) > 10


def test_a_failure_leaves_the_old_output(dump, tmp_path):
    before = shards(dump, "out", Pool())
    (tmp_path / "cut.xml").write_bytes(bz2.decompress(dump.read_bytes())[:-50])
    with pytest.raises(NedardError, match="cut off"):
        parse.parse_wikipedia([tmp_path / "cut.xml"], tmp_path / "out", Pool())
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


@pytest.mark.parametrize(("dbname", "titles"), [("enwiki", ["Earth"]), ("dewiki", [])])
def test_items(tmp_path, dbname, titles):
    (tmp_path / "a.json").write_text('{"id":"Q2","sitelinks":{"enwiki":{"title":"Earth"}}}')
    parse.parse_wikidata(tmp_path / "a.json", tmp_path / "out", Site(dbname), Pool())
    assert pq.read_table(tmp_path / "out/items-00000.parquet")["title"].to_pylist() == titles


def test_sql_tables(tmp_path):
    source, output = tmp_path / "a.sql", tmp_path / "a.parquet"
    source.write_text("INSERT INTO `page_props` VALUES (1,'wikibase_item','Q2',NULL);")
    parse.parse_page_props(source, output)
    assert pq.read_table(output).to_pylist() == [
        {"page": 1, "qid": 2, "description": None, "disambiguation": False}
    ]
    source.write_text("INSERT INTO `page` VALUES (1,0,'A_b',1);")
    parse.parse_page_table(source, output)
    assert pq.read_table(output).to_pylist() == [{"page": 1, "title": "A b", "is_redirect": True}]
