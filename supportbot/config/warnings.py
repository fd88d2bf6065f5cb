"""Finds config that is valid but probably not meant, and values that an intent's steps use too early."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from supportbot.config import steps as s
from supportbot.config.base import unknown
from supportbot.config.fields import Field
from supportbot.config.flows import Flows
from supportbot.config.linking import StepNode
from supportbot.config.specialist import EMAIL, Intent, Procedure, Service, Specialist
from supportbot.config.syntax import as_template, compared_in, guarded_by, names_in, printed_in
from supportbot.config.values import Value

ENOUGH_EXAMPLES = 3
_MONEY_WITHOUT_CURRENCY = re.compile(r"([\w.]*)\s*\|\s*money\b(?!\s*\(\s*[^\s)])")


class Finding(NamedTuple):
    place: s.Place
    text: str
    is_error: bool = False


def review(specialist: Specialist, flows: Flows) -> Iterator[Finding]:
    for name, action in specialist.actions.items():
        if not action.read_only and action.confirm is None:
            advice = "add confirm, or read_only: true, or confirm: false if that is meant"
            yield Finding(("actions", name), f"'{name}' writes without asking the customer; {advice}")
        if action.requires and not flows.settings.identity:
            advice = "add an identity block to bot.yaml, or only customers who are signed in will get past it"
            yield Finding(("actions", name, "requires"), f"nothing can verify a customer; {advice}")
        texts = [action.confirm or "", as_template(action.allow_if or "true")]
        yield from _mistyped_choices(("actions", name), texts, _choices(Procedure(), flows))
        yield from _unmeant_dollars(("actions", name), texts, flows)
    for name, intent in specialist.intents.items():
        if len(set(intent.examples)) < ENOUGH_EXAMPLES:
            advice = f"give at least {ENOUGH_EXAMPLES}, and about 25 work well"
            yield Finding(("intents", name), f"'{name}' has too few examples to be recognised well; {advice}")
        yield from _check_paths(specialist, intent, flows)
        yield from _overwritable_fields(specialist, intent, flows)
    called = set()
    for procedure in specialist.procedures.values():
        choices = _choices(procedure, flows)
        for node in procedure.nodes:
            step = node.step
            called.add(getattr(step, "call", None))
            plain = step.set.items() if isinstance(step, s.SetStep) else ()
            texts = [as_template(f"{name} == {text!r}") for name, text in plain if text and "{" not in text]
            yield from _mistyped_choices(
                node.place, [*step.texts, *map(as_template, step.expressions), *texts], choices
            )
            yield from _unmeant_dollars(node.place, [*step.texts, getattr(step, "show", None) or ""], flows)
    for name in (name for name in specialist.routines if name not in called):
        yield Finding(("routines", name), f"nothing calls '{name}'; add '- call: {name}' to an intent, or remove it")


def _choices(procedure: Procedure, flows: Flows) -> dict[str, Sequence[str]]:
    """The choices of each field, input and result that has any, by the name that a template uses for it."""
    values: dict[str, Field | Value] = {**flows.fields, **(procedure.inputs if isinstance(procedure, Service) else {})}
    for each in procedure.consulted:
        if each.service.partition(".")[0] in flows.specialists:
            values |= {f"{each.name}.{key}": value for key, value in flows.service(each.service).result.items()}
    return {name: list(value.choices) for name, value in values.items() if value.choices}


def _mistyped_choices(place: s.Place, texts: Sequence[str], choices: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    for name, literal in (pair for text in texts for pair in compared_in(text)):
        if name in choices and literal not in choices[name]:
            yield Finding(place, f"{name} is never that: {unknown('choice', literal, choices[name])}")


def _unmeant_dollars(place: s.Place, texts: Sequence[str], flows: Flows) -> Iterator[Finding]:
    """A money field has a currency of its own. Any other value may be a plain number, which has none."""
    printed, region = _MONEY_WITHOUT_CURRENCY.findall(" ".join(texts)), flows.settings.region.upper()
    if region == "US" or all(name in flows.fields and flows.fields[name].type == "money" for name in printed):
        return
    from babel.numbers import get_currency_name, get_territory_currencies

    currencies = get_territory_currencies(region)
    if currencies and not any("Dollar" in get_currency_name(each, locale="en") for each in currencies):
        yield Finding(place, f"'| money' prints a number as dollars; for {region}, write money('{currencies[0]}')")


def _overwritable_fields(specialist: Specialist, intent: Intent, flows: Flows) -> Iterator[Finding]:
    """Warns of a `set` that a customer could type over, unless the field is collected or set from typed fields."""
    collected = {step.collect for each in specialist.intents.values() for step in each.collects}
    typed = collected | {name for action in specialist.actions.values() for name in action.inputs} - intent.filled
    for node in intent.nodes:
        for name, text in node.step.set.items() if isinstance(node.step, s.SetStep) else ():
            is_meant_to_be_typed = name in collected or (bool(names_in(text)) and names_in(text) <= typed)
            if not is_meant_to_be_typed and name in flows.fields and flows.fields[name].source != "steps":
                advice = "give the field from: steps"
                yield Finding(node.place, f"a customer could type another '{name}' over what is set here; {advice}")


def _check_paths(specialist: Specialist, intent: Intent, flows: Flows) -> Iterator[Finding]:
    """Follows every path through the steps, to find those never reached and those that use a value too early."""
    nodes = intent.nodes
    results = {*specialist.actions, *(each.name for each in intent.consulted)}
    # For each position: the names that are known on every path to it, and those known on at least one.
    made: dict[int, tuple[set[str], set[str]]] = {0: (set(), set())}
    for position, node in enumerate(nodes):
        step = node.step
        if position not in made:
            if position - 1 in made:
                yield Finding(node.place, "this step is never reached, as the task ends before it; remove or move it")
            continue
        surely, maybe = made[position]
        gives = _names_given_by(step, specialist)
        texts = step.texts
        if isinstance(step, s.RunStep):
            for name in sorted(gives - maybe - {*specialist.sees}):
                if name in flows.fields and flows.fields[name].source == "steps":
                    advice = "set it above, unless identity.find returns it"
                    yield Finding(node.place, f"'{name}' is from: steps, so it can't be asked for here; {advice}")
            texts = (specialist.actions[step.run].confirm or "",)
            surely, maybe = surely | (gives - {step.run}), maybe | (gives - {step.run})
        printed = frozenset().union(*map(printed_in, () if isinstance(step, s.ConsultStep) else texts))
        later = {name for other in nodes[position + 1 :] for name in _names_given_by(other.step, specialist)}
        needed = step.reads & (results | flows.fields.keys() if isinstance(step, s.ForEachStep) else results)
        for name in sorted((printed | needed) - surely):
            if name in results and name not in maybe:
                cure = f"add '- run: {name}' above" if name in specialist.actions else "consult it above"
                yield Finding(node.place, f"'{name}' is used before it has run; {cure}", True)
            elif name in later - maybe and name not in specialist.sees:
                yield Finding(node.place, f"'{name}' is used before it is collected; move its step above", True)
            elif name in printed:
                advice = f"collect it above, or write {{{{ {name} or '…' }}}}"
                yield Finding(node.place, f"'{name}' may not be known here, which would call a person; {advice}")
            elif name not in maybe | results:
                yield Finding(node.place, f"'{name}' may not be known here, so nothing would be done; collect it above")
        for text in texts:
            if braces := re.search(r"(?<!\{)\{ *(\w+) *\}(?!\})", text):
                yield Finding(node.place, f"{braces[0]} would be shown as it is; write {{{{ {braces[1]} }}}}")
        for target, adds in _exits(node, gives, results - maybe):
            before = made.get(target, (surely | adds, set()))
            made[target] = (before[0] & (surely | adds), before[1] | maybe | adds)


def _names_given_by(step: s.Step, specialist: Specialist) -> set[str]:
    fields = set(specialist.fields_given_by(step))
    match step:
        case s.VerifyStep():
            return {EMAIL, "customer_id"}
        case s.ConsultStep():
            return {each.name for each in step.consults}
        case s.RunStep():
            verifies = any(action.requires for action in specialist.with_lookups(step.run))
            return {step.run, *specialist.lookups(step.run), *fields, *([EMAIL, "customer_id"] if verifies else [])}
    return fields


def _exits(node: StepNode, gives: set[str], not_yet_run: set[str]) -> list[tuple[int, set[str]]]:
    """The positions that a step can lead to, each with the names that become known on the way."""
    match step := node.step:
        case s.TransferStep() | s.EscalateStep() | s.RefuseStep():
            return []
        case s.IfStep():
            if_true, if_false = guarded_by(step.condition)
            return [(node.then, if_true - not_yet_run), (node.otherwise, if_false - not_yet_run)]
        case s.ForEachStep():
            return [(node.then, {step.for_each}), (node.otherwise, gives)]
    forks = isinstance(step, s.AskStep) or (isinstance(step, s.CollectStep) and step.if_declined is not None)
    return [(node.then, gives), *([(node.otherwise, set[str]())] if forks else [])]
