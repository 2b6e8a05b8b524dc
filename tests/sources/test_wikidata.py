import json

import pytest

from spacy_nedard.errors import NedardError
from spacy_nedard.sources.titles import Site
from spacy_nedard.sources.wikidata import Item, parse_item, read_wanted_lines

SITE = Site("dewiki", "de")


def claim(number, rank="normal"):
    return {"rank": rank, "mainsnak": {"datavalue": {"value": {"id": f"Q{number}"}}}}


ENTITIES = [
    {
        "id": "Q1",
        "labels": {"en": {"value": "Cologne"}, "mul": {"value": "Köln"}},
        "descriptions": {"de": {"value": "Stadt"}},
        "aliases": {"de": [{"value": "Cöln"}], "mul": [{"value": "Cöln"}, {"value": "CGN"}]},
        "claims": {
            "P31": [claim(5), claim(6, "preferred")],
            "P279": [claim(7, "deprecated"), {"mainsnak": {"snaktype": "novalue"}}],
            "P1": [{"mainsnak": {"datavalue": {"value": "text"}}}],
        },
        "sitelinks": {"dewiki": {"title": "Köln"}},
    },
    {"id": "Q2", "labels": [], "claims": {"P279": [claim(8)]}, "sitelinks": []},
    {"id": "Q3", "sitelinks": {"enwiki": {"title": "Elsewhere"}}},
    {"id": "P4", "claims": {"P279": [claim(8)]}},
    {"id": "Q5", "claims": {"P31": [claim(4167410)]}, "sitelinks": {"dewiki": {"title": "A"}}},
]
LINES = [json.dumps(entity) for entity in ENTITIES]
DUMP = "[\n" + ",\n".join(LINES) + "\n]\n"


def read(tmp_path, text, unlinked=False):
    path = tmp_path / "items.json"
    path.write_text(text, encoding="utf-8")
    lines = read_wanted_lines(path, SITE, unlinked=unlinked)
    return list(filter(None, (parse_item(path, *line, SITE, unlinked=unlinked) for line in lines)))


@pytest.mark.parametrize("text", [DUMP, "\ufeff" + "\r\n".join(LINES) + "\n\n"])
def test_items(tmp_path, text):
    assert read(tmp_path, text) == [
        Item(1, "Köln", "Köln", "Stadt", ["Cöln", "CGN"], [6], [], False),
        Item(2, None, None, None, [], [], [8], False),
        Item(5, "A", None, None, [], [4167410], [], True),
    ]


def test_unlinked_keeps_every_item(tmp_path):
    assert [item.qid for item in read(tmp_path, DUMP, unlinked=True)] == [1, 2, 3, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no entities"),
        ("<mediawiki>", "Line 1 .* not a Wikidata entity"),
        ('{"id": "doc-1"}', "Line 1 .* not a Wikidata entity"),
        (json.dumps(ENTITIES, indent=1), "one entity on each line"),
        (DUMP[:-2], "cut off at line 6"),
        (DUMP[:-9], "Line 6 .* cut off"),
        (LINES[0] + '\n{"id": "Q', "cut off at line 2"),
    ],
)
def test_bad_files_are_named(tmp_path, text, message):
    with pytest.raises(NedardError, match=message) as error:
        read(tmp_path, text)
    assert "items.json" in str(error.value)
