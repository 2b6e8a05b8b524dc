"""`nedard build`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from ..errors import NedardError


def build(
    wiki: Annotated[
        list[str] | None,
        Argument(
            metavar="[WIKI]",
            help="A wiki to download first, such as simplewiki; or, after --wikipedia, more parts.",
        ),
    ] = None,
    wikipedia: Annotated[
        list[Path] | None, Option(help="A pages-articles dump, or all its parts.")
    ] = None,
    wikidata: Annotated[
        Path | None, Option(help="Wikidata's JSON dump: QIDs, aliases and types.")
    ] = None,
    page_props: Annotated[
        Path | None, Option(help="page_props.sql.gz: QIDs without Wikidata.")
    ] = None,
    page: Annotated[
        Path | None, Option(help="page.sql.gz: QIDs of pages outside a partial dump.")
    ] = None,
    partial: Annotated[
        bool,
        Option(
            "--partial", help="The dump is a part of its wiki: keep links to pages that it lacks."
        ),
    ] = False,
    downloaded: Annotated[
        Path | None, Option(help="A folder that `nedard download` filled.")
    ] = None,
    entities: Annotated[
        list[Path] | None, Option(help="A CSV, TSV or JSONL table of your own entities.")
    ] = None,
    contexts: Annotated[
        Path | None, Option(help="Entity contexts: QLever's TSV, or id, label, context.")
    ] = None,
    candidates: Annotated[Path | None, Option(help="The thesis's candidate table, as TSV.")] = None,
    hold_out: Annotated[
        int, Option(min=0, metavar="N", help="Leave one article in N out, to evaluate on.")
    ] = 0,
    exclude: Annotated[
        list[Path] | None, Option(help="Leave out the articles of this dump.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The index's folder. Default for WIKI: its name, in the data folder.",
        ),
    ] = None,
    language: Annotated[
        str | None, Option(help="The language of a table. A dump says its own.")
    ] = None,
    config: Annotated[Path | None, Option(help="A settings file, like configs/build.cfg.")] = None,
    set_: Annotated[
        list[str] | None, Option("--set", metavar="SECTION.NAME=VALUE", help="Change one setting.")
    ] = None,
    workers: Annotated[int, Option(min=1, help="Processes to use.")] = min(os.cpu_count() or 1, 8),
    memory: Annotated[float, Option(help="The memory budget, in GB.")] = 4,
    work: Annotated[
        Path | None, Option(help="Where finished stages are kept. Default: OUTPUT.work.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler's address, to parse dumps on.")
    ] = None,
    mirror: Annotated[
        str | None, Option(envvar="NEDARD_MIRROR", help="A mirror of Wikimedia's dumps.")
    ] = None,
    date: Annotated[
        str | None, Option(help="The dump to download. Default: the newest finished one.")
    ] = None,
    contact: Annotated[
        str | None,
        Option(
            envvar="NEDARD_CONTACT", help="Your email or URL, for Wikimedia's User-Agent policy."
        ),
    ] = None,
) -> None:
    """Build an index from a wiki's name, from dump files, or from a table of entities."""
    from ..files import data_folder
    from ..index.index import Index
    from ..locate import named_index
    from ..sources.download import download_wiki, read_dump
    from ..sources.wikipedia import read_site
    from ..training.build import Inputs, build_index
    from ..training.database import Budget
    from ..training.language import spacy_language
    from ..training.settings import read_settings

    settings = read_settings(
        config, [*(set_ or []), *([f"index.language={language}"] if language else [])]
    )
    parts, dump = list(wikipedia or []), read_dump(downloaded) if downloaded else None
    if parts:
        parts += map(Path, wiki or [])
    elif wiki:
        if len(wiki) > 1 or Path(wiki[0]).suffix:
            raise NedardError(
                f"Expected one wiki's name, not {' '.join(wiki)!r}. Put --wikipedia before a "
                "dump's files, and --entities before each table."
            )
        dump = download_wiki(
            wiki[0], data_folder() / "downloads", mirror=mirror, date=date, contact=contact
        )
    if dump:
        parts, page_props = [*dump.wikipedia, *parts], page_props or dump.page_props
        output = output or named_index(dump.wiki)
    if output is None:
        raise NedardError("Name a wiki, as in `nedard build simplewiki`, or give --output DIR.")
    if work and work.resolve().is_relative_to(output.resolve()):
        raise NedardError(f"--work lies in '{output}', which the build replaces. Choose another.")
    if language and parts:
        its = read_site(parts[0]).language
        if spacy_language(its) != spacy_language(language):
            raise NedardError(f"'{parts[0]}' is in {its!r}, not {language!r}. Drop --language.")
    inputs = Inputs(
        wikipedia=tuple(parts),
        wikidata=wikidata,
        page_props=page_props,
        page=page,
        entities=tuple(entities or []),
        contexts=contexts,
        candidates=candidates,
        exclude=tuple(exclude or []),
        hold_out=hold_out,
        partial=partial,
    )
    budget = Budget(workers, int(memory * 2**30))
    build_index(inputs, output, settings, budget, work=work, scheduler=scheduler)
    counts = Index.open(output).store.manifest["counts"]
    echo(f"Built '{output}': {counts['entities']:,} entities, {counts['names']:,} names.", err=True)
