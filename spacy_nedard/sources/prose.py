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
_BOLD_AFTER_WORD = re.compile(r"'{3}(?<=[^\s']'{3})(?!')")
_SPACES = re.compile(r"   *")
_ODD_SPACES = "\t\r\x0c\x85\xa0\u2002\u2003\u2009\u200a\u2028\u2029\u202f"
_AFTER_PARENTHESIS = re.compile(r"\([ ,;:]+")
_BEFORE_PARENTHESIS = re.compile(r"\)(?<=[ ,;:]\))")
# Each starts with its rare character: `re` finds that much faster than a space.
_EMPTY_PARENTHESES = re.compile(r"\((?<!\w\()\)")
_LOOSE_STOP = re.compile(r"\.(?<=[ ,;]\.)(?![^ \n])")
_LOOSE_COMMA = re.compile(r",(?<=[ ,;],)")
_LOOSE_SEMICOLON = re.compile(r";(?<=[ ,;];)")
_CONTENT = re.compile(r"[^\W_]|[\x01\x02]")
_MARKUP = re.compile(r"[<&\[\]'\x03\n\t\xa0]")


def remove_inline_markup(text: str) -> str:
    """Drop HTML tags, the addresses of external links, switches and stray brackets."""
    text = _TAG.sub(lambda tag: " " if tag[1] else "\n\n" if tag[2] else BREAK, text)
    if "[" in text:
        text = _EXTERNAL_LINK.sub(lambda link: link[1] or "", text).replace("[[", "")
    if "]" in text:
        text = text.replace("]]", "")
    if "/" in text:
        text = _BARE_URL.sub("", text)
    return _SWITCH.sub("", text) if "_" in text else text


def remove_quotes(line: str) -> str:
    """Drop a line's bold and italic marks, but no apostrophe that stands next to them."""
    if "'" not in line:
        return line
    if "'''" not in line:
        return line.replace("''", "")
    lengths = [len(run) for run in _QUOTES.findall(line)]
    italics = sum(length == 2 or length > 4 for length in lengths)
    if italics % 2 and sum(length > 2 for length in lengths) % 2:
        line = _BOLD_AFTER_WORD.sub(f"'{BREAK}''", line, count=1)
    return _QUOTES.sub(lambda run: "'" if len(run[0]) == 4 else run[0][5:], line)


def join_lines(text: str) -> str:
    """Put each paragraph, heading and list item on one line, without its marks."""
    pieces: list[str] = []
    in_paragraph = False
    for line in text.split("\n"):
        line = line.strip(" \t\x03")
        if not line or line == "----":
            in_paragraph = False
        elif line[0] in "*#:;=":
            line = line.strip("= ") if line[0] == "=" else line.lstrip("*#:; ")
            pieces += "\n", remove_quotes(line)
            in_paragraph = False
        else:
            pieces += " " if in_paragraph else "\n", remove_quotes(line)
            in_paragraph = True
    return "".join(pieces)


def tidy(text: str) -> str:
    """Decode entities, and close the gaps that dropped markup left in the punctuation."""
    text = decode_entities(text.replace(BREAK, ""))
    for space in _ODD_SPACES:
        if space in text:
            text = text.replace(space, " ")
    text = _strip_before(_BEFORE_PARENTHESIS, ")", _AFTER_PARENTHESIS.sub("(", text))
    text = _EMPTY_PARENTHESES.sub("", text)
    text = _strip_before(_LOOSE_COMMA, ",", text)
    text = _strip_before(_LOOSE_SEMICOLON, ";", text)
    text = _strip_before(_LOOSE_STOP, ".", text)
    lines = [line.lstrip(" ,;:").strip() for line in _SPACES.sub(" ", text).split("\n")]
    return "\n".join(filter(_CONTENT.search, lines))


def to_plain(wikitext: str) -> str:
    """A short piece of inline wikitext, such as an anchor, as one line of plain text."""
    if _MARKUP.search(wikitext):
        wikitext = decode_entities(remove_quotes(remove_inline_markup(wikitext)))
    return " ".join(wikitext.replace(BREAK, "").split())


def _strip_before(pattern: re.Pattern[str], mark: str, text: str) -> str:
    """Drop the spaces and separators before each `mark` that `pattern` finds."""
    *pieces, last = pattern.split(text)
    stripped = [piece.rstrip(" ,;:") for piece in pieces]
    if mark != ")":  # A run of separators becomes one.
        stripped[1:] = filter(None, stripped[1:])
    return mark.join([*stripped, last])
