"""Calls Claude within the bot's limits. Whatever goes wrong comes back as a reason, never as an exception."""

import asyncio
import logging
import os
import time
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast, get_args

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError, model_validator

from supportbot.config.base import unknown
from supportbot.config.settings import Claude
from supportbot.conversation.events import Mode, ModelCall, ModelCalled
from supportbot.conversation.state import fingerprint
from supportbot.errors import SupportbotError
from supportbot.system.retrying import RetryableFailure, retried, seconds_in

if TYPE_CHECKING:
    import anthropic

TRIES = 3
REST_AFTER_OUTAGE_SECONDS = 20
REST_AFTER_BAD_SETUP_SECONDS = 900

_USABLE_STOP_REASONS = ("end_turn", "tool_use", "stop_sequence", "pause_turn")
_UNUSABLE_STOP_REASONS = {
    "max_tokens": "the reply was cut off; raise claude.max_tokens",
    "refusal": "the model declined to answer",
    "model_context_window_exceeded": "the request is too large for the model",
    "schema_enforcement_failed": "the reply did not fit its schema",
}
_BAD_SETUP = {
    401: "the API key was refused",
    402: "the account has no credit",
    403: "the API key may not do this",
    404: "there is no such model, or the base URL is wrong",
}
_CLIENTS = {
    "anthropic": "AsyncAnthropic",
    "bedrock": "AsyncAnthropicBedrock",
    "bedrock_mantle": "AsyncAnthropicBedrockMantle",
    "vertex": "AsyncAnthropicVertex",
    "foundry": "AsyncAnthropicFoundry",
}

log = logging.getLogger(__name__)


def api_key() -> str:
    return os.environ.get("ANTHROPIC_API_KEY", "").strip()


def is_set_up(settings: Claude) -> bool:
    """Only the variable or a named provider counts, so that a profile left on a machine never turns paid calls on."""
    return bool(api_key()) or settings.provider != "anthropic"


def checked_mode(mode: Mode | None, settings: Claude) -> Mode:
    if mode is not None and mode not in get_args(Mode):
        raise SupportbotError(unknown("mode", mode, get_args(Mode)))
    if mode not in (None, "local") and not is_set_up(settings):
        raise SupportbotError(f"The {mode} mode needs ANTHROPIC_API_KEY. Set it, or use the local mode.")
    return mode or ("hybrid" if is_set_up(settings) else "local")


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
        if self.stop_reason in _USABLE_STOP_REASONS and has_calls != (self.stop_reason == "tool_use"):
            raise ValueError("the stop reason and the tool calls disagree")
        return self


class _Failed(RetryableFailure):
    """A call gave no usable reply. The model is then not called for `rest_seconds`."""

    def __init__(
        self, reason: str, rest_seconds: float = 0, *, is_lasting: bool = True, retry_after: float | None = None
    ) -> None:
        super().__init__(reason, is_lasting=is_lasting, retry_after=retry_after)
        self.rest_seconds = rest_seconds
        self.summary = reason


class ClaudeClient:
    def __init__(self, settings: Claude) -> None:
        self.settings, self._api_key = settings, api_key()
        self._client: asyncio.Future[anthropic.AsyncAnthropic] | None = None
        self._call_slots = asyncio.Semaphore(settings.calls_at_once)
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
            deadline = started + seconds_left
            reply = await retried(lambda: self._try(client, request, deadline), TRIES, deadline)
            if reply.stop_reason not in _USABLE_STOP_REASONS:
                otherwise = f"the reply stopped for '{reply.stop_reason}'"
                raise _Failed(_UNUSABLE_STOP_REASONS.get(reply.stop_reason, otherwise))
        except _Failed as failure:
            error = str(failure)
            if self._resting.get(model, (0, ""))[1] != error:
                log.warning("Claude (%s) gave no answer, so the local agent carries on: %s.", model, failure)
            if failure.rest_seconds:
                self._resting[model] = (time.monotonic() + failure.rest_seconds, error)
        else:
            self._resting.pop(model, None)
        call = self._priced_call(agent, model, reply.usage if reply else _Usage(), time.monotonic() - started, error)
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
            import anthropic  # The import takes seconds, which is why this runs in a thread.

            # Retries are made here, since the SDK would wait as long as any Retry-After says.
            settings, options = self.settings, dict[str, Any](max_retries=0, open_telemetry=False)
            options |= {"api_key": self._api_key} if settings.provider == "anthropic" else {}
            try:
                client = getattr(anthropic, _CLIENTS[settings.provider])(timeout=settings.call_seconds, **options)
            except Exception as error:
                raise self._cannot_start(error) from None
            return cast(anthropic.AsyncAnthropic, client)

        self._client = self._client or asyncio.ensure_future(asyncio.to_thread(make))
        return await asyncio.shield(self._client)

    def _cannot_start(self, error: Exception) -> _Failed:
        """Names only the error's type, since its message could quote a proxy's password."""
        provider = self.settings.provider
        advice = f"what {provider} needs, as docs/claude.md lists it"
        advice = "ANTHROPIC_BASE_URL and any proxy" if provider == "anthropic" else advice
        return _Failed(f"the SDK can't start ({type(error).__name__}); check {advice}", REST_AFTER_BAD_SETUP_SECONDS)

    async def _try(self, client: "anthropic.AsyncAnthropic", request: dict[str, Any], deadline: float) -> _Reply:
        import anthropic

        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                return await self._once(client, request, deadline)
        except TimeoutError:
            raise _Failed("the turn ran out of time") from None
        except anthropic.APIConnectionError as error:
            reason = "it timed out" if isinstance(error, anthropic.APITimeoutError) else "it can't be reached"
            raise _Failed(reason, REST_AFTER_OUTAGE_SECONDS, is_lasting=False) from None
        except anthropic.APIStatusError as error:
            raise _failure_for(error) from None
        except ValidationError:
            raise _Failed("the answer is not one of the Messages API; check the base URL") from None
        except _Failed:
            raise
        except Exception as error:  # A cloud's client looks for its credentials only now.
            raise self._cannot_start(error) from None

    async def _once(self, client: "anthropic.AsyncAnthropic", request: dict[str, Any], deadline: float) -> _Reply:
        now = time.monotonic()
        start = max(now, self._starts[0] + 60) if len(self._starts) == self._starts.maxlen else now
        if start > deadline:
            raise _Failed(f"the limit of {self._starts.maxlen} calls a minute is reached")
        self._starts.append(start)
        await asyncio.sleep(start - now)
        async with self._call_slots:
            workspace: dict[str, Any] = {"workspace_id": it} if (it := self.settings.workspace_id) else {}
            response = await client.messages.with_raw_response.create(**request, **workspace)
            return _Reply.model_validate_json(await response.read())

    def _priced_call(self, agent: str, model: str, usage: _Usage, seconds: float, error: str | None) -> ModelCall:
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


def _failure_for(error: "anthropic.APIStatusError") -> _Failed:
    status, words = error.status_code, str(error.api_message or error.type or "no message")[:300]
    if "spend_limit" in (error.error_code or ""):
        return _Failed(f"a spend limit is reached ({words})", REST_AFTER_BAD_SETUP_SECONDS)
    reason, headers = _BAD_SETUP.get(status, f"the API answered {status}") + f" ({words})", error.response.headers
    is_temporary = status >= 500 or status in (408, 409, 429)
    if {"true": True, "false": False}.get(headers.get("x-should-retry", ""), is_temporary):
        asked = seconds_in(headers.get("retry-after"))
        return _Failed(reason, REST_AFTER_OUTAGE_SECONDS, is_lasting=False, retry_after=asked)
    return _Failed(
        reason, REST_AFTER_BAD_SETUP_SECONDS if status in _BAD_SETUP else REST_AFTER_OUTAGE_SECONDS * is_temporary
    )
