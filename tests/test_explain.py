import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from thesis.world import World
from typer.testing import CliRunner

from spacy_nedard.cli.app import app
from spacy_nedard.errors import NedardError
from spacy_nedard.linking.excerpts import NEARBY_CHARACTERS, NEARBY_TERMS, Surroundings
from spacy_nedard.linking.linker import Linker
from spacy_nedard.linking.thesis.explain import chosen_senses

PIECES = ["Paris", "Java", "Steve Jobs", "Jobs", "Xqzt", "island", "in", " ", " ", ". ", "😀", "\n"]
ISLAND = "The volcanic island of Java has rice fields and volcanoes."
JAVA, LANGUAGE, LAND = [(23, 27)], "Q251", "Q3757"


@pytest.fixture
def linker(starter_index):
    return Linker(starter_index, threshold=0.0)


@st.composite
def documents(draw):
    """A text, and no spans or any: they may overlap, repeat, and cut words."""
    text = "".join(draw(st.lists(st.sampled_from(PIECES), max_size=60)))
    if not text or draw(st.booleans()):
        return text, None
    starts = draw(st.lists(st.integers(0, len(text) - 1), max_size=5))
    return text, [(start, min(start + draw(st.integers(1, 10)), len(text))) for start in starts]


@pytest.mark.parametrize("method", ["hybrid", "prior"])
@given(document=documents())
def test_scores_are_those_of_link_and_their_parts_add_up(starter_index, method, document):
    text, spans = document
    linker = Linker(starter_index, method)
    explained = [e for e in linker.explain(text, spans) if spans is not None or e.kb_id != "NIL"]
    for mention, link in zip(explained, linker.link(text, spans, candidates=5), strict=True):
        assert (mention.start, mention.end, mention.text) == (link.start, link.end, link.text)
        assert (mention.kb_id, mention.score) == (link.kb_id, link.score)
        assert [(s.entity, s.score) for s in mention.candidates[:5]] == [
            (c.entity, c.score) for c in link.candidates
        ]
        for s in mention.candidates:
            assert s.prior + s.senses + s.document + s.rules == pytest.approx(s.score)
            assert method != "prior" or s.senses == s.document == 0
        assert all(text[clue.start : clue.end] == clue.text for clue in mention.clues)


def test_a_name_alone_is_all_prior(linker):
    (mention,) = linker.explain("Java", [(0, 4)])
    assert (mention.decided_by, mention.clues) == ("prior", ())
    assert all(share.prior == pytest.approx(share.score) for share in mention.candidates)


def test_the_words_that_decide_are_named(linker):
    (mention,) = linker.explain(ISLAND, JAVA)
    assert (mention.kb_id, mention.decided_by) == (LAND, "senses")
    clue = mention.clues[0]
    assert clue.text in ("volcanic", "island", "rice", "fields", "volcanoes")
    reduced = ISLAND.replace(clue.text, ",".ljust(len(clue.text)))
    (link,) = linker.link(reduced, JAVA, candidates=5)
    (left,) = (each.score for each in link.candidates if each.entity.id == LAND)
    assert 0 < clue.weight == pytest.approx(logit(mention.score) - logit(left))


@pytest.mark.parametrize("filler", ["", "It was so. " * 30])
def test_a_longer_name_counts_for_the_document(linker, filler):
    text = f"Freddie Mercury was there. {filler}So was Mercury"
    (mention,) = linker.explain(text, [(len(text) - 7, len(text))])
    assert (mention.kb_id, mention.decided_by) == ("Q15869", "document")
    assert mention.candidates[0].document > 0.2
    assert filler or mention.clues[0].text == "Freddie Mercury"


def test_a_nil_has_its_reason(starter_index):
    explained = Linker(starter_index, threshold=1).explain("Java Xqzt", [(0, 4), (5, 9)])
    assert [mention.decided_by for mention in explained] == ["threshold", "unknown name"]


def test_a_pin_and_a_block_are_named(linker):
    linker.pin("JAVA", "Q90")
    (mention,) = linker.explain(ISLAND, JAVA)
    assert (mention.kb_id, mention.decided_by, mention.clues) == ("Q90", "pin", ())
    assert [(s.score, s.rule) for s in mention.candidates[:2]] == [(1, "pin"), (0, "pin")]
    linker.block("Q90")
    (mention,) = linker.explain(ISLAND, JAVA)
    assert (mention.kb_id, mention.decided_by) == ("NIL", "block")


def test_a_blocked_favourite_is_shown_with_what_it_lost(linker):
    (before,) = linker.link(ISLAND, JAVA)
    linker.block(LAND)
    (mention,) = linker.explain(ISLAND, JAVA)
    assert (mention.kb_id, mention.decided_by) == (LANGUAGE, "block")
    lost = mention.candidates[-1]
    assert (lost.entity.id, lost.rule, lost.score, lost.rules) == (LAND, "block", 0, -before.score)


def test_a_rule_that_changes_nothing_is_not_the_cause(linker):
    linker.block(LANGUAGE)
    assert linker.explain(ISLAND, JAVA)[0].decided_by == "senses"


def test_a_type_limit_is_named(linker):
    linker.add_entity("cafe", "Java", "a coffee shop", weight=0.01, types=["shop"])
    linker.limit_types(["shop"])
    (mention,) = linker.explain(ISLAND, JAVA)
    assert (mention.kb_id, mention.decided_by) == ("cafe", "types")


@pytest.mark.parametrize("filler", ["w{} ", "w{}" + "a" * 5000 + " ", " " * 50])
def test_the_work_for_a_mention_does_not_grow_with_the_text(linker, filler):
    side = "".join(filler.format(chr(0x4E00 + n)) for n in range(200))
    span = (len(side), len(side) + 4)
    around = Surroundings(f"{side}Java {side}", [span], linker.index.characters)
    variants = around.excerpt(span).variants()
    assert len(variants) <= 2 * NEARBY_TERMS + 3
    for text, (start, end) in variants:
        assert text[start:end] == "Java" and len(text) <= 2 * NEARBY_CHARACTERS + 4


def run(*arguments, **options):
    return CliRunner().invoke(app, ["explain", *arguments], catch_exceptions=False, **options)


def test_a_text_a_file_and_standard_input_read_alike(starter_index, tmp_path):
    saved = ISLAND.encode("utf-8-sig")
    (tmp_path / "a.txt").write_bytes(saved)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(saved))
    expected = run(ISLAND).stdout
    assert expected.startswith(f"Java [23:27] -> {LAND} Java  (decided by: senses)")
    assert run(input=saved).stdout == expected
    assert all(run(str(path)).stdout == expected for path in tmp_path.iterdir())


def test_json_has_a_line_for_each_mention(starter_index):
    lines = run("--json", "--threshold=0", "We left France for Germany. " * 100).stdout.splitlines()
    assert [json.loads(line)["kb_id"] for line in lines] == ["Q142", "Q183"] * 100


def test_a_missing_file_and_other_encodings_are_refused(starter_index):
    with pytest.raises(NedardError, match="not a file"):
        run("missing.txt")
    with pytest.raises(NedardError, match="line 2: this is not UTF-8"):
        run(input="Paris\ncafé".encode("latin-1"))


def test_control_characters_do_not_reach_the_terminal(starter_index, tmp_path):
    table = tmp_path / "own.jsonl"
    row = {"id": "z", "name": "Zorblat", "description": "a\x1b]0;b\x07\x9b\u202e\rc"}
    table.write_text(json.dumps(row))
    shown = run("--entities", str(table), "We met Zorblat.").stdout
    assert r"a\x1b]0;b\x07\x9b\u202e c" in shown
    assert shown.replace("\n", "").isprintable()


def test_word_senses_are_shown_where_the_index_has_them(tmp_path):
    world = World(tmp_path)
    linker = Linker(world.build("pretrained", **world.pretrained), "v2")
    text = "tulan the Bálan Malagati Quon zerim"
    (mention,), (link,) = linker.explain(text, [(10, 29)]), linker.link(text, [(10, 29)])
    assert (mention.kb_id, mention.score) == (link.kb_id, link.score)
    shown = [(sense.word, list(sense.nearest)) for sense in mention.word_senses]
    assert shown == chosen_senses(linker.knowledge, text, 10, 29) != []
