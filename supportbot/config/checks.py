"""Mistakes that show only when the files are read together."""

from collections.abc import Collection, Iterator
from pathlib import Path

from supportbot.config.functions import check_arguments, load_function
from supportbot.config.settings import Identity
from supportbot.config.specialist import EMAIL, Call, Specialist
from supportbot.config.steps import Place, SetStep

Problems = Iterator[tuple[Place, str]]


def check_identity(identity: Identity, folder: Path) -> Problems:
    yield from _check_call(identity.find, folder, ("identity", "find"), [EMAIL], ["customer_id"])
    yield from _check_call(identity.send_code, folder, ("identity", "send_code"), [EMAIL, "code"])


def check_specialist(
    specialist: Specialist, folder: Path, fields: Collection[str], secrets: Collection[str]
) -> Problems:
    def check_reads(names: Collection[str], place: Place) -> Problems:
        for name in sorted(set(names) - set(specialist.actions)):
            if name in secrets:
                yield place, f"'{name}' is secret, so only an action can take it; list it under the action's inputs"
            elif name not in specialist.visible:
                yield place, f"this specialist may not see '{name}'; collect it, or list it under sees"

    for name, action in specialist.actions.items():
        place: Place = ("actions", name)
        if name in fields:
            yield place, f"'{name}' is both an action and a field, so a template can't tell them apart; rename one"
        yield from _check_call(action, folder, place, [*action.inputs, *["customer_id"] * bool(action.requires)])
        yield from check_reads(action.reads, place)
        yield from _check_lookups(name, specialist)
    for name, intent in specialist.intents.items():
        for node in intent.nodes:
            place = ("intents", name, *node.place)
            yield from check_reads(node.step.reads, place)
            if isinstance(node.step, SetStep) and (secret := set(node.step.set) & set(secrets)):
                yield place, f"'{min(secret)}' is secret, so only the customer can give it; use collect"


def _check_lookups(name: str, specialist: Specialist) -> Problems:
    """The lookups that guard an action are run again just before it, so they must not be guarded by it in turn."""
    for lookup in specialist.lookups(name):
        if specialist.actions[lookup].confirm or specialist.lookups(lookup):
            advice = "give it no confirm, and no allow_if that names an action"
            yield ("actions", name), f"'{lookup}' is looked up afresh before '{name}' runs; {advice}"


def _check_call(call: Call, folder: Path, place: Place, *ways_to_call: Collection[str]) -> Problems:
    try:
        function = load_function(call.python, folder)
        for arguments in ways_to_call:
            check_arguments(function, arguments)
    except ValueError as error:
        yield (*place, "python"), str(error)
