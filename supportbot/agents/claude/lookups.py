"""The calls by which Claude finds things out, whether it owns the conversation or does a service."""

from collections.abc import Generator, Sequence
from typing import Any

from pydantic import JsonValue

from supportbot.agents.base import AgentPart
from supportbot.agents.claude import tools
from supportbot.config.flows import Flows, Target
from supportbot.conversation import moves as m
from supportbot.conversation.arguments import actions_of_owner, kept_for_owner
from supportbot.conversation.context import template_values
from supportbot.conversation.events import ActionFinished
from supportbot.conversation.references import as_json, capped, page_of
from supportbot.conversation.state import State

MAX_REASON_CHARACTERS = 300
Block = dict[str, Any]


def failure_of(run: ActionFinished) -> str | None:
    """What Claude is told of a run that did not succeed. The run's own error is for staff alone."""
    failure = f"Declined: {run.declined}" if run.declined else "Failed: the system can't be reached."
    return None if run.status == "done" else failure


def call_of(run: ActionFinished) -> str:
    inputs = ", ".join(f"{name}={as_json(value)}" for name, value in run.inputs.items())
    return f"{run.name}({inputs})" if inputs else run.name


def results_of(state: State, flows: Flows) -> dict[str, JsonValue]:
    """The owner's results, the latest last, each under its action and inputs."""
    task, kept = state.task, [each.run for each in kept_for_owner(state, flows)]
    runs = [*(run for run in (task.results.values() if task else ()) if run not in kept), *kept]
    actions = actions_of_owner(state, flows)
    writes = [at for at, run in enumerate(runs) if run.name in actions and not actions[run.name].read_only]
    results: dict[str, JsonValue] = {}
    for at, run in enumerate(runs):
        is_dated = at not in writes and any(later > at and runs[later].status == "done" for later in writes)
        results[call_of(run) + " from before a change" * is_dated] = failure_of(run) or run.result or "Done."
    return {**results, **(task.answers if task else {})}


class Lookups(AgentPart):
    def __init__(self, state: State, flows: Flows, consults: Sequence[str]) -> None:
        super().__init__(state, flows)
        self._services = {tools.consult_name(service): service for service in consults}

    def consult(self, calls: Sequence[Block]) -> Generator[m.Move, None, dict[str, dict[str, JsonValue]]]:
        """Makes the consults among `calls`, all at once. By call id, gives each one's `result` or `error`."""
        requests: dict[str, m.ServiceRequest] = {}
        for call in (call for call in calls if call["name"] in self._services):
            requests[call["id"]] = self._request(call, taken=[request.name for request in requests.values()])
        if not requests:
            return {}
        yield m.ConsultServices(tuple(requests.values()))
        assert self.state.task
        consulted, found = self.state.task.consulted, capped(self.state.task.answers)
        return {
            call_id: {"error": error} if (error := consulted[request.name].error) else {"result": found[request.name]}
            for call_id, request in requests.items()
        }

    def open(self, tool: tools.OpenTool) -> JsonValue:
        return page_of(
            tool.ref, tool.page, template_values(self.state, self.flows) | results_of(self.state, self.flows)
        )

    def failure(self) -> str | None:
        """What Claude is told if the action that has just run did not succeed."""
        run = self.state.task.just_ran if self.state.task else None
        return failure_of(run) if run else None

    def _request(self, call: Block, taken: list[str]) -> m.ServiceRequest:
        service, given = self._services[call["name"]], call["input"] if isinstance(call["input"], dict) else {}
        inputs = given["inputs"] if isinstance(given.get("inputs"), dict) else {}
        task = self.state.task
        earlier = {name for name, each in task.consulted.items() if each.service != service} if task else set()
        in_use = {*taken, *earlier, *self.flows.fields, *self.flows.specialists[self.state.owner].actions}
        base = Target.parse(service).intent or ""
        name = next(name for name in (base, *(f"{base}_{n}" for n in range(2, len(in_use) + 3))) if name not in in_use)
        reason = f"Claude: {str(given.get('reason') or 'no reason given')[:MAX_REASON_CHARACTERS]}"
        return m.ServiceRequest(
            service,
            name,
            {key: value for key, value in inputs.items() if value is not None},
            reason,
            optional=True,
            by_model=True,
        )
