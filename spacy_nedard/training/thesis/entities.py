"""Learns the thesis's entity index: the senses of each label in its context (3.2 and 4.2.4)."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...index.characters import character_table
from ...index.store import Store
from ...index.tables import owners_of
from ...index.writer import array_writer
from ...linking.text import CAPITALISED, Texts
from ...linking.thesis.entities import PART, Entities
from ...linking.thesis.senses import CHOICE, SenseModel
from ...linking.thesis.words import read_words
from ...progress import track
from ..corpus import entity_blocks, view
from ..stages import Stage
from .settings import ThesisSettings

_BLOCK = 20_000
_PARENTS = ("instance_of", "subclass_of")


def learn_entities(folder: Path, senses: Stage, entities: Stage, settings: ThesisSettings) -> None:
    """Write the entities' senses and the words' idf, with case kept and with case ignored."""

    def models() -> list[SenseModel]:
        store = Store.draft([senses.path, folder])
        both = [SenseModel(store, character_table(), ignore_case) for ignore_case in (False, True)]
        return list({model.variant: model for model in both}.values())

    choice = tuple(getattr(settings, name) for name in CHOICE.names or ())
    np.save(folder / "thesis.choice.npy", np.array([choice], CHOICE))
    _learn_idf(folder, models(), entities, settings)
    parents = _parent_texts(entities, settings)
    with ExitStack() as stack:
        writers = []
        for model in models():
            name = f"thesis.{model.variant}.entities"
            append_parts = stack.enter_context(array_writer(folder / f"{name}.npy", PART))
            append_ends = stack.enter_context(array_writer(folder / f"{name}.offsets.npy", "i8"))
            append_ends(np.zeros(1))
            writers.append((model, append_parts, append_ends))
        written = np.zeros(len(writers), np.int64)
        blocks = _labelled_blocks(entities, settings, "description", "context", *_PARENTS)
        for labels, block in track(blocks, "Learning entities"):
            contexts = _contexts(block, parents)
            for number, (model, append_parts, append_ends) in enumerate(writers):
                learnt = Entities.learn(model, labels, contexts)
                append_parts(learnt.parts)
                append_ends(learnt.offsets[1:] + written[number])
                written[number] += len(learnt.parts)


def _learn_idf(
    folder: Path, models: list[SenseModel], entities: Stage, settings: ThesisSettings
) -> None:
    """log(labels / labels with the word), and 0 for a word that is in no label."""
    holders, total = [np.zeros(len(model.name_words.records)) for model in models], 0
    for labels, _ in _labelled_blocks(entities, settings):
        total += sum(map(bool, labels))
        names = models[0].read_names(Texts.of(labels))
        for model, counts in zip(models, holders, strict=True):
            words = model.look_up(names)
            pairs = np.unique((owners_of(names.offsets) << 32 | words)[words >= 0])
            counts += np.bincount(pairs & 0xFFFFFFFF, minlength=len(counts))
    for model, counts in zip(models, holders, strict=True):
        idf = np.log(max(total, 1) / np.maximum(counts, 1)) * (counts > 0)
        np.save(folder / f"thesis.{model.variant}.idf.npy", idf.astype(np.float32))


def _labelled_blocks(
    entities: Stage, settings: ThesisSettings, *columns: str
) -> Iterator[tuple[list[str], pa.RecordBatch]]:
    """Blocks of entities and their labels. An entity that is not to be learnt has none (5.7)."""
    index = view(entities)
    excluded = index.subclasses(settings.excluded_types) if settings.excluded_types else set()
    for block in entity_blocks(entities, "label", "links", "types", *columns, rows=_BLOCK):
        labels, wanted = block["label"].to_pylist(), block["links"].to_numpy() >= settings.min_links
        if excluded:
            wanted &= [excluded.isdisjoint(t.split("|")) for t in block["types"].to_pylist()]
        if settings.max_label_words or settings.capitalised_only:
            words = read_words(Texts.of(labels), character_table())
            if settings.max_label_words:
                wanted &= np.diff(words.offsets) <= settings.max_label_words
            if settings.capitalised_only:
                wanted[owners_of(words.offsets)[words.tokens["shape"] & CAPITALISED == 0]] = False
        yield [label * keep for label, keep in zip(labels, wanted.tolist(), strict=True)], block


def _parent_texts(entities: Stage, settings: ThesisSettings) -> dict[int, str]:
    if settings.entity_context == "description":
        return {}
    column = "label" if settings.entity_context == "parent_labels" else "description"
    classes = pq.read_table(entities.path / "classes.parquet", columns=["qid", column])
    return dict(zip(classes["qid"].to_pylist(), classes[column].to_pylist(), strict=True))


def _contexts(block: pa.RecordBatch, parents: dict[int, str]) -> list[str]:
    columns = (block[name].to_pylist() for name in ("description", "context", *_PARENTS))
    return [
        " ".join([description, context, *(parents.get(qid, "") for qid in classes + broader)])
        for description, context, classes, broader in zip(*columns, strict=True)
    ]
