"""The component's settings, checked when it is added."""

from dataclasses import dataclass
from typing import Any

from ..errors import NedardError
from ..linking.linker import check_threshold
from ..linking.methods import method_class


@dataclass(frozen=True)
class Settings:
    """The defaults stand in `factory.py`, and the meanings in docs/component.md."""

    index: str
    mentions: str
    method: str
    method_options: dict[str, Any]
    threshold: float | None
    overwrite: bool
    labels_discard: tuple[str, ...]
    spans_key: str | None
    label: str
    proper_tags: tuple[str, ...]
    n_candidates: int

    def __post_init__(self) -> None:
        method_class(self.method, self.method_options)
        check_threshold(self.threshold)
        if not self.index:
            raise NedardError("The setting `index` is empty. Give a folder, a name or 'starter'.")
        if not self.label:
            raise NedardError("The setting `label` is empty, and spaCy drops spans with no label.")
        if self.n_candidates < 0:
            raise NedardError(f"The setting `n_candidates` is {self.n_candidates}. Use 0 or more.")
