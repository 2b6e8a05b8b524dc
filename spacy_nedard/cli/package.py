"""`nedard package`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from ..about import __version__
from .options import EntitiesOption, ThresholdOption


def package(
    index: Annotated[
        str | None,
        Option("--index", "-i", help="An index's folder or name.", show_default="starter"),
    ] = None,
    name: Annotated[
        str | None,
        Option(help="The model is LANG_nedard_NAME.", show_default="the index's name"),
    ] = None,
    version: Annotated[str, Option(help="The model's version.")] = __version__,
    base: Annotated[
        str | None, Option(help="A spaCy pipeline to include: its name, or its folder.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(help="A component of the base, such as tagger or ner.", show_default="all"),
    ] = None,
    entities: EntitiesOption = None,
    method: Annotated[str | None, Option(help="The method.", show_default="hybrid")] = None,
    threshold: ThresholdOption = None,
    licence: Annotated[
        str | None, Option("--license", help="The model's licence.", show_default="the wiki's")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The wheels' folder.")] = Path("dist"),
) -> None:
    """Make two wheels that pip installs: this plugin, and a model for `spacy.load`."""
    from ..packaging.assembly import assemble, linkers
    from ..packaging.model import write_wheels

    given = {"index": index, "method": method, "threshold": threshold}
    nlp = assemble(base, keep or (), {k: value for k, value in given.items() if value is not None})
    component = linkers(nlp)[0]
    for table in entities or ():
        component.add_entities(table)
    name = name or Path(component.settings.index).resolve().name
    for wheel in write_wheels(nlp, output, name, version, licence):
        echo(wheel)
