"""Advice is whatever a model has had a hand in: a consult's result, and all that is made from one.

It may steer a task, but it is no record. Only the customer's yes lets it lead to a write.
"""

from collections.abc import Iterator

from pydantic import JsonValue

from supportbot.config.flows import Flows
from supportbot.conversation.arguments import kept_for_owner
from supportbot.conversation.handoff import ADVICE, Handoff
from supportbot.conversation.state import State, values_of


def names(state: State) -> set[str]:
    """The names of the results and facts at hand that are advice."""
    consulted = state.task.consulted if state.task else {}
    facts = {name for name, fact in state.at_hand.items() if fact and fact.source == ADVICE}
    return facts | {name for name, handoff in consulted.items() if _is_advice(handoff)}


def records(state: State, flows: Flows) -> list[JsonValue]:
    """The owner's results that are not advice."""
    advice, findings = names(state), state.task.findings() if state.task else {}
    kept = [each.run.result for each in kept_for_owner(state, flows)]
    return [*kept, *(result for name, result in findings.items() if name not in advice and result not in kept)]


def on_record(value: JsonValue, state: State, flows: Flows) -> bool:
    found = records(state, flows)
    return value in found or str(value) in leaves(found)


def texts(state: State) -> Iterator[str]:
    found = values_of(state.at_hand) | (state.task.findings() if state.task else {})
    return leaves([found.get(name) for name in sorted(names(state))])


def _is_advice(handoff: Handoff) -> bool:
    return bool(handoff.model_calls) or any(fact.source == ADVICE for fact in handoff.context.facts.values())


def leaves(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield str(value)
