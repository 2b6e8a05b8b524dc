"""What every request passes first: the check of where it comes from and of its size."""

from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def refusal(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """With `local_only`, other sites cannot use the server through a browser on this machine."""

    def __init__(self, app: ASGIApp, max_bytes: int, local_only: bool) -> None:
        self.app, self.max_bytes, self.local_only = app, max_bytes, local_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request, answer = Request(scope, receive), self.app
        try:
            body = await self._read(request)
        except ClientDisconnect:
            return
        if self.local_only and not _is_local(request.headers):
            answer = refusal(
                400, "This server is local. Call it as localhost, not from another site."
            )
        elif body is None:
            answer = refusal(
                413,
                f"The body is over the limit of {self.max_bytes:,} bytes. "
                "Split the text, or start the server with a higher --max-bytes.",
            )
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await answer(scope, replay, send_with_headers)

    async def _read(self, request: Request) -> bytes | None:
        """The body, or None as soon as it is known to be too large."""
        stated = request.headers.get("content-length", "")
        if stated.isdecimal() and int(stated) > self.max_bytes:
            return None
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self.max_bytes:
                return None
        return bytes(body)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    origin = headers.get("origin", host).rpartition("://")[2]
    return is_loopback(_host_name(host)) and is_loopback(_host_name(origin))


def _host_name(header: str) -> str:
    """A Host header without its port, and an IPv6 address without its brackets."""
    name, colon, port = header.rpartition(":")
    return (name if colon and port.isdecimal() else header).removeprefix("[").removesuffix("]")
