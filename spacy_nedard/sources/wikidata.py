"""Read the items of Wikidata's JSON dump."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from ..errors import NedardError
from .compressed import read_lines
from .titles import Site

# Classes of pages that serve a wiki itself.
INTERNAL_CLASSES = frozenset(
    {
        4167410,  # disambiguation page
        22808320,  # human name disambiguation page
        4167836,  # category
        15407973,  # disambiguation category
        11266439,  # template
        11753321,  # navigation template
        19842659,  # user language template
        15184295,  # module
        4663903,  # portal
        14204246,  # project page
        17633526,  # Wikinews article
        17442446,  # internal item
    }
)
_REMEDY = "Pass a Wikidata JSON dump such as latest-all.json.gz, with one entity on each line."


class Item(NamedTuple):
    """What a build needs of an item. IDs are the numbers after the Q."""

    qid: int
    title: str | None
    label: str | None
    description: str | None
    aliases: list[str]
    instance_of: list[int]
    subclass_of: list[int]
    internal: bool


class _Term(msgspec.Struct):
    value: str


class _Sitelink(msgspec.Struct):
    title: str


class _ItemValue(msgspec.Struct):
    number: int | None = msgspec.field(name="numeric-id", default=None)
    id: str = ""


class _DataValue(msgspec.Struct):
    value: _ItemValue


class _Snak(msgspec.Struct):
    datavalue: _DataValue | None = None


class _Statement(msgspec.Struct):
    mainsnak: _Snak
    rank: str = "normal"


def read_wanted_lines(
    path: Path, site: Site, *, unlinked: bool = False
) -> Iterator[tuple[int, bytes]]:
    """Yield the number and bytes of each line that may hold a wanted item, without parsing it.

    The lines may stand between `[` and `]`, as in the dump, or alone, as filters write them.
    """
    sitelink = f'"{site.dbname}"'.encode()
    is_open = has_entities = False
    line = b""
    for number, line in read_lines(path):
        if line.lstrip().startswith(b"{"):
            if not has_entities:  # Refuse other JSON at once.
                parse_item(path, number, line, site)
                has_entities = True
            if unlinked or sitelink in line or b'"P279"' in line:
                yield number, line
        elif line.strip() in (b"[", b"]"):
            is_open = line.strip() == b"["
        elif line.strip():
            raise NedardError(f"Line {number} of '{path}' is not a Wikidata entity. {_REMEDY}")
    if not has_entities:
        raise NedardError(f"'{path}' holds no entities. {_REMEDY}")
    if is_open or not line.rstrip(b", \r\n").endswith((b"}", b"]")) and line.strip():
        raise NedardError(f"'{path}' is cut off at line {number}. Download it again.")


def parse_item(
    path: Path, number: int, line: bytes, site: Site, *, unlinked: bool = False
) -> Item | None:
    """The item on a line, if it has a page on `site` or is a class; any item if `unlinked`."""
    try:
        entity = _decoder(site.dbname, site.language).decode(line.rstrip(b", \r\n"))
        if not entity.id.startswith("Q"):
            return None
        qid = int(entity.id[1:])
        instance_of = _best_values(getattr(entity.claims, "P31", []))
        subclass_of = _best_values(getattr(entity.claims, "P279", []))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise NedardError(
            f"Line {number} of '{path}' is cut off or not a Wikidata entity ({error}). {_REMEDY}"
        ) from error
    sitelink = getattr(entity.sitelinks, "own", None)
    if not (sitelink or subclass_of or unlinked):
        return None
    label = getattr(entity.labels, "own", None) or getattr(entity.labels, "mul", None)
    description = getattr(entity.descriptions, "own", None)
    aliases = getattr(entity.aliases, "own", []) + getattr(entity.aliases, "mul", [])
    return Item(
        qid,
        sitelink.title if sitelink else None,
        label.value if label else None,
        description.value if description else None,
        list(dict.fromkeys(alias.value for alias in aliases)),
        instance_of,
        subclass_of,
        not INTERNAL_CLASSES.isdisjoint(instance_of),
    )


@lru_cache(maxsize=8)
def _decoder(dbname: str, language: str) -> msgspec.json.Decoder:
    """A decoder that builds only the wanted keys. The site's or language's key becomes `own`."""

    def keys(names: tuple[str, ...], kind: Any, default: Any, own: str = language) -> Any:
        fields = [(name, kind, default) for name in names]
        # An empty map is sometimes written as `[]`.
        return msgspec.defstruct("Keys", fields, rename={"own": own}) | list[None]

    terms = keys(("own", "mul"), _Term | None, None)
    fields: list[Any] = [
        ("id", Annotated[str, msgspec.Meta(pattern=r"^[A-Z][0-9]{1,18}$")]),
        ("labels", terms, []),
        ("descriptions", terms, []),
        ("aliases", keys(("own", "mul"), list[_Term], []), []),
        ("claims", keys(("P31", "P279"), list[_Statement], []), []),
        ("sitelinks", keys(("own",), _Sitelink | None, None, dbname), []),
    ]
    return msgspec.json.Decoder(msgspec.defstruct("Entity", fields))


def _best_values(statements: list[_Statement]) -> list[int]:
    """The values of the preferred statements, or else of the normal ones."""
    rank = "preferred" if any(each.rank == "preferred" for each in statements) else "normal"
    values = [
        statement.mainsnak.datavalue.value
        for statement in statements
        if statement.rank == rank and statement.mainsnak.datavalue
    ]
    return list(dict.fromkeys(value.number or int(value.id[1:]) for value in values))
