"""A strict stand-in for Chatwoot on loopback. If CHATWOOT_SWAGGER names Chatwoot's file, it checks by that too."""

import hmac
import itertools
import json
import os
import re
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import jsonschema

TOKEN, SECRET = "the-bots-access-token", "the-bots-webhook-secret"
TEXT = {"type": "string"}


def only(*required, **properties):
    return {
        "type": "object",
        "properties": properties,
        "required": (required and [*required]) or [],
        "additionalProperties": False,
    }


ITEMS = {"type": "array", "minItems": 1, "items": only("title", "value", title=TEXT, value=TEXT)}
BODIES = {
    "toggle_status": only("status", status={"enum": ["open", "resolved", "pending"]}),
    "assignments": only(team_id={"type": "number"}, assignee_id={"type": "number"}),
    # There is no source_id, since one keeps a message from being delivered.
    "messages": only(
        "content",
        content={**TEXT, "minLength": 1, "maxLength": 150_000},
        message_type={"const": "outgoing"},
        private={"type": "boolean"},
        content_type={"enum": ["text", "input_select"]},
        content_attributes={"type": "object", "properties": {"items": ITEMS}},
    ),
}


def check(what, body):
    jsonschema.validate(body, BODIES[what])
    if file := os.environ.get("CHATWOOT_SWAGGER"):
        swagger = json.loads(Path(file).read_text())
        operation = swagger["paths"][f"/api/v1/accounts/{{account_id}}/conversations/{{conversation_id}}/{what}"][
            "post"
        ]
        [schema] = [each["schema"] for each in operation["parameters"] if each.get("in") == "body"]
        assert {"agentBotApiKey": []} in operation["security"]
        jsonschema.Draft4Validator({**schema, "definitions": swagger["definitions"]}).validate(body)


def as_liquid_shows_it(content):
    """Any tag but a decoded constant shows what a real one could leak."""

    def run(tag):
        constant = re.fullmatch(r"\{\{ '(%\w\w)' \| url_decode \}\}", tag[0])
        return tag[0] if tag[0].startswith("`") else unquote(constant[1]) if constant else "LEAKED"

    return re.sub(r"`.*?`|\{\{.*?\}\}|\{%.*?%\}", run, content)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        route = re.fullmatch(r"/api/v1/accounts/(\d+)/conversations/(\d+)/(\w+)", self.path)
        if self.headers["api_access_token"] != TOKEN:
            return self.answer(401, {"error": "Invalid Access Token"})
        if route.groups()[:2] != ("1", "18"):
            return self.answer(404, {"error": "Resource could not be found"})
        try:
            check(route[3], body)
        except Exception as fault:
            server.faults.append(fault)
        server.tries += 1
        server.gate.wait(30)
        if server.is_down or isinstance(failure := server.failures.pop(0) if server.failures else None, int):
            return self.answer(503 if server.is_down else failure, {"error": "Try later"})
        accepted = {**body, "what": route[3], "id": next(server.ids), "created_at": int(time.time())}
        server.accepted.append(accepted | {"content": as_liquid_shows_it(body.get("content", ""))})
        return None if failure == "loses the answer" else self.answer(200, accepted)

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


class FakeChatwoot(ThreadingHTTPServer):
    """It has one conversation. `web` is a client for the bot's server."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.accepted, self.faults, self.failures, self.tries, self.is_down = [], [], [], 0, False
        self.ids, self.gate, self.web = itertools.count(70), threading.Event(), None
        self.conversation = {"id": 18, "status": "pending", "channel": "Channel::WebWidget", "meta": {"assignee": None}}
        self.gate.set()

    @property
    def replies(self):
        return [each for each in self.accepted if each["what"] == "messages" and not each.get("private")]

    def message(self, content, **more):
        return {
            "event": "message_created",
            "id": next(self.ids),
            "content": content,
            "message_type": "incoming",
            "private": False,
            "content_attributes": {},
            "created_at": datetime.now(UTC).isoformat(),
            "account": {"id": 1, "name": "Hotel"},
            "sender": {"id": 9, "name": "Inês", "email": "ines@example.org", "identifier": "g1"},
            "conversation": self.conversation,
            **more,
        }

    async def deliver(self, event, *, age=0, secret=SECRET):
        body, stamp = json.dumps(event).encode(), str(int(time.time() - age))
        signature = hmac.new(secret.encode(), f"{stamp}.".encode() + body, "sha256").hexdigest()
        headers = {"X-Chatwoot-Timestamp": stamp, "X-Chatwoot-Signature": f"sha256={signature}"}
        return (await self.web.post("/channels/chatwoot", content=body, headers=headers)).status_code
