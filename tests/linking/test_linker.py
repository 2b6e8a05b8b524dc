"""The linker for plain strings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_nedard import Linker, NedardError
from spacy_nedard.linking import linker as module
from spacy_nedard.linking.hybrid import method

PIECES = ["Pierre", "Curie", "Paris", "the", "Apple", "'s", "EU", "European Union", "(", ")", "."]
PIECES += ["planet", "Mercury", "\n", "🙂", "\u0301", "\ud800", "東京", "St.", "1906"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=15).map(" ".join)


@st.composite
def documents(draw):
    """A text, and spans that may overlap, repeat, cut words and stand in any order."""
    text = draw(TEXTS)
    places = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    return text, draw(st.lists(places, max_size=4)) if text else []


@pytest.fixture(scope="module")
def linker(starter_index):
    return Linker()


def assert_same(together, alone):
    for links, expected in zip(together, alone, strict=True):
        assert [(k.start, k.end, k.kb_id) for k in links] == [
            (k.start, k.end, k.kb_id) for k in expected
        ]
        assert [k.score for k in links] == pytest.approx([k.score for k in expected], abs=1e-5)
        assert all(0 <= link.score <= 1 for link in links)


@settings(max_examples=150)
@given(batch=st.lists(documents(), max_size=4))
def test_a_batch_gives_what_single_calls_do(linker, batch):
    texts, spans = [text for text, _ in batch], [own for _, own in batch]
    assert_same(linker.link_many(texts), map(linker.link, texts))
    assert_same(linker.link_many(texts, spans), map(linker.link, texts, spans))


def test_the_size_of_a_sheet_does_not_matter(linker, monkeypatch):
    texts = ["Pierre Curie taught in Paris. Curie saw the planet Mercury. " * n for n in (1, 90, 3)]
    expected = linker.link_many(texts)
    monkeypatch.setattr(method, "SHEET_MENTIONS", 7)
    assert_same(linker.link_many(texts), expected)


def test_given_spans_keep_their_order_and_their_nils(linker):
    text = "🙂 Zzyzx is in Portugal."
    links = linker.link(text, [(14, 22), (2, 7)])
    assert [(link.text, link.kb_id) for link in links] == [("Portugal", "Q45"), ("Zzyzx", "NIL")]
    assert linker.link(text, []) == []


@pytest.mark.parametrize(
    ("texts", "spans", "message"),
    [
        (["Paris"], [[(0, 6)]], r"\(0, 6\)"),
        (["Paris"], [[(-1, 2)]], r"\(-1, 2\)"),
        (["Paris"], [[(2, 2)]], "empty"),
        (["Paris"], [], "1 texts and 0"),
        ("Paris", None, "list of texts"),
        ([b"Paris"], None, "bytes"),
        (["Paris" * 3], None, "limit is 10"),
    ],
)
def test_bad_input_is_named(linker, monkeypatch, texts, spans, message):
    monkeypatch.setattr(module, "MAX_LENGTH", 10)
    with pytest.raises(NedardError, match=message):
        linker.link_many(texts, spans)
