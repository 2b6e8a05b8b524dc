"""Bounds on the work that one request can ask for, beyond the size of its body."""

from collections.abc import Iterable

from fastapi import HTTPException

from ..linking.linker import Span

MAX_RESULTS = 20_000
MAX_EXPLANATIONS = 500
MAX_MENTION_LENGTH = 1000
MAX_URI_LENGTH = 2000


def check(count: int, limit: int, things: str, remedy: str) -> None:
    if count > limit:
        raise HTTPException(
            413, f"The limit is {limit:,} {things}, and this is {count:,}. {remedy}"
        )


def check_lengths(spans: Iterable[Span]) -> None:
    longest = max((end - start for start, end in spans), default=0)
    check(longest, MAX_MENTION_LENGTH, "characters in a mention", "Give shorter spans.")
