"""An action that Claude calls gets its inputs as arguments, and meets the same rules as one that steps run."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from pydantic import JsonValue

from supportbot.config.base import OTHER_REQUEST
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import Action
from supportbot.conversation.handoff import Fact
from supportbot.conversation.questions import Entry
from supportbot.conversation.state import KeptResult, State, values_of
from supportbot.conversation.task import Task, value_key


def actions_of_owner(state: State, flows: Flows) -> Mapping[str, Action]:
    return flows.specialists[state.owner].actions if state.owner in flows.specialists else {}


def kept_for_owner(state: State, flows: Flows) -> list[KeptResult]:
    """The owner's kept results. Those that needed a verified customer are hidden once verification has expired."""
    actions = actions_of_owner(state, flows)
    own = (it for it in state.kept if it.agent == state.owner and it.run.name in actions)
    return [it for it in own if state.meets(actions[it.run.name].requires)]


def with_arguments(arguments: Mapping[str, Fact] | None, state: State, flows: Flows) -> State:
    """A view for the rules, in which the arguments are the task's facts, with the lookups that were made for them."""
    if arguments is None:
        return state
    own, kept = state.task.known if state.task else {}, kept_for_owner(state, flows)
    task = Task(id="", target=Target(state.owner, OTHER_REQUEST), reason="", known={**own, **arguments})
    view = replace(state, task=task)
    values = values_of(view.at_hand)
    for each in kept:
        if each.run.status == "done" and all(values.get(name) == it for name, it in each.run.inputs.items()):
            task.results[each.run.name] = each.run
            if each.is_current:
                task.current.append(each.run.name)
    records = sorted((record for each in reversed(kept) for record in records_in(each.run.result)), key=len)
    for name in values.keys() & flows.fields.keys():
        entries = (_entry(value, records) for value in flows.fields[name].each(values[name]))
        task.picked[name] = {value_key(entry.value): entry for entry in entries if entry}
    return view


def _entry(value: JsonValue, records: list[dict[str, JsonValue]]) -> Entry | None:
    """Makes the entry that picking the value would have given. Its record is the smallest one that holds it."""
    record = next((each for each in records if isinstance(value, str) and value in each.values()), None)
    name = record and (record.get("label") or record.get("name") or record.get("title"))
    return Entry(value=value, record=record, label=str(name) if name else None) if record else None


def records_in(value: JsonValue) -> Iterator[dict[str, JsonValue]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from records_in(inner)
