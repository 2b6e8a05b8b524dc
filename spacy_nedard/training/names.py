"""The table from names to candidates, with their link counts."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..index.characters import character_table
from ..index.records import BARE_TITLE, CANDIDATE, LABEL, LOWER_CASE, NAME, STATED, TITLE
from ..index.tables import KeyTable
from ..index.writer import array_writer
from ..linking.batch import Batch
from ..linking.naming import (
    KEYED_CANDIDATE,
    PERSON,
    keyed_candidates,
    keyed_spans,
    name_table,
    shorter_names,
)
from ..linking.spans import LOWER_NAME_TOKENS, MAX_NAME_TOKENS, spell_spans
from ..linking.text import EMPTY_KEY, OPENS_SENTENCE, Texts, tokenize
from ..progress import track
from .corpus import Shard, entity_blocks, page_files, read_links, read_texts, view
from .database import BLOCK_ROWS, Budget, add_view, blocks, open_database, to_records, to_table
from .stages import Stage
from .words import persons_file

PROMINENT_LINKS = 3
FORMS = to_table(np.zeros(0, KEYED_CANDIDATE), held_out=np.zeros(0, bool)).schema
_SEEN = pa.schema({"key": pa.int64(), "seen": pa.float32(), "capitals": pa.float32()})


def gather_forms(
    folder: Path, pages: Stage, entities: Stage, words: Stage, *, budget: Budget
) -> None:
    """Write `forms.parquet`: one row for each reason to tie a name to an entity."""

    def link_forms(file: Path) -> pa.Table:
        links = read_links(entities, file)
        shard = Shard(read_texts(file), links[links["linked"]])
        return label_forms(shard.batch(), shard.labels)

    with pq.ParquetWriter(folder / "forms.parquet", FORMS) as writer:
        for table in budget.map(link_forms, track(page_files(pages), "Reading link names")):
            writer.write_table(table)
        with pq.ParquetFile(entities.path / "names.parquet") as names:
            for block in names.iter_batches(BLOCK_ROWS):
                writer.write_table(_forms(**block.to_pydict()))
        for table in _shorter_forms(entities, np.load(persons_file(words.path))):
            writer.write_table(table)


def label_forms(batch: Batch, labels: np.ndarray) -> pa.Table:
    """The rows that links, or weak labels, add to the forms."""
    forms = keyed_spans(batch.texts.points, batch.starts, batch.ends, character_table())
    forms["entity"], forms["links"], forms["repeats"] = (
        labels["entity"],
        labels["linked"],
        ~labels["linked"],
    )
    forms["capitalised"] *= forms["links"]
    return to_table(forms, held_out=labels["held_out"])


def _forms(
    name: list[str], entity: list[int], kinds: list[int], links: list[float], held_out: list[bool]
) -> pa.Table:
    forms = keyed_candidates(name, character_table())
    forms["entity"], forms["kinds"], forms["links"] = entity, kinds, links
    forms["capitalised"] *= forms["links"]
    return to_table(forms, held_out=np.array(held_out, bool))


def _shorter_forms(entities: Stage, persons: np.ndarray) -> Iterator[pa.Table]:
    for block in entity_blocks(entities, "entity", "title", "label", "links", "held_out"):
        rows = [
            (name, entity, kinds, 0.0, held_out)
            for entity, title, label, links, held_out in zip(
                *block.to_pydict().values(), strict=True
            )
            for full in ({title or label} if title.startswith(label) else {title or label, label})
            for name, kinds in shorter_names(
                full, persons[entity] >= PERSON, links >= PROMINENT_LINKS
            )
        ]
        if rows:
            yield _forms(*map(list, zip(*rows, strict=True)))


def count_uses(folder: Path, pages: Stage, names: Stage, *, budget: Budget) -> None:
    """Write `seen.parquet`: how often each name stands inside a sentence, and with a capital."""
    table = view(names).names

    def find_uses(file: Path) -> tuple[np.ndarray, np.ndarray]:
        texts = Texts.of(read_texts(file))
        tokens, _ = tokenize(texts, character_table())
        capitals = tokens["capitals"] > 0
        reaches = np.where(capitals, MAX_NAME_TOKENS, LOWER_NAME_TOKENS).astype(np.int8)
        reaches[tokens["shape"] & OPENS_SENTENCE > 0] = 0
        spans = spell_spans(
            texts.points, tokens, reaches, np.ones(len(tokens), bool), character_table()
        )
        rows = table.find(spans["key"])
        known = np.flatnonzero(rows >= 0)
        return rows[known], rows[known[capitals[spans["first"][known]]]]

    counts = np.zeros((2, len(table.records)), np.uint32)
    for uses in budget.map(find_uses, track(page_files(pages), "Counting names")):
        for totals, rows in zip(counts, uses, strict=True):
            np.add.at(totals, rows, np.uint32(1))
    used = counts[0] > 0
    columns = [table.records["key"][used], *counts[:, used].astype(np.float32)]
    pq.write_table(pa.table(columns, schema=_SEEN), folder / "seen.parquet")


def build_names(
    folder: Path, forms: list[Stage], uses: Stage | None, whole: bool, *, budget: Budget
) -> None:
    """Write the NAME and CANDIDATE tables; unless `whole`, without what the fold's articles add."""
    with open_database(folder, budget) as database:
        add_view(database, "forms", [stage.path / "forms.parquet" for stage in forms])
        add_view(database, "uses", [uses.path / "seen.parquet"] if uses else [], _SEEN)
        database.execute(
            f"""
            CREATE TABLE pairs AS
            WITH spellings AS (
                SELECT key, entity, spelling, sum(links) AS links, sum(capitalised) AS capitalised,
                    sum(repeats) AS repeats, bit_or(kinds) AS kinds
                FROM forms WHERE key <> {EMPTY_KEY} AND ({whole} OR NOT held_out) GROUP BY ALL
            )
            SELECT key, entity, round(sum(links), 2) AS links, round(max(links), 2) AS spelt,
                round(sum(capitalised), 2) AS capitalised, sum(repeats) AS repeats,
                bit_or(kinds) AS kinds,
                max((links * 4 + repeats)::BIGINT << 16 | spelling) & 65535 AS spelling,
                max((16 * (kinds & {TITLE}) + (kinds & {LABEL | BARE_TITLE} > 0)::INTEGER * 2
                    + (kinds & {STATED} > 0)::INTEGER) << 16 | spelling) & 65535 AS stated_spelling
            FROM spellings GROUP BY key, entity
            """
        )
        query = f"""
            SELECT *, coalesce(seen, 0) AS times_seen, coalesce(capitals, 0) AS times_capitalised
            FROM pairs LEFT JOIN uses USING (key)
            ORDER BY key, links + repeats / 4 + (kinds & {STATED} > 0)::INTEGER
                + 4 / ln(entity + 3) DESC, entity
        """
        with (
            array_writer(folder / "names.npy", NAME) as append_names,
            array_writer(folder / "candidates.npy", CANDIDATE) as append_candidates,
        ):
            written = kinds = 0
            for pairs in _whole_names(blocks(database, query)):
                names, candidates = _tabulate(pairs)
                names["first"] += written
                append_names(names)
                append_candidates(candidates)
                written += len(candidates)
                kinds |= int(np.bitwise_or.reduce(names["kinds"]))
    np.save(folder / "names.kinds.npy", [kinds])
    np.save(folder / "names.buckets.npy", KeyTable.of(np.load(folder / "names.npy", "r")).buckets)


_PAIR = np.dtype(
    [*KEYED_CANDIDATE.descr, ("times_seen", np.float32), ("times_capitalised", np.float32)]
)


def _whole_names(sorted_blocks: Iterator[pa.RecordBatch]) -> Iterator[np.ndarray]:
    """The rows again, in blocks that never cut a name's candidates in two."""
    rest = np.zeros(0, _PAIR)
    for block in sorted_blocks:
        pairs = np.concatenate([rest, to_records(block, _PAIR)])
        cut = pairs["key"].searchsorted(pairs["key"][-1])
        yield pairs[:cut]
        rest = pairs[cut:]
    yield rest


def _tabulate(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    names, candidates = name_table(pairs)
    firsts = pairs["key"].searchsorted(names["key"])
    seen, capitals = pairs["times_seen"][firsts], pairs["times_capitalised"][firsts]
    capitalised = np.add.reduceat(pairs["capitalised"], firsts)
    lower = names["kinds"] & LOWER_CASE > 0
    share = (capitalised + 0.5 * ~lower) / (names["links"] + 0.5)
    names["seen"] = seen
    unseen = np.maximum(names["links"] - seen, 1)  # As when a table gives the links.
    names["proper"] = (capitals + share * unseen) / (seen + unseen)
    names["link_rate"] = np.minimum((capitalised + 0.5) / (capitals + 1), 1)
    return names, candidates
