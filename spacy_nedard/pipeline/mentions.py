"""Decides which spans of some Docs are linked: the user's, and those that a finder adds."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from spacy.strings import get_string_id

from ..index.tables import offsets_of
from ..linking.batch import NOT_PERSON, PERSON, UNLABELLED, Batch
from .docs import DocArrays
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
    count = len(arrays.docs)
    if settings.spans_key is None:
        docs = arrays.offsets.searchsorted(own.firsts, "right") - 1
        usable = own.labels > 0
    else:
        docs = np.repeat(
            np.arange(count), [len(doc.spans.get(settings.spans_key, ())) for doc in arrays.docs]
        )
        usable = own.firsts < own.lasts
    meanings = _label_meanings(settings.labels_discard)
    hints = np.array([meanings.get(label, UNLABELLED) for label in own.labels.tolist()], np.int64)
    writable = settings.overwrite | (own.kb_ids == 0)
    places = np.arange(len(docs)) - docs.searchsorted(docs)
    columns = np.array([docs, own.firsts, own.lasts, places, writable, usable, hints])[:, usable]
    if len(found.firsts):
        edges = np.bincount(own.firsts, None, len(arrays.starts) + 1) - np.bincount(
            own.lasts, None, len(arrays.starts) + 1
        )
        taken = offsets_of(edges.cumsum() > 0)
        found = found.where(taken[found.firsts] == taken[found.lasts])
        docs, ones = (
            arrays.offsets.searchsorted(found.firsts, "right") - 1,
            np.ones(len(found.firsts), np.int64),
        )
        columns = np.hstack(
            [
                columns,
                [docs, found.firsts, found.lasts, -ones, ones, found.stays, UNLABELLED * ones],
            ]
        )
        columns = columns[:, np.argsort(columns[0], kind="stable")]
    docs, firsts, lasts, places, writable, stays, hints = columns
    starts, ends, linkable = arrays.starts[firsts], arrays.ends[lasts - 1], hints != _DISCARDED
    offsets = docs[linkable].searchsorted(np.arange(count + 1))
    batch = Batch(
        arrays.texts, offsets, starts[linkable], ends[linkable], hints[linkable].astype(np.int8)
    )
    tokens, characters = arrays.offsets[docs], arrays.texts.offsets[docs]
    return Mentions(
        docs, firsts - tokens, lasts - tokens, starts - characters, ends - characters,
        places, writable > 0, stays > 0, linkable, batch,
    )  # fmt: skip


@cache
def _label_meanings(discarded: tuple[str, ...]) -> dict[int, int]:
    meanings = _HINTS | dict.fromkeys(discarded, _DISCARDED)
    return {get_string_id(label): meaning for label, meaning in meanings.items()}
