"""Writes an adapted index: the base's files, with new name tables and a new ranker."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import NedardError
from ...files import copy_for_mapping, landed, landing
from ...index.index import Index
from ...index.store import write_manifest
from ...linking.hybrid.network import Ranker
from ..build import is_replaceable
from .labelled import Labelled
from .priors import Corrected
from .tuning import tune_ranker
from .votes import count_votes

_DERIVED = ("files", "fingerprint", "checksum")  # `write_manifest` works these out.


class Adaptation(NamedTuple):
    """What was learnt, as the manifest keeps it."""

    base: str  # The fingerprint of the index that it began with.
    date: str
    documents: int
    labels: int
    changed_names: int
    new_names: int
    tuned_ranker: bool
    threshold: float


def check_output(base: Path, output: Path) -> None:
    if base.resolve() in (output.resolve(), *output.resolve().parents):
        raise NedardError(
            f"'{output}' is the index to adapt, or lies in it. Choose another folder as --output."
        )
    if output.exists() and not is_replaceable(output):
        raise NedardError(
            f"'{output}' exists and holds more than an index, and would be replaced. "
            "Choose a new or empty folder as --output."
        )


def adapt_index(
    index: Index, documents: Sequence[Labelled], sources: Sequence[Path], output: Path
) -> Adaptation:
    """Write `index`, which lies on disk, to `output` as it is after learning from `documents`."""
    store = index.store
    assert store.path is not None
    check_output(store.path, output)
    store.verify()  # The new manifest would vouch for any damage.
    votes = count_votes(index, documents)
    corrected, tuned = Corrected(index, votes), tune_ranker(index, documents, votes)
    ranker = tuned or Ranker.read(store)
    adaptation = Adaptation(
        store.fingerprint,
        date.today().isoformat(),
        len(documents),
        sum(len(document.spans) for document in documents),
        len(corrected.names.records) - len(corrected.new_keys),
        len(corrected.new_keys),
        tuned is not None,
        ranker.threshold,
    )
    with landing(output) as draft:
        draft.mkdir()
        corrected.save(draft)
        ranker.save(draft)
        for name in store.manifest["files"]:
            if not (draft / name).exists():
                _share(landed(store.path) / name, draft / name)
        write_manifest(draft, _facts(store.manifest, adaptation, sources))
    return adaptation


def _share(source: Path, target: Path) -> None:
    """A hard link where one can be made. It is safe, as no index file is changed in place."""
    try:
        os.link(source.resolve(), target)
    except OSError:
        copy_for_mapping(source, target)


def _facts(base: dict[str, Any], adaptation: Adaptation, sources: Sequence[Path]) -> dict[str, Any]:
    files = [
        {
            "role": "corrections",
            "name": path.resolve().name,
            "size": sum(f.stat().st_size for f in (path.iterdir() if path.is_dir() else [path])),
        }
        for path in sources
    ]
    return {
        **{name: value for name, value in base.items() if name not in _DERIVED},
        "sources": [*base["sources"], *files],
        "counts": {**base["counts"], "names": base["counts"]["names"] + adaptation.new_names},
        "adapted": [*base.get("adapted", []), adaptation._asdict()],
    }
