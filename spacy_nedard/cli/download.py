"""`nedard download`."""

from pathlib import Path
from typing import Annotated

import typer

from ..files import data_folder


def download(
    wiki: Annotated[str, typer.Argument(help="A wiki's name, such as simplewiki or enwiki.")],
    output: Annotated[
        Path | None,
        typer.Option(help="The folder for the files.", show_default="downloads in the data folder"),
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(help="The URL of a mirror of dumps.wikimedia.org.", envvar="NEDARD_MIRROR"),
    ] = None,
    date: Annotated[
        str | None, typer.Option(help="The dump's date, YYYYMMDD.", show_default="newest finished")
    ] = None,
    family: Annotated[
        str, typer.Option(help="classic (dumps), export (content exports) or auto (the newer).")
    ] = "auto",
    contact: Annotated[
        str | None,
        typer.Option(help="Your email address or URL, for the server.", envvar="NEDARD_CONTACT"),
    ] = None,
) -> None:
    """Download a wiki's articles and their Wikidata IDs. Run it again to resume."""
    from ..sources.download import download_wiki

    folder = output or data_folder() / "downloads"
    dump = download_wiki(wiki, folder, mirror=mirror, date=date, family=family, contact=contact)
    for path in (*dump.wikipedia, dump.page_props):
        print(path)
