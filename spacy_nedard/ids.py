"""Entity IDs."""

import re

NIL = "NIL"
_QID = re.compile(r"Q[0-9]+")


def is_qid(entity_id: str) -> bool:
    return _QID.fullmatch(entity_id) is not None


def wikidata_url(entity_id: str) -> str:
    """The page of a QID; empty for NIL and any other ID."""
    return f"https://www.wikidata.org/wiki/{entity_id}" if is_qid(entity_id) else ""
