"""Cut what is not running text out of wikitext: comments, tags, templates and tables.

Each pass reads the text once. An opening that is never closed loses at most its own paragraph.
"""

import re
from collections.abc import Callable

_HIDDEN_TAGS = (
    "ref|references|math|chem|ce|hiero|score|timeline|graph|mapframe|maplink|source|pre"
    "|syntaxhighlight|templatedata|includeonly|inputbox|categorytree|style|script"
)
_SIDE_TAGS = ("gallery", "imagemap")
_OPENING = re.compile(rf"<(?:!--|((?i:{_HIDDEN_TAGS}|nowiki|gallery|imagemap))(?:[\s/][^<>]*)?>)")
_CLOSINGS = {
    tag: re.compile(rf"</(?i:{tag})\s*>")
    for tag in [*_HIDDEN_TAGS.split("|"), *_SIDE_TAGS, "nowiki"]
} | {"": re.compile("-->")}
_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "[]{}<>|'=*_"}

_BRACES = re.compile(r"\{\{(?:([^{}]*)\}\})?|\}\}")
_TABLE_LINE = re.compile(r"\n[ \t:]*(?:(\{\|)|\|\})")
_HTML_TABLE = re.compile(r"<(?:((?i:table))\b[^<>]*|/(?i:table)\s*)>")
_ROWS = re.compile(r"[^\n]*(?:\n[ \t]*[|!][^\n]*)*")

# Ends a link's trail and splits a run of quotes, as `<nowiki/>` does.
BREAK = "\x03"
MAX_DEPTH = 40  # Templates nested deeper show nothing, so no text is copied more often.


def cut_tags(text: str, side: list[str]) -> str:
    """Drop comments and tags such as `<ref>` with their content. Galleries go to `side`."""
    kept, position = [], 0
    never_closed = set()
    while opening := _OPENING.search(text, position):
        kept.append(text[position : opening.start()])
        position = opening.end()
        tag = (opening[1] or "").lower()
        if tag:
            kept.append(BREAK)
        if text[position - 2] == "/" or tag not in _CLOSINGS:
            continue
        closing = None if tag in never_closed else _CLOSINGS[tag].search(text, position)
        if closing is None:
            never_closed.add(tag)
            continue
        if tag == "nowiki":
            kept.append(text[position : closing.start()].translate(_AS_ENTITIES))
        elif tag in _SIDE_TAGS:
            side.append(text[position : closing.start()])
        position = closing.end()
    kept.append(text[position:])
    return "".join(kept)


def replace_templates(text: str, render: Callable[[str, int], str]) -> str:
    """Replace each `{{body}}` by `render(body, depth)`, innermost first."""
    pieces: list[str] = []
    openings: list[int] = []
    position = 0
    for brace in _BRACES.finditer(text):
        start, end = brace.span()
        pieces.append(text[position:start])
        position = end
        if (body := brace[1]) is None:
            if text[start] == "{":
                openings.append(len(pieces))
                continue
            if not openings:
                continue
            first = openings.pop()
            body = "".join(pieces[first:])
            del pieces[first:]
        pieces.append(render(body, len(openings)))
    pieces.append(text[position:])
    return "".join(pieces)


def cut_tables(text: str, side: list[str]) -> str:
    """Move tables to `side`. `text` starts with a line break."""
    if "{|" in text:
        text = _cut_pairs(text, _TABLE_LINE, side)
    return _cut_pairs(text, _HTML_TABLE, side)


def _cut_pairs(text: str, delimiters: re.Pattern[str], side: list[str]) -> str:
    """Move outermost pairs to `side`. Only an opening matches the first group of `delimiters`."""
    openings: list[int] = []
    spans: list[tuple[int, int]] = []
    for delimiter in delimiters.finditer(text):
        if delimiter[1]:
            openings.append(delimiter.start())
        elif openings:
            start = openings.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, delimiter.end()))
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        side.append(text[start:end])
        position = end
    kept.append(text[position:])
    return "\n".join(kept)
