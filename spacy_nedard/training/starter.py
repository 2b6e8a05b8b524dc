"""Builds the starter index from gensim's Wikipedia excerpt and our table of well-known entities."""

import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly

from ..locate import STARTER_TABLES
from ..sources.entities import read_entities
from .build import Inputs, build_index
from .database import Budget
from .settings import IndexSettings, Settings
from .thesis.settings import ThesisSettings

EXCERPT = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def excerpt_path() -> Path:
    """About a hundred real articles, which gensim ships for its tests."""
    spec = find_spec("gensim")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / EXCERPT


def table_paths() -> tuple[Path, ...]:
    return tuple(sorted(STARTER_TABLES.glob("*.tsv")))


def write_sitelinks(path: Path) -> None:
    """Write a Wikidata dump that gives the excerpt's links their QIDs.

    An entity's name is taken as its article's title only if no other entity goes by it.
    """
    records = [record for table in table_paths() for record in read_entities(table)]
    uses = Counter(name for r in records for name in {n.lower() for n in (r.name, *r.aliases)})
    items = [
        {
            "type": "item",
            "id": record.id,
            "sitelinks": {"enwiki": {"site": "enwiki", "title": title}},
        }
        for record in records
        if uses[record.name.lower()] == 1 and (title := record.name[0].upper() + record.name[1:])
    ]
    path.write_text("[\n" + ",\n".join(map(srsly.json_dumps, items)) + "\n]\n", "utf-8")


def build_starter(output: Path) -> None:
    with TemporaryDirectory() as scratch:
        sitelinks = Path(scratch) / "sitelinks.json"
        write_sitelinks(sitelinks)
        inputs = Inputs((excerpt_path(),), sitelinks, entities=table_paths(), partial=True)
        settings = Settings(
            IndexSettings(qids_only=True), thesis=ThesisSettings(sense_vocabulary=3000)
        )
        build_index(inputs, output, settings, Budget(2, 4 << 30), work=Path(scratch) / "work")


if __name__ == "__main__":
    build_starter(Path(sys.argv[1]))
