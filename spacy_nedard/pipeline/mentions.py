"""Decides which spans of some Docs are linked: the user's, and those that a finder adds."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from spacy.strings import get_string_id

from ..index.tables import offsets_of
from ..linking.batch import NOT_PERSON, PERSON, UNLABELLED, Batch
from .docs import DocArrays, Spans
from .finders import Found
from .settings import Settings

_DISCARDED = 2
_HINTS = dict.fromkeys(["PERSON", "PER"], PERSON) | dict.fromkeys(
    ["GPE", "LOC", "FAC", "ORG", "NORP", "PRODUCT", "EVENT", "LANGUAGE"], NOT_PERSON
)


@dataclass(frozen=True)
class Mentions:
    """One row for each span, Doc by Doc. Tokens and characters count from the start of its Doc."""

    docs: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    places: np.ndarray  # Among the user's spans in its Doc; -1 for a span that was found.
    writable: np.ndarray  # False for an ID of the user's that is to be kept.
    stays: np.ndarray  # Whether it is an entity even if it is NIL.
    linkable: np.ndarray  # Whether it is in `batch`.
    batch: Batch


def select_mentions(arrays: DocArrays, found: Found, settings: Settings) -> Mentions:
    own = arrays.entities() if settings.spans_key is None else arrays.group(settings.spans_key)
    if not len(own.firsts):
        columns = _found_columns(arrays, found)
    else:
        columns = _own_columns(arrays, own, settings)
        if len(found.firsts):
            columns = np.hstack([columns, _found_columns(arrays, _outside(found, own))])
    columns = columns.take(columns[0].argsort(kind="stable"), 1)
    docs, firsts, lasts, places, writable, stays, hints = columns
    starts, ends, linkable = arrays.starts[firsts], arrays.ends[lasts - 1], hints != _DISCARDED
    offsets = docs[linkable].searchsorted(np.arange(len(arrays.offsets)))
    batch = Batch(
        arrays.texts, offsets, starts[linkable], ends[linkable], hints[linkable].astype(np.int8)
    )
    tokens, characters = arrays.offsets[docs], arrays.texts.offsets[docs]
    return Mentions(
        docs, firsts - tokens, lasts - tokens, starts - characters, ends - characters,
        places, writable > 0, stays > 0, linkable, batch,
    )  # fmt: skip


def _own_columns(arrays: DocArrays, own: Spans, settings: Settings) -> np.ndarray:
    """Each span's Doc, first and last token, place, whether it is writable and stays, and hint."""
    if settings.spans_key is None:
        docs, usable = arrays.offsets.searchsorted(own.firsts, "right") - 1, own.labels > 0
    else:
        sizes = [len(doc.spans.get(settings.spans_key, ())) for doc in arrays.docs]
        docs, usable = np.arange(len(sizes)).repeat(sizes), own.firsts < own.lasts
    meanings = _label_meanings(settings.labels_discard)
    hints = np.array([meanings.get(label, UNLABELLED) for label in own.labels.tolist()], np.int64)
    writable = settings.overwrite | (own.kb_ids == 0)
    places = np.arange(len(docs)) - docs.searchsorted(docs)
    return np.array([docs, own.firsts, own.lasts, places, writable, usable, hints])[:, usable]


def _found_columns(arrays: DocArrays, found: Found) -> np.ndarray:
    columns = np.empty((7, len(found.firsts)), np.int64)
    columns[0] = arrays.offsets.searchsorted(found.firsts, "right") - 1
    columns[1], columns[2], columns[5] = found
    columns[3], columns[4], columns[6] = -1, True, UNLABELLED
    return columns


def _outside(found: Found, own: Spans) -> Found:
    size = max(found.lasts.max(), own.lasts.max()) + 1
    edges = np.bincount(own.firsts, None, size) - np.bincount(own.lasts, None, size)
    taken = offsets_of(edges.cumsum() > 0)
    return found.where(taken[found.firsts] == taken[found.lasts])


@cache
def _label_meanings(discarded: tuple[str, ...]) -> dict[int, int]:
    meanings = _HINTS | dict.fromkeys(discarded, _DISCARDED)
    return {get_string_id(label): meaning for label, meaning in meanings.items()}
