"""Decides what the entities are, and which one each title and link leads to."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import NedardError
from ..index.records import ALIAS, BOLD, ENTITY_FIELDS, LABEL, LISTED, REDIRECT, TITLE
from ..index.writer import strings_writer
from .corpus import page_files
from .database import Budget, Database, add_view, blocks, open_database, save_columns, save_query
from .parse import ITEMS, PAGE_PROPS, PAGE_TABLE, PAGES
from .stages import Stage
from .supplied import SUPPLIED

MAX_REDIRECT_HOPS = 5
FOLD_SHARE = 0.15


@dataclass(frozen=True)
class Sources:
    """Parsed inputs. A stage whose input was not given is empty."""

    pages: Stage
    items: Stage
    properties: Stage
    page_table: Stage
    supplied: Stage
    dbname: str
    partial: bool
    qids_only: bool


def resolve_entities(folder: Path, sources: Sources, fold_articles: int, *, budget: Budget) -> None:
    """Write the entities' strings and look-up tables, and for later stages:

    - `entities.parquet`, in the order of the index, and `classes.parquet`;
    - `links.parquet`: the links in the articles' text, in order, after each article's own entity;
    - `names.parquet`: every other pair of a name and an entity.
    """
    with open_database(folder, budget) as database:
        _add_pages(database, page_files(sources.pages))
        add_view(database, "items", sources.items.path.glob("*/*.parquet"), ITEMS)
        add_view(database, "properties", sources.properties.path.glob("*.parquet"), PAGE_PROPS)
        add_view(database, "page_table", sources.page_table.path.glob("*.parquet"), PAGE_TABLE)
        add_view(database, "supplied", sources.supplied.path.glob("*.parquet"), SUPPLIED)
        _gather_links(database, fold_articles)
        _resolve_titles(database, sources)
        _number_entities(database)
        _check(database, sources)
        _save_evidence(database, folder)
        _save_index_tables(database, folder)


def _add_pages(database: Database, files: list[Path]) -> None:
    """The view `pages`, where each page also has its shard and its row there."""
    if files:
        pages = database.read_parquet(
            [str(file) for file in files],
            filename=True,
            file_row_number=True,
            hive_partitioning=False,
        )
        shard, row = "regexp_extract(filename, '([0-9]+).parquet$', 1)::INTEGER", "file_row_number"
    else:
        pages, shard, row = database.from_arrow(PAGES.empty_table()), "0", "0"
    pages.select(f"*, {shard} AS shard, {row} AS text_row").create_view("pages")


def _count(database: Database, rows: str) -> int:
    return database.sql(f"SELECT count(*) FROM {rows}").fetchall()[0][0]


def _gather_links(database: Database, fold_articles: int) -> None:
    share = min(FOLD_SHARE, fold_articles / max(_count(database, "pages WHERE text <> ''"), 1))
    database.execute(
        f"""
        CREATE MACRO in_fold(title) AS string_key(title) % 1000000 < {int(share * 1e6)};
        CREATE VIEW articles AS FROM pages WHERE redirect IS NULL;
        CREATE VIEW all_links AS
            SELECT title, unnest(link_target || side_target) AS target FROM articles;
        CREATE TABLE targets AS
            SELECT target AS title, count(*) AS links, bool_and(in_fold(title)) AS held_out
            FROM all_links GROUP BY target;
        """
    )


def _resolve_titles(database: Database, sources: Sources) -> None:
    """Make `subjects`, the titles that are entities, and `leads`, from any title to its ID."""
    database.execute(
        """
        CREATE TABLE redirects AS
            SELECT title, min(redirect) AS target FROM pages WHERE redirect IS NOT NULL
                AND title NOT IN (SELECT title FROM articles) GROUP BY title;
        CREATE VIEW page_ids AS
            SELECT id AS page, title FROM articles
            UNION SELECT page, title FROM page_table WHERE NOT is_redirect;
        """
    )
    for _ in range(MAX_REDIRECT_HOPS.bit_length()):
        database.execute(
            """
            CREATE OR REPLACE TABLE redirects AS
                SELECT a.title, coalesce(b.target, a.target) AS target
                FROM redirects a LEFT JOIN redirects b ON a.target = b.title
            """
        )
    database.execute(
        """
        CREATE TABLE subjects AS
        WITH facts AS (
            SELECT title, disambiguation AS excluded, description AS lead,
                text <> '' AS has_article,
                len(list_filter(categories, lambda c: regexp_matches(
                    c, '^Living people$|^[0-9]+s? (births|deaths)$'))) > 0 AS born,
                false AS held_out
            FROM articles
            UNION ALL BY NAME
            SELECT title, qid, internal AS excluded, description, false AS held_out
            FROM items WHERE title IS NOT NULL
            UNION ALL BY NAME
            SELECT title, qid AS page_qid, disambiguation AS excluded, description AS short,
                false AS held_out
            FROM page_ids LEFT JOIN properties USING (page)
            UNION ALL BY NAME
            SELECT title, held_out FROM targets WHERE $partial
            UNION ALL BY NAME
            SELECT target AS title, false AS held_out FROM redirects WHERE $partial
        )
        SELECT title, coalesce('Q' || coalesce(min(qid), min(page_qid)),
                $dbname || ':' || replace(title, ' ', '_')) AS id,
            coalesce(min(qid), min(page_qid)) AS qid,
            coalesce(min(description), min(short), min(nullif(lead, ''))) AS description,
            coalesce(bool_or(has_article), false) AS has_article, bool_or(born) AS born,
            bool_and(held_out) AS held_out
        FROM facts ANTI JOIN redirects USING (title) GROUP BY title
        HAVING NOT coalesce(bool_or(excluded), false) AND NOT title LIKE '% (disambiguation)'
            AND NOT ($qids_only AND coalesce(min(qid), min(page_qid)) IS NULL)
        """,
        {"partial": sources.partial, "dbname": sources.dbname, "qids_only": sources.qids_only},
    )
    database.execute(
        """
        CREATE TABLE leads AS
            SELECT title, id, false AS is_redirect FROM subjects
            UNION ALL
            SELECT r.title, id, true FROM redirects r JOIN subjects s ON r.target = s.title
        """
    )


def _number_entities(database: Database) -> None:
    """The most linked come first, so that those in most use share memory pages."""
    database.execute(
        """
        CREATE TABLE entities AS
        WITH facts AS (
            FROM subjects
            UNION ALL BY NAME
            SELECT id, links FROM targets JOIN leads USING (title)
            UNION ALL BY NAME
            SELECT id, label AS own_label, description AS own_description, context, types, url,
                links, false AS held_out,
                try_cast(regexp_extract(id, '^Q([0-9]+)$', 1) AS BIGINT) AS qid
            FROM supplied
        ), merged AS (
            SELECT id, min(qid) AS qid, min(title) AS title, min(own_label) AS own_label,
                coalesce(min(own_description), min(description)) AS description,
                string_agg(context, ' ' ORDER BY context) AS context, min(types) AS types,
                min(url) AS url, round(coalesce(sum(links), 0), 2)::DOUBLE AS links,
                coalesce(bool_or(has_article), false) AS has_article, bool_or(born) AS born,
                bool_and(held_out) AS held_out
            FROM facts GROUP BY id
        )
        SELECT (row_number() OVER (ORDER BY links DESC, m.title, id) - 1)::INTEGER AS entity, id,
            coalesce(own_label, label, regexp_replace(m.title, ' \\([^()]*\\)$', ''), id) AS label,
            coalesce(m.description, '') AS description, coalesce(context, '') AS context,
            coalesce(m.title, '') AS title, coalesce(url, '') AS url,
            coalesce(types, array_to_string(list_transform(instance_of, lambda q: 'Q' || q), '|'),
                '') AS types,
            coalesce(instance_of, []) AS instance_of, coalesce(subclass_of, []) AS subclass_of,
            links, has_article, coalesce(born, false) AS born, held_out, m.qid
        FROM merged m
        LEFT JOIN (SELECT DISTINCT ON (qid) * FROM items ORDER BY qid, title) i USING (qid);
        CREATE TABLE titles AS
            SELECT l.title, entity, is_redirect FROM leads l JOIN entities USING (id);
        DROP TABLE leads; DROP TABLE redirects;
        """
    )


def _check(database: Database, sources: Sources) -> None:
    if page_files(sources.pages):
        if not _count(database, "targets"):
            raise NedardError(
                "The Wikipedia dump has no links between articles, so there is nothing to learn "
                "from. Use a pages-articles dump, not a stub or an abstract dump."
            )
        if not _count(database, "targets JOIN titles USING (title)"):
            raise NedardError(
                "No link in the Wikipedia dump leads to a page that it holds. "
                "If the dump is only a part of its wiki, pass --partial."
            )
    if not _count(database, "entities"):
        raise NedardError("The inputs hold no entities. Check that they are the right files.")


def _save_evidence(database: Database, folder: Path) -> None:
    save_query(database, "FROM entities ORDER BY entity", folder / "entities.parquet")
    save_query(
        database,
        """
        SELECT qid, coalesce(label, title, '') AS label, coalesce(description, '') AS description
        FROM items
        WHERE qid IN (SELECT unnest(instance_of || subclass_of) FROM entities)
        ORDER BY qid
        """,
        folder / "classes.parquet",
    )
    save_query(
        database,
        """
        WITH links AS (
            SELECT shard, text_row, title, unnest(link_start) AS start, unnest(link_end) AS "end",
                unnest(link_target) AS target
            FROM articles WHERE NOT disambiguation
            UNION ALL SELECT shard, text_row, title, -1, -1, title FROM articles WHERE text <> ''
        )
        SELECT shard, text_row AS text, start, "end", entity, in_fold(l.title) AS held_out
        FROM links l JOIN titles t ON l.target = t.title ORDER BY shard, text_row, start
        """,
        folder / "links.parquet",
    )
    save_query(
        database,
        f"""
        WITH side AS (
            SELECT title, unnest(side_anchor) AS name, unnest(side_target) AS target
            FROM articles WHERE NOT disambiguation
        ), listed AS (
            SELECT title, regexp_replace(title, ' \\([^()]*\\)$', '') AS name,
                unnest(link_target) AS target
            FROM articles WHERE disambiguation
        )
        SELECT name, entity, 0 AS kinds, 1.0::DOUBLE AS links, in_fold(s.title) AS held_out
        FROM side s JOIN titles t ON s.target = t.title
        UNION ALL
        SELECT name, entity, {LISTED}, 0, false FROM listed l JOIN titles t ON l.target = t.title
        WHERE contains(lower(target), lower(name)) OR name = upper(name)
        UNION ALL
        SELECT t.title, entity, if(is_redirect, {REDIRECT}, {TITLE}), 0, held_out
        FROM titles t JOIN entities USING (entity)
        UNION ALL
        SELECT unnest(bold), entity, {BOLD}, 0, in_fold(title)
        FROM articles JOIN titles USING (title)
        UNION ALL
        SELECT i.label, entity, {LABEL}, 0, false FROM items i JOIN entities USING (qid)
        WHERE i.label IS NOT NULL
        UNION ALL
        SELECT unnest(aliases), entity, {ALIAS}, 0, false FROM items JOIN entities USING (qid)
        UNION ALL
        SELECT name, entity, kinds, s.links, false FROM supplied s JOIN entities USING (id)
        """,
        folder / "names.parquet",
    )


def _save_index_tables(database: Database, folder: Path) -> None:
    with ExitStack() as stack:
        appends = [
            stack.enter_context(strings_writer(folder, f"entities.{name}"))
            for name in ENTITY_FIELDS
        ]
        query = f"SELECT {', '.join(ENTITY_FIELDS)} FROM entities ORDER BY entity"
        for block in blocks(database, query):
            for append, column in zip(appends, block.columns, strict=True):
                append(column)
    for name, rows in {
        "ids": "id AS text, entity FROM entities",
        "titles": "title AS text, entity FROM titles",
        "articles": "title AS text, 0 AS entity FROM articles WHERE text <> ''",
    }.items():
        query = f'SELECT string_key(text) AS keys, entity AS "values" FROM (SELECT {rows})'
        save_columns(database, query, folder, name, keys=np.int64, values=np.int32)
    query = "SELECT unnest(subclass_of) AS parents, qid AS children FROM items"
    save_columns(database, query, folder, "classes", parents=np.int64, children=np.int64)
