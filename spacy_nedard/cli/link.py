"""`nedard link`."""

import os
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Exit, Option

from .options import EntitiesOption, IndexOption, MethodOption, ThresholdOption

SOME_LEFT_OUT = 3  # The exit status. 1 is a failed run, and 2 a wrong command line.


class InputFormat(str, Enum):
    text = "text"
    jsonl = "jsonl"
    csv = "csv"
    tsv = "tsv"


class OutputFormat(str, Enum):
    jsonl = "jsonl"
    csv = "csv"
    tsv = "tsv"
    mentions = "mentions"
    html = "html"
    docbin = "docbin"


def link(
    context: Context,
    files: Annotated[
        list[Path] | None,
        Argument(
            help="Text, JSONL, CSV or TSV files, or folders of them.",
            show_default="standard input",
        ),
    ] = None,
    index: IndexOption = "starter",
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The file to write.", show_default="standard output"),
    ] = None,
    format: Annotated[
        OutputFormat | None,
        Option(
            help="What to write. `mentions` is CSV with a row for each mention.",
            show_default="by suffix, or jsonl",
        ),
    ] = None,
    input_format: Annotated[
        InputFormat | None, Option(help="What the files hold.", show_default="by suffix")
    ] = None,
    lines: Annotated[
        bool, Option("--lines", help="Each line of a text file is a document.")
    ] = False,
    text_field: Annotated[str, Option(help="The field or column that holds the text.")] = "text",
    ents_field: Annotated[str, Option(help="The field or column for the links.")] = "ents",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a field that has the name of --ents-field.")
    ] = False,
    base: Annotated[
        str | None,
        Option(help="A spaCy pipeline to run, by name or folder. It may have a linker already."),
    ] = None,
    method: MethodOption = "hybrid",
    threshold: ThresholdOption = None,
    entities: EntitiesOption = None,
    pin: Annotated[
        list[str] | None, Option(metavar="NAME=ID", help="Always link this name to this ID.")
    ] = None,
    block: Annotated[list[str] | None, Option(metavar="ID", help="Never give this ID.")] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="ID", help="Give only entities of this class.")
    ] = None,
    workers: Annotated[int, Option(min=1, help="The number of processes that link.")] = 1,
    scheduler: Annotated[
        str | None, Option(help="Link on the workers of this Dask scheduler, tcp://HOST:PORT.")
    ] = None,
) -> None:
    """Link the names in files, and print one line of JSON for each document."""
    from tqdm import tqdm

    from ..corpora.inputs import STANDARD_STREAM, list_sources
    from ..corpora.outputs import choose_format
    from ..corpora.recipe import Recipe
    from ..corpora.records import Reader
    from ..corpora.run import link_corpus
    from ..workers import open_pool

    if not files and sys.stdin.isatty():
        raise BadParameter("Name the files to link, or send text to standard input.")
    if ents_field == text_field:
        raise BadParameter("--ents-field and --text-field must differ.")
    files = files or [Path(STANDARD_STREAM)]
    output = None if str(output) == STANDARD_STREAM else output
    sources = list_sources(files, any_suffix=input_format is not None)
    reader = Reader(
        kind=input_format.value if input_format else None,
        lines=lines,
        text_field=text_field,
        name_files=len(files) > 1 or files[0].is_dir(),
    )
    chosen = choose_format(format.value if format else None, output)
    recipe = Recipe(
        index=index if _is_given(context, "index") else None,
        method=method if _is_given(context, "method") else None,
        threshold=threshold,
        base=base,
        entities=tuple(entities or ()),
        pins=tuple(map(_split_pin, pin or ())),
        blocked=tuple(block or ()),
        types=tuple(types or ()),
    )
    try:
        with open_pool(workers, scheduler) as pool:
            tally = link_corpus(
                sources,
                output,
                recipe=recipe,
                reader=reader,
                format=chosen(text_field, ents_field, overwrite),
                pool=pool,
                report=lambda error: tqdm.write(str(error), sys.stderr),
            )
    except BrokenPipeError:
        # Python flushes standard output as it exits, and would complain of the pipe once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    if output or tally.problems:
        print(
            f"Documents: {tally.documents:,}. Mentions: {tally.mentions:,}. "
            f"Bad records or files: {tally.problems:,}.",
            file=sys.stderr,
        )
    if tally.problems:
        raise Exit(SOME_LEFT_OUT)


def _is_given(context: Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name != "DEFAULT"


def _split_pin(pin: str) -> tuple[str, str]:
    name, _, entity_id = pin.rpartition("=")
    if not name or not entity_id:
        raise BadParameter(f"Write a pin as NAME=ID, such as Paris=Q90, not {pin!r}.")
    return name.strip(), entity_id.strip()
