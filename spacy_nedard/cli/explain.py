"""`nedard explain`."""

import json
import os
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo, style

from ..errors import NedardError
from ..ids import NIL
from .options import EntitiesOption, IndexOption, MethodOption, ThresholdOption, open_linker

if TYPE_CHECKING:
    from ..linking.explanation import Explanation, Share

_CANDIDATE_WIDTH = 60


def explain(
    text: Annotated[
        str, Argument(help="A text, a text file's path, or - for standard input.")
    ] = "-",
    index: IndexOption = "starter",
    method: MethodOption = "hybrid",
    threshold: ThresholdOption = None,
    entities: EntitiesOption = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON line per mention.")] = False,
) -> None:
    """Show why each name in a text is linked as it is."""
    from ..linking.explanation import Explainer

    text = _read(text)
    explainer = Explainer(open_linker(index, method, threshold, entities), text)
    if not explainer.spans:
        echo("Found no names in this text.", err=True)
    for explanation in explainer.explain():
        echo(json.dumps(asdict(explanation)) if as_json else "\n".join(_lines(explanation)))


def _read(argument: str) -> str:
    from ..linking.linker import MAX_LENGTH
    from ..sources.lines import LineError, scan_lines, source_name, text_problem

    if argument == "-" and sys.stdin.isatty():
        raise NedardError('Give a text or a file, as in: nedard explain "We flew to Paris."')
    if argument != "-" and not os.path.isfile(argument):
        if os.path.isdir(argument) and os.sep in argument or argument.endswith(".txt"):
            raise NedardError(f"{argument!r} is not a file. Check the path.")
        return argument
    source = sys.stdin.buffer if argument == "-" else Path(argument)
    lines, length = [], 0
    for number, line in scan_lines(source):
        length += len(line)
        too_long = f"the text passes the limit of {MAX_LENGTH:,} characters. Split it."
        if problem := too_long if length > MAX_LENGTH else text_problem(line):
            raise LineError(source_name(source), number, problem)
        lines.append(line)
    return "".join(lines)


def _lines(mention: "Explanation") -> Iterator[str]:
    name = style(_harmless(mention.text), bold=True)
    target = style(
        NIL if mention.kb_id == NIL else _harmless(_name(mention.candidates[0])), bold=True
    )
    yield f"{name} [{mention.start}:{mention.end}] -> {target}  (decided by: {mention.decided_by})"
    if mention.candidates:
        ruled = any(share.rule for share in mention.candidates)
        yield style(f"  score  prior  senses  document{'  rules' * ruled}  candidate", dim=True)
        yield from (_row(share, ruled) for share in mention.candidates)
    for title, sign, colour in (("for", 1, "green"), ("against", -1, "red")):
        clues = [
            f"{style(_harmless(clue.text), fg=colour)} {clue.weight:+.1f}"
            for clue in mention.clues
            if clue.weight * sign > 0
        ]
        if clues:
            yield f"  words {title}: {', '.join(clues)}"
    for sense in mention.word_senses:
        yield "  " + _harmless(f"sense of {sense.word}: {', '.join(sense.nearest)}")
    yield ""


def _name(share: "Share") -> str:
    """An article's title tells namesakes apart, as a label does not."""
    return f"{share.entity.id} {share.entity.title or share.entity.label}"


def _row(share: "Share", ruled: bool) -> str:
    about = ": ".join(filter(None, [_name(share), share.entity.description]))
    if len(about) > _CANDIDATE_WIDTH:
        about = about[: _CANDIDATE_WIDTH - 3] + "..."
    changes = (
        _change(share.senses, 8) + _change(share.document, 10) + _change(share.rules, 7) * ruled
    )
    rule = f" [{share.rule}]" if share.rule else ""
    return f"{share.score:7.2f}{share.prior:7.2f}{changes}  {_harmless(about)}{rule}"


def _change(value: float, width: int) -> str:
    return (f"{value:+.2f}" if abs(value) >= 0.005 else ".").rjust(width)


def _harmless(text: str) -> str:
    """`text` on one line, with escapes for what would steer a terminal or reorder the line."""
    return "".join(
        ascii(character)[1:-1]
        if unicodedata.category(character) in ("Cc", "Cs")
        or "\u202a" <= character <= "\u202e"
        or "\u2066" <= character <= "\u2069"
        else character
        for character in " ".join(text.split())
    )
