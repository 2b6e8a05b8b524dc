"""Cut what is not running text out of wikitext: comments, tags, templates and tables.

Each pass reads the text once. An opening that is never closed hides nothing, and a template or
table that is closed by mistake much later hides nothing past the next heading.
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
} | {"": re.compile("-->"), "ref": re.compile(r"<(?i:/ref\s*>|(ref)(?:\s[^<>]*)?(?<!/)>)")}
_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "[]{}<>|'=*_!"}

_BRACES = re.compile(r"\{\{(?:([^{}]*|\{[^{}]*\})\}\})?|\}\}")
_TABLE_LINE = re.compile(r"\n[ \t:\x03]*(?:(\{\|)|\|\})")
_HTML_TABLE = re.compile(r"<(?:((?i:table))\b[^<>]*|/(?i:table)\s*)>")
_ROW = re.compile(r"\n[ \t\x03]*(?:[|!]|:*\{\|)[^\n]*")
_UNCLOSED_NAME = re.compile(r"[\w -]{1,60}(?=[|\n])")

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
        if closing.lastindex:  # The next reference opens before this one is closed.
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
        if "\n==" in body and len(openings) < MAX_DEPTH:
            body, sections = split_at_heading(body)
            pieces.append(render(body, len(openings)) + sections)
        else:
            pieces.append(render(body, len(openings)))
    pieces.append(text[position:])
    for first in openings:
        if name := _UNCLOSED_NAME.match(pieces[first]):
            pieces[first] = pieces[first][name.end() :]
    return "".join(pieces)


def cut_tables(text: str, side: list[str]) -> str:
    """Move tables to `side`. `text` starts with a line break."""
    if "{|" in text:
        text = _cut_pairs(text, _TABLE_LINE, side)
    text = _cut_pairs(text, _HTML_TABLE, side)
    # These rows are left where a table is unclosed, or its frame comes from a template.
    rows = _ROW.findall(text)
    side += rows
    return _ROW.sub("\n", text) if rows else text


def split_at_heading(text: str) -> tuple[str, str]:
    """The text before its first heading, and the rest."""
    before, mark, after = text.partition("\n==")
    return before, mark + after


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
    kept: list[str] = []
    position = 0
    for start, end in spans:
        table, sections = split_at_heading(text[start:end])
        kept += text[position:start], sections
        side.append(table)
        position = end
    kept.append(text[position:])
    return "\n".join(kept)
