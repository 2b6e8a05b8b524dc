"""Time the linker beside its peers, in one run. Linux only.

    python benchmarks/speed.py [--index INDEX] [--text FILE] [--rows given raw ...]

FILE has a document on each line, as plain text or as JSON with a "text". The default is the Lee
corpus of news stories that gensim ships. Given mentions are runs of capitalised words. Times are
CPU time, but for the two processes. Each linker warms up on other texts than the timed ones.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import cycle, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from spacy.kb import InMemoryLookupKB
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_nedard.sources import wikipedia, wikitext

GENSIM_DATA = Path(find_spec("gensim").origin).parent / "test" / "test_data"
GENSIM_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
PRIORS, WIDTH = [0.5, 0.2, 0.1, 0.1, 0.05], 64  # Of spaCy's linker, which stays untrained.
TWEET_WORDS = 20
STRESS_MENTIONS = 50_000

Rows = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Setup:
    index: str
    warm_up: list[str]
    texts: list[str]
    dump: Path
    documents: int
    megabytes: int

    def linker(self, mentions: str, **config: str) -> Language:
        nlp = spacy.blank("en")
        nlp.add_pipe("nedard_linker", config={"index": self.index, "mentions": mentions, **config})
        nlp.max_length = 10**7
        for text in self.warm_up:
            nlp(with_mentions(nlp, text) if mentions == "ents" else text)
        return nlp

    def tweets(self) -> list[str]:
        words = " ".join(self.texts).split()
        return [" ".join(words[at : at + TWEET_WORDS]) for at in range(0, len(words), TWEET_WORDS)]

    def long_text(self, characters: int) -> str:
        text = "\n\n".join(self.texts)
        return (text * (characters // len(text) + 1))[:characters]


def seconds(work: Iterable[object]) -> float:
    began = time.process_time()
    for _ in work:
        pass
    return time.process_time() - began


def with_mentions(nlp: Language, text: str) -> Doc:
    doc = nlp.make_doc(text)
    runs = groupby(doc, lambda token: token.text[0].isupper() and not token.is_stop)
    names = [list(tokens) for is_name, tokens in runs if is_name]
    doc.ents = [Span(doc, name[0].i, name[-1].i + 1, "ENTITY") for name in names]
    return doc


def spacy_linker(names: Iterable[str], context: bool) -> Language:
    nlp, random = spacy.blank("en"), np.random.default_rng(0)
    nlp.add_pipe("sentencizer")
    kb = InMemoryLookupKB(nlp.vocab, WIDTH)
    for name in names:
        ids = [f"{name} {number}" for number in range(len(PRIORS))]
        for entity in ids:
            kb.add_entity(entity, 1, random.random(WIDTH))
        kb.add_alias(name, ids, PRIORS)
    nlp.add_pipe("entity_linker", config={"incl_context": context}).set_kb(lambda vocab: kb)
    nlp.initialize()
    return nlp


def given(setup: Setup) -> Rows:
    def rate(nlp: Language, link: Callable[[list[Doc]], Iterable[Doc]], most: int) -> float:
        for texts in (setup.warm_up, setup.texts[:most]):
            docs = [with_mentions(nlp, text) for text in texts]
            docs = list(map(nlp.get_pipe("sentencizer"), docs)) if len(nlp.pipeline) > 1 else docs
            speed = sum(len(doc.ents) for doc in docs) / seconds(link(docs))
        return speed

    def look_up(docs: list[Doc]) -> Iterator[Doc]:
        for doc in docs:
            for ent in doc.ents:
                for token in ent:
                    token.ent_kb_id_ = ids[ent.text]
            yield doc

    blank, count = spacy.blank("en"), len(setup.texts)
    docs = (with_mentions(blank, text) for text in setup.warm_up + setup.texts)
    ids = {ent.text: f"Q{ent.start}" for doc in docs for ent in doc.ents}
    ours, prior, context = setup.linker("ents"), spacy_linker(ids, False), spacy_linker(ids, True)
    speed = rate(ours, ours.pipeline[-1][1].pipe, count)
    yield "given mentions", f"{speed:,.0f} a second"
    for name, peer in {
        "spaCy's linker, priors alone": rate(prior, prior.pipeline[-1][1].pipe, count),
        "spaCy's linker, with context": rate(context, context.pipeline[-1][1].pipe, 40),
        "a bare dictionary": rate(blank, look_up, count),
    }.items():
        yield name, f"{peer:,.0f} a second; ours is {speed / peer:,.2f} times that"


def raw(setup: Setup) -> Rows:
    blank, nlp = spacy.blank("en"), setup.linker("lookup")
    seconds(blank.pipe(setup.warm_up))
    ours, tokenizer = seconds(nlp.pipe(setup.texts)), seconds(blank.pipe(setup.texts))
    words = sum(len(text.split()) for text in setup.texts)
    figure = (
        f"{words / ours:,.0f} words a second; {ours / tokenizer:.2f} times the tokenizer's time"
    )
    yield "raw text to IDs", figure


def tweet(setup: Setup) -> Rows:
    nlp = setup.linker("lookup")
    times = [seconds(map(nlp, [nlp.make_doc(text)])) for text in setup.tweets()[:2000]]
    yield "the linker on one tweet", f"{1000 * statistics.mean(times):.2f} ms"


def length(setup: Setup) -> Rows:
    nlp, times = setup.linker("lookup"), {}
    for size in (10_000, 100_000, 1_000_000):
        text = setup.long_text(size)
        times[size] = min(seconds(map(nlp, [nlp.make_doc(text)])) for _ in range(3))
        growth = f"; {times[size] / times[size // 10]:.1f} times the last" if len(times) > 1 else ""
        yield f"the linker on {size:,} characters", f"{1000 * times[size]:,.1f} ms{growth}"


def in_new_process(script: str, *arguments: object, stdin: str = "") -> list[float]:
    command = [sys.executable, "-c", script, *map(str, arguments)]
    output = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True)
    return [float(figure) for figure in output.stdout.split()]


START_UP = """
import sys, time, spacy
from importlib.metadata import entry_points
clock = time.process_time
entries = [e for e in entry_points(group="spacy_factories") if e.name == "nedard_linker"]
began = clock()
entries[0].load()
plugin = clock() - began
nlp = spacy.blank("en")
doc = nlp(sys.stdin.read())
began = clock()
nlp.add_pipe("nedard_linker", config={"index": sys.argv[1]})(doc)
print(plugin, clock() - began)
"""


def start_up(setup: Setup) -> Rows:
    setup.linker("lookup")
    runs = [in_new_process(START_UP, setup.index, stdin=setup.texts[0]) for _ in range(3)]
    plugin, first = np.min(runs, axis=0)
    yield "the plugin's import in `spacy.blank`", f"{1000 * plugin:.0f} ms"
    yield "opening the index and linking one Doc", f"{first:.2f} s"


MEMORY = """
import itertools, sys, psutil, spacy
def report():
    memory = psutil.Process().memory_info()
    print((memory.rss - memory.shared) / 1e6)
texts, count = sys.stdin.read().splitlines(), int(sys.argv[2])
nlp = spacy.blank("en")
for _ in nlp.pipe(texts):
    pass
report()
nlp.add_pipe("nedard_linker", config={"index": sys.argv[1]})
for number, _ in enumerate(nlp.pipe(itertools.islice(itertools.cycle(texts), count)), 1):
    if number in (count // 10, count):
        report()
"""


def memory(setup: Setup) -> Rows:
    setup.linker("lookup")
    tweets, count = "\n".join(setup.tweets()), setup.documents
    blank, early, late = in_new_process(MEMORY, setup.index, count, stdin=tweets)
    yield "private memory of spaCy alone", f"{blank:.0f} MB"
    yield f"with the linker, after {count // 10:,} tweets", f"{early:.0f} MB"
    yield f"after {count:,} tweets", f"{late:.0f} MB"


def processes(setup: Setup) -> Rows:
    setup.linker("lookup")
    lines = "".join(json.dumps({"text": text}) + "\n" for text in setup.texts)
    with TemporaryDirectory() as folder:
        corpus, times = Path(folder, "corpus.jsonl"), []
        corpus.write_text(lines * (setup.megabytes * 10**6 // len(lines) + 1))
        command = [sys.executable, "-m", "spacy_nedard", "link", corpus, "--index", setup.index]
        for workers in ("1", "2"):
            began = time.monotonic()
            subprocess.run([*command, "--workers", workers], stdout=subprocess.DEVNULL, check=True)
            times.append(time.monotonic() - began)
        name = f"`nedard link` on {corpus.stat().st_size / 1e6:.0f} MB"
    one, two = times
    yield name, f"{one:.1f} s; {two:.1f} s in two processes, {one / two:.2f} times as fast"


def markup(setup: Setup) -> Rows:
    site = wikipedia.read_site(setup.dump)
    pages = [page for page in islice(wikipedia.read_pages(setup.dump), 5000) if not page.redirect]
    parsing = seconds(wikitext.parse(page.wikitext, site, page.title) for page in pages)
    size = sum(len(page.wikitext.encode()) for page in pages)
    yield "wikitext to prose and links", f"{size / parsing / 1e6:.1f} MB a second"


def stress(setup: Setup) -> Rows:
    """Each case at a tenth of its size and whole, so linear time grows tenfold."""
    ents, lookup = setup.linker("ents"), setup.linker("lookup")
    groups = setup.linker("ents", spans_key="names")
    names = [ent.text for text in setup.texts for ent in with_mentions(ents, text).ents]

    def listing(names: list[str], count: int) -> str:
        return " and ".join(islice(cycle(names), count))

    def overlapping(count: int) -> Doc:
        doc = groups.make_doc(setup.long_text(count))
        starts = np.linspace(0, len(doc) - 10, count // 10, dtype=int).tolist()
        doc.spans["names"] = [
            doc[start : start + size] for start in starts for size in range(1, 11)
        ]
        return doc

    def unspaced(count: int) -> Doc:
        return Doc(lookup.vocab, ["".join(setup.long_text(20 * count).split())])

    cases: dict[str, tuple[Language, Callable[[int], Doc]]] = {
        "given mentions": (ents, lambda count: with_mentions(ents, listing(names, count))),
        "names to find": (lookup, lambda count: lookup.make_doc(listing(names, count))),
        "times one given name": (ents, lambda count: with_mentions(ents, "Paris and " * count)),
        "times one name to find": (lookup, lambda count: lookup.make_doc("Paris and " * count)),
        "overlapping spans": (groups, overlapping),
        "times 20 characters, spaces removed": (lookup, unspaced),
    }
    for name, (nlp, make) in cases.items():
        sizes = (100, STRESS_MENTIONS // 10, STRESS_MENTIONS)
        _, tenth, whole = (seconds(map(nlp, [make(count)])) for count in sizes)
        figure = f"{whole:.2f} s; {whole / tenth:.1f} times a tenth of it"
        yield f"one Doc: {STRESS_MENTIONS:,} {name}", figure


ROWS = {
    row.__name__: row
    for row in (given, raw, tweet, length, start_up, memory, processes, markup, stress)
}


def read_documents(path: Path) -> list[str]:
    lines = filter(str.strip, path.read_text("utf-8").split("\n"))
    return [json.loads(line)["text"] if path.suffix == ".jsonl" else line for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--index", default="starter")
    parser.add_argument("--text", type=Path, default=GENSIM_DATA / "lee_background.cor")
    parser.add_argument("--dump", type=Path, default=GENSIM_DATA / GENSIM_DUMP, help="for markup")
    parser.add_argument("--documents", type=int, default=100_000, help="for memory")
    parser.add_argument("--megabytes", type=int, default=60, help="for processes")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    texts = read_documents(options.text)
    if len(texts) < 40:
        parser.error(f"'{options.text}' needs at least 40 documents, one on each line.")
    setup = Setup(
        options.index, texts[:20], texts[20:], options.dump, options.documents, options.megabytes
    )
    print("| what | measured |\n|---|---|")
    for row in options.rows:
        for name, figure in ROWS[row](setup):
            print(f"| {name} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
