import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.candidate_table import CandidateRow, read_candidate_table


def read(content):
    return list(read_candidate_table(io.BytesIO(content.encode())))


@pytest.mark.parametrize("header", ["", "\ufeffmention (lnrm)\twiki link\trelevance\tWikidata\r\n"])
@pytest.mark.parametrize("prefix", ["", "lrnm_", "lnrm__"])
def test_table(header, prefix):
    assert read(
        f"{header}{prefix}verrow\tVerrow_Light\t0.75\tQ1\r\n\r\n"
        f"{prefix}verrow\tNo_item\t0.05\t\r\n{prefix}\tFull_stop\t1\tQ9\r\n"
        f'{prefix}verrow\t"Verrow"_(song)\t0,2\t<http://www.wikidata.org/entity/Q2>'
    ) == [
        CandidateRow("verrow", "Verrow_Light", 0.75, "Q1"),
        CandidateRow("verrow", '"Verrow"_(song)', 0.2, "Q2"),
    ]


@pytest.mark.parametrize(
    "content, message",
    [
        ("a\tA\t1\tQ1\nb\tB\t0.", "line 2: .*four cells"),
        ("a,A,1,Q1\n", "line 1: .*tabs between them"),
        ("a\tA\thigh\tQ1\n", "line 1: the relevance is 'high'"),
        ("a\tA\t99\tQ1\n", "line 1: the relevance is '99'"),
        ("a\tA\tnan\tQ1\n", "line 1: the relevance is 'nan'"),
        ("a\tA\t1\tP1\n", "line 1: 'P1' is no QID"),
        ("", "holds no candidates"),
    ],
)
def test_errors(content, message):
    with pytest.raises(NedardError, match=message):
        read(content)


WORDS = st.text("lnrm'\"é東0", min_size=1)
ROWS = st.builds(CandidateRow, WORDS, WORDS, st.floats(0, 1), st.integers(1).map("Q{}".format))


@given(st.lists(ROWS, min_size=1))
def test_rows_survive(rows):
    assert (
        read("".join(f"lnrm__{r.name}\t{r.title}\t{r.relevance}\t{r.id}\n" for r in rows)) == rows
    )


CELLS = st.sampled_from(["", "lnrm__", "a", "0.5", "-1", "inf", "Q1", '"', "\0", "\r"])


@given(st.lists(st.lists(CELLS, min_size=3, max_size=5).map("\t".join), max_size=3))
def test_any_input_gives_rows_or_a_message(lines):
    try:
        rows = read("\n".join(lines))
    except NedardError as error:
        assert "<stream>" in str(error)
    else:
        assert all(row.name and (row.relevance, row.id) == (0.5, "Q1") for row in rows)
