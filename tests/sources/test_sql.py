import contextlib
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.sql import read_page_props, read_page_table

PROPS = (
    b"-- A dump\nINSERT INTO `page_props` VALUES (7,'wikibase_item','Q64',NULL),"
    b"(7,'blob','\xff),(\\0',-1.5e-3),(7,'wikibase-shortdesc','Germany\\'s capital',NULL);\n"
    b"INSERT INTO `page_props` VALUES\r\n(9,'disambiguation','',NULL);\r\n"
)
OLD_PAGE = b"""CREATE TABLE `page` (
  `page_id` int(8) NOT NULL,
  `page_namespace` int(11),
  `page_title` varbinary(255),
  `page_restrictions` tinyblob,
  `page_is_redirect` tinyint(1),
  PRIMARY KEY (`page_id`),
  KEY `name_title` (`page_namespace`,`page_title`)
) ENGINE=InnoDB;
INSERT INTO `page` VALUES (1,0,'New_York','',0),(2,4,'About','',0),(3,0,'NY','sysop',1);
"""


@pytest.fixture
def save(tmp_path):
    def save(content):
        (tmp_path / "table.sql").write_bytes(content)
        return tmp_path / "table.sql"

    return save


def test_page_props(save):
    assert list(read_page_props(save(PROPS))) == [
        (7, 64, None, False),
        (7, None, "Germany's capital", False),
        (9, None, None, True),
    ]


def test_columns_are_found_by_name(save):
    assert list(read_page_table(save(OLD_PAGE))) == [(1, "New York", False), (3, "NY", True)]
    named = b"INSERT INTO page_props (pp_value, pp_page, pp_propname) VALUES "
    assert list(read_page_props(save(named + b"('Q5', 1, 'wikibase_item');"))) == [
        (1, 5, None, False)
    ]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_page_props, OLD_PAGE, "table `page`, not `page_props`"),
        (read_page_table, PROPS, "table `page_props`, not `page`"),
        (read_page_props, b"", "empty or not an SQL dump"),
        (read_page_props, b"<mediawiki>\n", "empty or not an SQL dump"),
        (read_page_props, PROPS[:-10], "cut off or damaged in line 4"),
        (read_page_props, PROPS[:-3] + b",\n", "cut off at line 4"),
        (read_page_props, PROPS.replace(b"Q64", b"x"), "where a QID belongs"),
        (read_page_table, OLD_PAGE[:60], "cut off"),
        (read_page_table, OLD_PAGE.replace(b"page_title", b"x"), "no column `page_title`"),
        (read_page_table, OLD_PAGE.splitlines()[-1], "where a number belongs"),
    ],
)
def test_bad_files_are_named(save, read, content, message):
    with pytest.raises(NedardError, match=f"table.sql.*{message}"):
        list(read(save(content)))


@given(
    st.lists(st.text("a'\"\\(),;\n\r\0\x1aé"), min_size=1, max_size=5),
    st.sampled_from([",", ",\n"]),
)
def test_any_text_survives(save, texts, separator):
    escapes = str.maketrans(
        {a: "\\" + b for a, b in zip("'\"\\\n\r\0\x1a", "'\"\\nr0Z", strict=True)}
    )
    rows = separator.join(f"(1,'wikibase-shortdesc','{t.translate(escapes)}',NULL)" for t in texts)
    path = save(f"INSERT INTO `page_props` VALUES {rows};".encode())
    assert [row[2] for row in read_page_props(path)] == texts


@given(st.integers(0, len(OLD_PAGE)), st.integers(0, 20), st.binary(max_size=4))
def test_damage_gives_rows_or_a_clear_error(save, start, length, junk):
    with contextlib.suppress(NedardError):
        rows = list(read_page_table(save(OLD_PAGE[:start] + junk + OLD_PAGE[start + length :])))
        assert len(rows) <= 3


@pytest.mark.parametrize("start", [b"(1,0,'", b"(1,0,'a',0,"])
@pytest.mark.parametrize("piece", [b"(", b"'", b"\\", b"1,"])
def test_a_row_that_never_closes_is_refused_in_little_memory(save, start, piece):
    path = save(b"INSERT INTO `page` VALUES " + start + piece * 1_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(NedardError, match="cut off"):
            list(read_page_table(path))
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()


def test_more_columns_than_mysql_allows_are_refused(save):
    columns = ",".join(f"c{number}" for number in range(5000))
    with pytest.raises(NedardError, match="5,000 columns"):
        list(read_page_table(save(f"INSERT INTO `page` ({columns}) VALUES (1);".encode())))
