"""`nedard sets`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def sets(
    wikipedia: Annotated[list[Path], Option(help="A pages-articles dump, or all its parts.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder of the sets.")],
    parts: Annotated[list[Path] | None, Argument(help="More parts of the dump.")] = None,
    index: Annotated[str, Option(help="An index's folder or name.")] = "starter",
    base: Annotated[
        str | None,
        Option(help="A spaCy pipeline whose tagger finds proper nouns. Default: capitalisation."),
    ] = None,
    articles: Annotated[
        int, Option(min=1, help="How many articles 2k, ambig, oneword and noner take.")
    ] = 2000,
    limit: Annotated[
        int | None, Option(min=1, help="How many articles full takes. Default: all.")
    ] = None,
) -> None:
    """Make the thesis's evaluation sets from articles that the index never saw."""
    from ..evaluation.sets import make_sets
    from ..evaluation.tables import Table
    from ..index.index import Index
    from ..locate import locate_index

    facts = make_sets(
        Index.open(locate_index(index)),
        [*wikipedia, *(parts or [])],
        output,
        base=base,
        articles=articles,
        limit=limit,
    )
    rows = [
        [name, f"{size['articles']:,}", f"{size['mentions']:,}"]
        for name, size in facts["sets"].items()
    ]
    note = (
        f"Proper nouns: by {facts['proper_nouns']}. Left out: {facts['articles_in_index']:,} "
        f"articles that the index was built from, and {facts['links_to_unknown_pages']:,} links "
        "to pages that it does not know."
    )
    echo(Table(f"Wrote '{output}'", ["set", "articles", "mentions"], rows, note))
