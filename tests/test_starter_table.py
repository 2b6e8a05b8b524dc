"""The shape of the starter entity table and of its labelled sentences."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest

import spacy_nedard

STARTER_DIRECTORY = Path(spacy_nedard.__file__).parent / "data" / "starter"
COLUMNS = ["id", "name", "aliases", "description", "context", "weight", "types"]
QID = re.compile(r"Q[1-9][0-9]*")


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def names_of(entity):
    return {entity["name"], *entity["aliases"].split("|")} - {""}


@pytest.fixture(scope="module")
def entities():
    return [row for path in sorted(STARTER_DIRECTORY.glob("*.tsv")) for row in read_rows(path)]


def test_table_has_a_thousand_entities(entities):
    assert len(entities) >= 1000


def test_ids_are_unique_qids(entities):
    counts = Counter(entity["id"] for entity in entities)
    assert [qid for qid, count in counts.items() if count > 1 or not QID.fullmatch(qid)] == []


def test_columns_are_filled(entities):
    for entity in entities:
        assert list(entity) == COLUMNS, entity
        assert all(entity[column].strip() for column in COLUMNS if column != "aliases"), entity
        assert 5 <= int(entity["weight"]) <= 5000, entity
        assert all(QID.fullmatch(qid) for qid in entity["types"].split("|")), entity


def test_table_is_rich_in_namesakes(entities):
    counts = Counter(
        name for entity in entities for name in {name.lower() for name in names_of(entity)}
    )
    assert sum(count > 1 for count in counts.values()) >= 110


def test_sentences_mention_a_name_of_their_entity(entities):
    names = {entity["id"]: names_of(entity) for entity in entities}
    sentences = read_rows(Path(__file__).with_name("starter_sentences.tsv"))
    assert len(sentences) >= 120
    for sentence in sentences:
        assert sentence["mention"] in sentence["text"], sentence
        assert sentence["mention"] in names[sentence["id"]], sentence
