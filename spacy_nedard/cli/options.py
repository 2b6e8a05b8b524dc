"""The options that say which linker a command uses."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from ..linking.linker import Linker

IndexOption = Annotated[
    str, Option("--index", "-i", help="An index's folder, or the name of a built one.")
]
MethodOption = Annotated[
    str, Option("--method", help="hybrid, prior, tficf, v1, v2, combined or random.")
]
ThresholdOption = Annotated[
    float | None,
    Option(
        "--threshold",
        help="Below this score, from 0 to 1, a mention is NIL.",
        show_default="the method's own",
    ),
]
EntitiesOption = Annotated[
    list[Path] | None,
    Option("--entities", help="A CSV, TSV or JSONL table of your own entities. May be repeated."),
]


def open_linker(
    index: str, method: str, threshold: float | None, entities: Sequence[Path] | None
) -> "Linker":
    from ..linking.linker import Linker

    linker = Linker(index, method, threshold)
    for table in entities or ():
        linker.add_entities(table)
    return linker
