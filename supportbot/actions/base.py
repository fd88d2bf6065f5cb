"""What the ways of calling share: a time limit, and requests filled in so that a value can't leave its place."""

import asyncio
import os
from collections.abc import Awaitable, Mapping
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import JsonValue

from supportbot.config.calls import ENV, Request
from supportbot.config.functions import IDEMPOTENCY_KEY
from supportbot.config.templates import Sandbox, TemplateFault, evaluate, render_in, shown
from supportbot.errors import Declined

_MARK = "\0"  # stands before each value from outside, until the URL has been checked


class CallFailed(Exception):
    """Its message says all that there is to say. The call may have had its effect."""


class NoEffect(CallFailed):
    """The call failed before it could change anything."""


class _Setting(str):
    """The value of an environment variable, which is the operator's and so is used as it is."""


async def within(seconds: float, work: Awaitable[object]) -> object:
    """Raises TimeoutError after `seconds`, whether or not the work can be stopped."""
    call = asyncio.ensure_future(work)
    try:
        # Not `asyncio.timeout`, which would wait for a coroutine that ignores its cancellation.
        await asyncio.wait([call], timeout=seconds)
        if not call.done() or call.cancelled():
            raise TimeoutError(f"no answer within {seconds:g} s")
        return call.result()
    finally:
        call.cancel()


class Filler:
    """Fills in a request's templates."""

    def __init__(self, request: Request, arguments: Mapping[str, Any], key: str) -> None:
        if unset := sorted(name for name in request.variables if not os.environ.get(name)):
            raise NoEffect(f"the environment variable {unset[0]} is not set")
        settings = {name: _Setting(os.environ[name].strip()) for name in request.variables}
        self._values = {**arguments, IDEMPOTENCY_KEY: key, ENV: settings}

    def url(self, template: str) -> str:
        marked = self._render(_sandbox("", _MARK), template)
        parts = urlsplit(marked)
        if _MARK in parts.netloc or parts.scheme not in ("http", "https"):
            raise NoEffect("the URL does not start with a fixed http or https address")
        # Percent-encoding leaves dots alone, and an empty or dotted segment would be another path.
        if any(_MARK in segment and not segment.replace(_MARK, "").strip(".") for segment in parts.path.split("/")):
            raise Declined
        return marked.replace(_MARK, "")

    def headers(self, templates: Mapping[str, str]) -> dict[str, str]:
        return {name: self.text(template) for name, template in templates.items()}

    def text(self, template: str) -> str:
        return self._render(_sandbox(" @:/+=", ""), template)

    def json(self, body: JsonValue) -> JsonValue:
        if isinstance(body, dict):
            return {key: self.json(inner) for key, inner in body.items()}
        if isinstance(body, list):
            return [self.json(inner) for inner in body]
        try:
            return evaluate(body, self._values) if isinstance(body, str) else body
        except TemplateFault as fault:
            raise NoEffect(str(fault)) from None

    def _render(self, sandbox: Sandbox, template: str) -> str:
        try:
            return render_in(sandbox, template, self._values)
        except TemplateFault as fault:
            raise NoEffect(str(fault)) from None


@cache
def _sandbox(safe: str, mark: str) -> Sandbox:
    def encoded(value: Any) -> str:
        return value if isinstance(value, _Setting) else mark + quote("" if value is None else shown(value), safe=safe)

    return Sandbox(finalize=encoded)
