"""The figures of an evaluation as tables, for the terminal and for the report."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Figures = Mapping[str, Any]
MISSING = "-"


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold names, and the others numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        aligned = [
            "  ".join(
                cell.ljust(width) if place < self.labels else cell.rjust(width)
                for place, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        ]
        return "\n".join([self.title, *aligned, *textwrap.wrap(self.note, 100)])


def make_tables(figures: Figures) -> list[Table]:
    tables = (_given(figures), _threshold(figures), _end_to_end(figures), _speed(figures))
    return [table for table in tables if table.rows]


def make_warnings(figures: Figures) -> list[str]:
    """Why some figures should not be taken at face value."""
    warnings = []
    for name, own in figures["sets"].items():
        if own["smoke_test"]:
            count = f"{own['mentions']:,} mention{'s' * (own['mentions'] != 1)}"
            warnings.append(f"{name} has only {count}, so this is a smoke test: see the intervals.")
        if own["seen_documents"]:
            warnings.append(
                f"{name}: {own['seen_documents']:,} of {own['documents']:,} documents are named "
                "like articles that the index was built from, which may flatter it."
            )
    return warnings


def percent(value: float | None) -> str:
    return MISSING if value is None else f"{100 * value:.1f}"


def _interval(bounds: Sequence[float] | None) -> str:
    return MISSING if bounds is None else "-".join(map(percent, bounds))


def _rows(figures: Figures, key: str) -> Iterator[tuple[list[str], Figures]]:
    """The methods that have the figure `key`. A set is named in its first row only."""
    for name, own in figures["sets"].items():
        starred = name + "*" * (key == "end_to_end" and not own["complete"])
        labels = [starred, f"{own['mentions']:,}"]
        for method, scores in own["methods"].items():
            if key in scores:
                yield [labels[0], method, labels[1]], scores
                labels = ["", ""]


def _given(figures: Figures) -> Table:
    return Table(
        "Given mentions, always linked (%)",
        ["set", "method", "mentions", "accuracy", "95% interval", "candidate recall"],
        [
            [*labels, percent(own["accuracy"]), _interval(own["accuracy_interval"])]
            + [percent(own["candidate_recall"])]
            for labels, own in _rows(figures, "accuracy")
        ],
        labels=2,
    )


def _threshold(figures: Figures) -> Table:
    return Table(
        "Given mentions, NIL below the threshold (%)",
        ["set", "method", "coverage", "precision", "NIL P", "NIL R", "NIL F1", "calibration error"],
        [
            [*labels[:2], percent(own["coverage"]), percent(own["precision"])]
            + [*map(percent, own["nil"].values()), percent(own["calibration_error"])]
            for labels, own in _rows(figures, "accuracy")
        ],
        "NIL is right where the gold is NIL or is not in the index.",
        labels=2,
    )


def _end_to_end(figures: Figures) -> Table:
    rows = [
        [*labels, *(percent(own["end_to_end"][key]) for key in ("precision", "recall", "f1"))]
        + [_interval(own["end_to_end"]["f1_interval"])]
        for labels, own in _rows(figures, "end_to_end")
    ]
    partial = "* Only some names are labelled, so links that touch none of them are not judged."
    return Table(
        "End to end, from raw text (%)",
        ["set", "method", "mentions", "precision", "recall", "F1", "95% interval"],
        rows,
        "" if all(own["complete"] for own in figures["sets"].values()) else partial,
        labels=2,
    )


def _speed(figures: Figures) -> Table:
    keys = ("mentions_per_second", "words_per_second")
    return Table(
        "Speed, per second of CPU time",
        ["method", "given mentions", "words of raw text"],
        [
            [method, *(f"{own[key]:,.0f}" if own.get(key) else MISSING for key in keys)]
            for method, own in figures["speed"].items()
        ],
    )
