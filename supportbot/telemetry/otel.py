"""Spans by the GenAI conventions, and metrics. They hold names from the flows, codes and counts, and never a value."""

import asyncio
import time
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from opentelemetry.metrics import Meter
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer
from pydantic import JsonValue

from supportbot.config.flows import Flows
from supportbot.conversation import events as e
from supportbot.conversation.handoff import Handoff
from supportbot.conversation.state import State, fingerprint
from supportbot.engine.observer import Observer
from supportbot.engine.outside import Outside
from supportbot.errors import StoreError
from supportbot.store import Store

WATCH_SECONDS = 5
_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60]
_PROVIDERS = {"bedrock": "aws.bedrock", "bedrock_mantle": "aws.bedrock", "vertex": "gcp.vertex_ai"}


class OtelObserver(Observer):
    def __init__(self, tracer: Tracer, meter: Meter) -> None:
        self._tracer = tracer
        self._turns = meter.create_counter("supportbot.turns", "{turn}")
        self._seconds = meter.create_histogram(
            "supportbot.turn.duration", "s", explicit_bucket_boundaries_advisory=_BUCKETS
        )
        self._escalations = meter.create_counter("supportbot.escalations", "{escalation}")
        self._ages = {name: meter.create_gauge(f"supportbot.{name}.age", "s") for name in ("inbox", "queue", "outbox")}
        self.actions = meter.create_counter("supportbot.actions", "{run}")
        self.cost = meter.create_counter("supportbot.model.cost", "USD")
        self.tokens = meter.create_histogram("gen_ai.client.token.usage", "{token}")

    def around(self, outside: Outside, flows: Flows) -> Outside:
        return TracedOutside(outside, self, flows.settings.claude.provider)

    @contextmanager
    def turn(self, state: State) -> Iterator[list[e.Event]]:
        events, began = list[e.Event](), time.monotonic()
        # A host may name its conversations after its customers, so the id goes out as a hash.
        details = {"gen_ai.agent.name": state.owner, "gen_ai.conversation.id": fingerprint(state.conversation)}
        with self.span("invoke_agent", state.owner, details) as span:
            yield events
            ended = events[-1]
            assert isinstance(ended, e.TurnEnded)
            opened_by = "staff" if isinstance(events[0], e.StaffActed) else "customer"
            labels = {"supportbot.owner": ended.owner, "supportbot.opened_by": opened_by}
            span.set_attributes({**labels, "supportbot.turn": ended.number, "supportbot.intent": ended.intent or ""})
            for event in events:
                if isinstance(event, e.HandedOff):
                    self._record_handoff(event.handoff)
        self._turns.add(1, labels)
        self._seconds.record(time.monotonic() - began, labels)

    @contextmanager
    def span(
        self, operation: str, name: str, details: Mapping[str, str], kind: SpanKind = SpanKind.INTERNAL
    ) -> Iterator[Span]:
        """An exception's words may quote anything, so only its type is recorded."""
        with self._tracer.start_as_current_span(
            f"{operation} {name}",
            kind=kind,
            attributes={"gen_ai.operation.name": operation, **details},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield span
            except Exception as error:
                _mark_failed(span, type(error).__name__)
                raise

    async def watch(self, store: Store) -> None:
        while True:
            with suppress(StoreError):
                for name, since in (await store.waiting_since()).items():
                    self._ages[name].set(max((datetime.now(UTC) - since).total_seconds(), 0) if since else 0)
            await asyncio.sleep(WATCH_SECONDS)

    def _record_handoff(self, handoff: Handoff) -> None:
        receiver = "unknown" if handoff.status == "refused" else handoff.receiver  # A model may have invented the name.
        details = {"kind": handoff.kind, "status": handoff.status, "sender": handoff.sender, "receiver": receiver}
        details |= {"code": handoff.code} if handoff.code else {}
        attributes = {f"supportbot.handoff.{name}": value for name, value in details.items()}
        began = time.time_ns() - int(handoff.seconds * 1e9)
        self._tracer.start_span(f"handoff {receiver}", attributes=attributes, start_time=began).end()
        if handoff.kind == "escalation":
            self._escalations.add(1, {"supportbot.handoff.code": str(handoff.code)})


class TracedOutside:
    """Wraps an `Outside`, and records a span for each action, model call and identity check."""

    def __init__(self, outside: Outside, observer: OtelObserver, provider: str) -> None:
        self._outside, self._observer, self._provider = outside, observer, _PROVIDERS.get(provider, "anthropic")

    async def act(
        self, started: e.ActionStarted, state: State, secrets: Mapping[str, JsonValue], in_doubt: bool
    ) -> e.ActionFinished:
        tool = {"gen_ai.tool.name": started.name, "gen_ai.agent.name": started.agent}
        with self._observer.span("execute_tool", started.name, tool) as span:
            finished = await self._outside.act(started, state, secrets, in_doubt)
            outcome = {"supportbot.action.status": "declined" if finished.declined else finished.status}
            span.set_attributes({**outcome, "supportbot.action.writes": started.writes})
            if finished.error:
                _mark_failed(span, finished.status)
        self._observer.actions.add(1, tool | outcome)
        return finished

    async def ask_model(self, state: State, request: dict[str, Any], seconds_left: float) -> e.ModelCalled:
        model = {"gen_ai.provider.name": self._provider, "gen_ai.request.model": request["model"]}
        with self._observer.span("chat", request["model"], model, SpanKind.CLIENT) as span:
            called = await self._outside.ask_model(state, request, seconds_left)
            span.set_attribute("gen_ai.usage.cache_read.input_tokens", called.call.cached_tokens)
            for kind, count in (("input", called.call.input_tokens), ("output", called.call.output_tokens)):
                span.set_attribute(f"gen_ai.usage.{kind}_tokens", count)
                self._observer.tokens.record(
                    count, {**model, "gen_ai.operation.name": "chat", "gen_ai.token.type": kind}
                )
            if called.call.error:
                _mark_failed(span, "no_reply")
        self._observer.cost.add(called.call.cost or 0, model)
        return called

    async def sign_in(self, customer_id: str) -> list[e.Event]:
        return await self._traced_identity("sign_in", self._outside.sign_in(customer_id))

    async def read_again(self, state: State) -> list[e.Event]:
        return await self._traced_identity("read_again", self._outside.read_again(state))

    async def identify(self, details: dict[str, JsonValue], state: State) -> list[e.Event]:
        return await self._traced_identity("identify", self._outside.identify(details, state))

    async def send_code(self, by: dict[str, JsonValue], state: State) -> list[e.Event]:
        return await self._traced_identity("send_code", self._outside.send_code(by, state))

    async def check_code(self, code: str, state: State) -> list[e.Event]:
        return await self._traced_identity("check_code", self._outside.check_code(code, state))

    def time_limit(self, service: str, seconds: float) -> AbstractAsyncContextManager[object]:
        return self._outside.time_limit(service, seconds)

    async def _traced_identity(self, name: str, work: Awaitable[list[e.Event]]) -> list[e.Event]:
        with self._observer.span("execute_tool", f"identity.{name}", {"gen_ai.tool.name": f"identity.{name}"}):
            return await work


def _mark_failed(span: Span, kind: str) -> None:
    span.set_status(StatusCode.ERROR)
    span.set_attribute("error.type", kind)
