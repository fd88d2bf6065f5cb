"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import logging
import sys

import typer

from supportbot.cli import chat, desk, doctor, flows, history, privacy, replay, review, routing, serve
from supportbot.errors import SupportbotError
from supportbot.formats.text import printable

BAD_INPUT = 2

app = typer.Typer(
    help="A customer-support bot whose specialists hand off without asking anything twice.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(chat.chat)
app.command()(desk.desk)
app.command()(serve.serve)
app.command()(flows.init)
app.command()(flows.new)
app.command()(flows.check)
app.command()(flows.translate)
app.command()(flows.graph)
app.command()(flows.schema)
app.command()(replay.replay)
app.command()(replay.export)
app.command()(history.log)
app.command()(history.stats)
app.command()(review.review)
app.command()(routing.route)
app.command("eval")(routing.evaluate)
app.command()(doctor.doctor)
app.command()(privacy.forget)
app.command()(privacy.prune)
app.command()(chat.reset_demo)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["chat", *arguments]
    try:
        app(arguments, prog_name="supportbot")
    except SupportbotError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(BAD_INPUT)
