"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Mode(StrEnum):
    local = "local"


FlowsOption = Annotated[
    Path | None, Option("--flows", metavar="DIR", help="The bot. By default ./flows if it exists, else the demo.")
]
DbOption = Annotated[
    str | None, Option("--db", metavar="PATH", help="The database. By default supportbot.db in SUPPORTBOT_HOME.")
]
ModeOption = Annotated[Mode | None, Option("--mode", help="Who understands the customer.")]
JsonOption = Annotated[bool, Option("--json", help="JSON Lines, for programs.")]
