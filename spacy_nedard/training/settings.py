"""The settings of a build, and how they are read from a spaCy config file."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import srsly

from ..errors import NedardError
from ..linking.hybrid.features import GROUPS
from .thesis.settings import ThesisSettings


@dataclass(frozen=True)
class IndexSettings:
    seed: int = 0
    language: str = "en"  # For a build with no Wikipedia dump; a dump says its own.
    qids_only: bool = False
    vocabulary: int = 500_000
    vector_pairs: int = 3_000_000
    fold_articles: int = 4_000

    def __post_init__(self) -> None:
        _require_positive(self, "vocabulary", "vector_pairs", "fold_articles")


@dataclass(frozen=True)
class RankerSettings:
    max_mentions: int = 600_000
    epochs: int = 3
    for_tables: bool = False  # Train the weights that small indexes use, which the package ships.
    without: tuple[str, ...] = ()  # Feature groups to leave out, for an ablation.

    def __post_init__(self) -> None:
        _require_positive(self, "max_mentions", "epochs")
        if unknown := set(self.without) - set(GROUPS):
            raise NedardError(f"No feature group {min(unknown)!r}. They are: {', '.join(GROUPS)}.")


@dataclass(frozen=True)
class Settings:
    index: IndexSettings = field(default_factory=IndexSettings)
    ranker: RankerSettings = field(default_factory=RankerSettings)
    thesis: ThesisSettings = field(default_factory=ThesisSettings)


def read_settings(path: Path | None, overrides: Sequence[str] = ()) -> Settings:
    """Read a config file, then overrides of the form `section.name=value`."""
    from confection import Config, ConfigValidationError

    place = f"'{path}'" if path else "the settings"
    try:
        sections = dict(Config().from_str(path.read_text("utf-8-sig"))) if path else {}
        for override in overrides:
            name, _, value = override.partition("=")
            section, _, name = name.partition(".")
            sections.setdefault(section, {})[name] = _parse(value)
        _check_names(sections)
        return msgspec.convert(sections, Settings)
    except (ConfigValidationError, msgspec.ValidationError, UnicodeDecodeError) as error:
        raise NedardError(f"Cannot use {place}: {str(error).strip()}") from error


def _parse(value: str) -> Any:
    try:
        return srsly.json_loads(value)
    except ValueError:
        return value


def _check_names(sections: Mapping[str, Mapping[str, Any]]) -> None:
    known = dataclasses.asdict(Settings())
    for section, values in sections.items():
        if section not in known:
            raise NedardError(f"No settings section [{section}]. They are: {', '.join(known)}.")
        if unknown := set(values) - set(known[section]):
            raise NedardError(
                f"No setting {min(unknown)!r} in [{section}]. "
                f"They are: {', '.join(known[section])}."
            )


def _require_positive(settings: object, *names: str) -> None:
    for name in names:
        if getattr(settings, name) < 1:
            raise NedardError(
                f"The setting {name} must be at least 1, not {getattr(settings, name)}."
            )
