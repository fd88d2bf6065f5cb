"""Sets up the SDK from its standard variables. The providers are not global, so no library's spans are exported."""

import asyncio
import os
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from typing import Any

from opentelemetry.metrics import Meter
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Tracer

from supportbot.actions.base import in_own_thread
from supportbot.errors import SupportbotError

FLUSH_SECONDS = 2
_PACKAGES = {"http/protobuf": "http", "grpc": "grpc"}


@asynccontextmanager
async def providers(signals: Collection[str]) -> AsyncIterator[tuple[Tracer, Meter]]:
    own: dict[str, str | int] = {
        "service.name": "supportbot",
        "service.version": version("supportbot"),
        "process.pid": os.getpid(),
    }
    resource = Resource.create(own).merge(OTELResourceDetector().detect())
    tracing = TracerProvider(resource=resource, shutdown_on_exit=False)
    if "TRACES" in signals:
        tracing.add_span_processor(BatchSpanProcessor(_exporter_module("TRACES", "trace_exporter").OTLPSpanExporter()))
    exporters = [_exporter_module("METRICS", "metric_exporter").OTLPMetricExporter()] if "METRICS" in signals else []
    metering = MeterProvider([*map(PeriodicExportingMetricReader, exporters)], resource, shutdown_on_exit=False)
    try:
        yield tracing.get_tracer("supportbot"), metering.get_meter("supportbot")
    finally:  # A collector that is down must not hold up a stop.
        await asyncio.wait([in_own_thread(tracing.shutdown), in_own_thread(metering.shutdown)], timeout=FLUSH_SECONDS)


def _exporter_module(signal: str, module: str) -> Any:
    protocol = os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_PROTOCOL") or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
    if not (package := _PACKAGES.get(protocol or "http/protobuf")):
        raise SupportbotError(f"The OTLP protocol {protocol} is not supported. Use http/protobuf or grpc.")
    try:
        return import_module(f"opentelemetry.exporter.otlp.proto.{package}.{module}")
    except ImportError:
        raise SupportbotError(
            f"OTLP needs an exporter: pip install opentelemetry-exporter-otlp-proto-{package}"
        ) from None
