import io
import json
import sys
from dataclasses import dataclass

import pytest

from spacy_nedard.cli.app import app
from spacy_nedard.errors import NedardError


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    @property
    def texts(self):
        return [record["text"] for record in self.records]

    @property
    def ids(self):
        return [[ent["kb_id"] for ent in record["ents"]] for record in self.records]


@pytest.fixture
def link(starter_index, tmp_path, monkeypatch, capsys):
    """Runs `nedard link` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        stream = io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin)
        stream.name = "<stdin>"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(stream)))
        with pytest.raises((SystemExit, NedardError)) as ended:
            app(["link", *map(str, arguments)])
        out, err = capsys.readouterr()
        if ended.type is SystemExit:
            return Run(ended.value.code, out, err)
        return Run(1, out, err + str(ended.value))

    return run
