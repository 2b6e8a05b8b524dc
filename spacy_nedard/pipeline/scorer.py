"""A scorer that, unlike spaCy's `score_links`, counts the mentions that were missed."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from ..ids import NIL

SCORER = "spacy_nedard.scorer.v1"


@registry.scorers(SCORER)
def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_links


def score_links(
    examples: Iterable[Example], *, spans_key: str | None = None, **settings: Any
) -> dict[str, Any]:
    """P, R and F1 of (span, ID). A link on NIL is wrong.

    A gold span with no ID is not judged, nor are tokens whose annotation is missing.
    """
    score, judged = PRFScore(), False
    for example in examples:
        gold = _links(example.reference, spans_key)
        covered = _covered(example.reference, spans_key)
        if not (any(entity_id for *_, entity_id in gold) if gold else covered.any()):
            continue
        judged = True
        unjudged = {(start, end) for start, end, entity_id in gold if not entity_id}
        found = {
            (start, end, entity_id)
            for start, end, entity_id in _links(example.predicted, spans_key)
            if (start, end) not in unjudged and covered[start:end].any()
        }
        score.score_set(
            *({link for link in links if link[2] not in ("", NIL)} for links in (found, gold))
        )
    values = score.precision, score.recall, score.fscore, score.fscore
    keys = "nel_micro_p", "nel_micro_r", "nel_micro_f", "nel_score"
    return {key: value if judged else None for key, value in zip(keys, values, strict=True)}


def _covered(doc: Doc, spans_key: str | None) -> np.ndarray:
    """For each character, whether the gold annotation says anything of it."""
    if spans_key is not None:
        return np.full(len(doc.text), spans_key in doc.spans)
    iob, length, space = doc.to_array(["ENT_IOB", "LENGTH", "SPACY"]).astype(np.int64).T
    return (iob > 0).repeat(length + space)


def _links(doc: Doc, spans_key: str | None) -> set[tuple[int, int, str]]:
    spans: Iterable[Span] = doc.ents if spans_key is None else doc.spans.get(spans_key, ())
    return {(span.start_char, span.end_char, span.kb_id_) for span in spans}
