"""The `nedard_linker` component: Docs in, a `Linker` in the middle, IDs on spans out."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from ..batching import batched
from ..errors import NedardError
from ..files import landing
from ..ids import NIL
from ..index.index import Index
from ..index.store import MANIFEST, Store
from ..linking.batch import Ranking
from ..linking.knowledge import Entity
from ..linking.linker import Candidate, Linker
from ..sources.entities import EntityRecord
from .annotation import write_links
from .docs import DocArrays
from .extensions import CANDIDATES, register_extensions
from .finders import Found, get_finder
from .mentions import Mentions, select_mentions
from .settings import Settings

BATCH_TOKENS = 25_000  # Enough to hide Python's overhead.
_CUSTOMISATION = "customisation.json"
_opening = threading.Lock()

register_extensions()  # A worker that unpickles the component never imports the factory.


@dataclass(frozen=True)
class Predictions:
    """`ids` and `scores` have one item for each mention; `ranking` covers the linkable ones."""

    mentions: Mentions
    ranking: Ranking
    ids: list[str]
    scores: list[float]


class NedardLinker(Pipe):
    def __init__(
        self,
        vocab: Vocab,
        name: str,
        settings: Settings,
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.vocab, self.name, self.settings, self.scorer = vocab, name, settings, scorer
        self.find = get_finder(settings.mentions)
        self._linker: Linker | None = None

    @property
    def linker(self) -> Linker:
        """Opened at first use, so that a saved pipeline never looks at the `index` setting."""
        if self._linker is None:
            with _opening:
                self._linker = self._linker or self._open(self.settings.index)
        return self._linker

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batched(stream, len, BATCH_TOKENS, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Sequence[Doc]) -> Predictions:
        linker, arrays = self.linker, DocArrays.of(docs)
        found = self.find(arrays, linker.knowledge, self.settings)
        if self.find.__module__ != Found.__module__:
            found = _checked(found, arrays, self.settings.mentions)
        mentions = select_mentions(arrays, found, self.settings)
        ranking = linker.rank(mentions.batch)
        ids, scores = linker.decide(ranking)
        if not mentions.linkable.all():
            rows = np.where(mentions.linkable, mentions.linkable.cumsum() - 1, -1).tolist()
            ids.append(NIL)
            scores.append(0.0)
            ids, scores = [ids[row] for row in rows], [scores[row] for row in rows]
        return Predictions(mentions, ranking, ids, scores)

    def set_annotations(self, docs: Sequence[Doc], predictions: Predictions) -> None:
        write_links(docs, predictions.mentions, predictions.ids, predictions.scores, self.settings)
        if self.settings.n_candidates:
            self._set_candidates(docs, predictions)

    def candidates(self, span: Span, limit: int = 10) -> list[Candidate]:
        """The ranked candidates of any span, in the context of its Doc."""
        bounds = (span.start_char, span.end_char)
        predictions = self.predict([span.doc])
        mentions = predictions.mentions
        spans = list(
            zip(
                mentions.starts[mentions.linkable].tolist(),
                mentions.ends[mentions.linkable].tolist(),
                strict=True,
            )
        )
        if bounds in spans:
            return list(self.linker.ranked(predictions.ranking, spans.index(bounds), limit))
        return list(self.linker.link(span.doc.text, [bounds], candidates=limit)[0].candidates)

    def entity(self, entity_id: str) -> Entity | None:
        """See `Linker.entity`, as for the methods below."""
        return self.linker.entity(entity_id)

    def similar(self, entity_id: str, limit: int = 10) -> list[Candidate]:
        return self.linker.similar(entity_id, limit)

    def add_entity(self, id: str, name: str, description: str = "", **fields: Any) -> None:
        self.linker.add_entity(id, name, description, **fields)

    def add_entities(self, table: str | Path | Iterable[EntityRecord]) -> None:
        self.linker.add_entities(table)

    def pin(self, name: str, entity_id: str) -> None:
        self.linker.pin(name, entity_id)

    def block(self, entity_id: str) -> None:
        self.linker.block(entity_id)

    def limit_types(self, types: Iterable[str] | None) -> None:
        self.linker.limit_types(types)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Any = None,
        index: str | Path | None = None,
        entities: str | Path | None = None,
    ) -> None:
        """Take an index and a table of own entities, from `[initialize.components]` or a call."""
        if index is not None:
            self._linker = self._open(index, self._linker.customisation() if self._linker else None)
        if entities is not None:
            self.add_entities(entities)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{"spans_key": self.settings.spans_key, **settings})

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.linker.index.store.save(Path(path) / "index")
        with landing(Path(path) / _CUSTOMISATION) as draft:
            srsly.write_json(draft, self.linker.customisation())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "NedardLinker":
        """Load what `to_disk` wrote, or a bare index."""
        path = Path(path)
        if (path / MANIFEST).is_file() or not path.is_dir():
            self._linker = self._open(Index.open(path))
            return self
        linker = self._open(Index.open(path / "index"))
        try:
            linker.customise(srsly.read_json(path / _CUSTOMISATION))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise NedardError(
                f"'{path / _CUSTOMISATION}' is missing or damaged. Copy or save the pipeline again."
            ) from error
        self._linker = linker
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(
            [self.linker.index.store.to_bytes(), self.linker.customisation()]
        )

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "NedardLinker":
        store, saved = srsly.msgpack_loads(data)
        self._linker = self._open(Index(Store.from_bytes(store)), saved)
        return self

    def _open(self, index: Index | str | Path, saved: dict[str, Any] | None = None) -> Linker:
        settings = self.settings
        linker = Linker(index, settings.method, settings.threshold, settings.method_options)
        ours, its = self.vocab.lang, linker.index.language
        if ours and ours != its and not {ours, its} & {"xx", "mul"}:
            raise NedardError(
                f"The index '{linker.index.store.path or 'in this pipeline'}' is for the language "
                f"{its!r}, and the pipeline is for {ours!r}. Use a pipeline for {its!r}, or build "
                f"an index with `nedard build {ours}wiki` or `nedard build --language {ours}`."
            )
        if saved:
            linker.customise(saved)
        return linker

    def _set_candidates(self, docs: Sequence[Doc], predictions: Predictions) -> None:
        mentions = predictions.mentions
        for row, i in enumerate(np.flatnonzero(mentions.linkable).tolist()):
            if mentions.writable[i] and (mentions.stays[i] or predictions.ids[i] != NIL):
                ranked = self.linker.ranked(predictions.ranking, row, self.settings.n_candidates)
                span = docs[mentions.docs[i]][int(mentions.firsts[i]) : int(mentions.lasts[i])]
                span._.set(
                    CANDIDATES, [(candidate.entity.id, candidate.score) for candidate in ranked]
                )


def _checked(found: Found, arrays: DocArrays, finder: str) -> Found:
    """What a user's finder gave, in order. Compiled code trusts these bounds."""
    firsts, lasts = np.asarray(found.firsts, np.int64), np.asarray(found.lasts, np.int64)
    firsts, lasts, stays = Found(firsts, lasts, np.asarray(found.stays, bool)).where(
        firsts.argsort()
    )
    doc_ends = np.append(arrays.offsets, 0)[arrays.offsets.searchsorted(firsts, "right")]
    if not ((firsts < lasts) & (lasts <= doc_ends)).all() or (firsts[1:] < lasts[:-1]).any():
        raise NedardError(
            f"The mention finder {finder!r} gave spans that are empty, overlap or leave their Doc. "
            "Count tokens from the start of the batch, as `arrays.offsets` does."
        )
    return Found(firsts, lasts, stays)
