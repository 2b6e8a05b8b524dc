"""Linked text as HTML, through displaCy, which escapes the text but no label, ID, URL or title."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any, Protocol

from .ids import NIL, wikidata_url

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from .linking.knowledge import Entity

PAGE_START = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Linked text</title>
</head>
<body style="font-family: system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; \
padding: 0 1rem">
"""
PAGE_END = "</body>\n</html>\n"

_DOCUMENT = '<section dir="auto" style="margin-bottom: 1rem">{title}{content}</section>\n'
_TITLE = '<div style="color: #666; font-size: 0.8em">{}</div>'
_MENTION = (
    '<mark class="entity" title="{tip}" style="background: {bg}; padding: 0.4em 0.5em; '
    'margin: 0 0.1em; border-radius: 0.35em">{text}'
    '<span style="font-size: 0.8em; margin-left: 0.5em">{caption}</span></mark>'
)
_LINKED_COLOUR = "#cfe8ff"
_WEB_URL = re.compile(r"https?://", re.IGNORECASE)


class Entities(Protocol):
    """A `Linker`, or the pipeline's component."""

    def entity(self, entity_id: str) -> "Entity | None": ...


def render(
    docs: "Doc | Mapping[str, Any] | Iterable[Doc | Mapping[str, Any]]",
    *,
    linker: Entities | None = None,
    descriptions: bool = False,
    spans_key: str | None = None,
    page: bool = False,
) -> str:
    """HTML for Docs, or for records as `nedard link` prints them, with an optional "title".

    A QID links to Wikidata. `linker` adds entities' own URLs, and their names and descriptions
    as tooltips; `descriptions` shows those in the text. `spans_key` takes a span group in place
    of `doc.ents`; of overlapping spans, the first and longest is shown.
    """
    from spacy.displacy.render import EntityRenderer
    from spacy.tokens import Doc

    renderer = EntityRenderer({"template": _MENTION})
    renderer.direction = "inherit"
    look_up = cache(linker.entity) if linker else lambda _: None
    sections = []
    for doc in [docs] if isinstance(docs, Doc | Mapping) else docs:
        record = _record(doc, spans_key) if isinstance(doc, Doc) else doc
        spans = [
            _span(ent, look_up, descriptions, renderer.colors) for ent in _apart(record["ents"])
        ]
        title = record.get("title")
        sections.append(
            _DOCUMENT.format(
                title=_TITLE.format(escape(str(title))) if title else "",
                content=renderer.render_ents(record["text"], spans, None),
            )
        )
    return "".join([PAGE_START, *sections, PAGE_END] if page else sections)


def _record(doc: "Doc", spans_key: str | None) -> Mapping[str, Any]:
    ents = [
        {"start": span.start_char, "end": span.end_char, "label": span.label_, "kb_id": span.kb_id_}
        for span in (doc.ents if spans_key is None else doc.spans[spans_key])
    ]
    return {"text": doc.text, "ents": ents, "title": doc.user_data.get("title")}


def _apart(ents: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    kept: list[Mapping[str, Any]] = []
    for ent in sorted(ents, key=lambda ent: (ent["start"], -ent["end"])):
        if not kept or ent["start"] >= kept[-1]["end"]:
            kept.append(ent)
    return kept


def _span(
    ent: Mapping[str, Any],
    look_up: Callable[[str], "Entity | None"],
    descriptions: bool,
    colours: Mapping[str, str],
) -> dict[str, Any]:
    """A span for displaCy. All that `_MENTION` takes from it is escaped here."""
    label, kb_id = ent.get("label", ""), ent["kb_id"]
    entity = look_up(kb_id) if kb_id else None
    url = entity.url if entity and _WEB_URL.match(entity.url) else wikidata_url(kb_id)
    caption = [
        f"<b>{escape(label)}</b>" if label not in ("", "ENTITY") else "",
        f'<a href="{escape(url)}" rel="noreferrer">{escape(kb_id)}</a>' if url else escape(kb_id),
        escape(entity.description) if entity and descriptions else "",
    ]
    params = {
        "caption": " ".join(filter(None, caption)),
        "tip": escape(": ".join(filter(None, (entity.label, entity.description))))
        if entity
        else "",
    }
    if kb_id not in ("", NIL) and label.upper() not in colours:
        params["bg"] = _LINKED_COLOUR
    return {"start": ent["start"], "end": ent["end"], "label": label, "params": params}
