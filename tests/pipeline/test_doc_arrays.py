from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_nedard.pipeline.docs import DocArrays

WORDS = st.sampled_from(["a", "ORTH", " "]) | st.text(min_size=1, max_size=30)
TOKENS = st.tuples(WORDS, st.booleans(), st.sampled_from(["O", "A", "B"]))


def make_doc(tokens):
    """Neighbours with the label A form one entity."""
    words, spaces, labels = ([token[n] for token in tokens] for n in range(3))
    ents = [
        "O" if label == "O" else "I-A" if before == label == "A" else f"B-{label}"
        for before, label in pairwise(["O", *labels])
    ]
    return Doc(Vocab(), words, spaces, ents=ents)


@given(st.lists(st.lists(TOKENS, max_size=12), min_size=1, max_size=4))
def test_arrays_say_what_the_docs_do(texts):
    docs = list(map(make_doc, texts))
    arrays = DocArrays.of(docs)
    bounds = arrays.texts.offsets
    assert list(map(arrays.texts.slice, bounds, bounds[1:])) == [doc.text for doc in docs]
    tokens = [token.text for doc in docs for token in doc]
    assert list(map(arrays.texts.slice, arrays.starts, arrays.ends)) == tokens
    ents = arrays.entities()
    assert list(zip(ents.firsts, ents.lasts, ents.labels, strict=True)) == [
        (offset + ent.start, offset + ent.end, ent.label)
        for doc, offset in zip(docs, arrays.offsets, strict=False)
        for ent in doc.ents
    ]
