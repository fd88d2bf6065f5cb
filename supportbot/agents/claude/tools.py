"""The moves as tools. Each model gives both the schema that Claude sees and the check on what it sends."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from supportbot.config.base import unknown
from supportbot.config.flows import Flows, Target
from supportbot.config.values import problems_in
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import fingerprint

FINISH = "finish"
_LONGEST_NAME = 64


class Unfounded(Refused):
    """A proposal that is turned down before it becomes a move."""


class _Arguments(BaseModel):
    # A strict tool needs a closed object, and few optional parameters: these have none.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Tool(_Arguments):
    closing: ClassVar[int] = 0
    """Calls are played in their order, but those that speak or end the turn come last, by this rank."""


class StatedValue(_Arguments):
    field: str
    value: str = Field(description="A date as YYYY-MM-DD; a choice as it is listed.")
    quote: str = Field(description="The customer's exact words for it; empty if you inferred it.")


class LearnTool(Tool, StatedValue):
    """Records or corrects a fact for the task in hand."""


class ForgetTool(Tool):
    """Takes back a fact that is wrong, when the customer has given no other value for it."""

    field: str


class DeclineTool(Tool):
    """Records that the customer can't or won't give the field that was asked for."""


class LanguageTool(Tool):
    """Names the language that the customer writes in, when that is not the one under `language`."""

    name: str = Field(description="Its English name, such as Vietnamese or English.")


class AnswerTool(Tool):
    """Takes the message as the answer to the open yes-or-no question. A yes with a condition or a doubt is none.

    A yes to a change is for the engine alone to find. If such a confirmation is still open, call `proceed` and it asks
    again. Only in another language than English does it need your yes as well.
    """

    answer: Literal["yes", "no"]


class CancelTool(Tool):
    """Drops the task in hand, because the customer no longer wants it or it was misunderstood."""


class ProceedTool(Tool):
    """Lets the steps go on, when the message needs nothing else."""


class SayTool(Tool):
    """Tells the customer something, ahead of whatever your other calls lead to. It must not be a question."""

    closing = 1
    text: str


class SearchTool(Tool):
    """Searches the company's help articles, and returns the passages that fit best."""

    query: str = Field(description="The question in the customer's own words, translated if they are not English.")


class OpenTool(Tool):
    """Opens a value that was too large to show, and that came as a summary and a `ref`."""

    ref: str
    page: int = Field(description="From 1.")


class RunTool(Tool):
    """An action. Its arguments are checked as facts are, and not here."""

    model_config = ConfigDict(extra="allow")


class VerifyTool(Tool):
    """Takes the next step in verifying the customer: asking who they are, or mailing a code and asking for it."""

    closing = 2


class AskTool(Tool):
    """Asks the customer for a field, in the company's wording."""

    closing = 2
    field: str


class StartTool(Tool):
    """Takes up a request, and transfers the conversation if it is another agent's. A second one waits its turn."""

    closing = 3
    request: str = Field(description="As listed under Requests.")
    reason: str = Field(description="A few words for the log, without any of the customer's details.")
    facts: list[StatedValue] = Field(description="What the message gives for this request.")
    another: bool = Field(description="True if they mean another order, invoice or the like than the one so far.")


class EscalateTool(Tool):
    """Hands the conversation to a person: when they ask for one, or when no agent can help."""

    closing = 4
    reason: str = Field(description="What the person needs to know.")


_FOR_ALL: tuple[type[Tool], ...] = (
    LearnTool,
    ForgetTool,
    LanguageTool,
    AnswerTool,
    ProceedTool,
    SayTool,
    StartTool,
    EscalateTool,
)
_FOR_SPECIALISTS: tuple[type[Tool], ...] = (DeclineTool, CancelTool, AskTool, VerifyTool)


def tools_of(agent: str, flows: Flows) -> dict[str, type[Tool]]:
    specialist = flows.specialists.get(agent)
    moves = {
        tool.__name__.removesuffix("Tool").lower(): tool
        for tool in (*_FOR_ALL, *(_FOR_SPECIALISTS if specialist else ()))
    }
    moves |= {"search": SearchTool} if flows.passages else {}
    moves |= {"open": OpenTool} if specialist and (specialist.actions or specialist.consults) else {}
    return moves | {action_name(name): RunTool for name in (specialist.actions if specialist else ())}


def tools_of_service(name: str, flows: Flows) -> dict[str, type[Tool]]:
    """A service gets those of its specialist's lookups for which it has the inputs."""
    service, specialist = flows.service(name), flows.specialists[Target.parse(name).agent]
    usable = [
        key
        for key, action in specialist.actions.items()
        if action.read_only and not action.confirm and set(action.inputs) <= service.inputs.keys()
    ]
    return {"open": OpenTool, **{action_name(key): RunTool for key in usable}} if service.max_steps > 1 else {}


def action_name(action: str) -> str:
    return api_name(f"run_{action}")


def action_of(tool: str, agent: str, flows: Flows) -> str:
    return next(name for name in flows.specialists[agent].actions if action_name(name) == tool)


def consult_name(service: str) -> str:
    agent, _, name = service.partition(".")
    return api_name(f"consult_{agent}_{name}", unlike=service if "_" in agent else "")


def api_name(name: str, unlike: str = "") -> str:
    """The API takes up to 64 ASCII letters, digits, _ and -. A digest keeps apart the names that had to change."""
    ascii_name = re.sub(r"[^\w-]", "", unicodedata.normalize("NFKD", name), flags=re.ASCII)[:_LONGEST_NAME]
    return (
        name
        if ascii_name == name and not unlike
        else f"{ascii_name[: _LONGEST_NAME - 9]}_{fingerprint(name, unlike)[:8]}"
    )


def parse(call: Mapping[str, Any], tools: Mapping[str, type[Tool]]) -> Tool:
    if call["name"] not in tools:
        raise Unfounded(unknown("tool", call["name"], tools))
    try:
        return tools[call["name"]].model_validate(call["input"])
    except ValidationError as error:
        raise Unfounded(problems_in(error)) from None
