"""`nedard evaluate`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from ..errors import NedardError


def evaluate(
    benchmarks: Annotated[
        list[Path],
        Argument(help="JSONL, NIF, DocBin or text-and-offsets files, or a folder of sets."),
    ],
    index: Annotated[str, Option(help="An index's folder or name.")] = "starter",
    method: Annotated[
        list[str] | None, Option(help="A method to score; repeat it. Default: hybrid and prior.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="NIL below this score. Default: each method's own.")
    ] = None,
    base: Annotated[
        str | None, Option(help="The spaCy pipeline that finds names end to end. Default: lookup.")
    ] = None,
    predictions: Annotated[
        list[Path] | None, Option(help="Score another linker's simple-jsonl file; repeat it.")
    ] = None,
    write_predictions: Annotated[
        Path | None, Option(help="Write the first method's links as simple-jsonl.")
    ] = None,
    json: Annotated[Path | None, Option(help="Write all figures as JSON; - prints them.")] = None,
    report: Annotated[
        Path | None, Option(help="Write an HTML page with charts and errors.")
    ] = None,
    entity: Annotated[str | None, Option(help="The ID whose neighbours the report maps.")] = None,
    thesis: Annotated[
        bool, Option("--thesis", help="Print the thesis's tables, from a folder of sets.")
    ] = False,
    save: Annotated[
        bool, Option("--save", help="Keep the figures in the index, for `nedard info`.")
    ] = False,
) -> None:
    """Score an index, or stored predictions, on labelled texts."""
    import srsly

    from ..evaluation.predictions import StoredPredictions, prediction_line
    from ..evaluation.run import Evaluation, distinct_names
    from ..evaluation.systems import by_lookup, by_pipeline
    from ..evaluation.tables import make_tables, make_warnings
    from ..files import landing
    from ..index.index import Index
    from ..index.store import EVALUATION
    from ..linking.linker import Linker
    from ..locate import locate_index

    stored = list(dict.fromkeys(predictions or []))
    benchmarks = list(dict.fromkeys(benchmarks))
    _check_outputs([json, report, write_predictions], [*benchmarks, *stored])
    if (stored or write_predictions) and len(benchmarks) > 1:
        raise NedardError("Predictions belong to one benchmark. Give only that one.")
    if thesis and (method or base or stored or write_predictions or threshold is not None):
        raise NedardError(
            "--thesis runs its own methods on given mentions. Leave out --method, --threshold, "
            "--base and the predictions."
        )
    folder = locate_index(index)
    opened = Index.open(folder)
    only_stored = stored and not (write_predictions or save)
    methods = method or ([] if only_stored else ["hybrid", "prior"])
    if entity:
        Linker(opened, "prior").knowledge.require(entity)
    with ExitStack() as stack:
        if thesis:
            from ..evaluation.thesis import run_thesis, thesis_tables

            results, extra = run_thesis(opened, benchmarks)
            figures = results.figures() | {"thesis": extra}
            tables = thesis_tables(figures)
        else:
            linkers = {name: Linker(opened, name, threshold) for name in methods}
            systems = {
                name: by_pipeline(base, str(folder), name, threshold) if base else by_lookup(linker)
                for name, linker in linkers.items()
            }
            for name, path in zip(distinct_names(stored), stored, strict=True):
                systems[str(path) if name in systems else name] = StoredPredictions(path, opened)
            evaluation = Evaluation(opened, linkers, systems)
            if write_predictions:
                draft = stack.enter_context(landing(write_predictions))
                lines = stack.enter_context(draft.open("w", encoding="utf-8"))
                evaluation.on_links = lambda links: lines.write(prediction_line(links))
            results = evaluation.run(benchmarks)
            figures = results.figures()
            tables = make_tables(figures)

    figures["fingerprint"] = opened.store.fingerprint
    printed = json == Path("-")
    echo(
        "\n\n".join(filter(None, [*map(str, tables), "\n".join(make_warnings(figures))])),
        err=printed,
    )
    if printed:
        echo(srsly.json_dumps(figures, indent=2))
    for path in filter(None, [None if printed else json, folder / EVALUATION if save else None]):
        with landing(path) as draft:
            srsly.write_json(draft, figures)
    if report:
        from ..evaluation.report import render_report

        with landing(report) as draft:
            draft.write_text(render_report(opened, results, tables, entity), "utf-8")


def _check_outputs(outputs: list[Path | None], inputs: list[Path]) -> None:
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken or path.is_dir():
            raise NedardError(
                f"'{path}' is a folder, an input or another output. Choose another file to write."
            )
        taken.add(path.resolve())
