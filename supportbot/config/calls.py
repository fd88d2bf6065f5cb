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
    """Config for reaching another server, whose texts are templates that may use environment variables."""

    @property
    def templates(self) -> list[str]:
        return list(templates_in(self.model_dump(mode="json", exclude={"statuses"})))

    @property
    def variables(self) -> set[str]:
        """The environment variables that its templates use."""
        return {dotted or quoted for text in self.templates for dotted, quoted in _ENV_VALUE.findall(text)}

    @property
    def unset_variables(self) -> list[str]:
        return sorted(name for name in self.variables if not os.environ.get(name))


class Http(RemoteCall):
    url: Url
    """The address, as a template. Values other than `env.NAME` are percent-encoded."""
    method: Method | None = None
    """The HTTP method. By default it is GET for a read-only action with no `json`, and otherwise POST."""
    headers: dict[str, Text] = {}
    """The request's headers, as templates, such as `Authorization: "Bearer {{ env.TOKEN }}"`."""
    body: Body = Field(None, alias="json")
    """The JSON body, whose texts are templates."""
    statuses: dict[Annotated[int, Field(ge=100, le=599)], str] = {}
    """What a status code means: `done`, `failed`, `unknown`, or a sentence that tells the customer why not."""


class Mcp(RemoteCall):
    tool: str
    """The name of the tool."""
    command: Annotated[tuple[Text, ...], OneOrMore] = ()
    """The program that starts the server, and its arguments, as a list. It runs in the flows folder."""
    url: Url | None = None
    """The address of a server that is running already. Give either this or `command`."""
    env: dict[str, Text] = {}
    """Environment variables for `command`, which otherwise gets only basic ones such as PATH."""
    headers: dict[str, Text] = {}
    """The HTTP headers to send to `url`, as templates."""
    arguments: Annotated[dict[str, JsonValue], AfterValidator(_all_checked)] | None = None
    """The tool's arguments, as templates. By default they are the action's inputs, under their own names."""

    @model_validator(mode="after")
    def _has_one_server(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("an MCP action needs either command or url")
        if any(names_in(text) - {ENV} for text in (*self.command, *self.env.values())):
            raise ValueError("only env values may stand in command and env; pass any other under arguments")
        return self


class Call(ConfigModel):
    python: str | None = None
    """The function to call: `file.py:function` for a file in the flows folder, or `package.module:function`."""
    http: Http | None = None
    """The HTTP request to make. Give exactly one of `python`, `http` and `mcp`."""
    mcp: Mcp | None = None
    """The tool of an MCP server to call."""
    timeout: PositiveFloat | None = None
    """The seconds that the call may take. By default, `limits.action_seconds`."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(way is not None for way in (self.python, self.http, self.mcp)) != 1:
            raise ValueError("an action needs exactly one of python, http and mcp")
        return self
