"""A real MCP server, for the tests of `mcp` actions."""

import os
from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("spa")


@server.tool()
def book(booking: str, guests: int) -> dict[str, str]:
    if booking == "BK-0000":
        return {"declined": "The spa is full."}
    Path(os.environ["LEDGER"]).write_text(f"{booking} for {guests}")
    if booking == "BK-6666":
        os._exit(1)
    return {"time": "noon"}


if __name__ == "__main__":
    server.run()
