"""The rules for actions: the right customer, within the limit, with these very values confirmed, and once."""

from collections.abc import Iterable
from datetime import timedelta

from pydantic import JsonValue

from supportbot.config.base import unknown
from supportbot.config.flows import Flows
from supportbot.config.specialist import Action
from supportbot.config.syntax import names_in_condition
from supportbot.config.templates import holds
from supportbot.conversation import advice, inference
from supportbot.conversation.arguments import with_arguments
from supportbot.conversation.context import template_values
from supportbot.conversation.events import ActionStarted, LoopMark, StepPassed
from supportbot.conversation.facts import check_listed
from supportbot.conversation.handoff import Fact
from supportbot.conversation.moves import Refused
from supportbot.conversation.questions import Question
from supportbot.conversation.state import State, fingerprint, values_of

Arguments = dict[str, Fact] | None


class OverLimit(Refused):
    """`allow_if` does not hold, so a person decides."""


class AlreadyDone(Refused):
    """This very write has been made in this conversation."""


class InDoubt(Refused):
    """This very write may have been made, so only a person can say whether to make it again."""


class NotCurrent(Refused):
    """A lookup that the action rests on has no current result."""


class NotConfirmed(Refused):
    """There is no yes, or it does not count."""


class ConfirmationExpired(NotConfirmed):
    """The question has stood too long for a yes to be taken as meant."""


class SecretLost(Refused):
    """A secret input is no longer in memory, the only place where it is kept."""

    def __init__(self, field: str) -> None:
        super().__init__("a secret input is no longer held", "secret_lost")
        self.field = field


def action_named(name: str, state: State, flows: Flows) -> Action:
    specialist = flows.specialists.get(state.owner)
    if not specialist or name not in specialist.actions:
        raise Refused(unknown("action", name, specialist.actions if specialist else ()))
    return specialist.actions[name]


def stale_lookups(name: str, state: State, flows: Flows, arguments: Arguments = None) -> list[str]:
    """The action's lookups whose result is not the backend's current answer for the current facts."""
    state = with_arguments(arguments, state, flows)
    action_named(name, state, flows)

    def is_current(lookup: str) -> bool:
        task = state.task
        if not task or lookup not in task.current or lookup not in task.results:
            return False
        return task.results[lookup].inputs == _inputs(action_named(lookup, state, flows), state)

    return [lookup for lookup in flows.specialists[state.owner].lookups(name) if not is_current(lookup)]


def unconfirmed_guess(actions: Iterable[Action], state: State) -> str | None:
    """An input that is a guess, and that its action's own confirmation would not settle."""
    guesses = {field for field, fact in state.at_hand.items() if fact and fact.is_guess}
    return next((name for each in actions for name in each.inputs if name in guesses and not each.shows(name)), None)


def confirmation(name: str, state: State, flows: Flows, arguments: Arguments = None) -> Question:
    state = with_arguments(arguments, state, flows)
    action = _allowed(name, state, flows)
    if not needs_confirming(action, state, flows):
        raise Refused(f"{name} needs no confirmation")
    inputs = _inputs(action, state)
    if action.confirm:
        text = flows.locale.render(action.confirm, template_values(state, flows))
    else:
        values = [inference.labelled(field, state, flows) for field, value in inputs.items() if value is not None]
        text = flows.phrase("confirm", action=flows.locale.text(name.replace("_", " ")), values=values)
    if unshown := inference.not_shown_in(text, name, state, flows):
        text = flows.phrase("confirm_inferred", values=unshown, question=text)
    return Question(kind="action", text=text, subject=name, inputs=inputs, arguments=arguments)


def deferred(name: str, state: State, flows: Flows) -> StepPassed:
    """The step by which a pass of a loop waits at its confirmation."""
    question, action = confirmation(name, state, flows), action_named(name, state, flows)
    assert state.task
    at, used = state.task.open_loops[-1].at, tuple(sorted({*action.inputs, *action.reads}))
    return StepPassed(next=at, used=used, loop=LoopMark(does="wait", at=at, question=question))


def needs_confirming(action: Action, state: State, flows: Flows) -> bool:
    if action.confirm or action.read_only:
        return bool(action.confirm)
    return not may_write_unasked(state, flows) or bool(advice.names(state).intersection(action.inputs))


def may_write_unasked(state: State, flows: Flows) -> bool:
    """Only steps may write without a yes, and only if they have not gone by a model's advice or inference."""
    if not state.task or state.task.advised:
        return False
    if state.serving:
        return state.serving.may_write
    return flows.has_steps(state.task.target) and not inference.inferred_for_the_task(state, flows)


def begin(name: str, state: State, flows: Flows, arguments: Arguments = None) -> ActionStarted:
    own_state, state = state, with_arguments(arguments, state, flows)
    action = _allowed(name, state, flows)
    needs_a_yes = needs_confirming(action, state, flows)
    is_aside = arguments is not None and not needs_a_yes
    if needs_a_yes and state.serving:
        why = "" if action.confirm else ", as Claude had a hand in leading to it"
        raise Refused(f"{name} needs the customer's confirmation{why}, and a service can't ask for that")
    # The wording is compared too: it can hold an amount that has changed in the backend since.
    if needs_a_yes and not state.has_confirmed(confirmation(name, own_state, flows, arguments)):
        raise NotConfirmed(f"the customer has not confirmed {name} with these values")
    inputs = _inputs(action, state)
    key = fingerprint(state.conversation, state.started.isoformat(), state.events, name, inputs)
    return ActionStarted(
        name=name, agent=state.owner, inputs=inputs, key=key, writes=not action.read_only, is_aside=is_aside
    )


def check_yes(state: State, flows: Flows) -> None:
    """A yes counts only if it was sent after the question, and while that was still fresh."""
    pending = state.pending
    assert pending
    if state.turn.turns_seen < pending.turn:
        raise NotConfirmed("the yes was sent before the question was asked")
    lifetime = timedelta(minutes=flows.settings.limits.confirm_minutes)
    if pending.question.kind == "action" and state.now - pending.at > lifetime:
        raise ConfirmationExpired("the confirmation has expired")


def _allowed(name: str, state: State, flows: Flows) -> Action:
    """Returns the action if everything but its confirmation is in order, and otherwise refuses."""
    action = action_named(name, state, flows)
    if state.task is None:
        raise Refused("an action runs only within a task")
    if not state.meets(action.requires):
        raise Refused(f"{name} needs a {'customer verified by code' if state.verified else 'verified customer'}")
    if missing := [field for field in action.inputs if field not in state.at_hand]:
        raise Refused(f"{name} needs {missing[0]}, which is not known yet; pass it, or ask the customer")
    for field, value in _inputs(action, state).items():
        if value is not None and (fact := state.at_hand[field]) and fact.source != "action":
            check_listed(field, value, state, flows)
    if guess := unconfirmed_guess([action], state):
        raise Refused(f"{guess} is a guess that the customer has not confirmed")
    if stale := stale_lookups(name, state, flows):
        raise NotCurrent(f"{name} needs a current result from {', '.join(stale)}")
    guarded = needs_confirming(action, state, flows) and action.inputs and not (action.read_only or action.repeatable)
    earlier = state.writes.get(fingerprint(state.owner, name, _inputs(action, state))) if guarded else None
    if earlier == "unknown":
        raise InDoubt(f"{name} has already run with these values, and its outcome is unknown")
    if earlier:
        raise AlreadyDone(f"{name} has already run with these values")
    if advised := advice.names(state) & names_in_condition(action.allow_if or "true"):
        raise OverLimit(f"{name} is not allowed here: its limit rests on {min(advised)}, which is only Claude's advice")
    if action.allow_if and not holds(action.allow_if, template_values(state, flows), strict=True):
        raise OverLimit(f"{name} is not allowed here: {action.limit or f'it needs {action.allow_if}'}")
    return action


def _inputs(action: Action, state: State) -> dict[str, JsonValue]:
    values = values_of(state.at_hand)
    return {field: values.get(field) for field in action.inputs}
