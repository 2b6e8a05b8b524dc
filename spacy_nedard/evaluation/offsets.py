"""The thesis's files: for each article NAME.txt with its text, and NAME.tsv with its links.

A row is: start, end, Wikipedia link, mention text, ID. A folder of sets, as `nedard sets` writes
it, holds a folder of such files for each set.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

from ..errors import NedardError
from ..index.index import Index
from ..sources.lines import LineError, excerpt, read_tab_separated, scan_lines, text_problem
from .documents import Document, Mention, check_span, in_order
from .references import resolve, resolve_title

SETS = ("2k", "ambig", "oneword", "noner", "full")
SETS_FACTS = "sets.json"
COMPRESSED = (".gz", ".bz2")
_OFFSET = re.compile(r"[0-9]{1,12}(\.0*)?")


def plain_name(path: Path) -> Path:
    """`path` without the suffix of its compression."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def read_text(path: Path) -> str:
    lines = []
    for number, line in scan_lines(path):
        if problem := text_problem(line):
            raise LineError(str(path), number, problem)
        lines.append(line)
    return "".join(lines)


def read_article(path: Path, index: Index) -> Document:
    """The article of which `path` is either file."""
    text = read_text(_beside(path, ".txt"))
    mentions = _read_links(_beside(path, ".tsv"), text, index)
    return Document(text, in_order(mentions), plain_name(path).stem, complete=False)


def read_sets(folder: Path, index: Index, wanted: Iterable[str] = SETS) -> Iterator[Document]:
    """Each article once, with the mentions of all sets, and the sets of each in `subsets`."""
    sets_of = defaultdict(list)
    for name in wanted:
        for path in (folder / name).glob("*.tsv"):
            sets_of[path.stem].append(name)
    for article, names in sorted(sets_of.items()):
        text = read_text(folder / names[0] / f"{article}.txt")
        subsets = defaultdict(list)
        for name in names:
            for mention in _read_links(folder / name / f"{article}.tsv", text, index):
                subsets[mention].append(name)
        mentions = [replace(mention, subsets=tuple(sets)) for mention, sets in subsets.items()]
        title = unquote(article.partition("-")[2] or article).replace("_", " ")
        yield Document(text, in_order(mentions), title, complete=False)


def article_stem(number: int, title: str) -> str:
    """A file name that keeps the articles in order, and that every file system takes."""
    return f"{number:07}-{quote(title.replace(' ', '_'), safe=',()')[:180]}"


def write_article(stem: Path, text: str, links: Iterable[tuple[Mention, str]]) -> None:
    """Write both files, from mentions and the titles that they link to."""
    rows = []
    for mention, title in links:
        link, name = title.replace(" ", "_"), _one_line(text[mention.start : mention.end])
        rows.append(f"{mention.start}\t{mention.end}\t{link}\t{name}\t{mention.id}\n")
    Path(f"{stem}.txt").write_bytes(text.encode())
    Path(f"{stem}.tsv").write_bytes("".join(rows).encode())


def _beside(path: Path, suffix: str) -> Path:
    plain = plain_name(path)
    if plain.suffix.lower() == suffix:
        return path
    for ending in ("", *COMPRESSED):
        if (found := plain.with_name(plain.stem + suffix + ending)).is_file():
            return found
    raise NedardError(
        f"'{path}' has no '{plain.stem}{suffix}' beside it. An article is a .txt file with its "
        "text and a .tsv file with its links."
    )


def _read_links(path: Path, text: str, index: Index) -> list[Mention]:
    mentions: list[Mention] = []
    for number, cells in read_tab_separated(path):
        cells = _unquoted(cells)
        if cells[0].lower().startswith("start") or not any(cells):
            continue
        try:
            mentions.append(_read_link(cells, text, index))
        except NedardError as error:
            raise LineError(str(path), number, str(error)) from None
    return mentions


def _read_link(cells: list[str], text: str, index: Index) -> Mention:
    if len(cells) < 4 or not all(map(_OFFSET.fullmatch, cells[:2])):
        raise NedardError(
            "expected start, end, Wikipedia link, mention text and ID, with tabs between them, "
            f"but found {excerpt(cells)}. Correct or remove the line."
        )
    start, end, title, written = int(float(cells[0])), int(float(cells[1])), cells[2], cells[3]
    check_span(start, end, text)
    found = _one_line(text[start:end])
    if written.replace('"', "").split() != found.replace('"', "").split():
        raise NedardError(
            f"the mention is {excerpt(written)}, but the text from {start} to {end} is "
            f"{excerpt(found)}. Count characters, not bytes, and keep the text's line endings."
        )
    entity_id = cells[4] if len(cells) > 4 else ""
    if not entity_id and not title:
        raise NedardError("the row has neither a Wikipedia link nor an ID. Give one, or NIL.")
    return Mention(
        start, end, resolve(entity_id, index) if entity_id else resolve_title(title, index)
    )


def _unquoted(cells: list[str]) -> list[str]:
    """Spreadsheets put quotes around some cells."""
    return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def _one_line(name: str) -> str:
    return " ".join(name.split())
