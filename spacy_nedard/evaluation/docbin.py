"""Labelled texts as spaCy's DocBin, with the IDs on `doc.ents`."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import NedardError
from ..index.index import Index
from ..sources.compressed import read_chunks
from .documents import Document, Mention
from .references import resolve

LABEL = "ENTITY"
SHARD_TOKENS = 1_000_000


def read_docbin(path: Path, index: Index) -> Iterator[Document]:
    """An entity with no ID, such as a date, is unlabelled rather than NIL."""
    content = b"".join(read_chunks(path))
    try:
        docs = DocBin().from_bytes(content)
    except (ValueError, KeyError, TypeError, AssertionError, zlib.error) as error:
        raise NedardError(
            f"'{path}' is damaged or not a DocBin. Write it with `DocBin.to_disk`."
        ) from error
    for number, doc in enumerate(docs.get_docs(Vocab()), 1):
        mentions = tuple(
            Mention(ent.start_char, ent.end_char, resolve(ent.kb_id_, index))
            for ent in doc.ents
            if ent.kb_id_
        )
        complete = len(mentions) == len(doc.ents) and doc.has_annotation(
            "ENT_IOB", require_complete=True
        )
        yield Document(doc.text, mentions, f"{path.name}, Doc {number}", complete=complete)


def split_at(doc: Doc, mentions: Sequence[Mention]) -> Doc:
    """A Doc of the same text in which no mention starts or ends inside a token."""
    cuts = {edge for mention in mentions for edge in mention.span}
    words, spaces = [], []
    for token in doc:
        word, start = token.text, token.idx
        inner = [place for place in range(1, len(word)) if start + place in cuts]
        words += [word[first:last] for first, last in pairwise([0, *inner, len(word)])]
        spaces += [False] * len(inner) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words=words, spaces=spaces)


class ShardWriter:
    """Writes `folder/00000.spacy` and on, which spaCy's corpus reader takes as one corpus."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder, self.shards = folder, 0
        self._start()

    def add(self, doc: Doc, mentions: Sequence[Mention]) -> None:
        """Add `doc`, from `split_at`, with these entities. Other tokens are marked as unknown."""
        spans = [doc.char_span(*m.span, LABEL, m.id, alignment_mode="expand") for m in mentions]
        doc.set_ents([span for span in spans if span is not None], default="missing")
        self.docs.add(doc)
        self.tokens += len(doc)
        if self.tokens >= SHARD_TOKENS:
            self.flush()

    def flush(self) -> None:
        if len(self.docs):
            self.docs.to_disk(self.folder / f"{self.shards:05}.spacy")
            self.shards += 1
            self._start()

    def _start(self) -> None:
        self.docs, self.tokens = DocBin(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"]), 0
