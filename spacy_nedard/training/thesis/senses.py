"""Gets the senses from a sense model or a file, and writes the arrays that `SenseModel` reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import NedardError
from ...index.characters import character_table
from ...index.tables import KeyTable, offsets_of, owners_of
from ...index.writer import array_writer, strings_writer
from ...linking.thesis.senses import STOP, WORD
from ...linking.thesis.words import whole_words
from ...registry import sense_models
from ..stages import Stage
from .pretrained import read_senses
from .sensegram import Senses, unit_vectors
from .settings import ThesisSettings
from .word_vectors import SENTENCES, WordVectors


@dataclass(frozen=True)
class Sentences:
    """The sampled paragraphs as lists of words, to be read any number of times."""

    sample: Stage | None

    def __iter__(self) -> Iterator[list[str]]:
        if self.sample:
            with (self.sample.path / SENTENCES).open(encoding="utf-8") as lines:
                yield from map(str.split, lines)


def learn_senses(
    folder: Path,
    vectors: Stage,
    sample: Stage | None,
    settings: ThesisSettings,
    stop_words: list[str],
    seed: int,
) -> None:
    """Run the sense model. A word that it gives no sense has its own vector as its one sense."""
    words = WordVectors.load(vectors)
    model = sense_models.get(settings.sense_model)
    owners, means = map(np.asarray, model(words, Sentences(sample), settings, seed))
    size, width = words.vectors.shape
    if (
        means.shape != (len(owners), width)
        or not np.isfinite(means).all()
        or not np.isin(owners, np.arange(size)).all()
    ):
        raise NedardError(
            f"The sense model {settings.sense_model!r} must return Senses(words, vectors): for "
            f"each sense, the row of its word (below {size}) and {width} finite numbers."
        )
    unit, _ = unit_vectors(words.vectors)
    senses = Senses(owners.astype(np.int64), means)
    write_senses(folder, WordVectors(words.words, unit), senses, stop_words, fill=True)


def import_senses(
    folder: Path, vectors: Stage, path: Path, inventory: Path | None, stop_words: list[str]
) -> None:
    words = WordVectors.load(vectors)
    write_senses(folder, words, read_senses(words, path, inventory), stop_words, fill=False)


def write_senses(
    folder: Path, words: WordVectors, senses: Senses, stop_words: list[str], *, fill: bool
) -> None:
    """With `fill`, a word that has no sense is its own."""
    size, width = words.vectors.shape
    with (
        array_writer(folder / "thesis.vectors.npy", np.float32, (width,)) as append_vectors,
        array_writer(folder / "thesis.lengths.npy", np.float32) as append_lengths,
        strings_writer(folder, "thesis.spellings") as append_spellings,
    ):
        append_spellings(words.words)
        for unit, lengths in map(unit_vectors, (words.vectors, senses.vectors)):
            append_vectors(unit)
            append_lengths(lengths)

    stops = np.unique(whole_words(stop_words, character_table()).keys(False))
    _save_table(folder, "thesis.stop_words", stops.view([("key", np.int64)]))

    # Words that differ only in case stand together, and so do their senses.
    found = whole_words(words.words, character_table())
    order = np.argsort(found.keys(False), kind="stable")
    word_rows, folded_keys = owners_of(found.offsets)[order], found.keys(False)[order]
    places = np.full(size, len(order))
    places[word_rows] = np.arange(len(order))
    alone = np.setdiff1d(np.arange(size * fill), senses.words)
    owners = places[np.concatenate([senses.words, alone])]
    rows = np.concatenate([size + np.arange(len(senses.words)), alone]).astype(np.int32)
    np.save(folder / "thesis.senses.npy", rows[np.argsort(owners, kind="stable")])

    cased = np.empty(len(order), WORD)
    cased["key"] = found.keys(True)[order]
    cased["row"] = np.where(np.isin(folded_keys, stops), STOP, word_rows)
    cased["count"] = np.bincount(owners, minlength=len(order) + 1)[:-1]
    bounds = offsets_of(cased["count"])
    cased["first"] = bounds[:-1]
    keys, firsts = np.unique(folded_keys, return_index=True)
    folded = cased[firsts]
    folded["key"], folded["count"] = keys, np.diff(bounds[firsts], append=bounds[-1])
    _save_table(folder, "thesis.cased.words", cased[np.argsort(cased["key"], kind="stable")])
    _save_table(folder, "thesis.folded.words", folded)
    np.save(folder / "thesis.has_case.npy", [found.tokens["capitals"].any()])


def _save_table(folder: Path, name: str, records: np.ndarray) -> None:
    np.save(folder / f"{name}.npy", records)
    np.save(folder / f"{name}.buckets.npy", KeyTable.of(records).buckets)
