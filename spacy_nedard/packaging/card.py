"""A packaged model's card, and the licences of what it was made from."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlsplit

from wasabi import MarkdownRenderer

from .description import accuracy_rows, source_rows, summary_rows

UNSTATED = "not stated"
WIKIPEDIA_LICENCE = "CC BY-SA 4.0"
_LICENCE_URLS = {
    WIKIPEDIA_LICENCE: "https://creativecommons.org/licenses/by-sa/4.0/",
    "CC0 1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
}
_TABLE_ROLES = {"entities", "contexts", "candidates"}

Source = dict[str, str]  # As in spaCy's meta.json: name, and perhaps url, author and license.


def data_sources(facts: dict[str, Any], has_own_entities: bool) -> list[Source]:
    """Where an index's data came from. A licence is given only where it is known."""
    roles = {file["role"] for file in facts["sources"]}
    site = urlsplit(facts.get("article_url") or "").hostname or ""
    sources = []
    if site.endswith(".wikipedia.org"):
        sources.append(
            {
                "name": f"Wikipedia ({facts['wiki']})",
                "url": f"https://{site}",
                "author": "Wikipedia contributors",
                "license": WIKIPEDIA_LICENCE,
            }
        )
    elif facts.get("wiki"):
        sources.append({"name": f"The wiki {facts['wiki']}", "license": UNSTATED})
    if roles & {"wikidata", "page_props"}:
        sources.append(
            {
                "name": "Wikidata",
                "url": "https://www.wikidata.org",
                "author": "Wikidata contributors",
                "license": "CC0 1.0",
            }
        )
    if roles & _TABLE_ROLES or has_own_entities:
        sources.append({"name": "Entities and names supplied as tables", "license": UNSTATED})
    return sources


def licence_notices(sources: Iterable[Source]) -> str:
    """The text of LICENSES_SOURCES for `data_sources`."""
    notices = []
    for source in sources:
        lines = [f"* {key.title()}: {value}" for key, value in source.items() if key != "name"]
        if source["license"] in _LICENCE_URLS:
            lines.append(f"* Terms: {_LICENCE_URLS[source['license']]}")
        if source["license"] == WIKIPEDIA_LICENCE:
            lines.append("* Changes: reduced to titles, descriptions, counts and vectors")
        notices.append("\n".join([f"# {source['name']}\n", *lines, ""]))
    return "\n".join(notices)


def model_card(name: str, meta: dict[str, Any], wheels: Sequence[str]) -> str:
    facts, card = meta["nedard"], MarkdownRenderer()

    def section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        card.add(card.title(2, title))
        card.add(card.table([[cell.replace("|", r"\|") for cell in row] for row in rows], header))

    card.add(card.title(1, f"{name} {meta['version']}"))
    card.add(meta["description"])
    card.add(card.code_block(f"pip install {' '.join(wheels)}", "bash"))
    usage = f'nlp = spacy.load("{name}")\nprint([(e.text, e.kb_id_) for e in nlp(text).ents])'
    card.add(card.code_block(usage, "python"))
    model = [
        ("pipeline", ", ".join(meta["pipeline"])),
        ("base", facts["base"] or "none"),
        ("method", facts["method"]),
        ("threshold", f"{facts['threshold']:.2f}"),
        ("own entities", f"{facts['own_entities']:,}"),
        ("licence", meta["license"]),
    ]
    section("Model", ("setting", "value"), model)
    section("Index", ("fact", "value"), summary_rows(facts))
    section("Built from", ("as", "file", "size"), source_rows(facts))
    if facts["accuracy"]:
        header, *rows = accuracy_rows(facts["accuracy"])
        section("Accuracy (%)", header, rows)
        card.add(
            "Measured by `nedard evaluate` on given mentions, with the index alone: own entities, "
            "rules, the threshold and errors in finding names are not counted."
        )
    else:
        card.add(card.title(2, "Accuracy"))
        card.add("Not measured.")
    card.add(card.title(2, "Limits"))
    card.add(
        "It knows only the entities of its sources, as they stood at their date, and favours "
        "those most often linked there. A wrong link can tie a text to the wrong person: check "
        "links before acting on them."
    )
    keys = ("name", "author", "license")
    credits = [[source.get(key) or "" for key in keys] for source in meta["sources"]]
    section("Licences", ("source", "author", "licence"), credits)
    card.add("LICENSES_SOURCES has the notices.")
    return card.text + "\n"
