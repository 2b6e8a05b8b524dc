"""What there is to say about an index: for `nedard info`, meta.json and the model card."""

from typing import Any

import srsly
from tqdm import tqdm
from wasabi import table

from ..index.store import Store

_INTERNAL = ("files", "checksum")


def describe(store: Store) -> dict[str, Any]:
    """The manifest's facts, the size in bytes, and the measured accuracy or None."""
    facts = {name: value for name, value in store.manifest.items() if name not in _INTERNAL}
    evaluation = store.evaluation
    accuracy = evaluation and {
        name: {
            "mentions": result["mentions"],
            "methods": {
                method: row["accuracy"]
                for method, row in result["methods"].items()
                if row.get("accuracy") is not None
            },
        }
        for name, result in evaluation["sets"].items()
    }
    return {**facts, "size": store.size, "accuracy": accuracy}


def summary_rows(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """A name and a value for each fact that the index has."""
    wiki = facts.get("wiki")
    rows = {
        "language": facts["language"],
        "wiki": f"{wiki} (a part of it)" if wiki and facts.get("partial") else wiki,
        "dump date": wiki and (facts.get("dump_date") or "unknown"),
        "held out": facts.get("hold_out") and f"one article in {facts['hold_out']}",
        **{name: f"{count:,}" for name, count in facts["counts"].items()},
        "size": _size(facts["size"]),
        "built": f"{facts['built_on']}, by spacy_nedard {facts['built_by']}",
        "adapted": "; ".join(
            f"{step['date']}, from {step['base']}, with {step['labels']:,} labels"
            for step in facts.get("adapted", [])
        ),
        "format": str(facts["format"]),
        "fingerprint": facts["fingerprint"],
    }
    return [(name, value) for name, value in rows.items() if value]


def source_rows(facts: dict[str, Any]) -> list[tuple[str, str, str]]:
    return [(file["role"], file["name"], _size(file["size"])) for file in facts["sources"]]


def accuracy_rows(accuracy: dict[str, Any]) -> list[list[str]]:
    """A header, then a row for each evaluation set, in percent."""
    methods = list(
        dict.fromkeys(name for result in accuracy.values() for name in result["methods"])
    )
    rows = [["set", "mentions", *methods]]
    for name, result in accuracy.items():
        scores = [result["methods"].get(method) for method in methods]
        cells = ["" if score is None else f"{score * 100:.1f}" for score in scores]
        rows.append([name, f"{result['mentions']:,}", *cells])
    return rows


def as_text(facts: dict[str, Any]) -> str:
    settings = [
        (f"{section}.{name}", srsly.json_dumps(value))
        for section, values in facts["settings"].items()
        for name, value in values.items()
    ]
    unmeasured = [["Not measured for this build. Run `nedard evaluate --save`."]]
    sections: dict[str, list[Any]] = {
        "Index": [("path", facts["path"]), *summary_rows(facts)],
        "Sources": source_rows(facts),
        "Settings": settings,
        "Accuracy (%)": accuracy_rows(facts["accuracy"]) if facts["accuracy"] else unmeasured,
    }
    lines = []
    for title, rows in sections.items():
        body = table(rows, max_col=1000).strip("\n").splitlines()
        lines += [title, *(f"  {line.rstrip()}" for line in body), ""]
    return "\n".join(lines[:-1])


def _size(size: int) -> str:
    return tqdm.format_sizeof(size, "B")
