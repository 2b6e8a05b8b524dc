"""The tokenizer and the keys of names."""

import re
import string
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.index.characters import character_table
from spacy_nedard.linking.text import CAPITALISED, EMPTY_KEY, Texts, name_keys, tokenize

ASCII = st.text(string.ascii_letters + string.digits + " .-'\n", max_size=20)
ACCENTED = st.text(st.sampled_from("aZéÉüÅçñǖệŁøİΆάςσйЁ -"), max_size=12)


def key(name):
    return name_keys([name], character_table())[0]


def tokens_of(texts):
    joined = Texts.of(texts)
    tokens, offsets = tokenize(joined, character_table())
    return joined, [tokens[low:high] for low, high in zip(offsets, offsets[1:], strict=False)]


@given(st.lists(ASCII, max_size=4))
def test_tokens_are_runs_of_letters_or_of_digits(texts):
    joined, tokens = tokens_of(texts)
    for text, own in zip(texts, tokens, strict=True):
        words = re.findall(r"[a-zA-Z]+|[0-9]+", text)
        assert list(map(joined.slice, own["start"], own["end"])) == words
        assert list(own["shape"] & CAPITALISED > 0) == [word[0].isupper() for word in words]


@given(st.lists(st.text(st.characters(), max_size=12), max_size=4))
def test_a_token_lies_in_its_text_and_has_the_key_of_its_name(texts):
    joined, tokens = tokens_of(texts)
    for low, high, own in zip(joined.offsets, joined.offsets[1:], tokens, strict=False):
        bounds = [low, *(edge for token in own for edge in (token["start"], token["end"])), high]
        assert bounds == sorted(bounds)
        assert list(own["key"]) == [key(joined.slice(t["start"], t["end"])) for t in own]


@given(ACCENTED)
def test_case_and_normal_form_change_no_key(name):
    forms = [name.upper(), name.lower(), *(unicodedata.normalize(f, name) for f in ("NFC", "NFD"))]
    assert {key(form) for form in forms} == {key(name)}
    assert len({tuple(own["key"]) for own in tokens_of(forms)[1]}) == 1


@given(ASCII, ASCII)
def test_keys_are_equal_when_letters_and_digits_are(first, second):
    plain = [re.sub(r"\W", "", name).lower() for name in (first, second)]
    assert key(first) == key(plain[0])
    assert (key(first) == key(second)) == (plain[0] == plain[1])
    assert (key(first) == EMPTY_KEY) == (not plain[0])


@pytest.mark.parametrize(
    ("name", "plain"), [("Łódź", "lodz"), ("İstanbul", "istanbul"), ("Tromsø", "tromso")]
)
def test_accents_are_dropped(name, plain):
    assert key(name) == key(plain)
