"""Strings the stages of the thesis's models together."""

from pathlib import Path

from ..corpus import view
from ..database import Budget
from ..stages import Stage, Workspace
from .combination import fit_combination
from .entities import learn_entities
from .pretrained import INVENTORY_SUFFIX, read_word_vectors
from .senses import import_senses, learn_senses
from .settings import SENSEGRAM, ThesisSettings
from .terms import count_terms
from .word_vectors import sample_sentences, train_word_vectors

# The settings that each stage reads.
_SAMPLE = ("max_tokens", "vocabulary", "min_count", "lower_case")
_WORD2VEC = ("width", "epochs")
_SENSES = ("sense_model", "sense_vocabulary", "neighbours", "resolution", "min_cluster")
_ENTITIES = (
    *("window", "entity_window", "context_words", "entity_context"),
    *("min_links", "max_label_words", "capitalised_only", "excluded_types"),
)
_TERMS = ("max_paragraphs", "max_terms")


def build_senses(
    workspace: Workspace, settings: ThesisSettings, pages: Stage, stop_words: list[str], seed: int
) -> Stage:
    """Make the sense model, which needs the articles' text alone."""
    stage, only = workspace.stage, settings.only

    def sample() -> Stage:
        return stage("thesis-sample", sample_sentences, pages, only(*_SAMPLE), seed)

    sentences = None
    if source := settings.spacy_vectors or settings.word_vectors and _path(settings.word_vectors):
        vectors = stage("thesis-vectors", read_word_vectors, source, only("vocabulary"))
        if settings.sense_model != SENSEGRAM:
            sentences = sample()
    else:
        sentences = sample()
        vectors = stage("thesis-vectors", train_word_vectors, sentences, only(*_WORD2VEC), seed)
    if settings.sense_vectors:
        path = _path(settings.sense_vectors)
        inventory = path.with_name(path.name + INVENTORY_SUFFIX)
        files = path, inventory if inventory.is_file() else None
        return stage("thesis-senses", import_senses, vectors, *files, stop_words)
    return stage(
        "thesis-senses", learn_senses, vectors, sentences, only(*_SENSES), stop_words, seed
    )


def build_models(
    workspace: Workspace,
    settings: ThesisSettings,
    senses: Stage,
    entities: Stage,
    pages: Stage,
    labels: Stage,
    fold: list[Stage],
    seed: int,
    budget: Budget,
) -> list[Stage]:
    """Return the stages whose `thesis.*` arrays go into the index."""
    stage, only = workspace.stage, settings.only
    learnt = stage("thesis-entities", learn_entities, senses, entities, only(*_ENTITIES))
    # Terms depend on the stop words, and not on the senses that lie beside them.
    stop_words = view(senses).store["thesis.stop_words"]["key"].tolist()
    terms = stage(
        "thesis-terms",
        count_terms,
        entities,
        pages,
        labels,
        stop_words,
        only(*_TERMS),
        seed,
        budget=budget,
    )
    combination = stage(
        "thesis-combination", fit_combination, [*fold, senses, learnt], pages, labels
    )
    return [senses, learnt, terms, combination]


def _path(name: str) -> Path:
    return Path(name).expanduser()
