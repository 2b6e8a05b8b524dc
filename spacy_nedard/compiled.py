"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

Record = Any  # One item of a structured array. Compiled code reads its fields as attributes.

# Sums may be reordered, so that loops vectorise; infinities and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile `function` with Numba at its first call, and keep the result on disk."""
    try:
        return njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # Numba found no folder that it can write to.
        return njit(**_OPTIONS, **options)(function)


def loop(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that allocates no array. With no reference counts it compiles and runs faster."""
    return kernel(function, _nrt=False)


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `loop` that only other compiled code calls."""
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True}
    return njit(**_OPTIONS, **options)(function)
