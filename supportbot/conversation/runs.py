"""The part of the fold that records an action's start and its outcome."""

from supportbot.conversation import events as e
from supportbot.conversation.references import as_json
from supportbot.conversation.state import KeptResult, State, fingerprint

RESULTS_KEPT = 24
RESULT_CHARACTERS_KEPT = 100_000


def start(state: State, event: e.ActionStarted) -> None:
    """Notes the running action and uses up its yes, which is good once for each action that it names."""
    pending, is_again = state.pending, state.running is not None
    state.runs, state.running = state.runs + 1 if is_again else 1, event
    if event.is_aside:
        return
    if pending and pending.question.parts and not is_again:
        spent = [each for each in pending.unspent if (each.subject, each.inputs) == (event.name, event.inputs)]
        if spent:
            pending.unspent.remove(spent[0])
    if pending and (not pending.unspent if pending.question.parts else pending.question.subject == event.name):
        state.settle("yes", "no")


def finish(state: State, event: e.ActionFinished) -> None:
    started, task = state.running, state.task
    assert started
    state.running = None
    wrote = started.writes and event.status != "failed"
    state.has_open_doubt |= event.status == "unknown"
    if wrote:
        mark_results_stale(state)
    if state.turn.has_claude and not started.by_service:
        _keep(state, KeptResult(agent=started.agent, run=event, size=len(as_json(event.result))))
    if started.is_aside:
        return
    assert task
    if wrote:
        task.current = []
        state.writes[fingerprint(started.agent, event.name, event.inputs)] = event.status
    if wrote or event.declined:
        for field in event.inputs.keys() & state.latest.keys():
            state.latest[field].spent = True
    if wrote and event.status == "done":
        state.deeds = list(dict.fromkeys([*state.deeds, event.name]))
    if started.by_service:
        task.service_writes |= {fingerprint(started.agent, event.name, event.inputs): event} if wrote else {}
        task.just_ran = event if event.status == "unknown" else task.just_ran  # A person must look into it.
        return
    task.just_ran = event
    task.results.pop(event.name, None)
    if event.status == "done":
        task.results[event.name] = event
        task.current.append(event.name)


def mark_results_stale(state: State) -> None:
    for kept in state.kept:
        kept.is_current = False


def _keep(state: State, new: KeptResult) -> None:
    """Drops the oldest results to make room, but never a current one, since a confirmation may rest on it."""
    same = (new.agent, new.run.name, new.run.inputs)
    kept = [*(it for it in state.kept if (it.agent, it.run.name, it.run.inputs) != same), new]
    while not kept[0].is_current and (kept[RESULTS_KEPT:] or sum(it.size for it in kept) > RESULT_CHARACTERS_KEPT):
        del kept[0]
    state.kept = kept
