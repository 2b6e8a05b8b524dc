"""The vocabulary: how rare each word is, how often it has a capital, and if it is a given name."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..index.characters import character_table
from ..index.records import SURPRISE, WORD
from ..index.tables import KeyTable
from ..linking.naming import HUMAN, PERSON, bare, name_shapes, person_scores
from ..linking.reading import UNKNOWN_GIVEN_NAME, UNKNOWN_WEIGHT, Reading, read_with
from ..linking.text import CAPITALISED, NUMBER, OPENS_SENTENCE, Texts, name_keys, tokenize
from ..progress import track
from .corpus import entity_blocks, page_files, read_texts
from .database import Budget, add_view, open_database, to_records
from .stages import Stage

# However few words were counted, a word seen once is as rare as one in this many.
MIN_CORPUS_SIZE = 100_000
NUMBER_WEIGHT = 0.5


def build_vocabulary(
    folder: Path, pages: Stage, entities: Stage, stop_words: list[str], size: int, *, budget: Budget
) -> None:
    """Write the character table, the WORD table, and each entity's `person` score."""
    (folder / "work").mkdir()
    counts = folder / "work" / "counts.parquet"
    writer = None
    all_texts = track(_all_texts(pages, entities, stop_words), "Counting words")
    for table in budget.map(_count_words, all_texts):
        writer = writer or pq.ParquetWriter(counts, table.schema)
        writer.write_table(table)
    assert writer is not None
    writer.close()
    with open_database(folder, budget) as database:
        add_view(database, "counts", [counts])
        database.register("stops", pa.table({"key": name_keys(stop_words, character_table())}))
        rows = database.sql(
            f"""
            WITH totals AS (
                SELECT key, sum(uses) AS uses, sum(inside) AS inside, sum(capitals) AS capitals,
                    bool_or(number) AS number, min(length) AS length,
                    key IN (SELECT key FROM stops) AS stop
                FROM counts GROUP BY key
            )
            SELECT key, ((capitals + if(stop, 0, 0.5)) / (inside + 0.5))::DOUBLE AS capitalised,
                if(stop OR length < 2, 0, if(number, {NUMBER_WEIGHT}, 1) * least({UNKNOWN_WEIGHT},
                    ln(((SELECT sum(uses) FROM counts) + {MIN_CORPUS_SIZE}) / uses)
                    / {SURPRISE}))::DOUBLE AS weight
            FROM totals WHERE uses > 1 OR stop ORDER BY stop DESC, uses DESC, key LIMIT {size}
            """
        ).to_arrow_table()
    counts.unlink()
    words = to_records(rows, WORD)
    words["row"] = np.arange(len(words))
    words = words[np.argsort(words["key"])]
    words["given_name"] = _given_names(words, entities)
    vocabulary = KeyTable.of(words)
    np.save(folder / "characters.npy", character_table())
    np.save(folder / "words.npy", words)
    np.save(folder / "words.buckets.npy", vocabulary.buckets)
    persons = [
        np.where(np.isnan(known), person_scores(names), known)
        for names, known in _entity_names(vocabulary, entities)
    ]
    np.save(persons_file(folder), np.concatenate(persons).astype(np.float32))


def persons_file(words: Path) -> Path:
    return words / "work" / "persons.npy"


def _all_texts(pages: Stage, entities: Stage, stop_words: list[str]) -> Iterator[list[str]]:
    yield stop_words
    yield from map(read_texts, page_files(pages))
    for block in entity_blocks(entities, "description", "context", "label"):
        yield [text for column in block.columns for text in column.to_pylist()]


def _count_words(texts: list[str]) -> pa.Table:
    tokens, _ = tokenize(Texts.of(texts), character_table())
    inside = tokens["shape"] & OPENS_SENTENCE == 0
    table = pa.table(
        {
            "key": tokens["key"],
            "uses": np.ones(len(tokens), np.int8),
            "inside": inside,
            "capitals": inside & (tokens["shape"] & CAPITALISED > 0),
            "number": tokens["shape"] & NUMBER > 0,
            "length": tokens["length"],
        }
    )
    sums = [("uses", "sum"), ("inside", "sum"), ("capitals", "sum")]
    totals = table.group_by("key", use_threads=False).aggregate(
        [*sums, ("number", "any"), ("length", "min")]
    )
    return totals.rename_columns([name.partition("_")[0] for name in totals.column_names])


def _entity_names(vocabulary: KeyTable, entities: Stage) -> Iterator[tuple[Reading, np.ndarray]]:
    """Blocks of names, and for each 1 for a person, 0 for anything else, NaN if we cannot tell."""
    for block in entity_blocks(entities, "label", "types", "born"):
        labels, types, born = (column.to_pylist() for column in block.columns)
        known = [
            1.0 if is_born else float(HUMAN in own.split("|")) if own else np.nan
            for own, is_born in zip(types, born, strict=True)
        ]
        names = Texts.of([bare(label).split(", ")[0] for label in labels])
        yield read_with(names, character_table(), vocabulary), np.array(known)


def _given_names(words: np.ndarray, entities: Stage) -> np.ndarray:
    """The share of persons among the names that each word opens.

    Where few are known to be persons or not, the guess is by shape: a word that always has a
    capital, followed by words that always have one.
    """
    opened, shaped_like, known, persons = np.zeros((4, len(words)))
    for names, is_person in _entity_names(KeyTable.of(words), entities):
        shaped, firsts = name_shapes(names)
        long = np.flatnonzero(np.diff(names.offsets) > 1)
        rows = names.words["row"][firsts[long]]
        long, rows = long[rows >= 0], rows[rows >= 0]
        surname = names.words["capitalised"][names.offsets[long + 1] - 1] > 0.7
        told = shaped[long] & ~np.isnan(is_person[long])
        opened += np.bincount(rows, None, len(words))
        shaped_like += np.bincount(rows, shaped[long] & surname, len(words))
        known += np.bincount(rows, told, len(words))
        persons += np.bincount(rows, told & (is_person[long] >= PERSON), len(words))
    rows = words["row"]
    guess = (
        words["capitalised"] ** 2
        * (shaped_like[rows] + UNKNOWN_GIVEN_NAME / 2)
        / (opened[rows] + 1)
    )
    return np.where(words["weight"] > 0, (persons[rows] + 2 * guess) / (known[rows] + 2), 0)
