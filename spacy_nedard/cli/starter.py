"""`nedard starter`."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from ..files import landing


def starter(
    output: Annotated[Path, Option("--output", "-o", help="The folder for the three files.")],
) -> None:
    """Write the starter index's inputs as files, to try `nedard build` on real text offline."""
    from ..training.starter import excerpt_path, table_paths, write_sitelinks

    tables = [table.read_text("utf-8").splitlines() for table in table_paths()]
    rows = [tables[0][0], *(row for table in tables for row in table[1:]), ""]
    writers = {
        "starter-wikipedia.xml.bz2": lambda path: shutil.copyfile(excerpt_path(), path),
        "starter-wikidata.json": write_sitelinks,
        "starter-entities.tsv": lambda path: path.write_text("\n".join(rows), "utf-8"),
    }
    for name, write in writers.items():
        with landing(output / name) as draft:
            write(draft)
        echo(output / name)
