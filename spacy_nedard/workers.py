"""One ordered, lazy `map` over this process, local processes or a Dask cluster."""

import asyncio
import multiprocessing
import os
import signal
import threading
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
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
        return _dask_pool(scheduler)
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
def _dask_pool(scheduler: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise NedardError(
            f"Using the scheduler at '{scheduler}' needs Dask: pip install 'spacy_nedard[dask]'."
        ) from error

    def submit(function: Callable[[Item], Result], item: Item) -> Any:
        # Scattered data would be lost with its worker, so the item travels in the task, where
        # `partial` keeps Dask from reading its tuples as tasks.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(partial(function, item), key=f"nedard-{uuid.uuid4().hex}")

    with ExitStack() as stack:
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            stack.enter_context(closing(client))
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, asyncio.TimeoutError) as error:
            raise NedardError(
                f"Found no Dask scheduler with workers at '{scheduler}' ({error}). Start "
                "`dask scheduler` and `dask worker ADDRESS`, and pass the address as tcp://HOST:PORT."
            ) from error
        try:
            yield Pool(max(1, sum(client.nthreads().values())), submit)
        except KilledWorker as error:
            raise NedardError(
                f"Workers of '{scheduler}' kept dying on one task. Give them more memory, and "
                "check that each has this version of spacy_nedard."
            ) from error
        except (CancelledError, asyncio.CancelledError) as error:
            raise NedardError(
                f"Lost the Dask scheduler at '{scheduler}'. Restart it and run this again."
            ) from error
