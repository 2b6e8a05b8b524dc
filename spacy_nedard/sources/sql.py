"""Stream the `page` and `page_props` tables of a MediaWiki SQL dump."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from ..errors import NedardError
from .compressed import read_lines

# MySQL's limits on a table and on a BLOB. A pattern keeps some 200 bytes for each repetition.
_MAX_COLUMNS, _MAX_ESCAPES = 4096, 65_535
_VALUE = rb"(?:_binary )?'[^'\\]*(?:(?:\\.|'')[^'\\]*){0,%d}'|[\w.+-]+" % _MAX_ESCAPES
_STATEMENT = re.compile(
    rb"\s*(?:CREATE TABLE(?: IF NOT EXISTS)? `?(?P<created>\w+)`?"
    rb"|INSERT INTO `?(?P<filled>\w+)`? (?:\((?P<columns>[^()]*)\) )?VALUES)",
    re.IGNORECASE,
)
_COLUMN = re.compile(rb"(?:^|[(,])\s*`(\w+)` +\w")
_ESCAPE = re.compile(rb"\\(.)|''", re.DOTALL)
_ESCAPED = {None: b"'", b"0": b"\0", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"Z": b"\x1a"}
_QID = re.compile(r"[Qq]([0-9]{1,18})")


def read_page_props(path: Path) -> Iterator[tuple[int, int | None, str | None, bool]]:
    """Yield `(page, qid, description, disambiguation)`: one row for each of the three."""
    rows = read_rows(path, "page_props", ("pp_page", "pp_propname", "pp_value"))
    for page, name, value in rows:
        if name.endswith(b"'wikibase_item'"):
            qid = _QID.fullmatch(to_text(value))
            if qid is None:
                raise _bad_value(path, value, "a QID")
            yield _to_number(page, path), int(qid[1]), None, False
        elif name.endswith(b"'wikibase-shortdesc'"):
            yield _to_number(page, path), None, to_text(value), False
        elif name.endswith(b"'disambiguation'"):
            yield _to_number(page, path), None, None, True


def read_page_table(path: Path) -> Iterator[tuple[int, str, bool]]:
    """Yield `(page, title, is_redirect)` for the article namespace. Titles have spaces."""
    rows = read_rows(path, "page", ("page_id", "page_namespace", "page_title", "page_is_redirect"))
    for page, namespace, title, is_redirect in rows:
        if namespace == b"0":
            text = to_text(title).replace("_", " ")
            yield _to_number(page, path), text, bool(_to_number(is_redirect, path))


def read_rows(path: Path, table: str, wanted: Sequence[str]) -> Iterator[tuple[bytes, ...]]:
    """Yield the `wanted` columns of each row as SQL literals, since blobs need not be text.

    In a file that does not name its columns, they are taken to be the first ones.
    """
    remedy = f"Pass the wiki's {table}.sql.gz."
    columns: list[bytes] = []
    row = None  # Inside an INSERT statement, the pattern of its rows.
    has_table = is_creating = False
    for number, line in read_lines(path):
        position = 0
        if row is None and (statement := _STATEMENT.match(line)):
            name = (statement["created"] or statement["filled"]).decode()
            if name != table:
                raise NedardError(f"'{path}' holds the table `{name}`, not `{table}`. {remedy}")
            has_table, is_creating = True, bool(statement["created"])
            position = statement.end()
            if statement["filled"]:
                columns = re.findall(rb"\w+", statement["columns"] or b"") or columns
                names = tuple(column.decode() for column in columns) or tuple(wanted)
                if len(names) > _MAX_COLUMNS:
                    raise NedardError(f"'{path}' names {len(names):,} columns. {remedy}")
                if missing := [column for column in wanted if column not in names]:
                    raise NedardError(f"'{path}' has no column `{missing[0]}`. {remedy}")
                row = _row_pattern(names, tuple(wanted))
        if is_creating:
            columns += _COLUMN.findall(line)
            is_creating = not line.rstrip().endswith(b";")
        elif row is not None:
            while match := row.match(line, position):
                yield tuple(map(match.group, wanted))
                position = match.end()
            rest = line[position:].strip()
            if rest == b";":
                row = None
            elif rest:
                raise NedardError(
                    f"'{path}' is cut off or damaged in line {number}, at "
                    f"{rest[:40].decode(errors='replace')!r}. Download it again."
                )
    if not has_table:
        raise NedardError(f"'{path}' is empty or not an SQL dump of `{table}`. {remedy}")
    if row is not None or is_creating:
        raise NedardError(f"'{path}' is cut off at line {number}. Download it again.")


def to_text(literal: bytes) -> str:
    """The text of a quoted SQL string."""
    content = literal.removeprefix(b"_binary ")[1:-1]
    content = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), content)
    return content.decode(errors="replace")


@lru_cache(maxsize=8)
def _row_pattern(columns: tuple[str, ...], wanted: tuple[str, ...]) -> re.Pattern[bytes]:
    values = [
        b"(?P<%b>%b)" % (name.encode(), _VALUE) if name in wanted else b"(?:%b)" % _VALUE
        for name in dict.fromkeys(columns)
    ]
    others = rb"(?:, ?(?:%b)){0,%d}" % (_VALUE, _MAX_COLUMNS)
    return re.compile(rb"\s*\(%b%b\),?" % (b", ?".join(values), others), re.DOTALL)


def _to_number(literal: bytes, path: Path) -> int:
    if not literal.isdigit() or len(literal) > 18:
        raise _bad_value(path, literal, "a number")
    return int(literal)


def _bad_value(path: Path, literal: bytes, expected: str) -> NedardError:
    return NedardError(
        f"'{path}' has {literal[:40].decode(errors='replace')} where {expected} belongs. "
        "Pass the dump unchanged, with its CREATE TABLE statement."
    )
