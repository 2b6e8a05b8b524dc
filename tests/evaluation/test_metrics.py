import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from spacy_nedard.evaluation.documents import Document, Mention
from spacy_nedard.evaluation.matching import match
from spacy_nedard.evaluation.statistics import Confidences, Rate

TEXT = "Paris, Texas saw Bo's king in 1990 twice"
CITY, STATE, WHOLE = Mention(0, 5, "Q2"), Mention(7, 12, "Q3"), Mention(0, 12, "Q1")
DOCUMENT = Document(
    TEXT,
    (Mention(0, 12, "Q1", (CITY, STATE)), Mention(17, 19, "NIL")),
    optional=(Mention(22, 26, "Q4", optional=True), Mention(30, 34, "NIL", optional=True)),
    judged=(0, 34),
)


@pytest.mark.parametrize(
    ("links", "right_wrong_missed"),
    [
        ([], (0, 0, 1)),
        ([WHOLE], (1, 0, 0)),
        ([Mention(0, 12, "Q9")], (0, 1, 1)),
        ([Mention(0, 12, "NIL")], (0, 0, 1)),
        ([CITY, STATE], (1, 0, 0)),
        ([CITY], (0, 0, 1)),
        ([CITY, Mention(7, 12, "Q9")], (0, 1, 1)),
        ([WHOLE, Mention(17, 21, "Q9")], (1, 1, 0)),  # On a NIL name, with its "'s".
        ([WHOLE, Mention(22, 26, "Q4")], (1, 0, 0)),
        ([WHOLE, Mention(22, 26, "Q9")], (1, 1, 0)),
        ([WHOLE, Mention(13, 16, "Q9")], (1, 1, 0)),
        ([WHOLE, Mention(35, 40, "Q9")], (1, 0, 0)),
        ([Mention(1, 11, "Q1")], (1, 0, 0)),
    ],
)
def test_elevants_rules(links, right_wrong_missed):
    assert match(DOCUMENT, links) == right_wrong_missed


def test_an_optional_mention_does_not_excuse_its_parts():
    document = Document(TEXT, (), optional=(Mention(0, 12, "Q1", (STATE,), optional=True),))
    assert [match(document, links) for links in ([], [WHOLE], [STATE])] == [
        (0, 0, 1),
        (0, 0, 0),
        (1, 0, 0),
    ]


def test_with_some_names_unlabelled_only_touching_links_are_judged():
    document = Document(TEXT, (STATE,), complete=False)
    assert match(document, [CITY, STATE]) == (1, 0, 0)
    assert match(document, [WHOLE]) == (0, 1, 1)


def test_text_without_spaces_is_not_one_word():
    document = Document("北京和上海", (Mention(0, 2, "Q956"),))
    assert match(document, [Mention(3, 5, "Q956")]) == (0, 1, 1)


WORDS = st.dictionaries(st.integers(0, 9), st.sampled_from(["Q1", "Q2"]))


@given(WORDS, WORDS)
def test_plain_mentions_match_as_sets_do(gold, found):
    gold, found = (
        {Mention(2 * i, 2 * i + 1, id) for i, id in own.items()} for own in (gold, found)
    )
    counts = match(Document("a " * 10, tuple(gold)), list(found))
    assert counts == (len(gold & found), len(found - gold), len(gold - found))


def rate_of(documents):
    rate = Rate()
    for hits, cases in documents:
        rate.add(hits, cases)
    return rate


@given(st.integers(0, 50), st.integers(1, 50))
def test_one_document_gets_wilsons_interval(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert rate_of([(hits, hits + misses)]).interval() == pytest.approx(expected, abs=1e-6)


def test_the_interval_holds_the_truth_when_documents_differ():
    random, held = np.random.default_rng(0), 0
    for _ in range(400):
        cases = random.integers(1, 60, 50)
        hits = random.binomial(cases, random.beta(4, 1, 50))
        low, high = rate_of(zip(hits.tolist(), cases.tolist(), strict=True)).interval()
        held += low <= 0.8 <= high
    assert 0.92 <= held / 400 <= 0.98


def test_calibration_and_coverage():
    confidences = Confidences()
    assert confidences.calibration_error() is None
    confidences.add(np.array([1.0, 1.0, 0.25, 0.25]), np.array([True, False, False, False]))
    assert confidences.calibration_error() == pytest.approx((0.5 + 0.25) / 2)
    assert np.array(confidences.by_threshold()).tolist() == [[2, 4], [0.5, 0.25]]
