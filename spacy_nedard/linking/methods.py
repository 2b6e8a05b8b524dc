"""The linking methods, by name."""

import inspect
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from ..errors import NedardError
from .batch import Method
from .knowledge import Knowledge

# A method's module is imported when it is asked for, which keeps start-up short.
METHODS = {
    "hybrid": "hybrid.method:Hybrid",
    "prior": "prior:Prior",
    "v1": "thesis.methods:V1",
    "v2": "thesis.methods:V2",
    "combined": "thesis.methods:Combined",
    "random": "thesis.methods:Random",
    "tficf": "thesis.tficf:TfIcf",
}


def method_class(name: str, options: Mapping[str, Any]) -> Any:
    """The class of a method, once its name and options are found to be valid."""
    if name not in METHODS:
        raise NedardError(f"Unknown method {name!r}. Use one of: {', '.join(METHODS)}.")
    module, attribute = METHODS[name].split(":")
    found = getattr(import_module(f".{module}", __package__), attribute)
    allowed = list(inspect.signature(found).parameters)[1:]
    for option in options:
        if option not in allowed:
            raise NedardError(
                f"Method {name!r} has no option {option!r}. "
                f"Its options: {', '.join(allowed) or 'none'}."
            )
    return found


def make_method(name: str, knowledge: Knowledge, options: Mapping[str, Any]) -> Method:
    return method_class(name, options)(knowledge, **options)
