"""A pretend courier for the tutorial: `python courier.py [PORT]`. Its token is `open-sesame`."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

PARCELS = {"ORD-10001": {"place": "Leeds", "lost": False}, "ORD-10002": {"place": "Dover", "lost": True}}


class Courier(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer(PARCELS.get(self.path.removeprefix("/parcels/")))

    def do_POST(self) -> None:
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["order"]
        self._answer({"tracking": f"{order}-B"} if order in PARCELS else None)

    def _answer(self, body: object) -> None:
        is_allowed = self.headers["Authorization"] == "Bearer open-sesame"
        self.send_response(401 if not is_allowed else 200 if body else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body if is_allowed else None).encode())


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8123), Courier)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
