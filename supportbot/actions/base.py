"""What Python, HTTP and MCP calls share: their failures, a time limit, and the safe filling in of templates."""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from pydantic import JsonValue

from supportbot.config.calls import ENV, RemoteCall
from supportbot.config.functions import IDEMPOTENCY_KEY
from supportbot.config.templates import Sandbox, TemplateFault, evaluate, render_in, shown
from supportbot.errors import Declined
from supportbot.system.retrying import RetryableFailure

MAX_RESULT_BYTES = 1_000_000
T = TypeVar("T")
_MARK = "\0"  # This stands before each untrusted value in a URL, until the URL has been checked.


class CallFailed(RetryableFailure):
    """The call may have had its effect. `summary` is safe to log, as it holds nothing that the other side sent."""

    def __init__(
        self, summary: str, said: str = "", *, is_lasting: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(f"{summary}: {said}" if said else summary, is_lasting=is_lasting, retry_after=retry_after)
        self.summary = summary


class NoEffect(CallFailed):
    """The call failed before it could change anything."""


class _EnvironmentValue(str):
    """The value of an environment variable. The operator set it, so it is not percent-encoded."""


class TimeLimit:
    """A call's deadline, which also records whether the request was sent. Once time is up, it can't be sent."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self._settled: dict[str, bool] = {}  # `setdefault` is atomic, so the first of two threads wins.

    def before_sending(self) -> None:
        if not self._settled.setdefault("is_sent", True):
            raise NoEffect("the time ran out")

    def was_sent(self) -> bool:
        return self._settled.setdefault("is_sent", False)

    async def wait_for(self, work: Awaitable[T]) -> T:
        """Returns or raises by the deadline, whether or not the work can be stopped."""
        call = asyncio.ensure_future(work)
        try:
            # Not `asyncio.timeout`, which would wait for a coroutine that ignores its cancellation.
            await asyncio.wait([call], timeout=self.seconds)
            if call.done() and not call.cancelled():
                return call.result()
            if self.was_sent():
                raise CallFailed(f"no answer within {self.seconds:g} s")
            raise NoEffect(f"no connection within {self.seconds:g} s")
        finally:
            self.was_sent()
            call.cancel()


def in_own_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Uses a daemon thread, since work that hangs, if only on DNS, would use up a pool and block the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except StopIteration as error:  # A future can't carry one.
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


class TemplateFiller:
    """Fills in a request's templates, encoding each value so that it can't alter the rest of the request."""

    def __init__(self, request: RemoteCall, arguments: Mapping[str, Any], key: str) -> None:
        if unset := request.unset_variables:
            raise NoEffect(f"the environment variable {unset[0]} is not set", is_lasting=True)
        settings = {name: _EnvironmentValue(os.environ[name].strip()) for name in request.variables}
        self._values = {**arguments, IDEMPOTENCY_KEY: key, ENV: settings}

    def url(self, template: str) -> str:
        marked = self._render(_sandbox("", _MARK), template)
        parts = urlsplit(marked)
        if _MARK in parts.netloc or parts.scheme not in ("http", "https"):
            raise NoEffect("the URL does not start with a fixed http or https address", is_lasting=True)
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
            raise NoEffect("a mistake in the request", str(fault), is_lasting=True) from None

    def _render(self, sandbox: Sandbox, template: str) -> str:
        try:
            return render_in(sandbox, template, self._values)
        except TemplateFault as fault:
            raise NoEffect("a mistake in the request", str(fault), is_lasting=True) from None


@cache
def _sandbox(safe: str, mark: str) -> Sandbox:
    def encoded(value: Any) -> str:
        if isinstance(value, _EnvironmentValue):
            return value
        return mark + quote("" if value is None else shown(value), safe=safe)

    return Sandbox(finalize=encoded)
