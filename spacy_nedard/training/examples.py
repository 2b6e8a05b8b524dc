"""Turns the fold's articles into texts like those that users link.

A ranker trained on whole articles loses to the prior on tweets. So we cut passages of all
lengths, shorten names, change case, and put some names where they do not belong.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np

from ..linking.naming import PERSON
from .corpus import Shard

CHARACTERS_PER_SHORT_TEXT = 1200
MAX_CHARACTERS = 40_000  # Of one article.
WEAKLY_LABELLED = 0.5  # Share of the long passages that keep their weak labels.
RELATIVES = 0.04  # Share of the persons who get another given name, which makes them NIL.
IMPOSTORS = 0.02  # Share of names replaced by an unrelated one, which makes them NIL.
TABLE_IMPOSTORS = 0.04  # A table lacks more of the namesakes than a wiki does.
UNACCENTED = 0.4  # Share of the texts that lose their accents.
_RECASINGS = (0.08, str.lower), (0.1, str.upper), (0.14, str.title)
_ACCENTED = re.compile("[\u00c0-\u024f]")
_SENTENCE = re.compile(r"\n+|(?<=[a-z]{3}[.!?]) ")


@dataclass(frozen=True)
class Example:
    """A text, and (start, end, entity) for its mentions. The entity is -1 for NIL."""

    text: str
    mentions: list[tuple[int, int, int]]


def make_examples(
    shards: list[Shard], persons: np.ndarray, for_tables: bool, random: Random
) -> Iterator[Example]:
    articles = [
        (text, shard.labels[shard.labels["text"] == row])
        for shard in shards
        for row, text in enumerate(shard.texts)
    ]
    names = [
        text[start:end]
        for text, labels in articles
        for start, end in labels[["start", "end"]].tolist()
        if text[start].isupper()
    ] or [""]
    share = TABLE_IMPOSTORS if for_tables else IMPOSTORS
    for text, labels in articles:
        for start, end in _cuts(text, for_tables, random):
            wanted = labels["linked"] | (end - start < 600 or random.random() < WEAKLY_LABELLED)
            inside = labels[wanted & (labels["start"] >= start) & (labels["end"] <= end)]
            mentions = [
                (a - start, b - start, e) for a, b, e in inside[["start", "end", "entity"]].tolist()
            ]
            example = _vary(Example(text[start:end], mentions), persons, names, share, random)
            if example.mentions:
                yield example


def _cuts(text: str, mostly_short: bool, random: Random) -> Iterator[tuple[int, int]]:
    """Passages from a paragraph to a long article, and more of a sentence or two."""
    edges = [0, *(match.end() for match in _SENTENCE.finditer(text)), len(text)]
    start = 0
    while start < min(len(text), MAX_CHARACTERS // (10 if mostly_short else 1)):
        end = edges[min(bisect(edges, start + int(600 * 40 ** random.random())), len(edges) - 1)]
        yield start, end
        start = end
    for _ in range(
        min(1 + len(text) // CHARACTERS_PER_SHORT_TEXT, 16) * (4 if mostly_short else 1)
    ):
        first = random.randrange(len(edges) - 1)
        yield edges[first], edges[min(first + random.choice([1, 1, 1, 2, 3]), len(edges) - 1)]


def _vary(
    example: Example,
    persons: np.ndarray,
    strangers: list[str],
    impostor_share: float,
    random: Random,
) -> Example:
    text, is_short = example.text, len(example.text) < 600
    keeps_concepts = random.random() < 0.4
    shortening = random.choice([0, 0, 0.7]) if is_short else 0.02
    pieces: list[str] = []
    mentions: list[tuple[int, int, int]] = []
    impostors: dict[int, str] = {}
    relatives: dict[int, str] = {}
    done = length = 0
    for start, end, entity in example.mentions:
        name = text[start:end]
        if start < done or not (keeps_concepts or name[:1].isupper()):
            continue
        if entity not in impostors:
            swapped = name[:1].isupper() and random.random() < impostor_share
            impostors[entity] = random.choice(strangers) if swapped else ""
        words = name.split()
        if entity not in relatives:
            is_relative = (
                persons[entity] >= PERSON and len(words) == 2 and random.random() < RELATIVES
            )
            relatives[entity] = random.choice(strangers).partition(" ")[0] if is_relative else ""
        if relatives[entity]:
            name, entity = f"{relatives[entity]} {words[-1]}" if len(words) > 1 else name, -1
        elif impostors[entity]:
            name, entity = impostors[entity], -1
        elif persons[entity] >= PERSON and len(words) == 2 and random.random() < shortening:
            name = words[0 if random.random() < 0.3 else 1]
        if text[end : end + 2] == "'s" and random.random() < 0.3:
            name, end = name + "'s", end + 2
        if (
            start - 4 >= done
            and text[start - 4 : start] in ("the ", "The ")
            and random.random() < 0.1
        ):
            name, start = text[start - 4 : start] + name, start - 4
        length += start - done
        mentions.append((length, length + len(name), entity))
        pieces += text[done:start], name
        done, length = end, length + len(name)
    varied = "".join(pieces) + text[done:]
    chance = random.random() * (1 if is_short else 6)
    recase = next((change for limit, change in _RECASINGS if chance < limit), str)
    recased = recase(varied)
    if random.random() < UNACCENTED and not recased.isascii():
        recased = _ACCENTED.sub(lambda found: unicodedata.normalize("NFD", found[0])[0], recased)
    return Example(recased if len(recased) == len(varied) else varied, mentions)
