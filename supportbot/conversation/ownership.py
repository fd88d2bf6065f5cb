"""The rules for tasks and handoffs: a conversation has one owner, and changes hands only by a valid handoff."""

from collections.abc import Sequence
from typing import Literal

from supportbot.config.base import HUMAN, TRIAGE, unknown
from supportbot.config.flows import Flows, Target
from supportbot.conversation import events as e
from supportbot.conversation.codes import Code
from supportbot.conversation.context import context_for
from supportbot.conversation.facts import is_partial
from supportbot.conversation.fold import apply
from supportbot.conversation.handoff import Fact, Handoff
from supportbot.conversation.moves import Refused, Start
from supportbot.conversation.state import State, parse_snapshot, snapshot_of
from supportbot.conversation.task import Task
from supportbot.conversation.waiting import about_the_wait

MAX_WAITING_TASKS = 10
Kind = Literal["transfer", "resume", "escalation"]


class HandoffRefused(Refused):
    """Carries the handoff, which is logged although it is never passed on."""

    def __init__(self, handoff: Handoff) -> None:
        super().__init__(handoff.reason)
        self.handoff = handoff


def start(move: Start, state: State, flows: Flows) -> list[e.Event]:
    problem = _unknown_target(move.target, flows)
    if move.target in state.turn.begun:
        problem = f"{move.target} was already started in this turn, so this would go round in a circle"
    if problem := problem or _too_many_transfers(move.target, state, flows):
        raise _refusal(problem, move.target, state, flows)
    future, events = _copy(state), list[e.Event]()
    if move.target.intent:
        apply(future, queued := _queued(move, future, flows))
        apply(future, activated := _activated(future, queued.task_id, flows))
        events += [queued, activated]
    elif state.task:
        apply(future, shelved := e.TaskShelved())
        events.append(shelved)
    return events + handed_to(move.target, "transfer", move.reason, future, flows, move.open_questions)


def queue(move: Start, state: State, flows: Flows) -> list[e.Event]:
    if problem := _unknown_target(move.target, flows):
        raise Refused(problem)
    if len(state.waiting) >= MAX_WAITING_TASKS:
        raise Refused(f"{MAX_WAITING_TASKS} requests are waiting already")
    return [_queued(move, state, flows)]


def resume(task_id: str, state: State, flows: Flows) -> list[e.Event]:
    task = _task(task_id, state)
    kind: Kind = "resume" if task.version else "transfer"
    too_many = _too_many_transfers(task.target, state, flows) if kind == "transfer" else None
    if problem := _unknown_target(task.target, flows) or too_many:
        raise _refusal(problem, task.target, state, flows)
    apply(future := _copy(state), activated := _activated(state, task_id, flows))
    reason = f"back to {task.target.intent}" if task.version else task.reason
    return [activated, *handed_to(task.target, kind, reason, future, flows)]


def end(task_id: str | None, outcome: e.Outcome, state: State) -> list[e.Event]:
    return [e.TaskEnded(task_id=_task(task_id, state).id, outcome=outcome)]


def escalate(reason: str, code: Code, state: State, flows: Flows) -> list[e.Event]:
    texts = [flows.phrase("escalated"), about_the_wait(state, flows, is_asked=False)]
    return [*(e.Said(agent=state.owner, text=text) for text in texts if text), *to_a_person(reason, code, state, flows)]


def to_a_person(reason: str, code: Code, state: State, flows: Flows) -> list[e.Event]:
    """The requests that wait keep their place, for when the bot has the conversation back."""
    unsure = []
    if state.task and (run := state.task.just_ran) and run.status == "unknown":
        unsure.append(f"Did {run.name} take effect for {run.inputs}? Check before running it again: {run.error}.")
    ended = [e.TaskEnded(task_id=state.task.id, outcome="escalated")] if state.task else []
    return [e.HandedOff(handoff=_handoff(Target(HUMAN), "escalation", reason, state, flows, unsure, code)), *ended]


def _unknown_target(target: Target, flows: Flows) -> str | None:
    if target == Target(TRIAGE):
        return None
    if target.agent not in flows.specialists:
        return unknown("agent", target.agent, flows.specialists)
    if target.intent and not flows.intent(target):
        return unknown("intent", target.intent, flows.specialists[target.agent].intents)
    return None


def _too_many_transfers(target: Target, state: State, flows: Flows) -> str | None:
    limit = flows.settings.limits.transfers
    if target.agent != state.owner and state.turn.transfers >= limit:
        return f"{limit} transfers in one turn is the limit"
    return None


def _task(task_id: str | None, state: State) -> Task:
    tasks = [state.task] if task_id is None else [state.task, *state.waiting]
    for task in tasks:
        if task and task_id in (None, task.id):
            return task
    raise Refused("there is no such task")


def _queued(move: Start, state: State, flows: Flows) -> e.TaskQueued:
    if strays := {name for name in move.facts if name not in flows.fields or flows.fields[name].per != "task"}:
        raise Refused(f"{', '.join(sorted(strays))} does not belong to a task")
    task_id = f"t{state.task_count + 1}"
    facts = {
        name: Fact(value=state.secret_mask) if name in flows.secrets else fact for name, fact in move.facts.items()
    }
    if strays := {name for name, it in facts.items() if flows.fields[name].source == "steps" and it.source != "action"}:
        raise Refused(f"only steps give {min(strays)} a value")
    drafts = {name: facts.pop(name).value for name in [*facts] if is_partial(name, facts[name], state, flows)}
    return e.TaskQueued(
        task_id=task_id,
        target=move.target,
        facts=facts,
        another=move.another,
        reason=move.reason,
        advised=move.advised,
        said=move.said,
        drafts=drafts,
    )


def _activated(state: State, task_id: str, flows: Flows) -> e.TaskActivated:
    task = _task(task_id, state)
    intent = flows.intent(task.target)
    assert intent
    visible = flows.specialists[task.target.agent].visible
    offered = {name: latest for name, latest in state.latest.items() if name in visible and name not in task.known}
    fresh = [name for name, latest in offered.items() if task.another or latest.spent or task.target in latest.held_by]
    inherited = tuple(name for name in offered if name not in fresh)
    answered = {*state.known, *task.known, *inherited, *state.settled_by_verification(flows)}
    saved = tuple(name for name in flows.needs(task.target) if name in answered and task.version is None)
    version = task.version if task.version and intent.can_resume_from(task.version) else intent.version
    return e.TaskActivated(task_id=task_id, version=version, inherited=inherited, fresh=tuple(fresh), saved=saved)


def _copy(state: State) -> State:
    return parse_snapshot(snapshot_of(state))  # This is several times faster than a deep copy.


def handed_to(
    target: Target, kind: Kind, reason: str, state: State, flows: Flows, open_questions: Sequence[str] = ()
) -> list[e.Event]:
    if target.agent == state.owner:
        return []
    return [e.HandedOff(handoff=_handoff(target, kind, reason, state, flows, open_questions))]


def _refusal(problem: str, target: Target, state: State, flows: Flows) -> HandoffRefused:
    handoff = _handoff(target, "transfer", problem, state, flows, ())
    return HandoffRefused(handoff.model_copy(update={"status": "refused"}))


def _handoff(
    target: Target,
    kind: Kind,
    reason: str,
    state: State,
    flows: Flows,
    open_questions: Sequence[str],
    code: Code | None = None,
) -> Handoff:
    return Handoff(
        id=f"h{state.handoff_count + 1}",
        task_id=state.task.id if state.task else None,
        at=state.now,
        kind=kind,
        status="accepted",
        sender=state.owner,
        receiver=target.agent,
        reason=reason,
        code=code,
        context=context_for(target, state, flows, open_questions),
    )
