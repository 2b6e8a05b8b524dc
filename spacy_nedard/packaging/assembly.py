"""Puts a linker behind a base pipeline, or behind the part of it that is wanted."""

from collections.abc import Sequence
from typing import Any

import spacy
from spacy.language import Language

from ..errors import NedardError
from ..index.index import Index
from ..locate import STARTER, locate_index
from ..pipeline.component import NedardLinker


def assemble(base: str | None, keep: Sequence[str], settings: dict[str, Any]) -> Language:
    """`settings` are the new component's. A base that has a linker keeps it, and takes none."""
    if keep and not base:
        raise NedardError("--keep chooses among the components of a --base, and none is given.")
    if base:
        nlp = _load(base)
    else:
        nlp = spacy.blank(Index.open(locate_index(settings.get("index", STARTER))).language)
    if keep:
        _keep_only(nlp, keep)
    if not linkers(nlp):
        nlp.add_pipe("nedard_linker", config=settings)
    elif settings:
        raise NedardError(
            f"'{base}' has its own linker, so --{min(settings)} would not be used. Leave it out."
        )
    return nlp


def linkers(nlp: Language) -> list[NedardLinker]:
    return [pipe for _, pipe in nlp.components if isinstance(pipe, NedardLinker)]


def _load(base: str) -> Language:
    try:
        return spacy.load(base)
    except OSError as error:
        raise NedardError(
            f"No spaCy pipeline '{base}'. Give a saved pipeline's folder, or install it with "
            f"`python -m spacy download {base}`."
        ) from error


def _keep_only(nlp: Language, names: Sequence[str]) -> None:
    """A tok2vec stays with its listeners: without it they give wrong labels and no error."""
    if unknown := set(names) - set(nlp.component_names):
        raise NedardError(
            f"The base has no component {min(unknown)!r}. It has: {', '.join(nlp.component_names)}."
        )
    wanted = {*names, *(linker.name for linker in linkers(nlp))}
    for name, pipe in list(nlp.components):
        if name in names:
            nlp.enable_pipe(name)
        elif not wanted & {name, *getattr(pipe, "listening_components", ())}:
            nlp.remove_pipe(name)
