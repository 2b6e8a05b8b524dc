"""Wikitext to plain prose, with the exact place of each link."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

from . import blocks, prose, templates
from .prose import LINK_END, LINK_START
from .titles import ARTICLE, CATEGORY, FILE, OTHER_LANGUAGE, Site, article_title, split_title

MAX_DESCRIPTION = 300
_LINK = r"\[\[([^\[\]|\n]*)(?:\|([^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)*))?\]\]"
_ROW = re.compile(r"\n[ \t\x03]*(?:[|!]|\{\|)[^\n]*")
_BOLD = re.compile(r"'''(?!')([^\n]{1,200}?)'''")
_SENTENCE_END = re.compile(r"(?<=[^\W]{2}[^\WA-Z]|..[)\"”])[.!?](?= [^a-z])|。")
_PARENTHESES = re.compile(r" \([^()]*\)")


@dataclass
class Article:
    disambiguation: bool = False
    text: str = ""
    link_start: list[int] = field(default_factory=list)
    link_end: list[int] = field(default_factory=list)
    link_target: list[str] = field(default_factory=list)
    side_anchor: list[str] = field(default_factory=list)
    side_target: list[str] = field(default_factory=list)
    bold: list[str] = field(default_factory=list)
    description: str = ""
    categories: list[str] = field(default_factory=list)


@lru_cache(maxsize=8)
def _patterns(site):
    files = "|".join(re.escape(name) for name, key in site.prefixes.items() if key == FILE)
    inner = r"[^\[\]]*"
    return (
        re.compile(_LINK + "([a-z]*)"),
        re.compile(
            rf"\[\[ *(?i:{files}) *:({inner}(?:(?:\[\[{inner}\]\]|\[{inner}\]){inner})*)\]\]"
        ),
    )


def _plain(text):
    return " ".join(prose.tidy(prose.remove_quotes(prose.remove_inline_markup(text))).split())


_MARKUP = re.compile(r"''|[<&\x03\n\xa0\[]|  ")


def parse(wikitext: str, site: Site, title: str = "") -> Article:
    article = Article()
    link_pattern, file_pattern = _patterns(site)
    side: list[str] = []
    targets = []

    def render(body, depth):
        name = templates.normalise_name(body.partition("|")[0][:100])
        renderer = templates.find_renderer(name)
        if renderer and depth < blocks.MAX_DEPTH:
            return renderer(templates.positional_arguments(body)) + blocks.BREAK
        if "[[" in body:
            side.append(body)
        elif templates.is_hatnote(name):
            side.extend(
                f"[[{a}|{article_title(a, site)}]]" for a in templates.positional_arguments(body)
            )
        if name == "short description":
            article.description = _plain("".join(templates.positional_arguments(body)[:1]))
        elif templates.marks_disambiguation(name):
            article.disambiguation = True
        return blocks.BREAK

    def aside(match):
        side.append(match[match.lastindex or 0])
        return ""

    def mark(match):
        target, label, trail = match.groups()
        namespace, name = split_title(target, site)
        if namespace != ARTICLE and not target.lstrip().startswith(":"):
            if namespace == CATEGORY and name:
                article.categories.append(name)
            if namespace in (CATEGORY, FILE, OTHER_LANGUAGE):
                return trail
        anchor = (label or target.lstrip(": ")).replace("\n", " ") + trail
        if namespace != ARTICLE or not name or name == title:
            return anchor
        targets.append(name)
        return f"\x01{anchor}\x02"

    text = "\n" + wikitext.replace(LINK_START, "").replace(LINK_END, "")
    text = blocks.cut_tags(text, side)
    text = blocks.replace_templates(text, render)
    text = blocks.cut_tables(text, side)
    text = file_pattern.sub(aside, text)
    text = _ROW.sub(aside, text)
    article.disambiguation |= "__DISAMBIG__" in text
    text = prose.remove_inline_markup(link_pattern.sub(mark, text))
    lead = text.partition("\n=")[0]
    for paragraph in lead.split("\n\n"):
        if "'''" in paragraph and not paragraph.lstrip().startswith(":"):
            names = [
                _plain(b.replace("\x01", "").replace("\x02", "")) for b in _BOLD.findall(paragraph)
            ]
            article.bold = list(dict.fromkeys(n for n in names if n))
            break
    pieces = prose.tidy(prose.join_lines(text)).replace(LINK_END, LINK_START).split(LINK_START)
    article.text = "".join(pieces)
    offsets = list(accumulate(map(len, pieces)))
    for anchor, start, target in zip(pieces[1::2], offsets[::2], targets):
        if stripped := anchor.strip():
            start += anchor.index(stripped[0])
            article.link_start.append(start)
            article.link_end.append(start + len(stripped))
            article.link_target.append(target)
    for target, label, trail in link_pattern.findall("\n".join(side)):
        name = article_title(target, site)
        if name and name != title:
            anchor = (label or target.lstrip(": ")) + trail
            anchor = _plain(anchor) if _MARKUP.search(anchor) else anchor.strip()
            if anchor:
                article.side_anchor.append(anchor)
                article.side_target.append(name)
    if not article.description or article.description.lower() == "none":
        lines = article.text[:5000].split("\n")
        line = next((l for l in lines if article.bold and article.bold[0] in l), lines[0])
        line = _PARENTHESES.sub("", _PARENTHESES.sub("", line))
        end = _SENTENCE_END.search(line)
        article.description = line[: end.end()] if end else line
    article.description = article.description[:MAX_DESCRIPTION]
    return article
