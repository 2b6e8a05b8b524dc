import bz2
import gzip
import subprocess
import sys

import pytest

from spacy_nedard.errors import NedardError
from spacy_nedard.sources import compressed
from spacy_nedard.sources.compressed import read_chunks, read_lines

PACKERS = {"a.bz2": bz2.compress, "a.GZ": gzip.compress}


@pytest.mark.parametrize(("name", "pack"), [*PACKERS.items(), ("a", bytes)])
def test_reads_all_streams_of_a_file(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(b"\xef\xbb\xbfone\ntw") + pack(b"o\n"))
    assert list(read_lines(tmp_path / name)) == [(1, b"one\n"), (2, b"two\n")]


@pytest.mark.parametrize(("name", "pack"), PACKERS.items())
@pytest.mark.parametrize("spoil", [lambda b: b[:-3], lambda b: b[:30] + b"x" + b[31:], bytes.title])
def test_damage_is_named(tmp_path, name, pack, spoil):
    (tmp_path / name).write_bytes(spoil(pack(str(list(range(500))).encode())))
    with pytest.raises(NedardError, match=f"{name}' is cut off, damaged"):
        list(read_chunks(tmp_path / name))


def test_missing_file_and_endless_line(tmp_path, monkeypatch):
    with pytest.raises(NedardError, match="Cannot open"):
        list(read_chunks(tmp_path / "a.bz2"))
    monkeypatch.setattr(compressed, "MAX_RECORD_BYTES", 10)
    (tmp_path / "a").write_text("short\n" + "long" * 5)
    with pytest.raises(NedardError, match="Line 2 .* is longer"):
        list(read_lines(tmp_path / "a"))


def test_python_exits_cleanly_with_a_half_read_file(tmp_path):
    (tmp_path / "a.bz2").write_bytes(bz2.compress(b"line\n" * 20_000) * 100)
    code = f"import {compressed.__name__} as c; lines = c.read_lines('a.bz2'); next(lines)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
