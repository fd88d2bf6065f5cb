"""A customer's message and an error as JSON, the same through a pipe and over HTTP."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictStr, ValidationError, model_validator

from supportbot.errors import MessageRefused

MAX_JSON_BYTES = 200_000
TurnNumber = Annotated[int, Field(ge=0, lt=2**31)]
_CODES = {"text": "no_text", "id": "bad_id", "conversation": "bad_id", "customer": "bad_id"}


class Json(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class ChatMessage(Json):
    """As much of a message as the customer may decide."""

    text: StrictStr = Field(description="What the customer wrote.")
    id: str | None = Field(
        None, description="A message whose id was seen before runs nothing anew, and returns the turn that it had."
    )
    turns_seen: TurnNumber | None = Field(
        None, description="The number of the last turn shown. A yes never confirms a later one's question."
    )
    language: str | None = Field(
        None, description="The customer's language as far as you know it, such as vi. They can still switch."
    )


class Message(ChatMessage):
    conversation: str | None = Field(None, description="Over HTTP it can be left out, as the path names it.")
    customer: str | None = Field(
        None, description="A customer whom your application has signed in. They count as verified."
    )

    @model_validator(mode="before")
    @classmethod
    def _rejects_customer_id(cls, data: object) -> object:
        """Other unknown keys are harmless, but this one would silently leave a customer signed out."""
        if isinstance(data, dict) and "customer_id" in data and "customer" not in data:
            raise MessageRefused("bad_input", "Name a signed-in customer with 'customer', not 'customer_id'.")
        return data


class Read(Json):
    turn: TurnNumber = Field(description="The number of the last turn that the customer has seen.")


class Problem(Json):
    code: str = Field(description="For programs.")
    message: str = Field(description="For people. Its wording may change.")


class Failure(Json):
    error: Problem = Field(description="What went wrong.")


Shape = TypeVar("Shape", bound=Json)


def parse(shape: type[Shape], text: str | bytes) -> Shape:
    """Raises `MessageRefused`, in words that quote none of the text."""
    try:
        return shape.model_validate_json(text)
    except ValidationError as failure:
        mistake = failure.errors()[0]
        if not mistake["loc"]:
            raise MessageRefused("bad_json", "That is not a JSON object in UTF-8.") from None
        key = str(mistake["loc"][0])
        raise MessageRefused(_CODES.get(key, "bad_input"), f"'{key}': {mistake['msg']}.") from None
