from html.parser import HTMLParser

import pytest
import spacy
from spacy.tokens import Span

from spacy_nedard.display import render
from spacy_nedard.linking.linker import Linker

MARKUP = "\"'><script>{x}</script>&amp;"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)
        self.links = [value for name, value in self.attributes if name == "href"]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def linked(*ids, label="X", word="word"):
    doc = spacy.tokens.Doc(spacy.Vocab(), [word] * len(ids))
    doc.ents = [Span(doc, n, n + 1, label, kb_id=kb_id) for n, kb_id in enumerate(ids)]
    return doc


def test_only_a_qid_links_to_wikidata():
    page = Page(render([linked("Q1", "NIL", "", "acme:1"), linked()], page=True))
    assert page.links == ["https://www.wikidata.org/wiki/Q1"]
    assert "NIL" in page.text and "acme:1" in page.text
    assert ("charset", "utf-8") in page.attributes


@pytest.mark.parametrize(
    ("url", "shown"), [(f"https://example.org/{MARKUP}", True), ("javascript:void(0)", False)]
)
def test_everything_stays_text(starter_index, url, shown):
    linker = Linker(starter_index)
    linker.add_entity(MARKUP, f"Atlas {MARKUP}", MARKUP, url=url)
    doc = linked(MARKUP, label=MARKUP, word=MARKUP)
    doc.user_data["title"] = MARKUP
    page = Page(render(doc, linker=linker, descriptions=True))
    assert page.tags <= {"section", "div", "mark", "span", "b", "a"}
    assert page.text.count(MARKUP) == 5  # Title, word, label, ID and description.
    assert ("title", f"Atlas {MARKUP}: {MARKUP}") in page.attributes
    assert page.links == [url] * shown


def test_overlapping_spans_repeat_no_text():
    doc = spacy.blank("en")("Bank of Japan")
    doc.spans["all"] = [Span(doc, 2, 3, "X", kb_id="Q17"), Span(doc, 0, 3, "X", kb_id="Q333101")]
    page = Page(render(doc, spans_key="all"))
    assert page.text.count("Japan") == 1 and "Q333101" in page.text
