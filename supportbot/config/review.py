"""What follows from reading an intent's steps in order: values that come too late, and steps that never come."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from supportbot.config import steps as s
from supportbot.config.specialist import EMAIL, Specialist
from supportbot.config.templates import printed_in

ENOUGH_EXAMPLES = 3


class Finding(NamedTuple):
    place: s.Place
    text: str
    is_error: bool = False


def review(specialist: Specialist, *, can_verify: bool) -> Iterator[Finding]:
    for name, action in specialist.actions.items():
        if not action.read_only and action.confirm is None:
            advice = "add confirm, or read_only: true, or confirm: false if that is meant"
            yield Finding(("actions", name), f"'{name}' writes without asking the customer; {advice}")
        if action.requires and not can_verify:
            advice = "add an identity block to bot.yaml, or only customers who are signed in will get past it"
            yield Finding(("actions", name, "requires"), f"nothing can verify a customer; {advice}")
    for name, intent in specialist.intents.items():
        if len(set(intent.examples)) < ENOUGH_EXAMPLES:
            advice = f"give at least {ENOUGH_EXAMPLES}, and ten work better"
            yield Finding(("intents", name), f"'{name}' has too few examples to be recognised well; {advice}")
        for place, text, is_error in _follow(specialist, name):
            yield Finding(("intents", name, *place), text, is_error)


def _follow(specialist: Specialist, intent: str) -> Iterator[Finding]:
    nodes = specialist.intents[intent].nodes
    results = {*specialist.actions, *(each.name for each in specialist.intents[intent].consulted)}
    # By position: the names that every way there has made, and those that some way has. Steps only lead onwards.
    made: dict[int, tuple[set[str], set[str]]] = {0: (set(), set())}
    for position, node in enumerate(nodes):
        step = node.step
        if position not in made:
            if position - 1 in made:
                yield Finding(node.place, "this step is never reached, as the task ends before it; remove or move it")
            continue
        surely, maybe = made[position]
        gives = _gives(step, specialist)
        texts = step.texts
        if isinstance(step, s.RunStep):
            texts = (specialist.actions[step.run].confirm or "",)
            surely, maybe = surely | (gives - {step.run}), maybe | (gives - {step.run})
        printed = frozenset().union(*map(printed_in, () if isinstance(step, s.ConsultStep) else texts))
        later = {name for other in nodes[position + 1 :] for name in _gives(other.step, specialist)}
        for name in sorted((printed | (step.reads & results)) - surely):
            if name in results and name not in maybe:
                cure = f"add '- run: {name}' above" if name in specialist.actions else "consult it above"
                yield Finding(node.place, f"'{name}' is used before it has run; {cure}", True)
            elif name in later - maybe and name not in specialist.sees:
                yield Finding(node.place, f"'{name}' is used before it is collected; move its step above", True)
            elif name in printed:
                advice = f"collect it above, or write {{{{ {name} or '…' }}}}"
                yield Finding(node.place, f"'{name}' may not be known here, which would call a person; {advice}")
        for text in texts:
            if braces := re.search(r"(?<!\{)\{ *(\w+) *\}(?!\})", text):
                yield Finding(node.place, f"{braces[0]} would be shown as it is; write {{{{ {braces[1]} }}}}")
        for target, adds in _exits(node, gives):
            before = made.get(target, (surely | adds, set()))
            made[target] = (before[0] & (surely | adds), before[1] | maybe | adds)


def _gives(step: s.Step, specialist: Specialist) -> set[str]:
    match step:
        case s.VerifyStep():
            return {EMAIL, "customer_id"}
        case s.CollectStep():
            return {step.collect}
        case s.SetStep():
            return set(step.set)
        case s.ConsultStep():
            return {each.name for each in step.consults}
        case s.RunStep():
            actions = specialist.with_lookups(step.run)
            verifies = [EMAIL, "customer_id"] if any(action.requires for action in actions) else []
            return {step.run, *specialist.lookups(step.run), *verifies, *(name for a in actions for name in a.inputs)}
    return set()


def _exits(node: s.Node, gives: set[str]) -> list[tuple[int, set[str]]]:
    """Where a step can lead, and what it has made on each way."""
    step = node.step
    if isinstance(step, s.TransferStep | s.EscalateStep):
        return []
    forks = isinstance(step, s.IfStep | s.AskStep) or (isinstance(step, s.CollectStep) and step.if_declined is not None)
    return [(node.then, gives), *([(node.otherwise, set[str]())] if forks else [])]
