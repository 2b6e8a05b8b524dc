"""An evaluation as one HTML page that needs nothing else."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..index.index import Index
from ..linking.knowledge import Entity, Knowledge
from . import charts
from .given import ERROR_CLASSES, NOT_A_CANDIDATE, NOT_IN_INDEX, PARTIAL_NAME, WRONG_CHOICE
from .results import MAX_WORDS, Results, SetResult
from .statistics import SCORE_BINS
from .tables import Table, make_warnings, percent

MAX_CURVES = 5
_MEANINGS = {
    NOT_IN_INDEX: "The index lacks the right entity.",
    NOT_A_CANDIDATE: "The index has the entity, but not under this name.",
    PARTIAL_NAME: "The mention is a part of the entity's name, and another candidate won.",
    WRONG_CHOICE: "The entity was a candidate, and another one won.",
}


def render_report(
    index: Index, results: Results, tables: Sequence[Table], entity_id: str | None = None
) -> str:
    """The map shows the neighbours of `entity_id`, or else of an entity that was missed."""
    knowledge, figures = Knowledge(index), results.figures()
    linked = {name: own for name, own in results.sets.items() if own.given}
    centre = knowledge.require(entity_id) if entity_id else _missed_entity(knowledge, linked)

    def entity(row_or_id: int | str) -> Entity | None:
        row = knowledge.find(row_or_id) if isinstance(row_or_id, str) else row_or_id
        return knowledge.entity(row) if row >= 0 else None

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "thousands": "{:,}".format, "entity": entity}
    environment.globals["frame"] = charts
    return environment.get_template("report.html").render(
        manifest=index.store.manifest,
        figures=figures,
        warnings=make_warnings(figures),
        tables=tables,
        set_charts=_set_charts({name: own for name, own in results.sets.items() if own.mentions}),
        score_charts={name: _score_charts(own) for name, own in linked.items()},
        errors={name: next(iter(own.given.items())) for name, own in linked.items()},
        meanings=_MEANINGS,
        places=charts.neighbour_map(knowledge, centre),
    )


def _set_charts(sets: Mapping[str, SetResult]) -> list[charts.Chart]:
    """The thesis's figures 5.1 and 5.2."""
    middles = (np.arange(SCORE_BINS) + 0.5) / SCORE_BINS
    relevances = {}
    for name, own in sets.items():
        used = own.relevances > 0
        edges = np.append(0, own.relevances[used].cumsum()) / own.mentions
        relevances[name] = edges.repeat(2)[1:-1], middles[used].repeat(2)
    lengths = range(1, MAX_WORDS + 1)
    return [
        charts.line_chart(
            "How ambiguous the mentions are (thesis, figure 5.1)",
            "Mentions, from the most ambiguous on",
            "Highest relevance",
            relevances,
        ),
        charts.bar_chart(
            "Words in a mention (thesis, figure 5.2)",
            "Words",
            "Mentions",
            [*map(str, lengths[:-1]), f"{MAX_WORDS}+"],
            {
                name: np.array([own.lengths[length] for length in lengths]) / own.mentions
                for name, own in sets.items()
            },
        ),
    ]


def _score_charts(result: SetResult) -> list[charts.Chart]:
    curves, calibrations = {}, {}
    for method, tally in islice(result.given.items(), MAX_CURVES):
        links, precisions = tally.confidences.by_threshold()
        curves[method] = links / tally.counts["mentions"], precisions
        calibrations[method] = tally.confidences.calibration()[:2]
    lowest = min(precisions.min(initial=1) for _, precisions in curves.values())
    floor = max(step for step in (0, 0.25, 0.5, 0.75, 0.9) if step <= lowest)
    return [
        charts.line_chart(
            "Precision against coverage, as the threshold falls",
            "Mentions linked",
            "Links that are right",
            curves,
            floor=floor,
        ),
        charts.line_chart(
            "Calibration: a true probability lies on the diagonal",
            "Score",
            "Links that are right",
            calibrations,
            diagonal=True,
        ),
    ]


def _missed_entity(knowledge: Knowledge, sets: Mapping[str, SetResult]) -> int:
    """The most linked entity among the errors shown, or else in the index."""
    rows = {
        knowledge.find(mistake.gold)
        for result in sets.values()
        for kind in ERROR_CLASSES
        for mistake in next(iter(result.given.values())).examples[kind]
    }
    return min((row for row in rows if row >= 0 and knowledge.topics([row]).any()), default=0)
