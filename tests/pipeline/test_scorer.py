import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

pytestmark = pytest.mark.usefixtures("starter_index")

TEXT = "Einstein left Lisbon for Portugal by bus"
RIGHT = {0: "Q937", 2: "Q597", 4: "Q45"}


def evaluate(*golds, default="outside", **config):
    """A gold maps a token to its ID. None is a Doc with no annotation."""
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", config=config)
    examples = [Example(nlp.make_doc(TEXT), nlp.make_doc(TEXT)) for _ in golds]
    for example, gold in zip(examples, golds, strict=True):
        doc = example.reference
        spans = [Span(doc, i, i + 1, "X", kb_id=id) for i, id in (gold or {}).items()]
        if "spans_key" in config:
            doc.set_ents([])
            doc.spans.update({} if gold is None else {config["spans_key"]: spans})
        elif gold is not None:
            doc.set_ents(spans, default=default)
    scores = nlp.evaluate(examples)
    return [scores.get(f"nel_micro_{key}", "absent") for key in "prf"]


@pytest.mark.parametrize("config", [{}, {"spans_key": "sc"}])
@pytest.mark.parametrize(
    ("golds", "expected"),
    [
        ([RIGHT], [1, 1, 1]),
        ([RIGHT | {6: "Q5638"}], [1, 3 / 4, 6 / 7]),
        ([RIGHT | {2: "Q90"}], [2 / 3] * 3),
        ([RIGHT | {2: "NIL"}], [2 / 3, 1, 4 / 5]),
        ([RIGHT | {2: "", 6: "NIL"}], [1, 1, 1]),
        ([RIGHT, {}], [1 / 2, 1, 2 / 3]),
        ([RIGHT, None, {0: ""}], [1, 1, 1]),
        ([None], [None] * 3),
    ],
)
def test_precision_recall_and_f1(config, golds, expected):
    assert evaluate(*golds, **config) == pytest.approx(expected)


def test_tokens_with_missing_annotation_are_not_judged():
    assert evaluate({0: "Q937"}, default="missing") == pytest.approx([1, 1, 1])
    assert evaluate({0: "Q937"}) == pytest.approx([1 / 3, 1, 1 / 2])


def test_no_scorer():
    assert evaluate(RIGHT, scorer=None) == ["absent"] * 3
