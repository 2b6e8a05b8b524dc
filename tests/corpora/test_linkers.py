from pathlib import Path

import pytest
import spacy

from spacy_nedard.corpora.annotators import open_annotator
from spacy_nedard.corpora.recipe import Recipe

TEXT = "Angela Merkel flew to Japan."


def test_threshold_pins_blocks_and_types(link):
    assert link("--threshold", 1, stdin="Mercury is a planet.").ids == [[]]
    assert link("--pin", "Japan=Q419", "--block", "Q567", stdin=TEXT).ids == [["Q419"]]
    Path("own.csv").write_text("id,name,types\nx:1,Verrow,tower\n")
    options = ("--entities", "own.csv", "--threshold", 0, "--type", "tower")
    assert link(*options, stdin=f"{TEXT} She saw Verrow.").ids == [["x:1"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pin", "Japan"], "NAME=ID"),
        (["--block", "Q0"], "No entity has the ID"),
        (["--threshold", 50], "from 0 to 1"),
        (["--method", "best"], "Unknown method"),
        (["--base", "nowhere"], "Cannot load the pipeline"),
    ],
)
def test_bad_options(link, options, message):
    run = link(*options, stdin=TEXT)
    assert run.status and not run.out and message in run.err


def test_a_base_pipeline_finds_the_mentions(link):
    nlp = spacy.blank("en")
    patterns = {"PERSON": "Odo Verrow", "GPE": "Japan", "DATE": "2019"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": pattern} for label, pattern in patterns.items()]
    )
    nlp.to_disk("base")
    [record] = link("--base", "base", stdin="Odo Verrow flew to Japan in 2019.").records
    found = [(ent["label"], ent["kb_id"]) for ent in record["ents"]]
    assert found == [("PERSON", "NIL"), ("GPE", "Q17"), ("DATE", "NIL")]


@pytest.mark.parametrize("spans_key", [None, "links"])
def test_a_saved_linker_is_used_as_it_is(link, spans_key):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker", name="mine", config={"spans_key": spans_key}).pin("Japan", "Q419")
    nlp.to_disk("saved")
    assert link("--base", "saved", stdin=TEXT).ids == [["Q567", "Q419"]]
    assert "Leave out --index" in link("--base", "saved", "--index", "starter", stdin=TEXT).err


def test_a_pipeline_forgets_the_words_of_a_batch(starter_index):
    annotator = open_annotator(Recipe(), needs_docs=True)
    with annotator.scope():
        [(ents, _)] = annotator.annotate([f"{TEXT} Zzyzzx"])
    assert len(ents) == 2 and "Zzyzzx" not in annotator.nlp.vocab.strings
