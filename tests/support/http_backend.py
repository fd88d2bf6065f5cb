"""A company's HTTP API, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

TOKEN = "s3cr3t-t0k3n"


class Shop(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers, body))
        if status := self.server.statuses.pop(0):
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            for name, value in self.server.reply_headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(self.server.body or json.dumps({"reference": "R-1", "echo": self.path}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def shop(monkeypatch, backend):
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        server.requests, server.reply_headers, server.body = [], {}, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SHOP_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SHOP_TOKEN", TOKEN)
        yield server
        server.shutdown()
