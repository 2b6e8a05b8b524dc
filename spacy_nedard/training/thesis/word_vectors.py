"""Samples sentences from the articles, and trains word2vec on them (thesis 4.1.1)."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import srsly

from ...index.characters import character_table
from ...index.tables import KeyTable, owners_of
from ...linking.text import Texts
from ...linking.thesis.words import Words, read_words
from ...progress import track
from ..corpus import page_files, read_texts
from ..stages import Stage
from .settings import ThesisSettings

SENTENCES = "sentences.txt"
# The window is that of SenseGram's paper. The other two save a third of the time.
_WORD2VEC = {"window": 3, "sample": 1e-4, "negative": 3}
_RUN_CHARACTERS = 1 << 21
_COUNTED = np.dtype([("key", np.int64), ("count", np.int64)])


@dataclass(frozen=True)
class WordVectors:
    """Distinct words, the commonest first, and their `vectors` (n_words, width)."""

    words: list[str]
    vectors: np.ndarray

    def save(self, folder: Path) -> None:
        srsly.write_json(folder / "words.json", self.words)
        np.save(folder / "vectors.npy", self.vectors)

    @classmethod
    def load(cls, stage: Stage) -> "WordVectors":
        words = srsly.read_json(stage.path / "words.json")
        return cls(words, np.load(stage.path / "vectors.npy", "r"))


def sample_sentences(folder: Path, pages: Stage, settings: ThesisSettings, seed: int) -> None:
    """Write `counts.json` of the vocabulary, and its words in the articles, a paragraph a line."""
    cased, vocabulary = not settings.lower_case, _count_words(pages, settings, seed)
    table, spellings = KeyTable.of(vocabulary), pa.array([], pa.string())
    numbers = np.full(len(vocabulary), -1)  # Where each word stands in `spellings`, once it is met.
    with (folder / SENTENCES).open("wb") as file:
        for texts, words in _read_sample(pages, settings, seed):
            rows = table.find(words.keys(cased))
            words, rows = words.where(rows >= 0), rows[rows >= 0]
            places = np.flatnonzero(numbers[rows] < 0)
            new, firsts = np.unique(rows[places], return_index=True)
            numbers[new] = len(spellings) + np.arange(len(new))
            spans = words.tokens[["start", "end"]][places[firsts]].tolist()
            spelt = pa.array([texts.slice(*span) for span in spans], pa.string())
            spellings = pa.concat_arrays([spellings, spelt if cased else pc.utf8_lower(spelt)])
            file.write(_lines(texts, words, spellings.take(numbers[rows])))
    order = np.argsort(-vocabulary["count"], kind="stable")
    commonest = spellings.take(numbers[order]).to_pylist()
    counts = zip(commonest, vocabulary["count"][order].tolist(), strict=True)
    srsly.write_json(folder / "counts.json", dict(counts))


def train_word_vectors(folder: Path, sample: Stage, settings: ThesisSettings, seed: int) -> None:
    """CBOW with one worker, which makes it repeatable. gensim reads the file without the GIL."""
    counts = srsly.read_json(sample.path / "counts.json")
    if len(counts) < 2:
        WordVectors([], np.zeros((0, settings.width), np.float32)).save(folder)
        return
    from gensim.models import Word2Vec

    model = Word2Vec(vector_size=settings.width, min_count=1, workers=1, seed=seed, **_WORD2VEC)
    model.build_vocab_from_freq(counts)
    path, total = os.fspath(sample.path / SENTENCES), sum(counts.values())
    model.train(corpus_file=path, total_words=total, epochs=settings.epochs)
    WordVectors(model.wv.index_to_key, model.wv.vectors).save(folder)


def _read_sample(
    pages: Stage, settings: ThesisSettings, seed: int
) -> Iterator[tuple[Texts, Words]]:
    """Shards in a seeded order, up to `max_tokens` words."""
    files, room = page_files(pages), settings.max_tokens
    for number in track(np.random.default_rng(seed).permutation(len(files)), "Sampling words"):
        for texts in map(Texts.of, _runs(read_texts(files[number]))):
            tokens, offsets = read_words(texts, character_table())
            yield texts, Words(tokens[:room], np.minimum(offsets, room))
            room -= len(tokens)
            if room <= 0:
                return


def _runs(texts: list[str]) -> Iterator[list[str]]:
    """The texts, about _RUN_CHARACTERS at a time."""
    numbers = np.cumsum([len(text) for text in texts]) // _RUN_CHARACTERS
    edges = [0, *np.flatnonzero(np.diff(numbers)) + 1, len(texts)]
    return (texts[start:end] for start, end in pairwise(edges))


def _count_words(pages: Stage, settings: ThesisSettings, seed: int) -> np.ndarray:
    """The commonest words, in the order of their keys."""
    keys = counts = np.zeros(0, np.int64)
    for _, words in _read_sample(pages, settings, seed):
        new, new_counts = np.unique(words.keys(not settings.lower_case), return_counts=True)
        places = keys.searchsorted(new)
        met = keys.searchsorted(new, "right") > places
        counts[places[met]] += new_counts[met]
        keys = np.insert(keys, places[~met], new[~met])
        counts = np.insert(counts, places[~met], new_counts[~met])
    kept = np.sort(np.argsort(-counts, kind="stable")[: settings.vocabulary])
    kept = kept[counts[kept] >= settings.min_count]
    vocabulary = np.empty(len(kept), _COUNTED)
    vocabulary["key"], vocabulary["count"] = keys[kept], counts[kept]
    return vocabulary


def _lines(texts: Texts, words: Words, spellings: pa.Array) -> bytes:
    """Each word, followed by a space or by a line break."""
    breaks = np.flatnonzero(texts.points == ord("\n"))
    paragraphs = breaks.searchsorted(words.tokens["start"]) + owners_of(words.offsets)
    gaps = pc.if_else(pa.array(np.diff(paragraphs, append=-1) != 0), "\n", " ")
    joined = pc.binary_join_element_wise(spellings, gaps, "")
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(joined)], joined), "")
    return whole[0].as_buffer().to_pybytes()
