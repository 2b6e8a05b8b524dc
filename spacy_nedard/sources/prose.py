"""Turn the inline markup that is left in running text into plain lines."""

import re

from .blocks import BREAK
from .titles import decode_entities

# These stand around each anchor while the text is cleaned. No rule here removes one.
LINK_START, LINK_END = "\x01", "\x02"

_INLINE_TAGS = (
    "abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|noinclude|nowiki|onlyinclude"
    "|q|rb|ref|rp|rt|ruby|s|samp|section|small|span|strike|strong|sub|sup|templatestyles|time|tt"
    "|u|var|wbr|gallery|math"
)
_BLOCK_TAGS = "blockquote|caption|center|dd|div|dl|dt|h[1-6]|hr|li|ol|p|poem|table|td|th|tr|ul"
_TAG = re.compile(rf"</?(?i:{_INLINE_TAGS}|(br)|({_BLOCK_TAGS}))(?:[\s/][^<>\x01\x02]*)?>")
_EXTERNAL_LINK = re.compile(
    r"\[(?:https?:|ftp:|mailto:|irc:|news:|//)[^\s\[\]\x01\x02]*(?:[ \t]([^\[\]\n]*))?\]"
)
_BARE_URL = re.compile(r"https?://[^\s\x01\x02<>\[\]]*")
_SWITCH = re.compile(r"__[A-Z]{3,30}(?:_[A-Z]{3,30})?__")
_QUOTES = re.compile(r"''+")
_SPACES = re.compile(r"  +")
_ODD_SPACES = "\t\r\xa0\u2009\u200a\u202f\u2002\u2003\u2028\u2029\x85"
_AFTER_PARENTHESIS = re.compile(r"\((?:[ ,;:]|or (?=[,;)]))+")
_BEFORE_PARENTHESIS = re.compile(r"\)(?<=[ ,;:]\))")
_SPACE_BEFORE_STOP = re.compile(r" (?=[,;.](?:[ \n,;]|$))")
_REPEATED_COMMAS = re.compile(r",[,;]+")
_WORD = re.compile(r"[^\W_]")


def remove_inline_markup(text: str) -> str:
    """Drop HTML tags, the addresses of external links, switches and stray brackets."""
    text = _TAG.sub(lambda tag: " " if tag[1] else "\n\n" if tag[2] else "", text)
    text = _BARE_URL.sub("", _EXTERNAL_LINK.sub(lambda link: link[1] or "", text))
    return _SWITCH.sub("", text).replace("[[", "").replace("]]", "")


def remove_quotes(text: str) -> str:
    """Drop bold and italic marks, and keep the apostrophe of `''Time'''s`."""
    if "''" not in text:
        return text
    runs = _QUOTES.findall(text)
    if runs.count("'''") % 2 and runs.count("''") % 2:
        text = text.replace("'''s", "''" + BREAK + "'s", 1)
    return _QUOTES.sub("'" if False else "", text)


def join_lines(text: str) -> str:
    """Put each paragraph, heading and list item on one line, without its marks."""
    lines: list[str] = []
    in_paragraph = False
    for line in text.split("\n"):
        line = line.strip(" \t\x03")
        if not line:
            in_paragraph = False
            continue
        first = line[0]
        if first in "*#:;=":
            line = line.strip("= ") if first == "=" else line.lstrip("*#:; ")
            lines += "\n", remove_quotes(line)
            in_paragraph = False
        elif first in "|!" or line.startswith(("{|", "----")):
            # A row of a table whose frame is unclosed or comes from a template.
            lines += "\n", "".join(re.findall("[\x01\x02]", line))
            in_paragraph = False
        else:
            lines += " " if in_paragraph else "\n", remove_quotes(line)
            in_paragraph = True
    return "".join(lines)


def tidy(text: str) -> str:
    """Decode entities, and close the gaps that dropped markup left in the punctuation."""
    text = decode_entities(text.replace(BREAK, ""))
    for space in _ODD_SPACES:
        text = text.replace(space, " ")
    text = _AFTER_PARENTHESIS.sub("(", text)
    pieces = _BEFORE_PARENTHESIS.split(text)
    text = ")".join([piece.rstrip(" ,;:") for piece in pieces[:-1]] + pieces[-1:])
    text = _SPACES.sub(" ", text.replace(" ()", ""))
    text = _REPEATED_COMMAS.sub(",", _SPACE_BEFORE_STOP.sub("", text))
    lines = [line.strip() for line in text.split("\n")]
    return "\n".join(
        [line for line in lines if _WORD.search(line) or LINK_START in line or LINK_END in line]
    )
