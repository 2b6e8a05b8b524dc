"""Strings the stages of a build together, and lands the index."""

import dataclasses
import os
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from ..about import __version__
from ..errors import NedardError
from ..files import copy_for_mapping, landing
from ..index.store import MANIFEST, write_manifest
from ..sources.titles import Site
from ..sources.wikipedia import read_shared_site
from ..workers import open_pool
from . import parse
from .corpus import view
from .database import Budget
from .entities import Sources, resolve_entities
from .holdout import leave_out
from .labels import label_articles
from .language import common_words, spacy_language, stop_words
from .names import build_names, count_uses, gather_forms
from .profiles import build_profiles
from .ranker import train_ranker
from .settings import Settings
from .stages import Stage, Workspace
from .supplied import read_supplied
from .thesis.build import build_models, build_senses
from .vectors import train_vectors
from .words import build_vocabulary

MIN_MEMORY = 2 << 30


@dataclass(frozen=True)
class Inputs:
    """The files to build from. See `nedard build --help`."""

    wikipedia: tuple[Path, ...] = ()
    wikidata: Path | None = None
    page_props: Path | None = None
    page: Path | None = None
    entities: tuple[Path, ...] = ()
    contexts: Path | None = None
    candidates: Path | None = None
    exclude: tuple[Path, ...] = ()
    hold_out: int = 0
    partial: bool = False

    def files(self) -> Iterator[tuple[str, Path]]:
        for role, value in vars(self).items():
            for path in value if isinstance(value, tuple) else [value]:
                if isinstance(path, Path):
                    yield role, path


def build_index(
    inputs: Inputs,
    output: Path,
    settings: Settings | None = None,
    budget: Budget | None = None,
    *,
    work: Path | None = None,
    scheduler: str | None = None,
) -> None:
    """Build an index at `output`. Finished stages stay in `work`, by default `OUTPUT.work`."""
    settings, budget = settings or Settings(), budget or Budget(1, 4 << 30)
    output = output.resolve()
    _check(inputs, output, budget)
    site = read_shared_site(inputs.wikipedia) if inputs.wikipedia else None
    language = spacy_language(site.language if site else settings.index.language)
    # One BLAS thread keeps sums in one order, and so the build repeatable.
    with (
        _workspace(work or output.with_name(f"{output.name}.work")) as workspace,
        threadpool_limits(1),
    ):
        sources = _parse(workspace, inputs, site or Site(), settings, budget, scheduler)
        stages = _train(workspace, sources, language, settings, budget)
        with landing(output) as draft:
            draft.mkdir()
            for file in (file for stage in stages for file in stage.path.glob("*.npy")):
                copy_for_mapping(file, draft / file.name)
            write_manifest(draft, _facts(inputs, site, language, settings, stages))


def _check(inputs: Inputs, output: Path, budget: Budget) -> None:
    if not (inputs.wikipedia or inputs.entities or inputs.contexts):
        raise NedardError(
            "Nothing to build from. Name a wiki, as in `nedard build simplewiki`, "
            "or pass --wikipedia FILE or --entities FILE."
        )
    for role, path in inputs.files():
        if not path.is_file():
            raise NedardError(f"No file at '{path}', given as --{role.replace('_', '-')}.")
        if output in path.resolve().parents:
            raise NedardError(f"'{path}' lies in '{output}', which the build replaces. Move it.")
    if inputs.wikipedia and not (inputs.wikidata or inputs.page_props):
        raise NedardError(
            "A Wikipedia dump does not hold Wikidata IDs. Pass its page_props.sql.gz as "
            "--page-props, or Wikidata's dump as --wikidata."
        )
    if output.exists() and not is_replaceable(output):
        raise NedardError(
            f"'{output}' exists and holds more than an index, and a build would replace it. "
            "Choose a new or empty folder as --output."
        )
    if budget.memory < MIN_MEMORY:
        raise NedardError(f"A build needs a --memory of at least {MIN_MEMORY >> 30} GB.")


def is_replaceable(output: Path) -> bool:
    if not output.is_dir():
        return False
    names = {path.name for path in output.iterdir()} - {".DS_Store", "evaluation.json"}
    return not names or (
        MANIFEST in names
        and b'"fingerprint"' in (output / MANIFEST).read_bytes()
        and all(name.endswith(".npy") for name in names - {MANIFEST})
    )


@contextmanager
def _workspace(path: Path) -> Iterator[Workspace]:
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / "lock").acquire(blocking=False)
    except Timeout as error:
        raise NedardError(f"Another build is using '{path}'. Wait for it to end.") from error
    with lock:
        yield Workspace(path)


def _parse(
    workspace: Workspace,
    inputs: Inputs,
    site: Site,
    settings: Settings,
    budget: Budget,
    scheduler: str | None,
) -> Sources:
    def optional(name: str, read: Callable[[Path, Any], object], source: Any) -> Stage:
        return workspace.stage(name, lambda folder, files: files and read(folder, files), source)

    stage = workspace.stage
    supplied = stage(
        "tables", read_supplied, list(inputs.entities), inputs.contexts, inputs.candidates
    )
    properties = optional(
        "page-props",
        lambda folder, file: parse.parse_page_props(file, folder / "rows.parquet"),
        inputs.page_props,
    )
    page_table = optional(
        "page-table",
        lambda folder, file: parse.parse_page_table(file, folder / "rows.parquet"),
        inputs.page,
    )
    is_small = sum(path.stat().st_size for _, path in inputs.files()) < 5_000_000
    with open_pool(1 if is_small else budget.workers, scheduler) as pool:
        pages = optional(
            "wikipedia",
            lambda folder, files: parse.parse_wikipedia(files, folder, pool),
            inputs.wikipedia,
        )
        items = optional(
            "wikidata",
            lambda folder, source: parse.parse_wikidata(source[0], folder / "items", site, pool),
            inputs.wikidata and (inputs.wikidata, site.dbname, site.language),
        )
    if inputs.hold_out or inputs.exclude:
        pages = stage("hold-out", leave_out, pages, inputs.hold_out, list(inputs.exclude))
    return Sources(
        pages,
        items,
        properties,
        page_table,
        supplied,
        site.dbname,
        inputs.partial,
        settings.index.qids_only,
    )


def _train(
    workspace: Workspace, sources: Sources, language: str, settings: Settings, budget: Budget
) -> list[Stage]:
    """Run the stages, and return those whose arrays make up the index."""
    stage, pages, options, seed = (
        workspace.stage,
        sources.pages,
        settings.index,
        settings.index.seed,
    )
    entities = stage("entities", resolve_entities, sources, options.fold_articles, budget=budget)
    senses = _start(
        lambda: build_senses(workspace, settings.thesis, pages, stop_words(language), seed), budget
    )
    words = stage(
        "words",
        build_vocabulary,
        pages,
        entities,
        common_words(language),
        options.vocabulary,
        budget=budget,
    )
    forms = stage("forms", gather_forms, pages, entities, words, budget=budget)
    linked_names = stage("linked-names", build_names, [forms], None, True, budget=budget)
    uses = stage("uses", count_uses, pages, linked_names, budget=budget)
    counted_names = stage("counted-names", build_names, [forms], uses, True, budget=budget)
    labels = stage("labels", label_articles, pages, entities, words, counted_names, budget=budget)
    vectors = stage("vectors", train_vectors, entities, words, labels, options.vector_pairs, seed)

    def tables(prefix: str, whole: bool) -> list[Stage]:
        names = stage(f"{prefix}names", build_names, [forms, labels], uses, whole, budget=budget)
        profiles = stage(
            f"{prefix}profiles",
            build_profiles,
            entities,
            words,
            vectors,
            names,
            labels,
            whole,
            budget=budget,
        )
        return [entities, words, vectors, names, profiles]

    fold, final = tables("fold-", False), tables("", True)
    ranker = stage("ranker", train_ranker, pages, words, labels, fold, settings.ranker, seed)
    models = build_models(
        workspace,
        settings.thesis,
        senses.result(),
        entities,
        pages,
        labels,
        fold,
        seed,
        budget,
    )
    return [*final, ranker, *models]


def _start(work: Callable[[], Stage], budget: Budget) -> "Future[Stage]":
    """Run `work` beside the other stages if there is a core for it. It never delays an exit."""
    future: Future[Stage] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    if budget.workers > 1:
        threading.Thread(target=run, daemon=True).start()
    else:
        future.set_result(work())
    return future


def _facts(
    inputs: Inputs, site: Site | None, language: str, settings: Settings, stages: list[Stage]
) -> dict[str, Any]:
    index = view(*stages)
    dates = [re.search(r"-(\d{4})-?(\d\d)-?(\d\d)-", path.name) for path in inputs.wikipedia]
    return {
        "built_by": __version__,
        "built_on": date.today().isoformat(),
        "language": language,
        "wiki": site.dbname if site else None,
        "article_url": site.base.rpartition("/")[0] + "/" if site and "/" in site.base else None,
        "dump_date": next(("-".join(found.groups()) for found in dates if found), None),
        "sources": [
            {"role": role, "name": path.name, "size": os.path.getsize(path)}
            for role, path in inputs.files()
        ],
        "partial": inputs.partial,
        "hold_out": inputs.hold_out,
        "counts": {
            "articles": len(index.store["articles.keys"]),
            "entities": len(index),
            "names": len(index.names.records),
        },
        "settings": dataclasses.asdict(settings),
    }
