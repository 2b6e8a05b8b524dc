"""Linkers that are run on raw text."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..errors import NedardError
from ..linking.linker import Linker
from .documents import Document, Mention

if TYPE_CHECKING:
    from spacy.language import Language

System = Callable[[Sequence[Document]], list[list[Mention]]]

COMPONENT = "nedard_linker"


def by_lookup(linker: Linker) -> System:
    """Finds names through the index, with no pipeline."""

    def link(documents: Sequence[Document]) -> list[list[Mention]]:
        found = linker.link_many([document.text for document in documents])
        return [[Mention(link.start, link.end, link.kb_id) for link in links] for links in found]

    return link


def by_pipeline(base: str, index: str, method: str, threshold: float | None) -> System:
    """The spaCy pipeline `base`, with the component at its end."""
    nlp = load_base(base)
    nlp.add_pipe(COMPONENT, config={"index": index, "method": method, "threshold": threshold})

    def link(documents: Sequence[Document]) -> list[list[Mention]]:
        return [
            [Mention(ent.start_char, ent.end_char, ent.kb_id_) for ent in doc.ents if ent.kb_id_]
            for doc in nlp.pipe((document.text for document in documents), batch_size=8)
        ]

    return link


def load_base(base: str, exclude: Sequence[str] = ()) -> "Language":
    import spacy

    try:
        return spacy.load(base, exclude=[COMPONENT, *exclude])
    except (OSError, ImportError) as error:
        raise NedardError(
            f"Cannot load the pipeline {base!r}. Give a pipeline's folder, or install the package "
            f"with `python -m spacy download {base}`."
        ) from error
