"""Mistakes that show only when the files are read together."""

import importlib.util
from collections.abc import Collection, Iterator

from supportbot import language
from supportbot.config import steps as s
from supportbot.config.base import TRIAGE, unknown
from supportbot.config.calls import ENV, Call, RemoteCall
from supportbot.config.flows import Flows
from supportbot.config.functions import IDEMPOTENCY_KEY, check_arguments, load_function
from supportbot.config.specialist import CODE, EMAIL, Intent, Specialist
from supportbot.config.syntax import names_in
from supportbot.config.warnings import Finding
from supportbot.errors import MissingExtra

Findings = Iterator[Finding]


def _error(place: s.Place, text: str) -> Finding:
    return Finding(place, text, is_error=True)


def check_settings(flows: Flows) -> Findings:
    if identity := flows.settings.identity:
        yield from _check_call(identity.find, flows, ("identity", "find"), *identity.by, ["customer_id"])
        if identity.send_code:
            yield from _check_call(identity.send_code, flows, ("identity", "send_code"), [EMAIL, CODE])
        for name in identity.details:
            field = flows.fields.get(name)
            if field and (field.secret or field.many or field.per == "task" or field.source == "steps"):
                advice = "use a field without secret, many, per: task and from: steps"
                yield _error(("identity", "by"), f"a customer can't be found by '{name}'; {advice}")
    if announce := flows.settings.on_escalation:
        yield from _check_call(announce, flows, ("on_escalation",), ["conversation", "handoff"])
    if remind := flows.settings.on_unread:
        yield from _check_call(remind, flows, ("on_unread",), ["conversation", "customer_id", "email", "text"])
    if chatwoot := flows.settings.channels.chatwoot:
        yield from _check_request(chatwoot, ("channels", "chatwoot"), ())
        for name in sorted(chatwoot.teams.keys() - {TRIAGE, *flows.specialists}):
            yield _error(("channels", "chatwoot", "teams"), unknown("specialist", name, flows.specialists))
    for kind, own in ("words", flows.settings.words), ("phrases", flows.settings.phrases):
        for name in own:
            if language.retired(kind).get(name) == "":
                yield Finding((kind, name), f"'{name}' is no longer used, so this has no effect; remove it")


def check_specialist(specialist: Specialist, flows: Flows, fields: Collection[str]) -> Findings:
    consulted = {each.name for intent in specialist.intents.values() for each in intent.consulted}

    def check_reads(names: Collection[str], place: s.Place) -> Findings:
        for name in sorted(set(names) - set(specialist.actions)):
            if name in flows.secrets:
                yield _error(place, f"'{name}' is secret, so only an action can take it; list it under its inputs")
            elif name in consulted and place[0] == "actions":
                yield _error(place, f"'{name}' is a consult's result, which only advises; rest this on an action's")
            elif name not in (*fields, "customer_id"):
                yield _error(place, f"nothing here is called '{name}'; consult it first")
            elif name not in specialist.visible:
                yield _error(place, f"this specialist may not see '{name}'; collect it, or list it under sees")

    for name, action in specialist.actions.items():
        place: s.Place = ("actions", name)
        if name in fields:
            yield _error(place, f"'{name}' is both an action and a field, so a template can't tell which; rename one")
        arguments = [*action.parameters, "customer_id"] if action.requires else [*action.parameters]
        yield from _check_call(action, flows, place, arguments)
        if action.requires and "customer_id" in action.parameters:
            yield _error((*place, "inputs"), "customer_id is the verified customer's; give this input another name")
        if action.requires == "code":
            yield from _check_can_send(flows, (*place, "requires"))
        yield from check_reads(action.reads, place)
        # The lookups that guard an action are run again just before it, so they must not be guarded in turn.
        for lookup in specialist.lookups(name):
            if specialist.actions[lookup].confirm or specialist.lookups(lookup):
                advice = "give it no confirm, and no allow_if that names an action"
                yield _error(place, f"'{lookup}' is looked up afresh before '{name}' runs; {advice}")
    for name, intent in specialist.intents.items():
        for earlier in sorted(set(intent.after) - (others := specialist.intents.keys() - {name})):
            yield _error(("intents", name, "after"), unknown("intent", earlier, others))
        for position, node in enumerate(intent.nodes):
            yield from check_reads(node.step.reads - {each.name for each in intent.consulted}, node.place)
            if all(name in flows.fields for name in specialist.visible - {"customer_id"}):
                yield from (_error(node.place, text) for text in _misused_fields(specialist, intent, position, flows))
            if isinstance(node.step, s.VerifyStep) and node.step.verify == "code":
                yield from _check_can_send(flows, node.place)


def _check_can_send(flows: Flows, place: s.Place) -> Findings:
    if (identity := flows.settings.identity) and not identity.send_code:
        yield _error(place, "nothing can send a code; add send_code to the identity block in bot.yaml")


def _misused_fields(specialist: Specialist, intent: Intent, position: int, flows: Flows) -> Iterator[str]:
    step, fields = intent.nodes[position].step, flows.fields
    match step:
        case s.SetStep() if secret := set(step.set) & flows.secrets:
            yield f"'{min(secret)}' is secret, so only the customer can give it; use collect"
        case s.CollectStep(collect=name) if fields[name].source == "steps":
            yield f"'{name}' is from: steps, so no customer can give it; use set, or remove from"
        case s.CollectStep(collect=name) if step.among and fields[name].secret:
            yield f"'{name}' is secret, so it can't be picked from a list; remove among"
        case s.RunStep(choose_again=str(name)) | s.RefuseStep(choose_again=str(name)):
            if all(getattr(node.step, "collect", None) != name for node in intent.nodes[:position]):
                yield f"there is no step to go back to for '{name}'; add '- collect: {name}' above"
        case s.ForEachStep(for_each=name):
            if fields[name].many or fields[name].secret:
                yield f"'{name}' has to hold one value of the list at a time; use a field without many or secret"
            if step.over in fields and not fields[step.over].many:
                yield f"'{step.over}' holds one value, so there is nothing to loop over; give it many: true"
            for gathered, each in step.gather.items():
                if not fields[gathered].many:
                    yield f"'{gathered}' is to hold a value from each pass; give it many: true"
                if each not in flows.per_pass_fields(specialist, intent, position) or each in flows.secrets:
                    yield f"no step in this loop gives '{each}' a value to gather; collect or set it there"


def _check_request(request: RemoteCall, place: s.Place, given: Collection[str]) -> Findings:
    for name in sorted(frozenset().union(*map(names_in, request.templates)) - {ENV, *given}):
        yield _error(place, f"a request can use only its action's inputs: {unknown('input', name, {ENV, *given})}")
    for name in request.unset_variables:
        yield Finding(place, f"the environment variable {name} is not set, so this would fail; set it")


def _check_call(call: Call, flows: Flows, place: s.Place, *ways_to_call: Collection[str]) -> Findings:
    """Also loads a Python function into `flows.functions`. Each of `ways_to_call` is a set of argument names."""
    if call.python:
        try:
            function = flows.functions[call.python] = load_function(call.python, flows.folder)
            for arguments in ways_to_call:
                check_arguments(function, arguments)
        except ValueError as error:
            yield _error((*place, "python"), str(error))
    if request := call.http or call.mcp:
        place = (*place, "http" if call.http else "mcp")
        yield from _check_request(request, place, [IDEMPOTENCY_KEY, *(name for way in ways_to_call for name in way)])
    if call.mcp and not importlib.util.find_spec("mcp"):
        yield _error(place, str(MissingExtra("an MCP action", "mcp")))
