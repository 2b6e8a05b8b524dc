"""`nedard adapt`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from ..errors import NedardError
from .options import IndexOption

if TYPE_CHECKING:
    from ..evaluation.tables import Table
    from ..index.index import Index
    from ..training.adapting.labelled import Labelled

SHOWN_IDS = 5


def adapt(
    files: Annotated[
        list[Path], Argument(help="Labelled texts, in any format that `nedard evaluate` reads.")
    ],
    index: IndexOption = "starter",
    output: Annotated[
        Path | None, Option("--output", "-o", help="The folder of the adapted index.")
    ] = None,
    folds: Annotated[
        int | None, Option(min=2, help="Print the gain, cross-validated in so many folds.")
    ] = None,
    size: Annotated[
        list[int] | None,
        Option(min=1, help="With --folds, also try learning from so many documents; repeat it."),
    ] = None,
) -> None:
    """Write a copy of an index that has learnt from labelled texts."""
    if not (output or folds):
        raise NedardError("Give --output DIR to write an index, or --folds N to measure the gain.")
    if size and not folds:
        raise NedardError("--size belongs to cross-validation. Add --folds N.")

    from ..evaluation.benchmarks import read_benchmark
    from ..index.index import Index
    from ..locate import locate_index
    from ..training.adapting.labelled import gather_documents
    from ..training.adapting.writing import adapt_index, check_output

    folder, files = locate_index(index), list(dict.fromkeys(files))
    base = Index.open(folder)
    if output:
        check_output(folder, output)
    documents, unknown = gather_documents(
        (
            (document.text, [(*mention.span, mention.id) for mention in document.mentions])
            for file in files
            for document in read_benchmark(file, base)
        ),
        base,
    )
    if not any(entity >= 0 for document in documents for entity in document.entities):
        raise NedardError(
            "No label names an entity of this index, so there is nothing to learn. "
            + (_lacking(unknown) if unknown else "Give texts with mentions that have IDs.")
        )
    if unknown:
        echo(f"{_lacking(unknown)} Until then these labels count as NIL.", err=True)
    if folds:
        echo(_gains(base, documents, folds, size or []))
    if output:
        learnt = adapt_index(base, documents, files, output)
        ranker = "fine-tuned" if learnt.tuned_ranker else "unchanged, as the labels are too few"
        echo(
            f"Wrote '{output}'. Documents: {learnt.documents:,}. Labels: {learnt.labels:,}. "
            f"Names: {learnt.changed_names:,} changed, {learnt.new_names:,} new. "
            f"Ranker: {ranker}. Threshold: {learnt.threshold:g}."
        )


def _lacking(unknown: Counter[str]) -> str:
    shown = ", ".join(repr(entity_id) for entity_id, _ in unknown.most_common(SHOWN_IDS))
    return (
        f"IDs that the index lacks: {len(unknown):,}, in {unknown.total():,} of the labels "
        f"({shown}{', ...' * (len(unknown) > SHOWN_IDS)}). Correct them, or list them in a table "
        "of your own entities, pass it to `nedard build` as --entities, and adapt that index."
    )


def _gains(
    index: "Index", documents: Sequence["Labelled"], folds: int, sizes: list[int]
) -> "Table":
    from ..evaluation.statistics import precision_recall, share
    from ..evaluation.tables import MISSING, Table
    from ..linking.hybrid.network import Ranker
    from ..linking.knowledge import Knowledge
    from ..training.adapting.labelled import NO_ENTITY
    from ..training.adapting.validation import Answers, answer, cross_validate

    wanted = sum(entity != NO_ENTITY for document in documents for entity in document.entities)
    before = answer(Knowledge(index), Ranker.read(index.store), documents)

    def row(stage: str, taught: int, answers: Answers) -> list[str]:
        right, linked = answers
        f1 = precision_recall((right & linked).sum(), linked.sum(), wanted)["f1"]
        rates = [
            MISSING if r is None else f"{r * 100:.1f}" for r in (share(right.sum(), wanted), f1)
        ]
        changes = (right & ~before.right).sum(), (before.right & ~right).sum()
        return [stage, f"{taught:,}", *rates, *(f"{count:,}" for count in changes)]

    most = len(documents) * (folds - 1) // folds
    rows = [row("before", 0, before)]
    for size in [*sorted({size for size in sizes if size < most}), None]:
        priors, both = cross_validate(index, documents, folds, size)
        rows += [row("priors", size or most, priors), row("priors and ranker", size or most, both)]
    return Table(
        f"{folds} folds of {len(documents):,} documents, with {wanted:,} mentions that have an ID",
        ["adapted", "documents", "accuracy", "F1", "fixed", "broken"],
        rows,
        "The spans are given. Accuracy (%) takes the best candidate, whatever its score. F1 (%) is "
        "that of the links at the threshold.",
    )
