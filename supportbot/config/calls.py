"""The ways to reach a company's systems: a Python function, an HTTP request or a tool of an MCP server."""

import os
import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, PositiveFloat, model_validator

from supportbot.config.base import ConfigModel, OneOrMore
from supportbot.config.syntax import names_in
from supportbot.config.templates import syntax_checked

ENV = "env"
_ENV_VALUE = re.compile(rf"\b{ENV}(?:\.(\w+)|\[['\"](\w+)['\"]\])")


def templates_in(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from templates_in(inner)


def _all_checked(value: JsonValue) -> JsonValue:
    for template in templates_in(value):
        syntax_checked(template)
    return value


def _check_url(url: str) -> str:
    if not re.match(r"https?://|\{\{", url, re.IGNORECASE):
        raise ValueError(f"'{url}' is no web address; start it with https://")
    origin = re.sub(r"^https?://", "", url, flags=re.IGNORECASE)
    for part in re.findall(r"\{\{.*?\}\}|[/?]", origin):
        if part in "/?":
            break
        if names_in(part) - {ENV}:
            raise ValueError("only env values may stand in a URL's host; put a / before any other value")
    return url


Text = Annotated[str, AfterValidator(syntax_checked)]
Url = Annotated[Text, AfterValidator(_check_url)]
Body = Annotated[JsonValue, AfterValidator(_all_checked)]
Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda method: str(method).upper())
]


class RemoteCall(ConfigModel):
    @property
    def templates(self) -> list[str]:
        return list(templates_in(self.model_dump(mode="json", exclude={"statuses"})))

    @property
    def variables(self) -> set[str]:
        """The environment variables that it uses."""
        return {dotted or quoted for text in self.templates for dotted, quoted in _ENV_VALUE.findall(text)}

    @property
    def unset_variables(self) -> list[str]:
        return sorted(name for name in self.variables if not os.environ.get(name))


class Http(RemoteCall):
    url: Url
    """A template. Values other than `env.NAME` are percent-encoded."""
    method: Method | None = None
    """By default GET for a read-only action with no `json`, and otherwise POST."""
    headers: dict[str, Text] = {}
    """Templates, such as `Authorization: "Bearer {{ env.TOKEN }}"`."""
    body: Body = Field(None, alias="json")
    """The JSON body, whose texts are templates."""
    statuses: dict[Annotated[int, Field(ge=100, le=599)], str] = {}
    """By status code: `done`, `failed`, `unknown`, or a text that declines and tells the customer why."""


class Mcp(RemoteCall):
    tool: str
    """The name of the tool."""
    command: Annotated[tuple[Text, ...], OneOrMore] = ()
    """The program that is the server and its arguments, as a list. It runs in the flows folder."""
    url: Url | None = None
    """In place of `command`: the address of a server that is running."""
    env: dict[str, Text] = {}
    """Variables for the `command`, which otherwise gets only basic ones such as PATH."""
    headers: dict[str, Text] = {}
    """For the `url`."""
    arguments: Annotated[dict[str, JsonValue], AfterValidator(_all_checked)] | None = None
    """Templates. By default the action's inputs, under their own names."""

    @model_validator(mode="after")
    def _has_one_server(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("an MCP action needs either command or url")
        if any(names_in(text) - {ENV} for text in (*self.command, *self.env.values())):
            raise ValueError("only env values may stand in command and env; pass any other under arguments")
        return self


class Call(ConfigModel):
    python: str | None = None
    """`file.py:function` for a file in the flows folder, or `package.module:function`."""
    http: Http | None = None
    """In place of `python`: a request."""
    mcp: Mcp | None = None
    """In place of `python`: a tool of an MCP server."""
    timeout: PositiveFloat | None = None
    """Seconds, in place of `limits.action_seconds`."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(way is not None for way in (self.python, self.http, self.mcp)) != 1:
            raise ValueError("an action needs exactly one of python, http and mcp")
        return self
