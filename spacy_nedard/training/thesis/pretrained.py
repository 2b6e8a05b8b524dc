"""Reads pretrained vectors: word2vec and GloVe files, SenseGram's files, and spaCy's models."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ...errors import NedardError
from ...index.characters import character_table
from ...index.tables import owners_of
from ...linking.thesis.words import whole_words
from ...sources.lines import LineError, excerpt, read_tab_separated, scan_lines
from .sensegram import Senses
from .settings import ThesisSettings
from .word_vectors import WordVectors

INVENTORY_SUFFIX = ".inventory.csv"
_BLOCK = 10_000

Entry = tuple[str, np.ndarray]


def read_word_vectors(folder: Path, source: Path | str, settings: ThesisSettings) -> None:
    """Keep the first `vocabulary` entries that are one word. A `str` names a spaCy model."""
    entries = _read_file(source) if isinstance(source, Path) else _read_spacy(source)
    kept: dict[int, Entry] = {}
    while len(kept) < settings.vocabulary and (block := list(islice(entries, _BLOCK))):
        words = whole_words([word for word, _ in block], character_table())
        for row, key in zip(owners_of(words.offsets), words.keys(True).tolist(), strict=True):
            kept.setdefault(key, block[row])
    if not kept:
        raise NedardError(f"'{source}' has no vector for a word. Check that it is the right file.")
    spellings, vectors = zip(*islice(kept.values(), settings.vocabulary), strict=True)
    WordVectors(list(spellings), np.array(vectors, np.float32)).save(folder)


def read_senses(words: WordVectors, path: Path, inventory: Path | None) -> Senses:
    """The entries `word#id` of the known words, in the order of the inventory's probabilities."""
    rows = {word: row for row, word in enumerate(words.words)}
    chances = dict(_read_inventory(inventory)) if inventory else {}
    width, found = words.vectors.shape[1], []
    for name, vector in _read_file(path):
        if len(vector) != width:
            raise NedardError(
                f"The senses in '{path}' have {len(vector)} dimensions, and the word vectors "
                f"{width}. Use the two files of one SenseGram model."
            )
        if (row := rows.get(name.rpartition("#")[0])) is not None:
            found.append((-chances.get(name, 1.0), row, vector))
    if not found:
        raise NedardError(
            f"'{path}' has no entry like 'word#0' for any of the word vectors' words. "
            "Give SenseGram's .sense_vectors file as sense_vectors."
        )
    _, owners, vectors = zip(*sorted(found, key=lambda sense: sense[0]), strict=True)
    return Senses(np.array(owners), np.array(vectors))


def _read_inventory(path: Path) -> Iterator[tuple[str, float]]:
    for number, cells in read_tab_separated(path):
        try:
            name, chance = filter(None, cells)
            if not 0 <= float(chance) <= 1:
                raise ValueError(chance)
            yield name, float(chance)
        except ValueError as error:
            problem = f"expected 'word#id', a tab and a probability, not {excerpt(cells)}."
            raise LineError(str(path), number, problem) from error


def _read_file(path: Path) -> Iterator[Entry]:
    is_binary = path.name.lower().removesuffix(".gz").removesuffix(".bz2").endswith(".bin")
    return _read_binary(path) if is_binary else _read_text(path)


def _read_text(path: Path) -> Iterator[Entry]:
    """A word and its numbers on each line, after an optional line of the count and the width."""
    lines: Iterable[tuple[int, str]] = (pair for pair in scan_lines(path) if pair[1].strip())
    number, line = next(iter(lines), (1, ""))
    cells, promised = line.split(), None
    if len(cells) == 2 and all(map(str.isdecimal, cells)):
        promised, width = map(int, cells)
    else:
        width, lines = len(cells) - 1, chain([(number, line)], lines)
    count = 0
    for number, line in lines:
        count += 1
        yield _parse_entry(path, number, line, width)
    if promised is not None and count < promised:
        raise NedardError(
            f"'{path}' promises {promised:,} vectors and is cut off after {count:,}. "
            "Download it again."
        )


def _parse_entry(path: Path, number: int, line: str, width: int) -> Entry:
    """A word may hold spaces or be one, as in GloVe's largest files."""
    cells = line.rsplit(None, max(width, 0))
    try:
        vector = np.array(cells[-width:], np.float32)
    except ValueError:
        vector = np.zeros(0, np.float32)
    if width < 1 or len(vector) != width or not np.isfinite(vector).all():
        raise LineError(
            str(path),
            number,
            f"expected a word and {width if width > 0 else 'its'} numbers, with spaces between, "
            f"not {excerpt(line)}. Use word2vec's or GloVe's text format; a binary file's name "
            "must end in .bin.",
        )
    return cells[0].strip() if len(cells) > width else "", vector


def _read_binary(path: Path) -> Iterator[Entry]:
    from gensim.models import KeyedVectors

    try:
        model = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=True, unicode_errors="replace"
        )
    except (ValueError, EOFError, OSError) as error:
        raise NedardError(
            f"'{path}' is cut off or is not in word2vec's binary format ({error}). "
            "Download it again, or use the text format."
        ) from error
    return zip(model.index_to_key, model.vectors, strict=True)


def _read_spacy(name: str) -> Iterator[Entry]:
    import spacy

    try:
        vocab = spacy.load(name).vocab
    except OSError as error:
        raise NedardError(
            f"Cannot load the spaCy model {name!r}, given as spacy_vectors. Install it, or give "
            "its folder."
        ) from error
    if not vocab.vectors.key2row:
        raise NedardError(
            f"The spaCy model {name!r} has no table of word vectors. Use one such as "
            "en_core_web_lg."
        )
    for key, row in vocab.vectors.key2row.items():
        if key in vocab.strings:
            yield vocab.strings[key], vocab.vectors.data[row]
