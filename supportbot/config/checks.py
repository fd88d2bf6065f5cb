"""Mistakes that show only when the files are read together."""

import importlib.util
import os
from collections.abc import Collection, Iterator

from supportbot import language
from supportbot.config.base import unknown
from supportbot.config.calls import ENV, Call
from supportbot.config.flows import Flows
from supportbot.config.functions import IDEMPOTENCY_KEY, check_arguments, load_function
from supportbot.config.review import Finding
from supportbot.config.specialist import CODE, EMAIL, Specialist
from supportbot.config.steps import Place, SetStep
from supportbot.config.templates import names_in
from supportbot.errors import MissingExtra

Findings = Iterator[Finding]


def _error(place: Place, text: str) -> Finding:
    return Finding(place, text, is_error=True)


def check_settings(flows: Flows) -> Findings:
    if identity := flows.settings.identity:
        yield from _check_call(identity.find, flows, ("identity", "find"), [EMAIL], ["customer_id"])
        yield from _check_call(identity.send_code, flows, ("identity", "send_code"), [EMAIL, CODE])
    if announce := flows.settings.on_escalation:
        yield from _check_call(announce, flows, ("on_escalation",), ["conversation", "handoff"])
    for kind, own in ("words", flows.settings.words), ("phrases", flows.settings.phrases):
        for name in own:
            if language.retired(kind).get(name) == "":
                yield Finding((kind, name), f"'{name}' is no longer used, so this has no effect; remove it")


def check_specialist(specialist: Specialist, flows: Flows, fields: Collection[str]) -> Findings:
    secrets = flows.secrets

    consulted = {each.name for intent in specialist.intents.values() for each in intent.consulted}

    def check_reads(names: Collection[str], place: Place) -> Findings:
        for name in sorted(set(names) - set(specialist.actions)):
            if name in secrets:
                yield _error(place, f"'{name}' is secret, so only an action can take it; list it under its inputs")
            elif name in consulted and place[0] == "actions":
                yield _error(place, f"'{name}' is a consult's result, which only advises; rest this on an action's")
            elif name not in (*fields, "customer_id"):
                yield _error(place, f"nothing here is called '{name}'; consult it first")
            elif name not in specialist.visible:
                yield _error(place, f"this specialist may not see '{name}'; collect it, or list it under sees")

    for name, action in specialist.actions.items():
        place: Place = ("actions", name)
        if name in fields:
            yield _error(place, f"'{name}' is both an action and a field, so a template can't tell which; rename one")
        yield from _check_call(action, flows, place, [*action.inputs, *["customer_id"] * bool(action.requires)])
        yield from check_reads(action.reads, place)
        # The lookups that guard an action are run again just before it, so they must not be guarded in turn.
        for lookup in specialist.lookups(name):
            if specialist.actions[lookup].confirm or specialist.lookups(lookup):
                advice = "give it no confirm, and no allow_if that names an action"
                yield _error(place, f"'{lookup}' is looked up afresh before '{name}' runs; {advice}")
    for name, intent in specialist.intents.items():
        for node in intent.nodes:
            place = ("intents", name, *node.place)
            yield from check_reads(node.step.reads - {each.name for each in intent.consulted}, place)
            if isinstance(node.step, SetStep) and (secret := set(node.step.set) & set(secrets)):
                yield _error(place, f"'{min(secret)}' is secret, so only the customer can give it; use collect")


def _check_call(call: Call, flows: Flows, place: Place, *ways_to_call: Collection[str]) -> Findings:
    if call.python:
        try:
            function = flows.functions[call.python] = load_function(call.python, flows.folder)
            for arguments in ways_to_call:
                check_arguments(function, arguments)
        except ValueError as error:
            yield _error((*place, "python"), str(error))
    if request := call.http or call.mcp:
        place = (*place, "http" if call.http else "mcp")
        given = {ENV, IDEMPOTENCY_KEY, *(name for arguments in ways_to_call for name in arguments)}
        for name in sorted(frozenset().union(*map(names_in, request.templates)) - given):
            yield _error(place, f"a request can use only its action's inputs: {unknown('input', name, given)}")
        for name in sorted(name for name in request.variables if not os.environ.get(name)):
            yield Finding(place, f"the environment variable {name} is not set, so this would fail; set it")
    if call.mcp and not importlib.util.find_spec("mcp"):
        yield _error(place, str(MissingExtra("an MCP action", "mcp")))
