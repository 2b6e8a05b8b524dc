"""A small made-up wiki, its Wikidata items and a pretrained sense model, as files."""

import json
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np
from thesis.reference import Nedard

from spacy_nedard.index.index import Index
from spacy_nedard.training.build import Inputs, build_index
from spacy_nedard.training.settings import Settings
from spacy_nedard.training.thesis.settings import ThesisSettings

STOP_WORDS = ["the", "of", "and"]
COMMON = [a + b for a in ("ba", "ko", "mi", "tu", "ze") for b in ("lan", "rim", "vok", "dep")]
NAMES = [word.title() for word in COMMON[:8]] + ["Pirax", "Quon", "PIRAX"]
UNKNOWN = ["Malagati", "wibble"]
WORDS = STOP_WORDS + COMMON + NAMES + UNKNOWN
PARENTS = {"Q901": ("tulan kovok", "zerim midep"), "Q902": ("zedep", "balan tuvok mirim")}


@dataclass(frozen=True)
class Item:
    id: str
    label: str
    description: str
    instance_of: str
    subclass_of: str

    @property
    def title(self):
        return f"{self.label} ({self.id})"


def write_vectors(path, entries, header=True):
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in entries.items()]
    first = [f"{len(lines)} {len(next(iter(entries.values())))}"] * header
    path.write_text("\n".join(first + lines) + "\n", "utf-8")
    return str(path)


class World:
    def __init__(self, folder):
        self.folder, self.random = folder, Random(0)
        self.labels = sorted(
            {self.phrase(NAMES + UNKNOWN[:1] + COMMON[:2], 1, 3, opening=NAMES) for _ in range(25)}
        ) + ["Malagati"]
        self.items = [
            Item(f"Q{n + 1}", label, self.phrase(WORDS, 0, 9), *self.random.sample([*PARENTS], 2))
            for n, label in enumerate(self.labels * 3)
        ]
        self.paragraphs = []  # The text of each, and the item that it links to.
        self.inputs = Inputs((self._write_wiki(),), self._write_wikidata())
        self.vectors, self.senses, self.pretrained = self._write_model()

    def phrase(self, words, least, most, opening=None):
        chosen = self.random.choices(words, k=self.random.randint(least, most))
        return " ".join([self.random.choice(opening), *chosen[1:]] if opening else chosen)

    def build(self, name="index", **settings):
        output, work = self.folder / name, self.folder / "work"
        build_index(self.inputs, output, Settings(thesis=ThesisSettings(**settings)), work=work)
        return Index.open(output)

    @cache  # noqa: B019
    def reference(self, variant="parent_labels", **settings):
        column = {"parent_labels": slice(1), "parent_descriptions": slice(1, 2)}.get(variant)
        rows = []
        for item in self.items:
            parents = [PARENTS[item.instance_of], PARENTS[item.subclass_of]] if column else []
            context = [item.description, *(text for both in parents for text in both[column])]
            rows.append((item.id, item.label, " ".join(context)))
        return Nedard(self.vectors, self.senses, set(STOP_WORDS), **settings).learn(rows)

    def _write_wiki(self):
        pages = []
        for number, item in enumerate(self.items, 1):
            paragraphs = []
            others = [other for other in self.items if other is not item]
            for target in [others[number % len(others)], *self.random.choices(others, k=3)]:
                before, after = self.phrase(WORDS, 3, 8), self.phrase(WORDS, 3, 8)
                paragraphs.append(f"{before} [[{target.title}|{target.label}]] {after}.")
                self.paragraphs.append((f"{before} {target.label} {after}.", target.id))
            text = "\n\n".join(paragraphs)
            pages.append(
                f"<page>\n<title>{item.title}</title>\n<ns>0</ns>\n<id>{number}</id>\n"
                f"<revision>\n<text>{text}</text>\n</revision>\n</page>\n"
            )
        path = self.folder / "wiki.xml"
        head = '<mediawiki xml:lang="en">\n<siteinfo>\n<dbname>enwiki</dbname>\n</siteinfo>\n'
        path.write_text(f"{head}{''.join(pages)}</mediawiki>\n", "utf-8")
        return path

    def _write_wikidata(self):
        def entry(qid, label, description, **more):
            return {
                "type": "item",
                "id": qid,
                "labels": {"en": {"language": "en", "value": label}},
                "descriptions": {"en": {"language": "en", "value": description}},
                **more,
            }

        def claim(qid):
            value = {"entity-type": "item", "numeric-id": int(qid[1:]), "id": qid}
            snak = {"snaktype": "value", "datavalue": {"value": value, "type": "wikibase-entityid"}}
            return [{"mainsnak": snak, "rank": "normal"}]

        def sitelink(title):
            return {"enwiki": {"site": "enwiki", "title": title}}

        entries = [
            entry(
                item.id,
                item.label,
                item.description or ".",
                claims={"P31": claim(item.instance_of), "P279": claim(item.subclass_of)},
                sitelinks=sitelink(item.title),
            )
            for item in self.items
        ] + [entry(qid, *texts, claims={"P279": claim("Q900")}) for qid, texts in PARENTS.items()]
        path = self.folder / "wikidata.json"
        path.write_text("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n", "utf-8")
        return path

    def _write_model(self):
        """Some words have no sense, and the file lists a word's likeliest sense last."""
        normal = np.random.default_rng(0).normal
        vectors = {word: normal(size=8) for word in STOP_WORDS + COMMON + NAMES}
        senses = {word: list(normal(size=(n % 5, 8))) for n, word in enumerate(vectors)}
        named = {f"{w}#{n}": s for w, own in senses.items() for n, s in [*enumerate(own)][::-1]}
        files = {
            "word_vectors": write_vectors(self.folder / "wiki.word_vectors", vectors),
            "sense_vectors": write_vectors(self.folder / "wiki.sense_vectors", named),
        }
        chances = "".join(f"{name}\t{0.5 ** (int(name[-1]) + 1)}\n" for name in named)
        (self.folder / "wiki.sense_vectors.inventory.csv").write_text(chances, "utf-8")
        return vectors, senses, files
