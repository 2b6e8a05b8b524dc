"""The thesis's Table 5.1 and both tables of its section 5.6, with `hybrid` added."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import NedardError
from ..index.index import Index
from ..index.tables import offsets_of, owners_of
from ..linking.batch import Ranking
from ..linking.linker import Linker
from ..linking.thesis.logistic import fit_logistic, predict_logistic
from ..linking.thesis.methods import Combined, learnt
from .benchmarks import read_benchmark
from .documents import Document
from .given import Gold
from .offsets import SETS, SETS_FACTS, read_sets
from .results import Results
from .run import Evaluation, distinct_names, set_name
from .statistics import share
from .tables import MISSING, Figures, Table

MIN_RELEVANCE = 0.08
TRAINING_SHARE = 0.7
BATCH_CHARACTERS = 8_000_000  # A search over all entities reads them once for each batch.

# By the name of the run: its row in the tables, its method and the method's options.
RUNS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "hybrid": ("hybrid", "hybrid", {}),
    "prior": ("Baseline2 (highest relevance)", "prior", {}),
    "v1": ("NEDardv1 (case + candidates)", "v1", {}),
    "v2": ("NEDardv2 (case + candidates)", "v2", {}),
    "tficf": ("TF-ICF (our version of Spotlight's)", "tficf", {}),
    "random": ("Baseline1 (random candidate)", "random", {}),
    "v1 nocase": ("NEDardv1 (nocase + candidates)", "v1", {"ignore_case": True}),
    "v1 all": ("NEDardv1 (case + all)", "v1", {"all_entities": True}),
    "v2 all": ("NEDardv2 (case + all)", "v2", {"all_entities": True}),
    **{
        f"{method} relevant": (
            f"NEDard{method} (case + candidates > {MIN_RELEVANCE})",
            method,
            {"min_relevance": MIN_RELEVANCE},
        )
        for method in ("v1", "v2")
    },
}
_MAIN_ROWS = ("random", "prior", "tficf", "v1", "v1 nocase", "v1 all", "v2", "v2 all", "hybrid")
_RELEVANCE_ROWS = ("prior", "v1", "v1 relevant", "v2", "v2 relevant", "hybrid")
_COMPARED = ("prior", "v2", "hybrid")


def run_thesis(index: Index, paths: Sequence[Path]) -> tuple[Results, dict[str, Any]]:
    """The results of all RUNS, and the figures that only the thesis's tables need."""
    if len(paths) != 1:
        raise NedardError("--thesis takes one folder of sets, or one benchmark.")
    linkers = {
        name: Linker(index, method, None, options) for name, (_, method, options) in RUNS.items()
    }
    combination = _Combination(Combined(linkers["v2"].knowledge))
    evaluation = Evaluation(
        index, linkers, on_batch=combination.add, read=_read, batch_characters=BATCH_CHARACTERS
    )
    results, (name,) = evaluation.run(paths), distinct_names(paths)
    entities = int(learnt(index).sum())
    return results, {
        "learnt_entities": entities,
        "random_entity": share(1, entities),
        "combination": {
            set_name(paths, name, subset): combination.test(subset) for subset in combination.parts
        },
    }


def thesis_tables(figures: Figures) -> list[Table]:
    sets, extra = figures["sets"], figures["thesis"]
    header = ["model", *sets]
    sizes = ["mentions", *(f"{own['mentions']:,}" for own in sets.values())]

    def row(label: str, run: str, figure: str = "accuracy") -> list[str]:
        return [label, *(_fraction(own["methods"][run][figure]) for own in sets.values())]

    main = [
        sizes,
        row("Oracle", "prior", "candidate_recall"),
        ["Random entity", *[_fraction(extra["random_entity"])] * len(sets)],
        *(row(RUNS[run][0], run) for run in _MAIN_ROWS),
        row("Oracle of hybrid's candidates", "hybrid", "candidate_recall"),
    ]
    combination = [
        [name, f"{own['mentions']:,}"]
        + [_fraction(own[run]) for run in ("prior", "v2", "combined", "hybrid")]
        for name in sets
        if (own := extra["combination"].get(name))
    ]
    return [
        Table(
            "Table 5.1: accuracy with given mentions",
            header,
            main,
            f"Random entity: one in the {extra['learnt_entities']:,} entities that were learnt.",
        ),
        Table(
            "Section 5.6: minimum relevance",
            header,
            [sizes, *(row(RUNS[run][0], run) for run in _RELEVANCE_ROWS)],
        ),
        Table(
            "Section 5.6: linear combination",
            ["set", "test mentions", "Baseline2", "NEDardv2", "Combined", "hybrid"],
            combination,
            f"Combined is fitted on a random {TRAINING_SHARE:.0%} of each set, for this table "
            "only. All columns are scored on the rest.",
        ),
    ]


class _Combination:
    """Keeps the two features of every candidate, and fits and tests on them at the end."""

    def __init__(self, method: Combined) -> None:
        self.method = method
        self.parts: dict[str, list[tuple[np.ndarray, ...]]] = defaultdict(list)

    def add(self, gold: Gold, right: dict[str, np.ndarray]) -> None:
        candidates, features = self.method.features(gold.batch)
        owners, counts = owners_of(candidates.offsets), np.diff(candidates.offsets)
        is_gold = candidates.entities == gold.entities[owners]
        others = np.column_stack([right[run] for run in _COMPARED])
        for subset, rows in gold.sets().items():
            rows = rows[gold.has_id[rows]]
            own = np.isin(owners, rows)
            self.parts[subset].append((counts[rows], others[rows], features[own], is_gold[own]))

    def test(self, subset: str) -> dict[str, float | None]:
        counts, others, features, is_gold = map(
            np.concatenate, zip(*self.parts[subset], strict=True)
        )
        trains = np.random.default_rng(0).permutation(len(counts)) < TRAINING_SHARE * len(counts)
        fitted = np.repeat(trains, counts)
        scores = predict_logistic(features, fit_logistic(features[fitted], is_gold[fitted]))
        winners, _ = Ranking(
            offsets_of(counts), is_gold.astype(np.int64), scores.astype(np.float32)
        ).best()
        right = dict(zip(_COMPARED, others.T, strict=True)) | {"combined": winners == 1}
        tested = int((~trains).sum())
        accuracies = {run: share(int(own[~trains].sum()), tested) for run, own in right.items()}
        return {"mentions": tested, **accuracies}


def _read(path: Path, index: Index) -> Iterator[Document]:
    """No table has the set `full`, which may be very large."""
    if (path / SETS_FACTS).is_file():
        return read_sets(path, index, [name for name in SETS if name != "full"])
    return read_benchmark(path, index)


def _fraction(value: float | None) -> str:
    return MISSING if value is None else f"{value:.3f}"
