"""The settings of the thesis's models: the [thesis] section of a build's config."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import catalogue

from ...errors import NedardError
from ...ids import is_qid
from ...registry import sense_models

SENSEGRAM = "spacy_nedard.sensegram.v1"
_MAY_BE_ZERO = ("sense_vocabulary", "min_links", "max_label_words")


@dataclass(frozen=True)
class ThesisSettings:
    """docs/thesis.md explains each."""

    # Word vectors
    max_tokens: int = 50_000_000
    vocabulary: int = 200_000
    min_count: int = 5
    lower_case: bool = False
    width: int = 100
    epochs: int = 2
    word_vectors: str = ""
    spacy_vectors: str = ""
    # Senses
    sense_model: str = SENSEGRAM
    sense_vocabulary: int = 50_000
    neighbours: int = 200  # SenseGram's N.
    resolution: int = 50  # Its n.
    min_cluster: int = 5  # Its k.
    sense_vectors: str = ""
    # Sense choice
    window: int = 5
    entity_window: int = 10
    context_words: int = 3
    # Entities
    entity_context: Literal["description", "parent_labels", "parent_descriptions"] = "parent_labels"
    min_links: int = 0
    max_label_words: int = 0
    capitalised_only: bool = False
    excluded_types: tuple[str, ...] = ()
    # TF-ICF
    max_paragraphs: int = 20_000_000
    max_terms: int = 50_000_000

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name in _MAY_BE_ZERO else 1
            if type(value) is int and value < least:
                raise NedardError(f"The setting {name} must be at least {least}, not {value}.")
        for name in self.excluded_types:
            if not is_qid(name):
                raise NedardError(f"excluded_types takes QIDs such as 'Q5', not {name!r}.")
        self._check_sources()

    def _check_sources(self) -> None:
        if self.word_vectors and self.spacy_vectors:
            raise NedardError("Set word_vectors or spacy_vectors, not both.")
        if self.sense_vectors and (not self.word_vectors or self.sense_model != SENSEGRAM):
            raise NedardError(
                "sense_vectors stands in for a sense model, and needs the word vectors that it "
                "was made from. Set word_vectors, and leave sense_model unset."
            )
        for name in ("word_vectors", "sense_vectors"):
            if (path := getattr(self, name)) and not Path(path).expanduser().is_file():
                raise NedardError(f"No file at '{path}', given as {name} in [thesis].")
        if self.sense_model != SENSEGRAM:
            try:
                sense_models.get(self.sense_model)
            except catalogue.RegistryError as error:
                names = ", ".join(sorted({SENSEGRAM, *sense_models.get_all()}))
                raise NedardError(
                    f"No sense model {self.sense_model!r}. Install its package, or use: {names}."
                ) from error

    def only(self, *names: str) -> "ThesisSettings":
        """These settings, and defaults for the rest: the key of a stage that reads no others."""
        values: dict[str, Any] = {name: getattr(self, name) for name in names}
        return ThesisSettings(**values)
