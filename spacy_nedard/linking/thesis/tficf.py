"""Our reimplementation of DBpedia Spotlight's method, as chapter 2 of the thesis describes it."""

from typing import NamedTuple

import numpy as np

from ...compiled import loop
from ...index.tables import KeyTable, owners_of
from ..batch import Batch, Ranking
from ..knowledge import Knowledge
from ..text import Texts
from .methods import SCORE_DIGITS, relevant_candidates
from .words import read_words

# An entity's vector is a list of uint32: count << TERM_BITS | term, where a term is a hashed stem.
TERM_BITS = 20
TERM_MASK = (1 << TERM_BITS) - 1
MAX_COUNT = (1 << 32 - TERM_BITS) - 1
REACH = 150  # Terms on each side of a mention, if its paragraph goes on for longer.


class Paragraphs(NamedTuple):
    """The terms around mention i, with its own, are `terms[starts[i]:ends[i]]`."""

    terms: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


class TermReader(NamedTuple):
    characters: np.ndarray
    stop_words: KeyTable

    def terms(self, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """The terms of all words but stop words, and where each stands in `texts.points`."""
        tokens, _ = read_words(texts, self.characters)
        telling = self.stop_words.find(tokens["key"]) < 0
        return tokens["stem"][telling] & TERM_MASK, tokens["start"][telling]

    def paragraphs(self, batch: Batch) -> Paragraphs:
        """A paragraph ends at a line break."""
        terms, places = self.terms(batch.texts)
        breaks = np.union1d(np.flatnonzero(batch.texts.points == ord("\n")), batch.texts.offsets)
        low = breaks[breaks.searchsorted(batch.starts, "right") - 1]
        high = breaks[breaks.searchsorted(batch.ends)]
        starts = np.maximum(places.searchsorted(low), places.searchsorted(batch.starts) - REACH)
        ends = np.minimum(places.searchsorted(high), places.searchsorted(batch.ends) + REACH)
        return Paragraphs(terms, starts, ends)


class TfIcf:
    """Scores are cosines of word counts, weighted by how few of the candidates have each word."""

    default_threshold = 0.0

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, index = knowledge, knowledge.index
        self.reader = TermReader(index.characters, KeyTable.read(index.store, "thesis.stop_words"))

    def rank(self, batch: Batch) -> Ranking:
        index, candidates = self.knowledge.index, relevant_candidates(self.knowledge, batch)
        offsets = index.store["thesis.terms.offsets"]
        # The user's own entities have no paragraphs, and so an empty vector.
        bounds = offsets[np.minimum(candidates.entities[:, None] + [0, 1], len(index))]
        counts = np.diff(candidates.offsets)
        cosines = np.zeros(len(bounds))
        _cosines(
            *self.reader.paragraphs(batch),
            candidates.offsets,
            index.store["thesis.terms"],
            bounds,
            np.log(np.arange(counts.max(initial=0) + 1).clip(1)),
            np.zeros((TERM_MASK + 1, 2), np.int32),
            cosines,
        )
        cosines[counts[owners_of(candidates.offsets)] == 1] = 1
        scores = cosines.round(SCORE_DIGITS).astype(np.float32)
        return Ranking(candidates.offsets, candidates.entities, scores)


@loop
def _cosines(
    terms: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    offsets: np.ndarray,
    entries: np.ndarray,
    bounds: np.ndarray,
    logs: np.ndarray,
    tally: np.ndarray,
    cosines: np.ndarray,
) -> None:
    """`tally` takes, by term, how many candidates have it and how often the paragraph does."""
    for mention in range(len(starts)):
        first, last = offsets[mention], offsets[mention + 1]
        if last - first < 2:
            continue
        paragraph = terms[starts[mention] : ends[mention]]
        for row in range(first, last):
            for entry in entries[bounds[row, 0] : bounds[row, 1]]:
                tally[entry & TERM_MASK, 0] += 1
        for term in paragraph:
            tally[term, 1] += 1
        own = 0.0
        for term in paragraph:
            if tally[term, 0]:
                own += tally[term, 1] * (logs[last - first] - logs[tally[term, 0]]) ** 2
        for row in range(first, last):
            product = square = 0.0
            for entry in entries[bounds[row, 0] : bounds[row, 1]]:
                icf = logs[last - first] - logs[tally[entry & TERM_MASK, 0]]
                weight = (entry >> TERM_BITS) * icf
                product += weight * icf * tally[entry & TERM_MASK, 1]
                square += weight * weight
            if product:
                cosines[row] = product / np.sqrt(square * own)
        for term in paragraph:
            tally[term, 1] = 0
        for row in range(first, last):
            for entry in entries[bounds[row, 0] : bounds[row, 1]]:
                tally[entry & TERM_MASK, 0] = 0
