"""The JSON that the server takes and gives. The OpenAPI description is made from it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

from ..linking.explanation import Explanation
from ..linking.linker import Link

Span = tuple[StrictInt, StrictInt]


class TextRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # With a constraint on it, pydantic also refuses half of a surrogate pair.
    text: Annotated[str, Field(min_length=0, examples=["Steve Jobs founded Apple."])]
    spans: Annotated[
        list[Span] | None,
        Field(description="The mentions as [start, end], in code points. Default: find names."),
    ] = None


class LinkRequest(TextRequest):
    candidates: Annotated[
        StrictInt, Field(ge=0, description="How many ranked candidates each link carries.")
    ] = 0
    keep_nil: Annotated[
        StrictBool, Field(description="Also give the names that are found and stay NIL.")
    ] = False


class ExplainRequest(TextRequest):
    within: Annotated[
        Span | None, Field(description="Explain only the mentions inside this [start, end].")
    ] = None


class Links(BaseModel):
    ents: list[Link]


class Explanations(BaseModel):
    ents: list[Explanation]


class Refusal(BaseModel):
    detail: str
