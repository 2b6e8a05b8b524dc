import json

import pytest
from typer.testing import CliRunner

from spacy_nedard.cli.app import app
from spacy_nedard.index.index import Index


@pytest.fixture(scope="session")
def index(starter_index):
    return Index.open(starter_index)


@pytest.fixture(scope="session")
def nedard(starter_index):
    """Runs a command on the starter index, in this process."""

    def run(command, *arguments, index=starter_index):
        words = [command, "--index", *map(str, (index, *arguments))]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


@pytest.fixture
def jsonl(tmp_path):
    def write(*records, name="set.jsonl"):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
        return path

    return write
