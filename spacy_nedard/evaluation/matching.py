"""Scores the links found in raw text, by the rules of ELEVANT's default mode."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..ids import NIL
from ..linking.linker import Span
from .documents import Document, Mention

MAX_WORD_LENGTH = 100


class Counts(NamedTuple):
    right: int
    wrong: int  # Links that should not be there.
    missed: int


def match(document: Document, links: Sequence[Mention]) -> Counts:
    """Spans match if they cover the same words. NIL in `links` is no link.

    A mention is found through its own span or through all its parts. A right link on an optional
    mention counts for nothing. In a document that is not complete, only links that touch a
    labelled mention are judged.
    """
    matcher = _Matcher(document.text, links)
    roots = (*document.mentions, *document.optional)
    counts = [matcher.judge(root) for root in roots]
    labelled = {matcher.words(mention) for mention in _with_parts(roots)}
    low, high = document.judged or (0, len(document.text))
    strays = [
        link
        for words, link in matcher.links.items()
        if link.id != NIL and words not in labelled and low <= link.start and link.end <= high
    ]
    if not document.complete:
        strays = _touching(strays, document.mentions)
    return Counts(
        sum(count.right for count in counts),
        sum(count.wrong for count in counts) + len(strays),
        sum(count.missed for count in counts),
    )


class _Matcher:
    def __init__(self, text: str, links: Sequence[Mention]) -> None:
        self.text = text
        self.links = {self.words(link): link for link in links}

    def words(self, mention: Mention) -> Span:
        """The span, grown to whole words with their quotes and apostrophes."""
        text, (start, end) = self.text, mention.span
        while start > max(mention.start - MAX_WORD_LENGTH, 0) and _in_word(text[start - 1]):
            start -= 1
        while end < min(mention.end + MAX_WORD_LENGTH, len(text)) and _in_word(text[end]):
            end += 1
        opens_quotation = text[start] == '"' and '"' not in text[start + 1 : end]
        return start + opens_quotation, end

    def judge(self, mention: Mention) -> Counts:
        link = self.links.get(self.words(mention))
        found = NIL if link is None else link.id
        required = mention.id != NIL and not mention.optional
        if found == mention.id and found != NIL:
            return Counts(int(required), 0, 0)
        if any(self._stands_in(part, mention) for part in mention.parts):
            parts = [self.judge(part) for part in mention.parts]
            wrong = sum(part.wrong for part in parts)
            missed = any(part.missed for part in parts)
            right = not missed and not wrong and any(part.right for part in parts)
            return Counts(int(right), wrong, int(missed))
        if link is None and mention.optional:
            required = any(not part.optional for part in _with_parts(mention.parts))
            required &= mention.id != NIL
        return Counts(0, int(found != NIL), int(required))

    def _stands_in(self, part: Mention, whole: Mention) -> bool:
        """Whether the linker went for `part`, or for one of its parts, in place of `whole`."""
        link = self.links.get(self.words(part))
        if link is not None and (link.id == part.id or self.words(part) != self.words(whole)):
            return True
        return any(self._stands_in(smaller, part) for smaller in part.parts)


def _in_word(character: str) -> bool:
    return character.isalnum() and not "\u2e80" <= character <= "\u9fff" or character in "'\"_"


def _with_parts(mentions: Iterable[Mention]) -> Iterator[Mention]:
    for mention in mentions:
        yield mention
        yield from _with_parts(mention.parts)


def _touching(links: list[Mention], mentions: Sequence[Mention]) -> list[Mention]:
    starts = [mention.start for mention in mentions]
    reach = [0, *accumulate((mention.end for mention in mentions), max)]
    return [link for link in links if reach[bisect_left(starts, link.end)] > link.start]
