"""A labelled text, whatever file it came from."""

from dataclasses import dataclass

from ..errors import NedardError
from ..linking.linker import Span


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` and its ID, which is NIL for a name with no entity.

    A linker that finds all of `parts` in its place is right too. `subsets` names the evaluation
    sets that it belongs to, if its file holds several.
    """

    start: int
    end: int
    id: str
    parts: tuple["Mention", ...] = ()
    optional: bool = False
    subsets: tuple[str, ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True)
class Document:
    """`mentions` are the gold labels, in order of place. They may overlap.

    `optional` holds those that a linker may leave out, such as dates. Links outside `judged` do
    not count. `complete` is false if only some names are labelled, as on Wikipedia.
    """

    text: str
    mentions: tuple[Mention, ...]
    name: str = ""
    optional: tuple[Mention, ...] = ()
    judged: Span | None = None
    complete: bool = True


def check_span(start: int, end: int, text: str) -> None:
    if not 0 <= start < end <= len(text):
        raise NedardError(
            f"the span from {start} to {end} is empty or lies outside its text of {len(text):,} "
            "characters. Count characters from 0, with the end exclusive."
        )


def in_order(mentions: list[Mention]) -> tuple[Mention, ...]:
    """Sorted by place, and without repeats."""
    return tuple(sorted(dict.fromkeys(mentions), key=lambda mention: mention.span))
