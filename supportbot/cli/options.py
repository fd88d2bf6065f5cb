"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

FlowsOption = Annotated[
    Path | None, Option("--flows", metavar="DIR", help="The bot. By default ./flows if it exists, else the demo.")
]
DbOption = Annotated[
    str | None,
    Option(
        "--db",
        metavar="PATH_OR_URL",
        help="A SQLite file, or postgresql://... By default SUPPORTBOT_DB, else supportbot.db in SUPPORTBOT_HOME.",
    ),
]
ModeOption = Annotated[
    Literal["local", "hybrid", "claude"] | None,
    Option("--mode", help="Who understands the customer. By default hybrid with ANTHROPIC_API_KEY, else local."),
]
JsonOption = Annotated[bool, Option("--json", help="JSON Lines, for programs.")]
CustomerNames = Annotated[list[str] | None, Option(help="A speaker in a transcript who is the customer.")]
TextColumn = Annotated[str, Option(metavar="NAME", help="The column or key of the message.")]
SpeakerColumn = Annotated[str, Option(metavar="NAME", help="A transcript's column or key of the speaker.")]
IdColumn = Annotated[str, Option(metavar="NAME", help="A transcript's column or key of the conversation id.")]
TimeColumn = Annotated[str, Option(metavar="NAME", help="A transcript's column or key of the time.")]
ReplyColumn = Annotated[str, Option(metavar="NAME", help="A transcript's column of the id that a row replies to.")]
DaysOption = Annotated[int | None, Option(min=1, max=36_500, help="Only conversations active in so many days.")]


def _language_code(code: str | None) -> str | None:
    from supportbot.language import checked_code

    try:
        return code and checked_code(code)
    except ValueError as error:
        raise BadParameter(str(error)) from None


LanguageOption = Annotated[
    str | None,
    Option("--language", metavar="CODE", callback=_language_code, help="A language such as vi, in bot.yaml or not."),
]
