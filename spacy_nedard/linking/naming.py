"""The shorter names that people make of an entity's full name."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..index.characters import DIGIT, UPPER
from ..index.records import (
    BARE_TITLE,
    CANDIDATE,
    ENDING,
    FIRST_WORD,
    INITIALS,
    LAST_WORD,
    MAX_CANDIDATES,
    NAME,
    OPENING,
    SHORTENED,
)
from ..index.tables import owners_of, ranges
from .reading import Reading
from .text import CAPITALISED, NUMBER, Texts, span_keys

ARTICLES = ["the", "der", "die", "das", "le", "la", "les", "el", "los", "las", "il"]
SUFFIXES = [
    "inc",
    "incorporated",
    "corp",
    "corporation",
    "co",
    "company",
    "ltd",
    "limited",
    "llc",
    "plc",
    "gmbh",
    "ag",
    "sa",
    "nv",
    "group",
    "holdings",
    "fc",
    "afc",
    "jr",
    "sr",
]
PERSON = 0.4  # From here on, a `person` score counts as one.
HUMAN = "Q5"

KEYED_CANDIDATE = np.dtype([("key", np.int64), *CANDIDATE.descr])

_BRACKETS = re.compile(r" \([^()]*\)$")
_OTHER_FORMS = {"Saint": "St", "St": "Saint", "St.": "Saint", "Mount": "Mt", "Fort": "Ft"}
_NUMERAL = re.compile(r"[IVX]+")


def bare(title: str) -> str:
    return _BRACKETS.sub("", title)


def shorter_names(title: str, person: bool, prominent: bool) -> Iterator[tuple[str, int]]:
    """Yield names and their kinds. Only a prominent thing goes by its initials or by one word."""
    name = bare(title)
    if name != title:
        yield name, BARE_TITLE
    words = name.split(", ")[0].split()
    if len(words) > 1 and words[0].lower() in ARTICLES:
        del words[0]
    while len(words) > 1 and words[-1].lower().replace(".", "") in SUFFIXES:
        del words[-1]
    if " ".join(words) != name:
        yield " ".join(words), SHORTENED
    if len(words) < 2 or not words[0][0].isupper():
        return
    if words[0] in _OTHER_FORMS:
        yield " ".join([_OTHER_FORMS[words[0]], *words[1:]]), SHORTENED
    if person:
        yield words[0], FIRST_WORD
        if "of" in words or _NUMERAL.fullmatch(words[-1]):
            yield " ".join(words[: words.index("of") if "of" in words else -1]), SHORTENED
            return
        yield words[-1], LAST_WORD
        if len(words) > 2:
            yield f"{words[0]} {words[-1]}", SHORTENED
            yield " ".join(words[-2:]), LAST_WORD
    elif prominent:
        if len(words) > 3 and words[-2] == "of":  # As in "Labor Department".
            yield f"{words[-1]} {words[-3]}", ENDING
        capitalised = [word for word in words if word[0].isupper()]
        if len(capitalised) > 1 and words[-1][0].isupper():
            yield "".join(word[0] for word in capitalised), INITIALS
        for count in range(1, min(len(words), 4)):
            if words[count - 1][0].isupper():
                yield " ".join(words[:count]), OPENING
            if words[-count][0].isupper() and words[-1][0].isupper():
                yield " ".join(words[-count:]), ENDING


def keyed_spans(
    points: np.ndarray, starts: np.ndarray, ends: np.ndarray, characters: np.ndarray
) -> np.ndarray:
    """A KEYED_CANDIDATE for each span, with its key and spelling, and `capitalised` 0 or 1."""
    records = np.zeros(len(starts), KEYED_CANDIDATE)
    records["key"], records["spelling"] = span_keys(points, starts, ends, characters)
    if len(points):
        openings = points.take([starts, np.minimum(starts + 1, ends - 1)], mode="clip")
        records["capitalised"] = (characters.take(openings, mode="clip") & (UPPER | DIGIT)).any(0)
    return records


def keyed_candidates(names: Sequence[str], characters: np.ndarray) -> np.ndarray:
    texts = Texts.of(names)
    return keyed_spans(texts.points, texts.offsets[:-1], texts.offsets[1:], characters)


def name_table(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """NAME and CANDIDATE records from KEYED_CANDIDATE records that are sorted by key."""
    keys = pairs["key"]
    firsts = np.flatnonzero(np.concatenate([keys[:1] == keys[:1], keys[1:] != keys[:-1]]))
    counts = np.minimum(np.diff(firsts, append=len(keys)), MAX_CANDIDATES)
    offsets, kept = ranges(firsts, counts)
    names = np.zeros(len(firsts), NAME)
    names["key"], names["first"], names["count"] = keys[firsts], offsets[:-1], counts
    names["kinds"] = np.bitwise_or.reduceat(pairs["kinds"], firsts)
    names["links"] = np.add.reduceat(pairs["links"], firsts)
    names["proper"] = names["link_rate"] = 1
    return names, pairs[list(CANDIDATE.names or ())].astype(CANDIDATE).take(kept)


def name_shapes(names: Reading) -> tuple[np.ndarray, np.ndarray]:
    """Which names have the shape of a person's, and the first token of each."""
    counts = np.diff(names.offsets)
    shape = names.tokens["shape"]
    odd = (shape & NUMBER > 0) | ((shape & CAPITALISED == 0) & (names.tokens["length"] > 3))
    closes = np.zeros(len(shape), bool)
    closes[names.offsets[1:][counts > 0] - 1] = True
    odd |= closes & (shape & CAPITALISED == 0)
    regular = np.bincount(owners_of(names.offsets), odd, len(counts)) == 0
    return regular & (counts >= 2) & (counts <= 4), names.offsets[:-1]


def person_scores(names: Reading) -> np.ndarray:
    """From 0 to 1: how much each name looks like a person's."""
    shaped, firsts = name_shapes(names)
    scores = np.zeros(len(shaped), np.float32)
    scores[shaped] = names.words["given_name"][firsts[shaped]]
    return scores
