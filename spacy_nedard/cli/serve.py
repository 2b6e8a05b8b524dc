"""`nedard serve`."""

from functools import partial
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from ..errors import NedardError
from ..server import MAX_BYTES
from .options import EntitiesOption, IndexOption, MethodOption, ThresholdOption, open_linker


def serve(
    index: IndexOption = "starter",
    method: MethodOption = "hybrid",
    threshold: ThresholdOption = None,
    entities: EntitiesOption = None,
    host: Annotated[
        str, Option(help="The address to listen on. 0.0.0.0 opens the server to the network.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    max_bytes: Annotated[int, Option(min=1, help="The largest request body.")] = MAX_BYTES,
) -> None:
    """Serve a page, a JSON API and a NIF endpoint."""
    if missing := [name for name in ("fastapi", "uvicorn") if not find_spec(name)]:
        raise NedardError(
            f"The server needs {' and '.join(missing)}. Install the `server` extra: "
            "run pip install '.[server]' in spacy_nedard's source folder."
        )
    from ..server.running import run

    run(partial(open_linker, index, method, threshold, entities), host, port, max_bytes)
