"""`nedard info`."""

from typing import Annotated

from typer import Argument, Option, echo


def info(
    index: Annotated[str, Argument(help="An index's folder or name.")] = "starter",
    verify: Annotated[
        bool, Option("--verify", help="Check every byte against the manifest.")
    ] = False,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show an index's sources, size, settings and measured accuracy."""
    import srsly

    from ..index.store import Store
    from ..locate import locate_index
    from ..packaging.description import as_text, describe

    store = Store.open(locate_index(index))
    if verify:
        store.verify()
    facts = {"path": str(store.path), **describe(store)}
    echo(srsly.json_dumps(facts, indent=2) if json else as_text(facts))
    if verify:
        echo(f"All {len(store.manifest['files'])} files are whole.", err=True)
