"""What each character is to the tokenizer.

An index keeps its own copy of the table, so a newer Unicode never changes the keys of its names.
"""

import unicodedata
from functools import cache

import numpy as np

from .tables import read_only

LETTER = (1 << 21) - 1  # Mask of the folded letter or digit; 0 for all other characters.
UPPER = 1 << 21
DIGIT = 1 << 22
ACCENT = 1 << 23  # Belongs to the token around it and adds nothing to it.
IDEOGRAPH = 1 << 24  # A token by itself.
SPACE = 1 << 25
FULL_STOP = 1 << 26  # May end a sentence.
JOINER = 1 << 27  # May stand inside a name.
ACCENTED = 1 << 28  # A letter that has its accent built in.

_SIZE = 0x20000
_STROKED = dict(zip("øłđıħς", "oldihσ", strict=True))


@cache
def character_table() -> np.ndarray:
    """Flags and folded form by code point. The last row stands for all that lie beyond."""
    return read_only(np.array([_describe(chr(point)) for point in range(_SIZE)], np.int32))


def _describe(character: str) -> int:
    category = unicodedata.category(character)
    if unicodedata.combining(character) or category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ACCENT
    if category[0] not in "LM" and category not in ("Nd", "Nl") or character == "ʼ":
        return (
            SPACE * (character.isspace() and character not in "\n\r\t")
            | FULL_STOP * (character in '.!?:…。\n\r\t"“')
            | JOINER * (character in "-‐‑–'’ʼ.&")
        )
    parts = unicodedata.normalize("NFKD", character)
    base = parts[0] if all(map(unicodedata.combining, parts[1:])) else character
    folded = base.lower()[0]
    return (
        ord(_STROKED.get(folded, folded))
        | UPPER * (category in ("Lu", "Lt"))
        | ACCENTED * (base != character)
        | DIGIT * (category == "Nd")
        | IDEOGRAPH * ("\u3040" <= character <= "\u9fff")
    )
