import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nedard.sources.titles import CATEGORY, Site, article_title, split_title


@pytest.mark.parametrize(
    ("target", "title"),
    [
        (" new__york\xa0city\u200e ", "New york city"),
        (":paris#History", "Paris"),
        ("Caf%C3%A9 &amp; Cafe\u0301", "Café & Café"),
        ("100% Love", "100% Love"),
        ("Star Trek: Voyager", "Star Trek: Voyager"),
        ("w:en:paris", "Paris"),
        ("ß", "ß"),
        ("#History", ""),
        ("IMAGE : a.png", ""),
        ("fr:Paris", ""),
        ("a<b", ""),
        ("é" * 128, ""),
    ],
)
def test_article_title(target, title):
    assert article_title(target, Site()) == title


def test_the_site_gives_case_and_namespaces():
    site = Site("dewiktionary", "de", case="case-sensitive", namespaces=((14, "Kategorie"),))
    assert article_title("haus", site) == "haus"
    assert split_title("kategorie:Orte", site) == (CATEGORY, "Orte")


@given(st.text("aB é_#(.\xa0", max_size=12))
def test_normalising_twice_or_by_the_slow_path_changes_nothing(target):
    title = article_title(target, Site())
    assert article_title(title, Site()) == title == article_title(target + "_", Site())
