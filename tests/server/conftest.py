import threading
from contextlib import contextmanager

import httpx
import pytest

from spacy_nedard.linking.linker import Linker
from spacy_nedard.server import MAX_BYTES
from spacy_nedard.server.running import listen, make_server


@contextmanager
def serving(linker):
    with listen("127.0.0.1", 0) as listener:
        server = make_server(linker, listener, MAX_BYTES)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def served_linker(starter_index):
    linker = Linker(starter_index)
    linker.add_entity(
        "own/<b>1</b>",
        "<img src=x>Ltd",
        "<script>document.title = 'ran'</script>",
        aliases=["Zorblat"],
        url="javascript:document.title='ran'",
    )
    linker.add_entity("own-2", "Quuxly", url="https://example.org/quuxly")
    linker.pin("Zorblat", "own/<b>1</b>")
    linker.pin("Quuxly", "own-2")
    return linker


@pytest.fixture(scope="session")
def address(served_linker):
    """Of a real server on a free loopback port."""
    with serving(served_linker) as address:
        yield address


@pytest.fixture(scope="session")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client
