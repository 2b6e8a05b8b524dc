"""Key tables and string tables against a dict and a list."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.index.records import NAME
from spacy_nedard.index.store import Store
from spacy_nedard.index.tables import KeyTable, Strings
from spacy_nedard.index.writer import strings_writer

KEYS = st.integers(-(2**63), 2**63 - 1) | st.sampled_from([-(2**63), -1, 0, 2**63 - 1])


@given(st.sets(KEYS), st.lists(KEYS))
def test_a_key_table_finds_its_keys_and_no_others(keys, others):
    rows = {key: row for row, key in enumerate(sorted(keys))}
    records = np.zeros(len(keys), NAME)
    records["key"] = list(rows)
    asked = [*others, *keys]
    found = KeyTable.of(records).find(np.array(asked, np.int64))
    assert found.tolist() == [rows.get(key, -1) for key in asked]


@given(blocks=st.lists(st.lists(st.text(max_size=5), max_size=4), max_size=3), data=st.data())
def test_strings_read_back_as_written(tmp_path_factory, blocks, data):
    folder = tmp_path_factory.mktemp("strings")
    with strings_writer(folder, "s") as append:
        for block in blocks:
            append(block)
    strings, expected = Strings.read(Store.draft([folder]), "s"), sum(blocks, [])
    assert [strings[row] for row in range(len(strings))] == expected
    rows = data.draw(st.lists(st.integers(0, len(expected) - 1))) if expected else []
    assert strings.take(np.array(rows, np.int64)) == [expected[row] for row in rows]
