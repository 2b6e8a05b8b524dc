"""Texts in, links out: with a bare `Linker`, or through a spaCy pipeline."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from ..errors import NedardError
from ..linking.linker import MAX_LENGTH, Linker, check_threshold
from ..locate import STARTER
from .recipe import Recipe

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

FACTORY = "nedard_linker"
SCORE_DIGITS = 4

Ents = list[dict[str, Any]]


class PlainAnnotator:
    """Finds names through the index alone, and never imports spaCy."""

    def __init__(self, recipe: Recipe) -> None:
        self.linker = Linker(recipe.index or STARTER, recipe.method or "hybrid")
        self.max_length = MAX_LENGTH

    def scope(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def annotate(self, texts: Sequence[str]) -> Iterator[tuple[Ents, "Doc | None"]]:
        for links in self.linker.link_many(texts):
            yield [_ent(x.start, x.end, x.text, x.kb_id, x.score) for x in links], None


class PipelineAnnotator:
    """Runs the pipeline `recipe.base`, or a blank one, with a linker added if it has none."""

    def __init__(self, recipe: Recipe) -> None:
        self.nlp = _pipeline(recipe)
        component: Any = self.nlp.get_pipe(_linker_name(self.nlp, recipe))
        self.linker: Linker = component.linker
        self.spans_key = component.settings.spans_key
        self.max_length = min(self.nlp.max_length, MAX_LENGTH)

    def scope(self) -> AbstractContextManager[Any]:
        """Docs are valid in here. Leaving it frees their words, which keeps memory flat."""
        return self.nlp.memory_zone()

    def annotate(self, texts: Sequence[str]) -> Iterator[tuple[Ents, "Doc | None"]]:
        for doc in self.nlp.pipe(texts):
            spans = doc.ents if self.spans_key is None else doc.spans[self.spans_key]
            yield [_span_ent(span) for span in spans if span.kb_id], doc


Annotator = PlainAnnotator | PipelineAnnotator


def open_annotator(recipe: Recipe, needs_docs: bool) -> Annotator:
    check_threshold(recipe.threshold)
    annotator = PipelineAnnotator(recipe) if recipe.base or needs_docs else PlainAnnotator(recipe)
    linker = annotator.linker
    if recipe.threshold is not None:
        linker.threshold = recipe.threshold
    for table in recipe.entities:
        linker.add_entities(table)
    for name, entity_id in recipe.pins:
        linker.pin(name, entity_id)
    for entity_id in recipe.blocked:
        linker.block(entity_id)
    if recipe.types:
        linker.limit_types(recipe.types)
    return annotator


def _pipeline(recipe: Recipe) -> "Language":
    import spacy

    if recipe.base is None:
        language = PlainAnnotator(recipe).linker.index.language
        try:
            nlp = spacy.blank(language)
        except ImportError:  # spaCy lacks the language, or the package that tokenizes it.
            nlp = spacy.blank("xx")
        nlp.max_length = MAX_LENGTH
        return nlp
    try:
        return spacy.load(recipe.base)
    except (OSError, ValueError, ImportError) as error:
        raise NedardError(
            f"Cannot load the pipeline '{recipe.base}'. Give --base an installed spaCy pipeline, "
            f"or the folder of a saved one. {error}"
        ) from error


def _linker_name(nlp: "Language", recipe: Recipe) -> str:
    """The name of the pipeline's last linker, which is added if there is none."""
    given = {"index": recipe.index, "method": recipe.method}
    config = {setting: value for setting, value in given.items() if value is not None}
    names = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == FACTORY]
    if not names:
        nlp.add_pipe(FACTORY, config=config)
        return FACTORY
    if config:
        raise NedardError(
            f"The pipeline '{recipe.base}' has a linker with its own index and method. "
            f"Leave out --{' and --'.join(config)}, or use a pipeline with no linker."
        )
    return names[-1]


def _ent(start: int, end: int, text: str, kb_id: str, score: float | None) -> dict[str, Any]:
    score = score and round(score, SCORE_DIGITS)
    return {"start": start, "end": end, "text": text, "kb_id": kb_id, "score": score}


def _span_ent(span: "Span") -> dict[str, Any]:
    ent = _ent(span.start_char, span.end_char, span.text, span.kb_id_, span._.nedard_score)
    return {**ent, "label": span.label_}
