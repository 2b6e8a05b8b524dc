from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.batching import batched


@given(st.lists(st.integers(0, 300)), st.integers(1, 500), st.none() | st.integers(1, 5))
def test_batches_keep_all_and_end_once_full(weights, size, max_items):
    batches = list(batched(weights, int, size, max_items))
    assert sum(batches, []) == weights
    assert all(
        sum(batch[:-1]) < size and len(batch) <= (max_items or len(weights)) for batch in batches
    )
    assert all(sum(batch) >= size or len(batch) == max_items for batch in batches[:-1])
