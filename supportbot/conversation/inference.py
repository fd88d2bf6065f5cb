"""A value that Claude inferred reaches a write only through a confirmation that shows it."""

from collections.abc import Iterable

from pydantic import JsonValue

from supportbot.config.flows import Flows
from supportbot.config.templates import shown
from supportbot.conversation.advice import leaves
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import plain

_NAMING_KEYS = ("name", "title", "label")


def inferred_for_the_task(state: State, flows: Flows) -> list[str]:
    """The inferred facts that the task's steps take or have gone by."""
    task = state.task
    used = [*flows.needs(task.target), *(name for step in task.trail for name in step.used)] if task else []
    return _inferred_among(used, state)


def not_shown_in(text: str, action: str, state: State, flows: Flows) -> list[str]:
    """The inferred facts behind a write that its confirmation leaves out, each with its label."""
    *_, own = actions = flows.specialists[state.owner].with_lookups(action)
    taken = [name for each in actions for name in (*each.inputs, *sorted(each.reads))]

    def is_shown(name: str) -> bool:
        values = flows.fields[name].each(values_of(state.at_hand)[name])
        texts = [_recognisable_texts(name, value, own.shows(name), state, flows) for value in values]
        found = [any(f" {plain(sign)} " in f" {plain(text)} " for sign in each) for each in texts]
        # Within a loop, each pass shows only its own share of a list.
        is_split_over_passes = name not in own.inputs and state.task is not None and state.task.scope
        return any(found) if is_split_over_passes else all(found)

    inferred = dict.fromkeys([*_inferred_among(taken, state), *inferred_for_the_task(state, flows)])
    return [labelled(name, state, flows) for name in inferred if not is_shown(name)]


def labelled(name: str, state: State, flows: Flows) -> str:
    value = values_of(state.at_hand)[name]
    if not (field := flows.fields.get(name)):
        return f"{flows.label(name)}: {shown(value)}"

    def one(value: JsonValue) -> str:
        entry, text = state.task.entry_of(name, value) if state.task else None, field.kind.show(value)
        if not (entry and entry.label):
            return text
        return entry.label if text in entry.label else f"{entry.label} ({text})"

    return f"{flows.label(name)}: {', '.join(map(one, field.each(value)))}"


def _inferred_among(names: Iterable[str], state: State) -> list[str]:
    return [name for name in dict.fromkeys(names) if (fact := state.at_hand.get(name)) and fact.inferred]


def _recognisable_texts(name: str, value: JsonValue, is_in_the_wording: bool, state: State, flows: Flows) -> list[str]:
    """What a customer would know the value by. A wording that names the field may use any part of its record."""
    entry = state.task.entry_of(name, value) if state.task else None
    record = (entry.record if entry else None) or {}
    parts = leaves(record if is_in_the_wording else [record[key] for key in _NAMING_KEYS if key in record])
    return [sign for sign in (flows.fields[name].kind.show(value), *parts) if plain(sign)]
