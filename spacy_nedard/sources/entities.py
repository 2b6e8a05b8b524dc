"""A user's own entities, and the table that lists them."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from sys import float_info
from typing import Any

from ..errors import NedardError
from .lines import LineError, Source, excerpt, source_name
from .tables import Row, read_rows

REQUIRED_COLUMNS = ("id", "name")
OPTIONAL_COLUMNS = ("description", "aliases", "context", "weight", "types", "url")

logger = logging.getLogger(__name__)

_THOUSANDS = re.compile(r"([1-9]\d{0,2})([,.])(\d{3})")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'\s])\d{3}(?:\1\d{3})*(?:(?!\1)[,.]\d+)?")


@dataclass(frozen=True)
class EntityRecord:
    """An entity that a user supplies. `aliases` and `types` may be given as lists."""

    id: str
    name: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    context: str = ""
    weight: float | None = None
    types: tuple[str, ...] = ()
    url: str = ""

    def __post_init__(self) -> None:
        for field in ("id", "name", "description", "context", "url"):
            value = getattr(self, field)
            if not isinstance(value, str):
                raise NedardError(f"The entity's {field} must be a string, not {excerpt(value)}.")
            if field in REQUIRED_COLUMNS and not value.strip():
                raise NedardError(f"The entity's {field} is empty. Give it one.")
        if self.id.strip() == "NIL":
            raise NedardError("The id 'NIL' stands for a name with no entity. Choose another.")
        for field in ("aliases", "types"):
            values = getattr(self, field)
            if not isinstance(values, list | tuple) or not all(isinstance(v, str) for v in values):
                raise NedardError(
                    f"The entity's {field} must be a list of strings, not {excerpt(values)}."
                )
            object.__setattr__(self, field, tuple(values))
        if self.weight is not None:
            if not _is_weight(self.weight):
                raise NedardError(
                    f"The entity's weight must be a finite number, 0 or more, "
                    f"not {excerpt(self.weight)}."
                )
            object.__setattr__(self, "weight", float(self.weight))


def read_entities(path: Source) -> Iterator[EntityRecord]:
    """Yield the entities of a CSV, TSV or JSONL table. The first fault raises, naming its line."""
    name = source_name(path)
    first_lines: dict[str, int] = {}
    weight_styles: dict[str, str] = {}
    for number, row in read_rows(path, REQUIRED_COLUMNS, OPTIONAL_COLUMNS):
        if not first_lines:
            _mention_unused_columns(name, row)
        try:
            entity = _entity(row)
            _check_weight_style(row.get("weight"), weight_styles)
        except NedardError as error:
            raise LineError(name, number, str(error)) from None
        first_line = first_lines.setdefault(entity.id, number)
        if first_line != number:
            raise LineError(
                name,
                number,
                f"the id {excerpt(entity.id)} is already on line {first_line}. Give each entity "
                "one row, with its other names in the column 'aliases', separated by |.",
            )
        yield entity
    if not first_lines:
        raise NedardError(f"'{name}' lists no entities. Add a row with an id and a name for each.")


def _mention_unused_columns(name: str, row: Row) -> None:
    known = (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS)
    if unused := [column for column in row if column not in known]:
        logger.warning(
            "'%s': ignoring the columns %s. Those read are: %s.",
            name,
            excerpt(unused),
            ", ".join(known),
        )


def _entity(row: Row) -> EntityRecord:
    return EntityRecord(
        id=_text(row["id"]),
        name=_text(row["name"]),
        description=_text(row.get("description")),
        aliases=_texts(row.get("aliases")),
        context=_text(row.get("context")),
        weight=_weight(row.get("weight"), row.separator),
        types=_texts(row.get("types")),
        url=_text(row.get("url")),
    )


def _text(value: Any) -> Any:
    """A cell as trimmed text. Any other kind of value is left for `EntityRecord` to refuse."""
    if value is None:
        return ""
    return str(value).strip() if type(value) in (str, int) else value


def _texts(value: Any) -> Any:
    value = _text(value)
    if isinstance(value, str):
        value = value.split("|")
    if isinstance(value, list):
        return [text for text in map(_text, value) if text != ""]
    return value


def _weight(value: Any, separator: str | None) -> Any:
    """A number as spreadsheets write it: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    # Spreadsheets save with semicolons where the comma is the decimal mark.
    if (unclear := _THOUSANDS.fullmatch(text)) and (unclear[2] == "," or separator == ";"):
        raise NedardError(
            f"The weight '{text}' is ambiguous. "
            f"Write {unclear[1]}{unclear[3]} or {unclear[1]}.{unclear[3]}0."
        )
    if not unclear and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", ".")) if text else None
    except ValueError:
        raise NedardError(
            f"The weight {excerpt(value)} is not a plain number. Write it like 1234.5, or leave "
            "it empty."
        ) from None


def _check_weight_style(value: Any, examples: dict[str, str]) -> None:
    """Refuse 1.200 in a table that also has 2,5. `examples` keeps one of each across rows."""
    if not isinstance(value, str):
        return
    if _THOUSANDS.fullmatch(value.strip()):
        examples["point"] = value
    elif "," in value and "." not in value and value.count(",") == 1:
        examples["comma"] = value
    if len(examples) == 2:
        raise NedardError(
            f"The weight '{examples['point']}' is ambiguous in a table that also has "
            f"'{examples['comma']}'. Write weights with one decimal mark and no digit groups."
        )


def _is_weight(value: Any) -> bool:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and 0 <= value <= float_info.max
