"""Registers `nedard_linker`. Every spaCy program imports this module, so it stays light."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe

from .extensions import register_extensions
from .scorer import SCORER

NUMERIC_LABELS = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]

register_extensions()


@Language.factory(
    "nedard_linker",
    assigns=["doc.ents", "token.ent_kb_id", "span._.nedard_score"],
    default_config={
        "index": "starter",
        "mentions": "auto",
        "method": "hybrid",
        "method_options": {},
        "threshold": None,
        "overwrite": False,
        "labels_discard": NUMERIC_LABELS,
        "spans_key": None,
        "label": "ENTITY",
        "proper_tags": ["NNP", "NNPS"],
        "n_candidates": 0,
        "scorer": {"@scorers": SCORER},
    },
    default_score_weights={"nel_micro_f": 1.0, "nel_micro_p": None, "nel_micro_r": None},
)
def make_nedard_linker(
    nlp: Language,
    name: str,
    index: str,
    mentions: str,
    method: str,
    method_options: dict[str, Any],
    threshold: float | None,
    overwrite: bool,
    labels_discard: list[str],
    spans_key: str | None,
    label: str,
    proper_tags: list[str],
    n_candidates: int,
    scorer: Callable[..., dict[str, Any]] | None,
) -> Pipe:
    from .component import NedardLinker
    from .settings import Settings

    settings = Settings(
        index=index,
        mentions=mentions,
        method=method,
        method_options=dict(method_options),
        threshold=threshold,
        overwrite=overwrite,
        labels_discard=tuple(labels_discard),
        spans_key=spans_key,
        label=label,
        proper_tags=tuple(proper_tags),
        n_candidates=n_candidates,
    )
    return NedardLinker(nlp.vocab, name, settings, scorer)
