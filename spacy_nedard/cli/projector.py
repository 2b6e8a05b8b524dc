"""`nedard projector`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo


def projector(
    output: Annotated[Path, Option("--output", "-o", help="The folder of the two files.")],
    index: Annotated[str, Option(help="An index's folder or name.")] = "starter",
    limit: Annotated[int, Option(min=1, help="How many entities, most linked first.")] = 15_000,
    near: Annotated[
        str | None, Option(metavar="ID", help="Take the entities closest to this one instead.")
    ] = None,
) -> None:
    """Export entity vectors for TensorFlow's Embedding Projector."""
    from ..evaluation.projector import METADATA, VECTORS, export_projector
    from ..index.index import Index
    from ..linking.knowledge import Knowledge
    from ..locate import locate_index

    count = export_projector(Knowledge(Index.open(locate_index(index))), output, limit, near)
    echo(
        f"Wrote {count:,} entities to '{output / VECTORS}' and '{output / METADATA}'. "
        "Load both at https://projector.tensorflow.org.",
        err=True,
    )
