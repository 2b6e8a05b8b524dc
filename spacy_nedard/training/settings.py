"""The settings of a build, and how they are read from a spaCy config file."""

import configparser
import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import srsly

from ..errors import NedardError
from ..linking.hybrid.features import GROUPS
from .language import check_language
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
        if not 0 <= self.seed < 2**31:
            raise NedardError(f"The seed must lie from 0 to {2**31 - 1}, not at {self.seed}.")
        check_language(self.language)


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

    try:
        sections = dict(Config().from_str(path.read_text("utf-8-sig"))) if path else {}
        _convert(sections)
    except (ValueError, configparser.Error, ConfigValidationError) as error:
        raise NedardError(f"Cannot use '{path}': {' '.join(str(error).split())}") from error
    for override in overrides:
        found = re.fullmatch(r"\s*(\w+)\.(\w+)\s*=(.*)", override)
        if not found:
            raise NedardError(f"Write --set as SECTION.NAME=VALUE, not {override!r}.")
        sections.setdefault(found[1], {})[found[2]] = _parse(found[3].strip())
    return _convert(sections)


def _convert(sections: Mapping[str, Mapping[str, Any]]) -> Settings:
    _check_names(sections)
    try:
        return msgspec.convert(sections, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise NedardError(f"Bad setting: {error}") from error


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
