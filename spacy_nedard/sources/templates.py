"""What the templates of an article show or say, as far as that is known without expanding them.

The names are English Wikipedia's, with the commonest of other large wikis.
"""

import re
from collections.abc import Callable
from functools import lru_cache

_DISAMBIGUATION = re.compile(
    r"(?:.* )?disambiguation(?: cleanup)?|disambig(?:-cleanup)?|disamb|dab|dis|geodis|hndis"
    r"(?:-cleanup)?|numberdis|mathdab|roaddis|schooldis|hospitaldis|begriffsklärung|homonymie"
    r"|desambiguación|disambigua|desambiguação|dp|ujednoznacznienie|förgrening|неоднозначность"
    r"|пояснение|aimai"
)
_HATNOTES = {
    "main", "main article", "main articles", "see also", "seealso", "also", "see", "further",
    "further information", "details", "more", "broader", "hauptartikel", "siehe auch",
    "article détaillé", "ap", "vedi anche", "основная статья",
}  # fmt: skip
_SYMBOLS = {
    "'": "&#39;", "'s": "&#39;s", "`": "&#39;", "' \"": "&#39;\"", "\" '": "\"&#39;", "=": "=",
    "nbsp": " ", "sp": " ", "spaces": " ", "thinsp": " ", "-": " ", "br": " ", "break": " ",
    "ndash": "–", "en dash": "–", "mdash": "—", "em dash": "—", "snd": " – ", "spnd": " – ",
    "snds": " – ", "spaced ndash": " – ", "spaced en dash": " – ", "·": " · ", "dot": " · ",
    "•": " • ", "nbhyph": "-", "music": "",
}  # fmt: skip
_WRAPPERS = {
    "nowrap", "nobr", "small", "smaller", "big", "larger", "em", "strong", "sic", "abbr",
    "tooltip", "smallcaps", "small caps", "sc", "noitalic", "nobold", "sup", "sub", "var",
    "mvar", "math", "val", "unicode", "polytonic", "iast", "date", "linktext", "keypress",
    "vanchor", "visible anchor", "nihongo", "nihongo2", "ill", "illm", "interlanguage link",
}  # fmt: skip
_SHIP_PREFIXES = {"uss", "hms", "hmas", "hmcs", "hmnzs", "sms", "ss", "rms", "mv", "usns", "uscgc"}
_RANGE_WORDS = {"-", "–", "to", "and", "or", "by", "x", "×", "to(-)", "and(-)", "+/-"}
_CURRENCIES = {"us$": "US$", "usd": "US$", "a$": "A$", "gbp": "£", "€": "€", "inr": "₹"}

_ARGUMENT = re.compile(r"\|((?:[^|\[]+|\[\[[^\[\]]*\]\]|\[)*)")
_NAMED = re.compile(r"([\w\s-]+)=")

Renderer = Callable[[list[str]], str]


@lru_cache(maxsize=1 << 14)
def normalise_name(name: str) -> str:
    """A template's name in lower case, with spaces and without its namespace."""
    return " ".join(name.replace("_", " ").lower().split()).removeprefix("template:")


@lru_cache(maxsize=1 << 14)
def marks_disambiguation(name: str) -> bool:
    """Whether the template of this normalised name makes a page a disambiguation page."""
    return _DISAMBIGUATION.fullmatch(name) is not None and not name.startswith(
        ("italic", "requires", "needs")
    )


def is_hatnote(name: str) -> bool:
    """Whether the template's arguments are the titles of related articles."""
    return name in _HATNOTES


def positional_arguments(body: str) -> list[str]:
    """The unnamed and numbered arguments in `name|one|key=value|2=two`."""
    arguments = []
    for argument in _ARGUMENT.findall(body):
        named = _NAMED.match(argument) if "=" in argument else None
        if named is None:
            arguments.append(argument.strip())
        elif named[1].strip().isdigit():
            arguments.append(argument[named.end() :].strip())
    return arguments


@lru_cache(maxsize=1 << 14)
def find_renderer(name: str) -> Renderer | None:
    """A function from positional arguments to wikitext, if the template is part of a sentence."""
    if name in _SYMBOLS:
        return lambda arguments: _SYMBOLS[name]
    if name in _WRAPPERS or name.startswith("lang-"):
        return lambda arguments: "".join(arguments[:1])
    if name in ("lang", "langx", "rtl-lang", "script", "color"):
        return lambda arguments: "".join(arguments[1:2])
    if name in ("transl", "transliteration"):
        return lambda arguments: "".join(arguments[1:][-1:])
    if name in ("convert", "cvt"):
        return _render_quantity
    if name in ("frac", "fraction", "sfrac"):
        return _render_fraction
    if name in ("as of", "circa", "c."):
        words = "As of" if name == "as of" else "c."
        return lambda arguments: " ".join([words, *arguments[:1]])
    if name in _CURRENCIES:
        return lambda arguments: "".join([_CURRENCIES[name], *arguments[:1]])
    if name in _SHIP_PREFIXES:
        return lambda arguments: _render_ship([name.upper(), *arguments])
    if name == "ship":
        return _render_ship
    if name.startswith("formatnum:"):
        return lambda arguments: name.removeprefix("formatnum:")
    return None


def _render_quantity(arguments: list[str]) -> str:
    is_range = len(arguments) > 3 and arguments[1] in _RANGE_WORDS
    return " ".join(arguments[: 4 if is_range else 2]).replace("(-)", "")


def _render_fraction(arguments: list[str]) -> str:
    parts = ["1", *arguments] if len(arguments) == 1 else arguments
    return " ".join([*parts[:-2], "/".join(parts[-2:])])


def _render_ship(arguments: list[str]) -> str:
    prefix, name, number, *_ = [*arguments, "", "", ""]
    title = f"{prefix} {name} ({number})" if number else f"{prefix} {name}"
    return f"[[{title}|{prefix} {name}]]" if name and "[" not in title else ""
