"""Writes IDs and scores to Docs, in the ways that lose nothing else and take least time."""

from collections.abc import Iterable, Sequence
from itertools import compress, pairwise, repeat
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..ids import NIL
from .extensions import SCORE
from .mentions import Mentions
from .settings import Settings


def write_links(
    docs: Sequence[Doc], mentions: Mentions, ids: list[str], scores: list[float], settings: Settings
) -> None:
    """`ids` and `scores` have an item for each of `mentions`."""
    columns = np.array(
        [
            mentions.docs,
            mentions.firsts,
            mentions.lasts,
            mentions.places,
            mentions.starts,
            mentions.ends,
        ]
    )
    wanted = mentions.writable & mentions.stays
    if not wanted.all():
        wanted |= mentions.writable & np.array([kb_id != NIL for kb_id in ids], bool)
        columns, flags = columns[:, wanted], wanted.tolist()
        ids, scores = list(compress(ids, flags)), list(compress(scores, flags))
    bounds = columns[0].searchsorted(np.arange(len(docs) + 1)).tolist()
    firsts, lasts, places, starts, ends = columns[1:].tolist()
    for doc, (low, high) in zip(docs, pairwise(bounds), strict=True):
        rows = slice(low, high)
        _write_ids(doc, firsts[rows], lasts[rows], places[rows], ids[rows], settings)
        # What `span._` does, many times faster.
        keys: Iterable[Any] = zip(repeat("._."), repeat(SCORE), starts[rows], ends[rows])
        doc.user_data.update(zip(keys, scores[rows], strict=True))


def _write_ids(
    doc: Doc,
    firsts: list[int],
    lasts: list[int],
    places: list[int],
    ids: list[str],
    settings: Settings,
) -> None:
    key, added = settings.spans_key, []
    hashes = map(doc.vocab.strings.add, ids)
    for first, last, place, kb_id in zip(firsts, lasts, places, hashes, strict=True):
        if place < 0:
            added.append(Span(doc, first, last, settings.label, kb_id=kb_id))
        elif key is None:
            while first < last:
                doc[first].ent_kb_id = kb_id
                first += 1
        else:
            span = doc.spans[key][place]
            span.kb_id = kb_id
            doc.spans[key][place] = span
    if key is not None:
        doc.spans.setdefault(key, []).extend(added)
    elif added:
        doc.set_ents(added, default="unmodified")
