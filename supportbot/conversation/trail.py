"""The part of the fold that moves a task through its steps: onwards, round a loop, and back when a fact changes."""

from supportbot.conversation import advice
from supportbot.conversation.events import LoopMark, PassRevised, StepPassed
from supportbot.conversation.state import State
from supportbot.conversation.task import Known, Loop, LoopPass, Task, value_key

SET_BY_STEPS = ("action", "advice")


def pass_step(state: State, task: Task, step: StepPassed) -> None:
    task.advised |= not advice.names(state).isdisjoint(step.used)
    if step.loop:
        _apply_loop_mark(state, task, step.loop)
    for scope in (loop.current for loop in task.open_loops if loop.current):
        task.passes[scope].wrote |= step.wrote
    task.trail.append(step)
    task.just_ran, task.service_writes = None, {}
    for field, entries in step.picked.items():
        task.picked.setdefault(field, {}).update({value_key(entry.value): entry for entry in entries})
    is_spent = step.loop is not None and step.loop.does == "leave"
    is_answered = state.pending and state.pending.question.kind == "step" and not state.pending.is_carried
    if is_answered or (is_spent and not task.open_loops):
        state.settle("yes", "no")


def forget(state: State, task: Task | None, field: str) -> None:
    state.known.pop(field, None)
    state.latest.pop(field, None)
    if task:
        task.known.pop(field, None)


def invalidate(state: State, task: Task, field: str, *, is_withdrawn: bool) -> None:
    """Sends a task back to the first step that relied on a fact, but never past a completed write."""
    owner = next((it for it in reversed(task.open_loops) if it.current and field in task.passes[it.current].own), None)
    loop_pass = task.passes[owner.current] if owner and owner.current else None
    if owner and loop_pass and loop_pass.status == "resumed" and not loop_pass.wrote:
        return _restart_pass(state, task, owner)
    for index in range(owner.pass_start if owner else 0, len(task.trail)):
        step = task.trail[index]
        if (field in step.used or (is_withdrawn and field == step.collected)) and _go_back(state, task, index):
            return None
    return None


def revise(state: State, task: Task, event: PassRevised) -> None:
    revised = task.passes[event.scope]
    revised.known.pop(event.field, None)
    revised.known |= {event.field: event.fact} if event.fact else {}
    if revised.loop_start < len(task.trail):
        _go_back(state, task, revised.loop_start)


def rewind(state: State, task: Task, length: int) -> None:
    for loop in reversed(task.open_loops):
        if loop.start >= length and loop.current:
            _leave_pass(state, task, loop)
    for step in task.trail[length:]:
        _discard_results_of(state, task, step)
    task.loops = [loop for loop in task.loops if loop.start < length]
    task.listed_at = {key: at for key, at in task.listed_at.items() if at <= length}
    task.trail, task.just_ran = task.trail[:length], None
    if task is state.task:
        state.settle("yes", "no")


def _go_back(state: State, task: Task, index: int) -> bool:
    """Rewinds to a step unless a write has followed it, and returns whether it did.

    A step of a pass that is over can be reached only from the start of its loop.
    """
    for loop in reversed(task.loops):
        end = loop.end if loop.end is not None else loop.pass_start if loop.current else len(task.trail)
        index = loop.start if loop.start < index < end else index
    if not any(step.wrote for step in task.trail[index:]):
        rewind(state, task, index)
        return True
    for loop in task.open_loops:  # What was checked for the passes that have yet to write has to be checked again.
        loop.scopes = [scope for scope in loop.scopes if task.passes[scope].status != "waiting"]
    return False


def _discard_results_of(state: State, task: Task, step: StepPassed) -> None:
    for name in step.made:
        task.results.pop(name, None)
        task.consulted.pop(name, None)
        for known in (task.known, state.known):
            if (fact := known.get(name)) and fact.source in SET_BY_STEPS:
                del known[name]
                state.latest.pop(name, None)


def _restart_pass(state: State, task: Task, loop: Loop) -> None:
    """The pass's first steps lie among those of other passes, so the trail jumps to them instead of rewinding."""
    assert loop.current
    loop_pass = task.passes[loop.current]
    _discard_results_of(state, task, StepPassed(next=0, made=loop_pass.own[1:]))
    task.trail.append(StepPassed(next=loop.at + 1))
    loop_pass.status, loop.pass_start, task.just_ran = "begun", len(task.trail), None
    state.settle("yes", "no")


def _apply_loop_mark(state: State, task: Task, mark: LoopMark) -> None:
    if not task.open_loops or task.open_loops[-1].at != mark.at:
        task.loops.append(Loop(at=mark.at, start=len(task.trail)))
    loop = task.open_loops[-1]
    if mark.does == "leave":
        loop.end = len(task.trail) + 1
    elif mark.does in ("begin", "resume"):
        _enter_pass(state, task, loop, mark)
    else:
        assert loop.current
        loop_pass = task.passes[loop.current]
        made = {name for step in task.trail[loop.pass_start :] for name in step.made}
        loop_pass.status = "waiting" if mark.does == "wait" else "dropped" if mark.does == "drop" else "finished"
        loop_pass.confirmation, loop_pass.waits_at = mark.question, task.position
        loop_pass.results = {name: run for name, run in task.results.items() if mark.question and name in made}
        loop_pass.consulted = {name: each for name, each in task.consulted.items() if mark.question and name in made}
        _leave_pass(state, task, loop)


def _enter_pass(state: State, task: Task, loop: Loop, mark: LoopMark) -> None:
    if mark.does == "begin":
        assert mark.entry
        earlier = task.passes[mark.scope].known if mark.scope in task.passes else {}
        answers: Known = {
            name: fact
            for name, fact in earlier.items()
            if name in mark.own and not (fact and fact.source in SET_BY_STEPS)
        }
        task.passes[mark.scope] = LoopPass(entry=mark.entry, own=mark.own, loop_start=loop.start, known=answers)
        loop.scopes.append(mark.scope)
    loop_pass = task.passes[mark.scope]
    loop_pass.status = "begun" if mark.does == "begin" else "resumed"
    loop.current, loop.pass_start = mark.scope, len(task.trail) + 1
    for name in loop_pass.own:
        forget(state, task, name)
    task.known |= loop_pass.known
    task.results |= loop_pass.results
    task.consulted |= loop_pass.consulted


def _leave_pass(state: State, task: Task, loop: Loop) -> None:
    """Moves the facts of the pass under way out of the task, so that the next pass starts without them."""
    assert loop.current
    loop_pass, known = task.passes[loop.current], state.known | task.known
    loop_pass.known, loop.current = {name: known[name] for name in loop_pass.own if name in known}, None
    for name in loop_pass.own:
        forget(state, task, name)
        task.drafts.pop(name, None)
