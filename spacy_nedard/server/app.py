"""The routes."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ..about import __version__
from ..errors import NedardError
from ..ids import NIL
from ..linking.explanation import Explainer, spans_of
from ..linking.linker import Linker
from ..sources.lines import excerpt
from . import MAX_BYTES, limits
from .guard import Guard, refusal
from .messages import ExplainRequest, Explanations, LinkRequest, Links, Refusal
from .nif import Uris, annotate

STATIC = Path(__file__).parent / "static"
TURTLE = "application/x-turtle"
_TURTLE_CONTENT = {"content": {TURTLE: {"schema": {"type": "string"}}}}
# Naming "4XX" also keeps FastAPI from describing a 422, which this server never gives.
_REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "description": "400 for a malformed request, 413 for one that is too large.",
        "content": {"application/json": {"schema": Refusal.model_json_schema()}},
    }
}


def make_app(linker: Linker, max_bytes: int = MAX_BYTES, local_only: bool = True) -> FastAPI:
    """An ASGI application. With `local_only` it answers only under a loopback name."""
    app = FastAPI(
        title="nedard",
        version=__version__,
        description=f"Offsets count code points. A body may have up to {max_bytes:,} bytes.",
        docs_url=None,  # FastAPI's two pages load their scripts from a CDN.
        redoc_url=None,
        responses=_REFUSALS,
    )
    app.add_middleware(Guard, max_bytes=max_bytes, local_only=local_only)
    app.add_exception_handler(NedardError, lambda _, error: refusal(400, str(error)))
    app.exception_handler(RequestValidationError)(_malformed)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.post("/link")
    def link(request: LinkRequest) -> Links:
        """Link the given spans of a text, or the names found in it."""
        text, given = request.text, request.spans
        limits.check_lengths(given or ())
        spans = spans_of(linker.batch([text])) if given is None else given
        limits.check(
            len(spans) * max(request.candidates, 1),
            limits.MAX_RESULTS,
            "mentions times candidates",
            "Split the text, or ask for fewer candidates.",
        )
        links = linker.link(text, spans, candidates=request.candidates)
        keep_nil = request.keep_nil or given is not None
        return Links(ents=[link for link in links if keep_nil or link.kb_id != NIL])

    @app.post("/explain")
    def explain(request: ExplainRequest) -> Explanations:
        """Give the reasons for each link, and for each NIL."""
        limits.check_lengths(request.spans or ())
        limits.check(len(request.spans or ()), limits.MAX_RESULTS, "spans", "Split the text.")
        explainer = Explainer(linker, request.text, request.spans)
        low, high = request.within or (0, len(request.text))
        wanted = [i for i, (start, end) in enumerate(explainer.spans) if low <= start < end <= high]
        limits.check(len(wanted), limits.MAX_EXPLANATIONS, "explanations", "Narrow `within`.")
        return Explanations(ents=list(explainer.explain(wanted)))

    @app.post(
        "/nif",
        response_class=Response,
        responses={200: _TURTLE_CONTENT},
        openapi_extra={"requestBody": {"required": True, **_TURTLE_CONTENT}},
    )
    def nif(
        body: Annotated[bytes, Depends(_body)],
        uris: Annotated[Uris, Query(description="Whose URIs name the entities.")] = "wikidata",
    ) -> Response:
        """Annotate NIF in Turtle, for GERBIL and ELEVANT."""
        return Response(annotate(linker, body, uris), media_type=f"{TURTLE}; charset=utf-8")

    return app


async def _body(request: Request) -> bytes:
    """The body under any Content-Type, since ELEVANT sends none."""
    return await request.body()


def _malformed(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    if first["type"] == "json_invalid" or first["loc"] == ("body",):
        return refusal(
            400, 'Send a JSON object such as {"text": "..."}, with Content-Type: application/json.'
        )
    field = excerpt(".".join(map(str, first["loc"][1:])))
    return refusal(400, f"{field}: {first['msg']}. /openapi.json describes the request.")
