"""Link names in text to Wikidata, as a spaCy component or on its own."""

from importlib import import_module
from typing import TYPE_CHECKING

from .about import __version__

if TYPE_CHECKING:
    from .errors import NedardError
    from .linking.knowledge import Entity
    from .linking.linker import Candidate, Link, Linker
    from .sources.entities import EntityRecord

__all__ = ["Candidate", "Entity", "EntityRecord", "Link", "Linker", "NedardError", "__version__"]

# Every spaCy program imports this package for its factory, so the exports load at first use.
_MODULES = {
    "Candidate": ".linking.linker",
    "Entity": ".linking.knowledge",
    "EntityRecord": ".sources.entities",
    "Link": ".linking.linker",
    "Linker": ".linking.linker",
    "NedardError": ".errors",
}

if not TYPE_CHECKING:  # A type checker that saw it would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
