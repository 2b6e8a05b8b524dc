"""What a build takes from spaCy's language data."""

from spacy.util import get_lang_class

from ..errors import NedardError

# Wikipedia's codes that spaCy spells otherwise.
_CODES = {"simple": "en", "en-simple": "en", "no": "nb"}

# Words that have a capital without being names, which the statistics of links do not reveal.
_NOT_NAMES = {
    "en": "january february march april may june july august september october november december "
    "jan feb aug sept oct nov dec monday tuesday wednesday thursday friday saturday sunday "
    "mr mrs ms dr"
}


def spacy_language(code: str) -> str:
    """spaCy's code for a language, or its multi-language code if it has none."""
    code = code.lower()
    try:
        return str(get_lang_class(_CODES.get(code, code)).lang)
    except ImportError:
        return "xx"


def check_language(code: str) -> None:
    if spacy_language(code) == "xx" and code.lower() not in ("xx", "mul"):
        raise NedardError(
            f"spaCy has no language {code!r}. Give a code such as en or de, or xx for any language."
        )


def stop_words(language: str) -> list[str]:
    return sorted(get_lang_class(language).Defaults.stop_words)


def common_words(language: str) -> list[str]:
    """The words that are neither context nor, by themselves, a name."""
    whole_words = [word for word in stop_words(language) if word.isalpha()]
    return sorted({*whole_words, *_NOT_NAMES.get(language, "").split()})
