"""Writes small dumps, and runs `nedard build` on them in this process."""

import json
import shlex
from xml.sax.saxutils import escape, quoteattr

from command_lines import run_line

NAMESPACES = {"en": {6: "File", 14: "Category"}, "de": {6: "Datei", 14: "Kategorie"}}
PAGES = {
    "Orla": "'''Orla''' is a city near [[Brem]] and [[Lake Tamsk]]. [[Category:Ports]]",
    "Brem": "A town between [[Orla]] and [[Nowhere]], north of [[Orlatown|the old port]].",
    "Orla (singer)": "A singer who was born in [[Orla]]. See [[Orla (names)]] and [[Loop]].",
    "Tamsk Lake": "A lake that [[Orla (singer)|Orla]] sang of. It is in the [[List of ports]].",
    "List of ports": "* [[Orla]]\n* [[Brem]]",
    "Orla (names)": "* [[Orla]]\n* [[Orla (singer)]]",
    "Category:Ports": "Ports such as [[Orla]].",
    "Orlaburg": ">Orla",
    "Orlatown": ">Orlaburg",
    "Lake Tamsk": ">Tamsk Lake",
    "Loop": ">Loop",
}


def wiki_xml(pages, dbname="enwiki", language="en"):
    """`pages` maps titles to wikitext, and they are numbered from 1. ">Title" is a redirect."""
    namespaces = NAMESPACES[language]
    parts = [
        f'<mediawiki xml:lang="{language}"><siteinfo><dbname>{dbname}</dbname>'
        f"<base>https://{language}.wikipedia.org/wiki/Main</base><namespaces>",
        *(f'<namespace key="{key}">{name}</namespace>' for key, name in namespaces.items()),
        "</namespaces></siteinfo>",
    ]
    for number, (title, text) in enumerate(pages.items(), 1):
        namespace = sum(key for key, name in namespaces.items() if title.startswith(f"{name}:"))
        redirect = f"<redirect title={quoteattr(text[1:])}/>" if text.startswith(">") else ""
        parts.append(
            f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{number}</id>{redirect}"
            f"<revision><text>{escape(text)}</text></revision></page>"
        )
    return "\n".join([*parts, "</mediawiki>"])


def page_props_sql(pages, without=()):
    """Gives page n the item Qn, and flags titles that end in "(names)" as disambiguation pages."""
    rows = []
    for number, (title, text) in enumerate(pages.items(), 1):
        if title not in without and not text.startswith(">"):
            rows.append(f"({number},'wikibase_item','Q{number}',NULL)")
        if title.endswith("(names)"):
            rows.append(f"({number},'disambiguation','',NULL)")
    columns = "`pp_page` int,\n  `pp_propname` blob,\n  `pp_value` blob,\n  `pp_sortkey` float"
    return (
        f"CREATE TABLE `page_props` (\n  {columns}\n);\n"
        f"INSERT INTO `page_props` VALUES {','.join(rows)};\n-- Dump completed\n"
    )


def item(number, title=None, dbname="enwiki", labels=(), **claims):
    def statement(name, target):
        value = {"entity-type": "item", "numeric-id": target, "id": f"Q{target}"}
        snak = {"snaktype": "value", "property": name, "datavalue": {"value": value}}
        return {"mainsnak": snak, "rank": "normal"}

    return {
        "type": "item",
        "id": f"Q{number}",
        "labels": {code: {"language": code, "value": text} for code, text in dict(labels).items()},
        "claims": {name: [statement(name, target)] for name, target in claims.items()},
        "sitelinks": {dbname: {"site": dbname, "title": title}} if title else {},
    }


def write_wiki(folder, pages, *, items=None, without=(), **site):
    """Write a dump and, for its QIDs, `items` or else page_props. Returns the build's options."""
    (folder / "wiki.xml").write_text(wiki_xml(pages, **site), "utf-8")
    if items is None:
        option, path, text = "--page-props", folder / "props.sql", page_props_sql(pages, without)
    else:
        lines = ",\n".join(map(json.dumps, items))
        option, path, text = "--wikidata", folder / "items.json", f"[\n{lines}\n]\n"
    path.write_text(text, "utf-8")
    return ["--wikipedia", folder / "wiki.xml", option, path]


def build(output, options):
    run_line(shlex.join(map(str, ["nedard", "build", "--workers", 1, *options, "-o", output])))
    return output
