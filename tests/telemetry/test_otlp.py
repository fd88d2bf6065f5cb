"""What a collector on loopback receives over OTLP."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from supportbot import Bot, SupportbotError
from tests.support.chatting import Chat
from tests.support.fake_api import start
from tests.support.flows import HOTEL


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["content-type"] == "application/x-protobuf"
        self.server.bodies.setdefault(self.path, []).append(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def collector(monkeypatch):
    monkeypatch.setattr("supportbot.telemetry.exporting.FLUSH_SECONDS", 30)
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.bodies, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def spans_of(collector):
    requests = map(ExportTraceServiceRequest.FromString, collector.bodies["/v1/traces"])
    return [span for it in requests for each in it.resource_spans for scope in each.scope_spans for span in scope.spans]


def attributes(item):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in item.attributes}


async def test_turns_handoffs_actions_and_model_calls_are_exported_with_no_value(collector, monkeypatch, backend, api):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    backend.faults["return_deposit"] = lambda: {}["ines@example.org"]
    api.script = [[start("accounts.deposit", ("booking", "BK-1234", "BK-1234"))]]
    async with Bot.open(HOTEL, mode="hybrid") as bot:
        await Chat(bot, "ines@example.org", "g1").say("zorble the quux of BK-1234 posthaste", "yes")

    spans = {span.name: span for span in spans_of(collector)}
    first = spans["invoke_agent triage"]
    children = {name for name, span in spans.items() if span.parent_span_id == first.span_id}
    assert children == {"execute_tool identity.sign_in", "chat claude-haiku-5-5", "handoff accounts"}
    assert attributes(spans["chat claude-haiku-5-5"])["gen_ai.usage.input_tokens"] > 0
    assert attributes(spans["execute_tool return_deposit"])["error.type"] == "unknown"
    assert attributes(spans["handoff human"])["supportbot.handoff.code"] == "outcome_unknown"

    [resource] = ExportMetricsServiceRequest.FromString(collector.bodies["/v1/metrics"][-1]).resource_metrics
    metrics = {metric.name: metric for scope in resource.scope_metrics for metric in scope.metrics}
    assert sum(point.as_int for point in metrics["supportbot.turns"].sum.data_points) == 2
    assert metrics["supportbot.model.cost"].sum.data_points[0].as_double > 0
    assert {f"supportbot.{name}" for name in ("turn.duration", "escalations", "queue.age", "outbox.age")} <= {*metrics}
    sent = b"".join(body for bodies in collector.bodies.values() for body in bodies)
    assert [word for word in (b"BK-1234", b"zorble", b"ines", b"Duarte") if word in sent] == []


@pytest.mark.parametrize(
    ("variables", "paths"),
    [
        ({"OTEL_SERVICE_NAME": "bot"}, set()),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "{url}", "OTEL_SDK_DISABLED": "true"}, set()),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "{url}/spans"}, {"/spans"}),
    ],
)
async def test_only_a_signal_with_an_endpoint_is_sent(collector, monkeypatch, variables, paths):
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(url=collector.url))
    async with Bot.open(HOTEL) as bot:
        await bot.send("hello")
    assert set(collector.bodies) == paths


async def test_a_protocol_that_cannot_be_spoken_is_named(collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
    with pytest.raises(SupportbotError, match="http/json is not supported"):
        async with Bot.open(HOTEL):
            pass
