"""The commands that show and measure routing."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from supportbot.cli.options import FlowsOption, JsonOption, ModeOption, TextColumn
from supportbot.cli.progress import progress_bar, tracked
from supportbot.errors import SupportbotError
from supportbot.formats.text import printable
from supportbot.system import paths

if TYPE_CHECKING:
    from supportbot.evaluation.routing import Routing

ENOUGH_TO_CALIBRATE = 100
TrainOption = Annotated[
    Path | None, Option(metavar="FILE", help="Take the intents from this CSV file or Rasa nlu.yml instead.")
]
IntentColumn = Annotated[str, Option(metavar="NAME", help="The column of each message's intent.")]


def route(
    text: Annotated[str | None, Argument(help="One message.")] = None,
    file: Annotated[Path | None, Option(metavar="CSV", help="Route each row of its text column.")] = None,
    train: TrainOption = None,
    text_column: TextColumn = "text",
    intent_column: IntentColumn = "intent",
    flows: FlowsOption = None,
    mode: ModeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show where the local router would send an opening message."""
    from supportbot.config.examples import read_examples

    if mode not in (None, "local"):
        raise SupportbotError("This command shows the local router only. To try Claude's routing, use chat.")
    if (text is None) == (file is None):
        raise SupportbotError('Give either one message, as in: supportbot route "I forgot my password", or --file.')
    texts = [row["text"] for row in read_examples(file, text_column)] if file else [text or ""]
    routing = _routing(flows, train, (text_column, intent_column))
    # On a screen the lines themselves show the progress.
    for message in texts if sys.stdout.isatty() else tracked(texts, "Routing"):
        found = routing.route(message)
        decision = "route" if found.is_request else found.decision
        if as_json:
            agent = found.best.agent if routing.has_desks else None
            answer = {"agent": agent, "intent": found.best.intent, "confidence": round(found.confidence, 4)}
            print(json.dumps({"text": message, **answer, "decision": decision}))
        else:
            where = " or ".join(map(routing.name, found.options)) or routing.name(found.best)
            if found.decision == "desk" and not found.options:
                where = found.best.agent
            print(printable(f"{decision:<8} {found.confidence:.2f}  {where:<28} {' '.join(message.split())}"))


def evaluate(
    file: Annotated[Path, Argument(help="A CSV file with a text column, and an intent or an agent column.")],
    train: TrainOption = None,
    text_column: TextColumn = "text",
    intent_column: IntentColumn = "intent",
    calibrate: Annotated[bool, Option("--calibrate", help="Set the thresholds in bot.yaml from this file.")] = False,
    precision: Annotated[float, Option(min=0, max=1, help="The share of routes that must be right.")] = 0.95,
    flows: FlowsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the local router on your own labelled messages."""
    from supportbot.config.editing import save_thresholds
    from supportbot.evaluation import report, scores

    routing = _routing(flows, train, (text_column, intent_column))
    cases = scores.read_labelled(file, routing, (text_column, intent_column))

    def measure() -> list[scores.RoutingResult]:
        return [scores.RoutingResult(case, routing.route(case.text)) for case in tracked(cases, "Routing")]

    results = measure()
    if calibrate:
        if len(cases) < ENOUGH_TO_CALIBRATE:
            print(f"Warning: {len(cases)} messages are too few to calibrate on. Use hundreds.", file=sys.stderr)
        chosen = scores.calibrate(results, precision).thresholds
        if train and not flows:
            outcome = "To keep them, run this again with --flows."
        else:
            outcome = f"They are saved in {save_thresholds(paths.flows(flows), chosen)}."
        print(f"The thresholds are sure {chosen.sure} and familiar {chosen.familiar}. {outcome}", file=sys.stderr)
        routing.router.sure, routing.router.familiar = chosen.sure, chosen.familiar or 0
        results = measure()
    summary = report.summarise(results, routing)
    if as_json:
        print(json.dumps(summary))
    else:
        report.show(summary)


def _routing(flows: Path | None, train: Path | None, columns: tuple[str, str]) -> "Routing":
    from supportbot.config.loader import load_flows
    from supportbot.evaluation.routing import Routing

    progress = progress_bar("Learning the examples")
    if train:
        return Routing.from_examples(train, columns, load_flows(flows) if flows else None, progress)
    return Routing.from_flows(load_flows(flows), progress)
