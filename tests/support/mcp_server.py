"""A real MCP server, for the tests of `mcp` actions."""

import os
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import EmbeddedResource, TextResourceContents
from pydantic import BaseModel

server = MCPServer("spa")


class Booked(BaseModel):
    time: str


class No(BaseModel):
    declined: str


@server.tool()
def book(booking: str, guests: int) -> Booked | No:
    if booking == "BK-0000":
        return No(declined="The spa is full.")
    Path(os.environ["LEDGER"]).write_text(f"{booking} for {guests}")
    if booking == "BK-6666":
        os._exit(1)
    return Booked(time="noon")


@server.tool()
def find(customer_id: str) -> dict[str, str] | None:
    return {"customer_id": "g1", "name": "Inês"} if customer_id == "g1" else None


@server.tool()
def process() -> dict[str, int]:
    return {"result": os.getpid()}


@server.tool(structured_output=False)
def prices():
    return EmbeddedResource(type="resource", resource=TextResourceContents(uri="spa://prices", text='{"sauna": 12}'))


if __name__ == "__main__":
    server.run()
