"""A Messages API on loopback that answers from a script, and refuses what the real one is documented to refuse."""

import hashlib
import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "dummy"
MODELS = {"claude-haiku-5-5", "claude-sonnet-5-5", "claude-sonnet-5-6", "claude-haiku-4-5"}
PARAMETERS = {"model", "max_tokens", "system", "messages", "tools", "tool_choice", "output_config"}
UNSUPPORTED_IN_STRICT_SCHEMAS = {"minimum", "maximum", "minLength", "maxLength", "pattern", "maxItems"}
_ids = itertools.count()


def call(tool, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool, "input": arguments}


def start(request, *facts, another=False):
    stated = [dict(zip(("field", "value", "quote"), fact, strict=True)) for fact in facts]
    return call("start", request=request, reason="asked for it", facts=stated, another=another)


def learn(name, value, quote):
    return call("learn", field=name, value=value, quote=quote)


@dataclass
class Stopped:
    reason: str | None
    blocks: list = field(default_factory=list)


@dataclass
class Raw:
    status: int
    body: str = '{"type": "error", "error": {"type": "api_error", "message": "scripted"}}'
    headers: dict = field(default_factory=dict)


HANG, HANG_UP = object(), object()


def fault_in(request):
    if extra := request.keys() - PARAMETERS:
        return f"unexpected parameters {extra}"
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        return "forced tool choice"
    if request["model"] == "claude-haiku-4-5" and "effort" in request.get("output_config", {}):
        return "this model has no effort setting"
    if json.dumps(request).count('"cache_control"') > 4:
        return "more than four cache marks"
    return fault_in_tools(request.get("tools", [])) or fault_in_messages(request)


def fault_in_tools(tools):
    names = [tool["name"] for tool in tools]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in names):
        return "tool names must be unique and plain"
    if not all(
        re.fullmatch(r"[\w.-]{1,64}", key, re.ASCII) for it in tools for key in it["input_schema"].get("properties", ())
    ):
        return "parameter names must be plain"
    strict = [tool for tool in tools if tool.get("strict")]
    parts = [part for tool in strict for part in walk(tool["input_schema"])]
    objects = [part for part in parts if part.get("type") == "object"]
    optional = sum(len(each.get("properties", {})) - len(each.get("required", [])) for each in objects)
    if len(strict) > 20 or optional > 24 or sum("anyOf" in part for part in parts) > 16:
        return "strict schemas are too complex"
    if any(each.get("additionalProperties") is not False for each in objects):
        return "strict objects must be closed"
    return "unsupported schema keyword" if any(part.keys() & UNSUPPORTED_IN_STRICT_SCHEMAS for part in parts) else None


def walk(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", [])]
    for child in filter(None, [*children, schema.get("items")]):
        yield from walk(child)


def fault_in_messages(request):
    messages, awaited = request["messages"], []
    for index, message in enumerate(messages):
        if not message["content"]:
            return "empty content"
        blocks = message["content"] if isinstance(message["content"], list) else []
        if sorted(block["tool_use_id"] for block in blocks if block["type"] == "tool_result") != sorted(awaited):
            return "each tool_use needs one tool_result in the next message"
        awaited = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if message["role"] == "assistant" and blocks[:1] != [thinking(request, messages[:index])]:
            return "a thinking block, or what came before it, was changed"
    is_paused = messages[-1]["role"] == "assistant" and messages[-1]["content"][-1].get("text") == "(paused)"
    return None if messages[0]["role"] == "user" and (messages[-1]["role"] == "user" or is_paused) else "prefill"


def thinking(request, messages):
    before = json.dumps([request["system"], request.get("tools"), messages], sort_keys=True)
    return {"type": "thinking", "thinking": "", "signature": hashlib.sha256(before.encode()).hexdigest()}


class FakeApi(ThreadingHTTPServer):
    """Each entry of `script` is a text, a list of blocks, `Stopped`, `Raw`, or a function from the request to one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.faults = [], [], []
        self.otherwise = None
        self.released, self._cached = threading.Event(), set()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def view(self, index=-1):
        return json.loads(self.requests[index]["messages"][0]["content"])

    def feedback(self, index=-1):
        """What the engine last told the model."""
        content = self.requests[index]["messages"][-1]["content"]
        return content if isinstance(content, str) else "\n".join(block["content"] for block in content)

    def answer(self, request, authorization):
        self.requests.append(request)
        if authorization != f"Bearer {KEY}":
            return Raw(401)
        if request["model"] not in MODELS:
            return Raw(404)
        if fault := fault_in(request) or (
            None if self.script or self.otherwise else "a call that is not in the script"
        ):
            self.faults.append(fault)
            return Raw(400)
        reply = self.script.pop(0) if self.script else self.otherwise
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, str):
            reply = Stopped("end_turn", [{"type": "text", "text": reply}] if reply else [])
        elif isinstance(reply, list):
            reply = Stopped("tool_use", reply)
        return self._message(request, reply) if isinstance(reply, Stopped) else reply

    def _message(self, request, reply):
        prefix = json.dumps([request.get("tools"), request["system"]])
        cache = "cache_read_input_tokens" if prefix in self._cached else "cache_creation_input_tokens"
        self._cached.add(prefix)
        usage = {"input_tokens": 100, "output_tokens": 20, cache: 1000}
        content = [thinking(request, request["messages"]), *reply.blocks]
        message = {"id": "msg", "type": "message", "role": "assistant", "model": request["model"]}
        return Raw(200, json.dumps(message | {"content": content, "stop_reason": reply.reason, "usage": usage}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.path, self.server.headers = self.path, self.headers
        if request.pop("anthropic_version", None) or request["model"].startswith("anthropic."):  # It is for a cloud.
            request["model"] = re.search(r"claude-[\w-]+", request.get("model", self.path))[0]
        reply = self.server.answer(request, self.headers["authorization"] or f"Bearer {self.headers['x-api-key']}")
        if reply is HANG:
            self.server.released.wait()
        if isinstance(reply, Raw):
            self.send_response(reply.status)
            for name, value in {"content-type": "application/json", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass
