"""One ordered, lazy `map` over this process, local processes or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any, TypeVar

from .errors import NedardError

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_PER_WORKER = 2  # One runs while the next is on its way.
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    """Somewhere to run tasks. `submit(function, item)` gives a future; `None` runs them here."""

    workers: int = 1
    submit: Callable[..., Any] | None = None

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield `function(item)` for each item, in order, reading only a few items ahead.

        The function, items and results must pickle. Dask runs a task again if its worker dies,
        so a task returns its output and writes nothing.
        """
        if self.submit is None:
            yield from map(function, items)
            return
        pending: deque[Any] = deque()
        try:
            for item in items:
                pending.append(self.submit(function, item))
                if len(pending) >= TASKS_PER_WORKER * self.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def open_pool(workers: int, scheduler: str | None = None) -> AbstractContextManager[Pool]:
    """A pool of `workers` local processes, or of the workers of the Dask `scheduler`."""
    if workers < 1:
        raise NedardError(f"The number of workers must be at least 1, not {workers}.")
    if scheduler is not None:
        return _dask_pool(workers, scheduler)
    return nullcontext(Pool()) if workers == 1 else _process_pool(workers)


@contextmanager
def _process_pool(workers: int) -> Iterator[Pool]:
    context = multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(workers, context, initializer=_follow_parent)
    try:
        yield Pool(workers, executor.submit)
    except BrokenProcessPool as error:
        raise NedardError(
            "A worker process died, most likely killed for lack of memory. Run this again with "
            "fewer workers. In a script, start workers under `if __name__ == '__main__':`."
        ) from error
    finally:
        executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and exit when it is gone, even if it was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        wait([parent.sentinel])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _dask_pool(workers: int, scheduler: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise NedardError(
            f"Using the scheduler at '{scheduler}' needs Dask: pip install 'spacy_nedard[dask]'."
        ) from error
    client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    with client:
        try:
            yield Pool(
                max(workers, sum(client.nthreads().values())), partial(client.submit, pure=False)
            )
        except KilledWorker as error:
            raise NedardError("Dask workers kept dying on one task.") from error
