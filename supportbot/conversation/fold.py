"""State as a fold over events. It needs no config, so a conversation outlives any edit to the flows."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import assert_never

from supportbot.config.base import TRIAGE
from supportbot.config.specialist import EMAIL
from supportbot.conversation import events as e
from supportbot.conversation import runs, trail
from supportbot.conversation.handoff import Fact, Handoff
from supportbot.conversation.questions import Listing, Selection
from supportbot.conversation.references import capped
from supportbot.conversation.state import (
    EndedTask,
    Exchange,
    LatestAnswer,
    PendingQuestion,
    State,
    ThisTurn,
)
from supportbot.conversation.task import Task

# These bound the snapshot, so that turn 1,000 costs what turn 10 does.
MESSAGES_KEPT = 8
REPLY_CHARACTERS_KEPT = 2_000
TASKS_KEPT = 5


def fold(conversation: str, events: Iterable[e.Event]) -> State:
    state = State(conversation=conversation)
    for event in events:
        apply(state, event)
    return state


def apply(state: State, event: e.Event) -> None:
    state.events += 1
    match event:
        case e.MessageReceived():
            asking = question.asking if (question := state.question("asked")) else None
            heard = Exchange(text=event.text, asking=asking)
            state.heard = [*state.heard, heard][-MESSAGES_KEPT:]
            if state.task:
                said = [*state.task.said, heard.text]
                state.task.said = said if len(said) <= MESSAGES_KEPT else [said[0], *said[2:]]
            _open_turn(state, event.at, event.turns_seen)
            state.turn.has_claude = event.mode != "local"
            state.channel = event.channel or state.channel
        case e.StaffActed():
            state.channel = event.channel or state.channel
            _claim(state, event.staff)
            if event.did in ("close", "hand_back"):
                state.misses, state.wrong_codes, state.challenge, state.has_open_doubt = 0, 0, None, False
                _end_with_staff(state, closes=event.did == "close")
            state.staff_replied = event.did == "reply" or (event.did == "claim" and state.staff_replied)
            _open_turn(state, event.at, state.turns)
        case e.Interrupted():
            _interrupt(state, event.staff)
        case e.Announced():
            state.announced = True
        case e.Lapsed():
            _lapse(state)
        case e.MessageMissed():
            state.misses += event.counts
            state.turn.missed = True
            for heard in state.heard[-1:]:
                heard.is_unresolved = True
        case e.FactLearned():
            _learn(state, event.field, event.fact, event.per_task)
        case e.FieldDeclined():
            _learn(state, event.field, None, event.per_task)
        case e.FactWithdrawn():
            _invalidate(state, event.field, is_withdrawn=True)
            trail.forget(state, state.task, event.field)
        case e.PartlyGiven():
            assert state.task
            state.task.drafts[event.field], state.misses = event.value, 0
        case e.Listed():
            assert state.task
            _note_listing(state.task, event.listing)
        case e.Narrowed():
            assert state.task
            state.task.listed[event.key] = state.task.listed[event.key].model_copy(
                update={"selection": event.selection}
            )
        case e.PassRevised():
            assert state.task
            trail.revise(state, state.task, event)
        case e.CodeSent():
            state.challenge = event
        case e.CodeRejected():
            state.wrong_codes += 1
        case e.DetailsRejected():
            state.wrong_codes, state.rejected = state.wrong_codes + 1, state.rejected | event.details
            for name in event.details:
                trail.forget(state, None, name)
        case e.CustomerVerified():
            state.verification, state.challenge, state.rejected = event, None, {}
            state.misses = state.wrong_codes = 0
            state.began_signed_in |= event.by == "host" and state.turns == 1
        case e.TaskQueued():
            _queue(state, event)
        case e.TaskActivated():
            _activate(state, event)
        case e.TaskShelved():
            _shelve(state)
        case e.StepPassed():
            assert state.task
            trail.pass_step(state, state.task, event)
        case e.TaskEnded():
            _end(state, event)
        case e.HandedOff(handoff=handoff, known_as=str(name)):
            if state.task and handoff.parent_id == (state.serving and state.serving.id):
                state.handoff_count += 1
                state.task.consulted.pop(name, None)
                state.task.consulted[name] = handoff
        case e.HandedOff(handoff=handoff):
            _hand_off(state, handoff)
        case e.Said():
            _reply(state, event.agent, event.text)
            if event.by_a_model:
                state.turn.prose.append(event.text)
            if event.awaits_answer:
                state.prose_turn = state.turns
            if event.article:
                state.misses, state.quoted = 0, (event.article, state.turns)
        case e.LanguageChosen():
            state.language, state.foreign_language = event.language, None
            state.named_language = event.language if event.by_the_host else state.named_language
        case e.LanguageNoticed():
            state.foreign_language = event.language
        case e.ModelCalled():
            state.turn.model_reply = event
            state.turn.model_calls += 1
            state.tokens += event.call.input_tokens + event.call.output_tokens
        case e.Asked():
            _ask(state, event)
        case e.Answered():
            assert state.pending
            state.pending.status = "yes" if event.yes else "no"
            state.ruled_out += state.pending.question.options
            state.misses = state.misses if state.pending.question.options else 0
        case e.AnswerSpent():
            state.settle("yes", "no")
        case e.ActionStarted():
            runs.start(state, event)
        case e.ActionFinished():
            runs.finish(state, event)
        case e.MessageRead() | e.MoveRefused() | e.Translated() | e.LookedUp():
            pass
        case e.TurnEnded():
            state.in_turn, state.turn.model_reply, state.options = False, None, event.options
        case _:
            assert_never(event)


def _open_turn(state: State, at: datetime, turns_seen: int) -> None:
    if state.turns == 0:
        state.started = at
    state.turns += 1
    state.in_turn, state.now = True, at
    state.last_replies, state.turn = state.turn.replies, ThisTurn(turns_seen=turns_seen)
    state.pending = replace(state.pending, status="open") if state.pending and state.question("asked") else None
    for task in filter(None, [state.task, *state.waiting]):
        task.current = []
    runs.mark_results_stale(state)
    if state.task:
        state.task.active_turn = state.turns


def _lapse(state: State) -> None:
    for latest in state.latest.values():
        latest.spent = True
    for heard in state.heard:
        heard.is_unresolved = False
    _shelve(state)
    for task in state.waiting:
        task.active_turn = 0  # The task will be offered, and not taken up unasked.
    state.ended = [replace(task, turn=-TASKS_KEPT) for task in state.ended]
    state.options, state.ruled_out, state.kept, state.misses = [], [], [], 0


def _claim(state: State, staff: str) -> None:
    state.staff = staff
    # The customer did not give these tasks up, so asking for one again is no new request with other values.
    cut_short = [task.target for task in [state.task, *state.waiting] if task]
    for latest in state.latest.values():
        latest.held_by = [target for target in latest.held_by if target not in cut_short]


def _end_with_staff(state: State, *, closes: bool) -> None:
    """Answers that staff dealt with are spent. If staff only passed a request back to the bot, its answers stand."""
    code = state.escalation and state.escalation.code
    dealt = closes or state.staff_replied or code not in ("taken_over", "asked_for_person", "not_understood")
    for latest in state.latest.values():
        latest.spent |= dealt and latest.is_with_staff
        latest.is_with_staff = False
    for heard in state.heard:
        heard.is_dealt_with |= dealt


def _interrupt(state: State, staff: str) -> None:
    """This also undoes the event that the store turned down, which began a write or ended the turn."""
    _claim(state, staff)
    state.in_turn, state.running, state.runs, state.pending = True, None, 0, None
    state.turn.model_reply, state.turn.replies, state.heard[-1].replies = None, [], {}


def _hand_off(state: State, handoff: Handoff) -> None:
    state.handoff_count += 1
    if handoff.status == "accepted":
        state.owner = handoff.receiver
        state.settle("asked")
        state.turn.transfers += handoff.kind == "transfer"
        if handoff.kind == "escalation":
            state.escalation, state.announced = handoff, False
        else:
            state.misses = 0 if state.escalation else state.misses
            state.escalation = state.staff = None


def _reply(state: State, agent: str, text: str) -> None:
    state.turn.replies.append(text)
    for heard in state.heard[-1:]:
        heard.replies[agent] = f"{heard.replies.get(agent, '')} {text}".strip()[-REPLY_CHARACTERS_KEPT:]


def _learn(state: State, field: str, fact: Fact | None, per_task: bool) -> None:
    before = state.at_hand.get(field)
    if field in state.at_hand and (before and before.value) != (fact and fact.value):
        # A step that sets a fact must not send its own task back to an earlier step.
        _invalidate(state, field, spare=state.task if fact and fact.source in trail.SET_BY_STEPS else None)
    state.misses = 0
    if state.pending and (state.pending.question.kind, state.pending.question.subject) == ("field", field):
        state.settle("open")
    trail.forget(state, state.task, field)
    if task := state.task:
        task.drafts.pop(field, None)
        if field not in task.given:
            task.given.append(field)
        if listing := task.listing(field):
            task.listed[listing.key] = listing.model_copy(update={"selection": Selection()})
    if not per_task:
        state.known[field] = fact
        return
    state.latest[field] = LatestAnswer(fact=fact, held_by=[state.task.target] if state.task else [])
    state.latest[field].is_with_staff = state.escalation is not None
    if state.task:
        state.task.known[field] = fact


def _invalidate(state: State, field: str, spare: Task | None = None, *, is_withdrawn: bool = False) -> None:
    """Undoes what rested on a field's old value, in every task but `spare`."""
    if state.challenge and field in (state.challenge.by or [EMAIL]):
        state.challenge = None  # A code is good only for the account that it was sent to.
    for task in filter(None, [state.task, *(state.waiting if field in state.known else [])]):
        if task is not spare:
            trail.invalidate(state, task, field, is_withdrawn=is_withdrawn)


def _note_listing(task: Task, listing: Listing) -> None:
    task.listed[listing.key] = listing
    task.listed_at.pop(listing.key, None)
    task.listed_at[listing.key] = len(task.trail)


def _ask(state: State, event: e.Asked) -> None:
    question, task = event.question, state.task
    repeated = state.pending is not None and question == state.pending.question
    unspent = [*question.parts] or ([question] if question.kind == "action" else [])
    state.pending = PendingQuestion(
        question=question, turn=state.turns, at=state.now, repeated=repeated, unspent=unspent
    )
    state.was_rated |= question.kind == "rating"
    _reply(state, event.agent, question.text)
    if task and question.subject and question.among:
        if not question.rows:  # Format 1 kept a list nowhere but in its question.
            _note_listing(task, Listing(field=question.subject, entries=question.among))
        if listing := task.listing(question.subject):
            shown = question.rows or tuple(range(len(question.among)))
            task.listed[listing.key] = listing.model_copy(update={"shown": shown})


def _queue(state: State, event: e.TaskQueued) -> None:
    state.task_count += 1
    task = Task(
        id=event.task_id, target=event.target, reason=event.reason, another=event.another, advised=event.advised
    )
    task.known.update(event.facts)
    task.active_turn = task.requested_turn = state.turns
    lead_up = [heard for heard in state.heard[-3:-1] if TRIAGE in heard.replies]
    task.requested_with = [heard.text for heard in (*lead_up, *state.heard[-1:]) if not heard.is_dealt_with]
    task.said = [*(task.requested_with if event.said is None else event.said)]
    task.given, task.drafts = [*event.facts], {**event.drafts}
    if state.task and state.task.said and state.task.target != task.target and event.said:
        state.task.said[-1] = state.task.said[-1].replace(event.said[-1], " ")  # Those words were for the new task.
    _add_to_waiting(state, task)


def _add_to_waiting(state: State, task: Task) -> None:
    # This message's requests come first, in the order given; then what they interrupted, the latest first.
    asked_now = sum(other.version is None and other.active_turn == state.turns for other in state.waiting)
    state.waiting.insert(asked_now, task)


def _shelve(state: State) -> None:
    if state.task:
        _add_to_waiting(state, state.task)
    state.task, state.pending = None, state.pending if state.question("asked") else None


def _activate(state: State, event: e.TaskActivated) -> None:
    # When edited steps begin again, an answer stands for as long as they lead to the very same question.
    is_answered = state.answer is not None and state.task and state.task.id == event.task_id
    answered = replace(state.pending, is_carried=True) if state.pending and is_answered else None
    if not state.task or state.task.id != event.task_id:
        _shelve(state)
        state.task = next(task for task in state.waiting if task.id == event.task_id)
        state.waiting.remove(state.task)
    task = state.task
    if task.version is None:
        task.started_turn = state.turns
        state.turn.begun.append(task.target)
    if task.version != event.version:
        trail.rewind(state, task, 0)
    task.version, task.active_turn, task.activated_turn = event.version, state.turns, state.turns
    state.pending, state.ruled_out, state.misses = answered, [], 0
    for heard in state.heard:
        heard.is_unresolved = False

    for field in event.fresh:
        del state.latest[field]
    task.known.update({field: state.latest[field].fact for field in event.inherited})
    for field, fact in task.known.items():
        earlier = state.latest[field].held_by if field in event.inherited else []
        state.latest[field] = LatestAnswer(fact=fact, held_by=[*(t for t in earlier if t != task.target), task.target])


def _end(state: State, event: e.TaskEnded) -> None:
    task = next(task for task in [state.task, *state.waiting] if task and task.id == event.task_id)
    if task is not state.task:
        state.waiting.remove(task)
        return
    ended = EndedTask(
        target=task.target, outcome=event.outcome, turn=state.turns, started_turn=task.started_turn, wrote=task.wrote
    )
    state.task, state.ended = None, [*state.ended, ended][-TASKS_KEPT:]
    state.settle("asked", "yes", "no")
    state.last_results = capped({name: run.result for name, run in task.results.items()}) or state.last_results
    if event.outcome == "misrouted":
        state.ruled_out.append(task.target)
    for field in task.known.keys() & state.latest.keys():
        state.latest[field].spent |= event.outcome == "declined"  # The no may have been to any of its values.
        state.latest[field].is_with_staff = event.outcome == "escalated"
