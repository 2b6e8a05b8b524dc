"""Mention finders: where, beside the user's own spans, the component looks for names."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from spacy.attrs import POS, TAG
from spacy.strings import get_string_id
from spacy.symbols import PROPN

from ..compiled import loop
from ..errors import NedardError
from ..index.tables import owners_of
from ..linking.knowledge import Knowledge
from ..linking.recognizer import find_names
from ..registry import mention_finders
from .docs import DocArrays
from .settings import Settings

_PENN_TAGS = ("NNP", "NNPS")
_OPENING_SIGNS, _CLOSING_SIGNS = tuple(b"@#"), tuple(b".+!")


class Found(NamedTuple):
    """Tokens `firsts[i]:lasts[i]`, which do not overlap, and whether each stays when it is NIL."""

    firsts: np.ndarray
    lasts: np.ndarray
    stays: np.ndarray

    def where(self, wanted: np.ndarray) -> "Found":
        return Found(*(column[wanted] for column in self))


Finder = Callable[[DocArrays, Knowledge, Settings], Found]


def get_finder(name: str) -> Finder:
    for registered in (f"spacy_nedard.{name}.v1", name):
        if registered in mention_finders:
            return mention_finders.get(registered)
    raise NedardError(
        f"Unknown `mentions` setting {name!r}. Use 'auto', 'ents', 'nnp', 'lookup', "
        "or the name of a registered mention finder."
    )


@mention_finders.register("spacy_nedard.ents.v1")
def find_nothing(arrays: DocArrays, knowledge: Knowledge, settings: Settings) -> Found:
    return Found(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool))


@mention_finders.register("spacy_nedard.lookup.v1")
def find_by_lookup(arrays: DocArrays, knowledge: Knowledge, settings: Settings) -> Found:
    """The recognizer's names that fall on the Doc's tokens, give or take a dot or an @."""
    names = find_names(knowledge, arrays.texts)
    firsts, lasts = (
        arrays.ends.searchsorted(names.starts, "right"),
        arrays.starts.searchsorted(names.ends),
    )
    aligned = np.empty(len(names), bool)
    slack = arrays.starts[firsts], names.starts, names.ends, arrays.ends[lasts - 1]
    _check_alignment(arrays.texts.points, *slack, aligned)
    return Found(firsts, lasts, np.zeros(len(names), bool)).where(aligned)


@loop
def _check_alignment(
    points: np.ndarray,
    token_starts: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    token_ends: np.ndarray,
    aligned: np.ndarray,
) -> None:
    taken = 0
    for i in range(len(starts)):
        before, after = starts[i] - token_starts[i], token_ends[i] - ends[i]
        opens = before == 0 or before <= 2 and points[token_starts[i]] in _OPENING_SIGNS
        closes = after == 0 or after <= 2 and points[token_ends[i] - 1] in _CLOSING_SIGNS
        aligned[i] = opens and closes and token_starts[i] >= taken
        taken = token_ends[i] if aligned[i] else taken


@mention_finders.register("spacy_nedard.nnp.v1")
def find_proper_nouns(arrays: DocArrays, knowledge: Knowledge, settings: Settings) -> Found:
    found, tagged = _proper_noun_runs(arrays, settings)
    if not tagged.all():
        raise NedardError(
            "mentions='nnp' needs part-of-speech tags, and a Doc has none. Put a tagger before "
            "nedard_linker, or use mentions='lookup', which needs none."
        )
    return found


@mention_finders.register("spacy_nedard.auto.v1")
def find_by_tags_or_lookup(arrays: DocArrays, knowledge: Knowledge, settings: Settings) -> Found:
    if not any(
        len(doc) and (doc.has_annotation(TAG) or doc.has_annotation(POS)) for doc in arrays.docs
    ):
        return find_by_lookup(arrays, knowledge, settings)
    runs, tagged = _proper_noun_runs(arrays, settings)
    if tagged.all():
        return runs
    names = find_by_lookup(arrays, knowledge, settings)
    names = names.where(~tagged[arrays.offsets.searchsorted(names.firsts, "right") - 1])
    return Found(*(np.concatenate(pair) for pair in zip(runs, names, strict=True)))


def _proper_noun_runs(arrays: DocArrays, settings: Settings) -> tuple[Found, np.ndarray]:
    """The maximal runs, and which Docs have tags that can show a proper noun."""
    tags, parts, owners = arrays.column(TAG), arrays.column(POS), owners_of(arrays.offsets)

    def has_tag(names: tuple[str, ...]) -> np.ndarray:
        return np.isin(tags, np.array([get_string_id(name) for name in names], np.uint64))

    def in_doc(mask: np.ndarray) -> np.ndarray:
        return np.bincount(owners, mask, len(arrays.docs)) > 0

    by_tag = in_doc(has_tag((*_PENN_TAGS, *settings.proper_tags)))
    proper = np.where(by_tag[owners], has_tag(settings.proper_tags), parts == PROPN)
    continues = np.zeros(len(proper) + 1, bool)
    continues[1:-1] = proper[1:] & proper[:-1] & (owners[1:] == owners[:-1])
    firsts, lasts = (
        np.flatnonzero(proper & ~continues[:-1]),
        np.flatnonzero(proper & ~continues[1:]) + 1,
    )
    is_english = np.array([doc.lang_ == "en" for doc in arrays.docs])
    tagged = (
        by_tag | in_doc(parts > 0) | in_doc(tags > 0) & is_english | (np.diff(arrays.offsets) == 0)
    )
    return Found(firsts, lasts, np.ones(len(firsts), bool)), tagged
