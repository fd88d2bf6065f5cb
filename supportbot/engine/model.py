"""Calls Claude within the bot's limits. Whatever goes wrong comes back as a reason, never as an exception."""

import asyncio
import logging
import os
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, get_args

from pydantic import BaseModel, ConfigDict, JsonValue, model_validator

from supportbot.config.base import unknown
from supportbot.config.settings import Claude
from supportbot.conversation.events import Mode, ModelCall, ModelCalled
from supportbot.conversation.state import fingerprint
from supportbot.errors import SupportbotError

if TYPE_CHECKING:
    import anthropic

TRIES = 3
FIRST_PAUSE_SECONDS = 0.5
REST_AFTER_OUTAGE_SECONDS = 20
REST_AFTER_BAD_SETUP_SECONDS = 900

_USABLE = ("end_turn", "tool_use", "stop_sequence", "pause_turn")
_UNUSABLE = {
    "max_tokens": "the reply was cut off; raise claude.max_tokens",
    "refusal": "the model declined to answer",
    "model_context_window_exceeded": "the request is too large for the model",
    "schema_enforcement_failed": "the reply did not fit its schema",
}
_BAD_SETUP = {
    401: "the API key was refused; check ANTHROPIC_API_KEY",
    402: "the account has no credit",
    403: "the API key may not use this model",
    404: "there is no such model; check its name in the flows, and ANTHROPIC_BASE_URL",
}

log = logging.getLogger(__name__)


def api_key() -> str:
    """Only this variable counts, so that a profile left on a machine never turns paid calls on."""
    return os.environ.get("ANTHROPIC_API_KEY", "").strip()


def checked_mode(mode: Mode | None) -> Mode:
    if mode is not None and mode not in get_args(Mode):
        raise SupportbotError(unknown("mode", mode, get_args(Mode)))
    if mode not in (None, "local") and not api_key():
        raise SupportbotError(f"The {mode} mode needs ANTHROPIC_API_KEY. Set it, or use the local mode.")
    return mode or ("hybrid" if api_key() else "local")


class _Usage(BaseModel):
    model_config = ConfigDict(defer_build=True)

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class _Reply(BaseModel):
    """The SDK does not validate what it receives, and a proxy may send anything."""

    model_config = ConfigDict(defer_build=True)

    content: list[dict[str, JsonValue]]
    stop_reason: str
    usage: _Usage

    @model_validator(mode="after")
    def _blocks_are_whole(self) -> "_Reply":
        needed = {"text": ["text"], "tool_use": ["id", "name"]}
        for block in self.content:
            if not all(isinstance(block.get(key), str) for key in ["type", *needed.get(str(block.get("type")), [])]):
                raise ValueError("a block is incomplete")
            if block["type"] == "tool_use":
                block.setdefault("input", None)
        has_calls = any(block["type"] == "tool_use" for block in self.content)
        if self.stop_reason in _USABLE and has_calls != (self.stop_reason == "tool_use"):
            raise ValueError("the stop reason and the tool calls disagree")
        return self


class _Failed(Exception):
    def __init__(self, reason: str, rest_seconds: float = 0) -> None:
        super().__init__(reason)
        self.rest_seconds = rest_seconds


class Model:
    def __init__(self, settings: Claude) -> None:
        self.settings, self._api_key = settings, api_key()
        self._client: asyncio.Future[anthropic.AsyncAnthropic] | None = None
        self._places = asyncio.Semaphore(settings.calls_at_once)
        self._starts: deque[float] = deque(maxlen=settings.calls_per_minute)
        self._resting: dict[str, tuple[float, str]] = {}

    def why_resting(self, model: str) -> str | None:
        """A model that has just failed for good is left alone for a while, instead of failing every turn slowly."""
        until, reason = self._resting.get(model, (0, ""))
        return reason if time.monotonic() < until else None

    async def ask(self, agent: str, request: dict[str, Any], seconds_left: float) -> ModelCalled:
        model = request["model"]
        started, reply, error = time.monotonic(), None, None
        try:
            client = await self._connect()
            started = time.monotonic()
            reply = await self._within(seconds_left, client, request)
            if reply.stop_reason not in _USABLE:
                raise _Failed(_UNUSABLE.get(reply.stop_reason, f"the reply stopped for '{reply.stop_reason}'"))
        except _Failed as failure:
            error = str(failure)
            if self._resting.get(model, (0, ""))[1] != error:
                log.warning("Claude (%s) gave no answer, so the local agent carries on: %s.", model, error)
            if failure.rest_seconds:
                self._resting[model] = (time.monotonic() + failure.rest_seconds, error)
        else:
            self._resting.pop(model, None)
        call = self._account(agent, model, reply.usage if reply else _Usage(), time.monotonic() - started, error)
        content = reply.content if reply and not error else []
        return ModelCalled(
            call=call, request=fingerprint(request), stop_reason=reply and reply.stop_reason, content=content
        )

    async def aclose(self) -> None:
        if self._client:
            with suppress(_Failed):
                await (await self._client).close()

    async def _connect(self) -> "anthropic.AsyncAnthropic":
        def make() -> "anthropic.AsyncAnthropic":
            import anthropic  # takes seconds, hence the thread

            # Retries are made here, since the SDK would wait as long as any Retry-After says.
            try:
                return anthropic.AsyncAnthropic(
                    api_key=self._api_key, timeout=self.settings.call_seconds, max_retries=0, open_telemetry=False
                )
            except Exception as error:  # its words could quote a proxy's password
                reason = f"the SDK can't start ({type(error).__name__}); check ANTHROPIC_BASE_URL and any proxy"
                raise _Failed(reason, REST_AFTER_BAD_SETUP_SECONDS) from None

        self._client = self._client or asyncio.ensure_future(asyncio.to_thread(make))
        return await asyncio.shield(self._client)

    async def _within(self, seconds: float, client: "anthropic.AsyncAnthropic", request: dict[str, Any]) -> _Reply:
        import anthropic

        deadline = time.monotonic() + seconds
        for attempt in range(TRIES):
            pause = FIRST_PAUSE_SECONDS * 2**attempt
            try:
                async with asyncio.timeout(deadline - time.monotonic()):
                    return await self._once(client, request, deadline)
            except TimeoutError:
                raise _Failed("the turn ran out of time") from None
            except anthropic.APIConnectionError as error:
                reason = "it timed out" if isinstance(error, anthropic.APITimeoutError) else "it can't be reached"
            except anthropic.APIStatusError as error:
                status = error.status_code
                if status in _BAD_SETUP:
                    raise _Failed(_BAD_SETUP[status], REST_AFTER_BAD_SETUP_SECONDS) from None
                reason = f"the API answered {status} ({str(error.api_message or error.type)[:200]})"
                if status < 500 and status not in (408, 409, 429):
                    raise _Failed(reason) from None
                pause = _retry_after(error.response.headers.get("retry-after"), pause)
            except (anthropic.AnthropicError, ValueError):
                raise _Failed("the answer is not one of the Messages API; check ANTHROPIC_BASE_URL") from None
            if attempt == TRIES - 1 or time.monotonic() + pause >= deadline:
                break
            await asyncio.sleep(pause)
        raise _Failed(reason, REST_AFTER_OUTAGE_SECONDS)

    async def _once(self, client: "anthropic.AsyncAnthropic", request: dict[str, Any], deadline: float) -> _Reply:
        now = time.monotonic()
        start = max(now, self._starts[0] + 60) if len(self._starts) == self._starts.maxlen else now
        if start > deadline:
            raise _Failed(f"the limit of {self._starts.maxlen} calls a minute is reached")
        self._starts.append(start)
        await asyncio.sleep(start - now)
        async with self._places:
            response = await client.messages.with_raw_response.create(**request)
            return _Reply.model_validate_json(await response.read())

    def _account(self, agent: str, model: str, usage: _Usage, seconds: float, error: str | None) -> ModelCall:
        fresh, output = usage.input_tokens or 0, usage.output_tokens or 0
        read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
        cost = None
        if price := self.settings.price_of(model):
            read_price = price.input / 10 if price.cache_read is None else price.cache_read
            write_price = price.input * 1.25 if price.cache_write is None else price.cache_write
            cost = (fresh * price.input + read * read_price + written * write_price + output * price.output) / 1e6
        return ModelCall(
            agent=agent,
            model=model,
            input_tokens=fresh + read + written,
            cached_tokens=read,
            output_tokens=output,
            seconds=round(seconds, 3),
            cost=cost,
            error=error,
        )


def _retry_after(header: str | None, default: float) -> float:
    try:
        return max(float(header or default), 0)
    except ValueError:
        return default
