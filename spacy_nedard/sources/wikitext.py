"""Wikitext to plain prose, with the exact place of each link.

`blocks` cuts what is not running text. Links then become anchors between two marks, which
`prose` carries through its cleaning, so that offsets are read off the finished text.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

from . import blocks, prose, templates
from .blocks import BREAK
from .prose import LINK_END, LINK_START
from .titles import ARTICLE, CATEGORY, FILE, OTHER_LANGUAGE, Site, article_title, split_title

MAX_DESCRIPTION = 300

# The letters after `]]` that join the anchor. Each wiki lists its own alphabet; outside English
# one class of small and caseless letters stands in for these lists.
_TRAILS = {"en": "[a-z]*", "ja": "[a-z]*", "ko": "[a-z]*", "zh": ""}
_SMALL_LETTERS = "".join(
    filter(str.islower, map(chr, [*range(0xDF, 0x590), *range(0x1E00, 0x2000)]))
)
_ANY_TRAIL = (
    f"[a-z{_SMALL_LETTERS}\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3\u0900-\u0963\u10d0-\u10fa]*"
)

_INSIDE = r"[^\[\]]*"
_LINK = rf"\[\[([^\[\]|\n]*)(?:\|({_INSIDE}(?:\[{_INSIDE}\]{_INSIDE})*))?\]\]"
_CAPTION = rf"{_INSIDE}(?:(?:\[\[{_INSIDE}\]\]|\[{_INSIDE}\]){_INSIDE})*\]\]"
_UNUSUAL_ANCHOR = re.compile(r"[<\n]|''|[ \x03]$|^[ \x03]")
_BOLD = re.compile(r"'''(?!')([^\n]{1,200}?)'''")
_PARENTHESES = re.compile(r" \([^()]*\)")
# Not the stop of an initial or of a short abbreviation such as "St.".
_SENTENCE_END = re.compile(r"[.!?](?<!\b\w\.)(?<!\b[A-Z]\w\.)(?= [^a-z])|。")


@dataclass
class Article:
    """An article's prose and links. Targets are normalised titles; redirects are not followed.

    Link `i` is `text[link_start[i]:link_end[i]]`. Side links stand outside the running text: in
    templates, tables and captions. `bold` holds the bold names of the lead paragraph.
    """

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


def parse(wikitext: str, site: Site, title: str = "") -> Article:
    """Parse the page `title` of `site`, in linear time. Links to `title` itself are plain text."""
    return _Parser(site, title).parse(wikitext)


@lru_cache(maxsize=8)
def _compile(site: Site) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """The site's patterns for a link and for a file. An unclosed file ends with its line."""
    files = "|".join(re.escape(name) for name, key in site.prefixes.items() if key == FILE)
    trail = _TRAILS.get(site.language.partition("-")[0], _ANY_TRAIL)
    return (
        re.compile(f"{_LINK}({trail})"),
        re.compile(rf"\[\[ *(?i:{files}) *:({_CAPTION}|[^\n]*)"),
    )


class _Parser:
    """What the passes over one page collect."""

    def __init__(self, site: Site, title: str) -> None:
        self.site = site
        self.title = title
        self.link_pattern, self.file_pattern = _compile(site)
        self.article = Article()
        self.side: list[str] = []  # Wikitext that was cut from the running text.
        self.targets: list[str] = []  # One for each pair of marks.

    def parse(self, wikitext: str) -> Article:
        article = self.article
        text = blocks.cut_tags("\n" + _without_marks(wikitext), self.side)
        text = blocks.replace_templates(text, self._render_template)
        text = self.file_pattern.sub(self._cut_file, blocks.cut_tables(text, self.side))
        article.disambiguation |= "_" in text and "__DISAMBIG__" in text
        text = prose.remove_inline_markup(self.link_pattern.sub(self._mark_link, text))
        article.bold = _find_bold_names(blocks.split_at_heading(text)[0])
        self._place_links(prose.tidy(prose.join_lines(text)))
        self._add_side_links()
        if article.description.lower() in ("", "none"):
            article.description = _find_lead_sentence(article)
        article.description = article.description[:MAX_DESCRIPTION].rstrip()
        return article

    def _render_template(self, body: str, depth: int) -> str:
        name = templates.normalise_name(body[:100].partition("|")[0])
        renderer = templates.find_renderer(name)
        if renderer and depth < blocks.MAX_DEPTH:
            return renderer(templates.positional_arguments(body)) + BREAK
        if "[[" in body:
            self.side.append(body)
        elif templates.is_hatnote(name):
            titles = (
                article_title(each, self.site) for each in templates.positional_arguments(body)
            )
            self.side += (f"[[{title}]]" for title in titles)
        if name == "short description":
            arguments = templates.positional_arguments(body)
            self.article.description = prose.to_plain("".join(arguments[:1]))
        elif templates.marks_disambiguation(name):
            self.article.disambiguation = True
        return BREAK

    def _cut_file(self, file: re.Match[str]) -> str:
        caption, sections = blocks.split_at_heading(file[1])
        self.side.append(caption)
        return BREAK + sections

    def _mark_link(self, link: re.Match[str]) -> str:
        target, label, trail = link.groups()
        namespace, title = self._split_target(target)
        if namespace in (CATEGORY, FILE, OTHER_LANGUAGE) and not target.lstrip().startswith(":"):
            return trail
        anchor = (label or target.lstrip(": ")) + trail
        if namespace != ARTICLE or not title or title == self.title:
            return anchor
        before = after = ""
        if _UNUSUAL_ANCHOR.search(anchor):
            if "\n\n" in anchor or "\n==" in anchor or not prose.to_plain(anchor):
                return anchor
            shown = prose.remove_inline_markup(anchor).replace("\n", " ")
            anchor = shown.strip(" \x03")
            before, _, after = shown.partition(anchor or " ")
        self.targets.append(title)
        return f"{before}{LINK_START}{anchor}{LINK_END}{after}"

    def _split_target(self, target: str) -> tuple[int, str]:
        """The target's namespace and title. A category is noted on the way."""
        namespace, title = split_title(target.replace(BREAK, ""), self.site)
        if namespace == CATEGORY and title and not target.lstrip().startswith(":"):
            self.article.categories.append(title)
        return namespace, title

    def _place_links(self, marked: str) -> None:
        article = self.article
        pieces = marked.replace(LINK_END, LINK_START).split(LINK_START)
        article.text = "".join(pieces)
        starts = list(accumulate(map(len, pieces)))[:-1:2]
        for anchor, start, target in zip(pieces[1::2], starts, self.targets, strict=True):
            if stripped := anchor.strip():
                start += anchor.index(stripped[0])
                article.link_start.append(start)
                article.link_end.append(start + len(stripped))
                article.link_target.append(target)

    def _add_side_links(self) -> None:
        for target, label, trail in self.link_pattern.findall("\n".join(self.side)):
            namespace, title = self._split_target(target)
            if namespace != ARTICLE or not title or title == self.title:
                continue
            if anchor := prose.to_plain((label or target.lstrip(": ")) + trail):
                self.article.side_anchor.append(anchor)
                self.article.side_target.append(title)


def _without_marks(text: str) -> str:
    return text.replace(LINK_START, "").replace(LINK_END, "")


def _find_bold_names(lead: str) -> list[str]:
    for paragraph in lead.split("\n\n"):
        if "'''" in paragraph:
            lines = [line for line in paragraph.split("\n") if not line.startswith((":", "*"))]
            names = map(prose.to_plain, _BOLD.findall(_without_marks("\n".join(lines))))
            if found := list(dict.fromkeys(filter(None, names))):
                return found
    return []


def _find_lead_sentence(article: Article) -> str:
    """The first sentence, without its parentheses, of the line that names the subject."""
    lines = article.text[: 20 * MAX_DESCRIPTION].split("\n")
    name = article.bold[0] if article.bold else ""
    line = next((line for line in lines if name in line), lines[0])
    line = _PARENTHESES.sub("", _PARENTHESES.sub("", line))
    end = _SENTENCE_END.search(line)
    return line[: end.end()] if end else line
