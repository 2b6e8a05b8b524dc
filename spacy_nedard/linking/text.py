"""The one tokenizer and name normaliser, shared by training and linking.

A name's key is a 64-bit hash of its LNRM form: lower case, no accents, letters and digits only.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..compiled import loop, step
from ..index.characters import (
    ACCENT,
    ACCENTED,
    DIGIT,
    FULL_STOP,
    IDEOGRAPH,
    JOINER,
    LETTER,
    SPACE,
    UPPER,
)
from ..index.tables import offsets_of

EMPTY_KEY = 0x2545F4914F6CDD1D
_MULTIPLIER = 0x5851F42D4C957F2D
STEM_LETTERS = 6

TOKEN = np.dtype(
    [
        ("key", np.int64),  # Hash of the folded letters.
        ("start", np.int32),
        ("end", np.int32),
        ("capitals", np.uint32),  # Bit i is set if letter i is upper case.
        ("stem", np.int32),  # 24-bit hash of the first letters, without a plural s.
        ("length", np.int32),  # Letters, not counting combining accents.
        ("shape", np.int32),
    ]
)
# Bits of `shape`. The last four describe the gap before the token.
CAPITALISED, ALL_CAPITALS, NUMBER, OPENS_SENTENCE, SPACED, JOINED, BROKEN = (
    1 << n for n in range(7)
)


@dataclass(frozen=True)
class Texts:
    """Several texts end to end, as code points. Text i is `points[offsets[i]:offsets[i + 1]]`."""

    points: np.ndarray
    offsets: np.ndarray
    notes: dict[Any, Any] = field(default_factory=dict)  # What a reader worked out, by reader.

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        encoded = bytearray("".join(texts), "utf-32-le", "surrogatepass")
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return cls(np.frombuffer(encoded, np.int32), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def slice(self, start: int, end: int) -> str:
        return self.points[start:end].tobytes().decode("utf-32-le", "surrogatepass")


def tokenize(texts: Texts, characters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the runs of letters and of digits as TOKEN records, and each text's first token."""
    tokens = np.empty(len(texts.points), TOKEN)  # Pages that stay untouched cost nothing.
    offsets = np.zeros(len(texts) + 1, np.int64)
    _tokenize(texts.points, texts.offsets, characters, tokens, offsets)
    return tokens[: offsets[-1]], offsets


def span_keys(
    points: np.ndarray, starts: np.ndarray, ends: np.ndarray, characters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The key and the `spelling` of each span."""
    keys, spellings = np.empty(len(starts), np.int64), np.empty(len(starts), np.uint16)
    starts, ends = np.array(starts, np.int64), np.array(ends, np.int64)
    _span_keys(points, starts, ends, characters, keys, spellings)
    return keys, spellings


def name_keys(names: Sequence[str], characters: np.ndarray) -> np.ndarray:
    texts = Texts.of(names)
    return span_keys(texts.points, texts.offsets[:-1], texts.offsets[1:], characters)[0]


@step
def describe(point: int, characters: np.ndarray) -> int:
    if point < len(characters):
        return characters[point]
    return point | IDEOGRAPH if point < 0x40000 else ACCENT


@step
def add_letter(key: int, letter: int) -> int:
    return (key ^ letter) * _MULTIPLIER


@step
def extend_key(key: int, points: np.ndarray, start: int, end: int, characters: np.ndarray) -> int:
    """The key of a name that goes on with `points[start:end]`."""
    for position in range(start, end):
        letter = describe(points[position], characters) & LETTER
        if letter:
            key = add_letter(key, letter)
    return key


@step
def spelling(points: np.ndarray, start: int, end: int, characters: np.ndarray) -> int:
    """A 16-bit hash that tells "C++" from "C", "US" from "Us" and "Cádiz" from "Cadiz".

    It ignores the case of the first letter, as Wikipedia's titles do, and a closing dot.
    """
    key = EMPTY_KEY
    for position in range(start, end):
        point = points[position]
        kind = describe(point, characters)
        if kind & LETTER:
            key = add_letter(key, kind & (LETTER | UPPER * (position > start)))
        elif not kind & ACCENT and (point != ord(".") or position < end - 1):
            key = add_letter(key, ord("'") if point == ord("’") else point)
        if kind & (ACCENT | ACCENTED):
            key = add_letter(key, ACCENT + np.int64(0))
    return (key >> 40) & 0xFFFF


@loop
def _span_keys(
    points: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    characters: np.ndarray,
    keys: np.ndarray,
    spellings: np.ndarray,
) -> None:
    for i in range(len(starts)):
        keys[i] = extend_key(np.int64(EMPTY_KEY), points, starts[i], ends[i], characters)
        spellings[i] = spelling(points, starts[i], ends[i], characters)


@loop
def _tokenize(
    points: np.ndarray,
    text_offsets: np.ndarray,
    characters: np.ndarray,
    tokens: np.ndarray,
    token_offsets: np.ndarray,
) -> None:
    count = 0
    for text in range(len(text_offsets) - 1):
        position, stop = text_offsets[text], text_offsets[text + 1]
        gap = OPENS_SENTENCE | BROKEN
        while position < stop:
            first = describe(points[position], characters)
            if not first & LETTER:
                if first & SPACE:
                    gap |= SPACED
                elif not first & ACCENT:
                    gap |= JOINED if first & JOINER else BROKEN
                    gap |= OPENS_SENTENCE if first & FULL_STOP else 0
                position += 1
                continue
            token = tokens[count]
            token.start = position
            key = stem = EMPTY_KEY
            length = capitals = upper = letter = 0
            while position < stop:
                kind = describe(points[position], characters)
                if kind & LETTER:
                    if length and ((kind ^ first) & DIGIT or (kind | first) & IDEOGRAPH):
                        break
                    if kind & UPPER:
                        capitals |= 1 << min(length, 31)
                        upper += 1
                    if length <= STEM_LETTERS:
                        stem = key
                    letter = kind & LETTER
                    key = add_letter(key, letter)
                    length += 1
                elif not kind & ACCENT:
                    break
                position += 1
            if length <= STEM_LETTERS and (length < 4 or letter != ord("s")):
                stem = key
            token.key, token.end, token.length = key, position, length
            token.capitals, token.stem = capitals, (stem >> 36) & 0xFFFFFF
            token.shape = (
                gap
                | (CAPITALISED if first & UPPER else 0)
                | (ALL_CAPITALS if upper == length > 1 else 0)
                | (NUMBER if first & DIGIT else 0)
            )
            count += 1
            gap = 0
        token_offsets[text + 1] = count
