"""The rules for facts: who may give a field its value, and which values it may have."""

from pydantic import JsonValue

from supportbot.config.base import unknown
from supportbot.config.fields import MAX_VALUES, Field
from supportbot.config.flows import Flows
from supportbot.config.specialist import EMAIL
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation.handoff import ADVICE, Fact
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State


class WrongAccount(Refused):
    """The customer named an account other than the one that they are verified for."""


class NotListed(Refused):
    """The field takes only what its list has."""

    def __init__(self, field: str, strays: list[JsonValue]) -> None:
        super().__init__(f"that {field} is not in the list")
        self.strays = strays


class TooMany(Refused):
    """The list is longer than a field may hold."""


def field_named(name: str, flows: Flows) -> Field:
    if name not in flows.fields:
        raise Refused(unknown("field", name, flows.fields))
    return flows.fields[name]


def learned(move: m.Learn, state: State, flows: Flows) -> list[e.Event]:
    name, field, task = move.field, field_named(move.field, flows), state.task
    value: JsonValue = [move.value] if field.many and not isinstance(move.value, list) else move.value
    fact = Fact(
        value=state.secret_mask if field.secret else value,
        source=move.source,
        confidence=move.confidence,
        inferred=move.inferred,
    )
    if len(field.each(value)) > MAX_VALUES:
        raise TooMany(f"{name} holds at most {MAX_VALUES} values")
    if task and task.keeps_apart(name, move.scope):
        return [e.PassRevised(scope=move.scope, field=name, fact=fact)]
    known = state.at_hand.get(name)
    if known and known.value == value and known.confidence >= move.confidence and known.inferred <= move.inferred:
        return []
    if move.source == ADVICE and not all(map(field.kind.allows, field.each(value))):
        raise Refused(f"Claude's advice is no valid {name}")
    if move.source in ("customer", ADVICE) and not _is_by_a_loop(move, state):
        check_open_to_customers(name, state, flows)
        check_listed(name, value, state, flows)
    if is_partial(name, fact, state, flows):
        withdrawal = [e.FactWithdrawn(field=name)] if known else []
        return [*withdrawal, e.PartlyGiven(field=name, value=value)] if task else []
    return [e.FactLearned(field=name, fact=fact, per_task=field.per == "task")]


def _is_by_a_loop(move: m.Learn, state: State) -> bool:
    """A list that is advice makes each of its values advice, though it is the loop that gives them."""
    task = state.task
    return move.source == ADVICE and task is not None and bool(task.trail) and task.trail[-1].loop is not None


def withdrawn(move: m.Withdraw, state: State, flows: Flows) -> list[e.Event]:
    if state.task and state.task.keeps_apart(move.field, move.scope):
        return [e.PassRevised(scope=move.scope, field=move.field, fact=None)]
    _check_not_a_verified_detail(move.field, state, flows)
    return [e.FactWithdrawn(field=move.field)]


def is_partial(name: str, fact: Fact, state: State, flows: Flows) -> bool:
    """Whether a value, such as an address, still lacks a part. What the company has on file is taken as whole."""
    listing = state.task.listing(name) if state.task else None
    is_on_file = fact.source == "action" or (listing is not None and not listing.lacks([fact.value]))
    return not is_on_file and bool(flows.fields[name].kind.lacking(fact.value))


def check_open_to_customers(name: str, state: State, flows: Flows) -> None:
    task = state.task
    if flows.fields[name].source == "steps":
        raise Refused(f"only steps give {name} a value")
    if task and any(loop.current and task.passes[loop.current].own[0] == name for loop in task.open_loops):
        raise Refused(f"a loop is giving {name} its values")
    _check_not_a_verified_detail(name, state, flows)


def check_listed(name: str, value: JsonValue, state: State, flows: Flows) -> None:
    listing = state.task.listing(name) if state.task else None
    if listing and listing.only and (strays := listing.lacks(flows.fields[name].each(value))):
        raise NotListed(name, strays)


def _check_not_a_verified_detail(name: str, state: State, flows: Flows) -> None:
    # Actions may take the identifying details as inputs, so after verification no message may change them.
    fact, verification = state.known.get(name), state.verification
    identifies = name == EMAIL or (flows.settings.identity is not None and name in flows.settings.identity.details)
    if identifies and fact and verification and (verification.by != "host" or fact.source != "customer"):
        raise WrongAccount("the conversation belongs to the customer who was verified")
