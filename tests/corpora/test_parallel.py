import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from spacy_nedard import workers
from spacy_nedard.corpora import run
from spacy_nedard.workers import Pool, open_pool

TEXTS = ["Mercury orbits the Sun.", "Angela Merkel flew to Japan.", "We saw Verrow."]
ARGUMENTS = ("corpus", "--entities", "own.csv", "--pin", "Verrow=x:1")


@pytest.fixture
def expected(link, monkeypatch):
    """The run of one process over 30 files, each with a bad line, in many batches."""
    monkeypatch.setattr(run, "BATCH_CHARACTERS", 700)
    Path("own.csv").write_text("id,name\nx:1,Verrow\n")
    Path("corpus").mkdir()
    for file in range(30):
        lines = [json.dumps({"id": 10 * file + n, "text": TEXTS[n % 3]}) for n in range(10)]
        Path("corpus", f"{file:02}.jsonl").write_text("\n".join([*lines, "oops"]))
    local = link(*ARGUMENTS)
    assert [record["id"] for record in local.records] == list(range(300))
    assert (local.status, local.err.count("line 11:"), local.ids[2]) == (3, 30, ["x:1"])
    return local


def test_two_processes_give_what_one_gives(link, expected):
    assert link(*ARGUMENTS, "--workers", 2) == expected


def test_a_dask_worker_may_be_killed_midway(link, expected, monkeypatch):
    distributed = pytest.importorskip("distributed")
    submitted = []

    @contextmanager
    def open_deadly_pool(count, scheduler):
        def submit(function, item):
            submitted.append(future := pool.submit(function, item))
            if len(submitted) == 10:  # Kill a worker that holds a result which is still needed.
                future.result()
                [holder] = future.client.who_has([future])[future.key]
                os.kill(future.client.run(os.getpid)[holder], signal.SIGKILL)
            return future

        with open_pool(count, scheduler) as pool:
            yield Pool(pool.workers, submit)

    monkeypatch.setattr(workers, "open_pool", open_deadly_pool)
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **on_loopback
    ) as cluster:
        done = link(*ARGUMENTS, "--scheduler", cluster.scheduler_address)
    assert (done.status, done.out) == (3, expected.out)
    assert done.err.count("line 11:") == 30 and len(submitted) > 20
