"""Runs the web application on a port."""

import errno
import logging
import socket
from collections.abc import Callable

import uvicorn

from ..errors import NedardError
from ..linking.linker import Linker
from .app import make_app
from .guard import is_loopback

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise NedardError(
                f"Port {port} is taken on {host}. Stop what uses it, or give another --port."
            ) from error
        raise NedardError(
            f"Cannot listen on {host!r}, port {port}: {error.strerror}. Check --host and --port."
        ) from error


def make_server(linker: Linker, listener: socket.socket, max_bytes: int) -> uvicorn.Server:
    """A server to run on `listener`, with the linker's code compiled before the first request."""
    linker.explain("Ready for Paris.", [(10, 15)])
    app = make_app(linker, max_bytes, local_only=is_loopback(listener.getsockname()[0]))
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))


def run(open_linker: Callable[[], Linker], host: str, port: int, max_bytes: int) -> None:
    """Serve until interrupted. The port is taken first, since the linker may be slow to open."""
    with listen(host, port) as listener:
        server = make_server(open_linker(), listener, max_bytes)
        address, port = listener.getsockname()[:2]
        if not is_loopback(address):
            logger.warning("Anyone who can reach this port can use it: there is no login or TLS.")
        address = f"[{address}]" if ":" in address else address
        logger.info("Serving on http://%s:%d/ (Ctrl+C stops it)", address, port)
        server.run([listener])
