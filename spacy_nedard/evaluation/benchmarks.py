"""Reads labelled texts in any of the supported formats."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..errors import NedardError
from ..index.index import Index
from .documents import Document, Mention, in_order
from .layouts import read_jsonl
from .offsets import SETS_FACTS, plain_name, read_article, read_sets, read_text
from .references import resolve

__all__ = ["Document", "Mention", "read_benchmark"]

_FORMATS = "Use .jsonl, NIF (.ttl), DocBin (.spacy), or .txt files with a .tsv beside each."


def read_benchmark(path: str | Path, index: Index) -> Iterator[Document]:
    """Yield the documents of a file, of a folder of files, or of a folder from `nedard sets`.

    The suffix tells the format, and may be followed by .gz or .bz2. Titles and URIs become the
    index's IDs.
    """
    path = Path(path)
    if not path.exists():
        raise NedardError(f"There is no file or folder '{path}'. Check the path.")
    if (path / SETS_FACTS).is_file():
        yield from read_sets(path, index)
    elif path.is_dir():
        files = [
            file
            for file in sorted(path.iterdir())
            if _suffix(file) in _READERS and _suffix(file) != ".txt" and file.name[0] != "."
        ]
        if not files:
            raise NedardError(f"The folder '{path}' holds no benchmark. {_FORMATS}")
        for file in files:
            yield from _READERS[_suffix(file)](file, index)
    elif _suffix(path) in _READERS:
        yield from _READERS[_suffix(path)](path, index)
    else:
        raise NedardError(f"The name of '{path}' does not tell its format. {_FORMATS}")


def _suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def _read_nif(path: Path, index: Index) -> Iterator[Document]:
    from ..sources.nif import read_nif

    for document in read_nif(read_text(path), f"'{path}'"):
        mentions = [Mention(s.start, s.end, resolve(s.entity, index)) for s in document.spans]
        yield Document(document.text, in_order(mentions), document.uri)


def _read_docbin(path: Path, index: Index) -> Iterator[Document]:
    from .docbin import read_docbin

    return read_docbin(path, index)


_READERS: dict[str, Callable[[Path, Index], Iterable[Document]]] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_jsonl),
    **dict.fromkeys([".ttl", ".nif", ".nt", ".n3"], _read_nif),
    **dict.fromkeys([".txt", ".tsv"], lambda path, index: [read_article(path, index)]),
    ".spacy": _read_docbin,
}
