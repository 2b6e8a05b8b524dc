import itertools
import os
import socket
import subprocess
import sys

import pytest

from spacy_nedard import workers
from spacy_nedard.errors import NedardError
from spacy_nedard.workers import open_pool


@pytest.mark.parametrize("count", [1, 2])
def test_map_is_ordered_and_lazy_and_passes_errors_on(count):
    numbers = itertools.count()
    with open_pool(count) as pool:
        assert list(itertools.islice(pool.map(str, numbers), 20)) == list(map(str, range(20)))
        assert next(numbers) <= 20 + workers.TASKS_PER_WORKER * count
        with pytest.raises(ValueError, match="'x'"):
            list(pool.map(int, ["1", "x"]))


def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(NedardError, match="worker process died"), open_pool(2) as pool:
        list(pool.map(os._exit, [1]))


def test_workers_die_with_their_parent():
    code = (
        "import os, spacy_nedard.workers as w\n"
        "with w.open_pool(2) as pool: print(sum(pool.map(abs, range(9))), flush=True); os._exit(0)"
    )
    # The workers inherit the pipe, so it ends only once they have.
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert done.stdout.strip() == b"36"


def test_no_workers():
    with pytest.raises(NedardError, match="at least 1"):
        open_pool(0)


def test_dask_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(NedardError, match=r"spacy_nedard\[dask\]"), open_pool(1, "unused"):
        pass


def test_no_scheduler_answers(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(NedardError, match="no Dask scheduler"), open_pool(1, address):
            pass
