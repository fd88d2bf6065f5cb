"""Traces and metrics for operators. They are off, and cost nothing, unless an OTLP endpoint is set."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from supportbot.engine.observer import Observer
from supportbot.errors import MissingExtra
from supportbot.store import Store


@asynccontextmanager
async def observing(store: Store) -> AsyncIterator[Observer]:
    signals = {signal for signal in ("TRACES", "METRICS") if _is_exported(signal)}
    if not signals:
        yield Observer()
        return
    try:
        from supportbot.telemetry.exporting import providers
        from supportbot.telemetry.otel import OtelObserver
    except ImportError as error:
        raise MissingExtra("OpenTelemetry, which an OTEL_EXPORTER_OTLP variable turns on,", "otel") from error
    async with providers(signals) as (tracer, meter):
        observer = OtelObserver(tracer, meter)
        watching = asyncio.create_task(observer.watch(store))
        try:
            yield observer
        finally:
            watching.cancel()


def _is_exported(signal: str) -> bool:
    endpoint = os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    is_disabled = os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true"
    return bool(endpoint) and not is_disabled and os.environ.get(f"OTEL_{signal}_EXPORTER") != "none"
