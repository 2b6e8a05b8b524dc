"""Gathers the commands, and turns a user's mistake into one message and exit status 1."""

import logging
import sys
from importlib import import_module

import typer

from ..errors import NedardError

COMMANDS: list[str] = [
    "build",
    "download",
    "adapt",
    "evaluate",
    "sets",
    "projector",
    "link",
    "serve",
    "explain",
    "info",
    "package",
    "starter",
]

app = typer.Typer(
    help="Link names in text to Wikidata.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
for name in COMMANDS:
    app.command()(getattr(import_module(f".{name}", __package__), name))


def main() -> None:
    logger = logging.getLogger("spacy_nedard")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        app(prog_name="nedard")
    except (NedardError, OSError) as error:
        sys.exit(f"Error: {error}")
