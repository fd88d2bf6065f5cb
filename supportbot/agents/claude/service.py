"""Claude does a service: one decision a step, each from a fresh view. With services to consult, it is a supervisor."""

from collections.abc import Generator

from pydantic import JsonValue

from supportbot.agents.base import AgentPart, Answering
from supportbot.agents.claude import prompt, tools
from supportbot.agents.claude.lookups import Block, Lookups
from supportbot.config.flows import Flows
from supportbot.conversation import moves as m
from supportbot.conversation.delegation import InvalidResult
from supportbot.conversation.handoff import Handoff
from supportbot.conversation.references import as_json, capped
from supportbot.conversation.state import State


class ClaudeService(AgentPart):
    """One instance serves every try, so that the next try keeps what was found and is told what was wrong."""

    def __init__(self, handoff: Handoff, state: State, flows: Flows) -> None:
        super().__init__(state, flows)
        assert handoff.service
        self._context, self._name, self._service = handoff.context, handoff.service, flows.service(handoff.service)
        self._tools = tools.tools_of_service(handoff.service, flows)
        self._steps_left = self._service.max_steps - 1
        self.last_step: list[JsonValue] = []

    def answer(self) -> Answering:
        request = prompt.service_request(self._name, self.flows)
        while True:
            yield m.AskModel(request | {"messages": [{"role": "user", "content": self._view()}]})
            assert self.state.turn.model_reply
            calls: list[Block] = [block for block in self.state.turn.model_reply.content if block["type"] == "tool_use"]
            work = [call for call in calls if call["name"] != tools.FINISH]
            if work and self._steps_left:  # A `finish` in the same reply is ignored, as it predates this work.
                self._steps_left -= 1
                self.last_step = yield from self._work(work)
            elif finish := next((call["input"] for call in calls if call["name"] == tools.FINISH), None):
                names: dict[str, str] = {tools.api_name(name): name for name in self._service.result}
                return {names.get(key) or key: it for key, it in finish.items()} if isinstance(finish, dict) else {}
            elif work and self._service.max_steps > 1:
                raise m.Refused(f"it was not done within its {self._service.max_steps} steps")
            else:
                raise InvalidResult(f"there was no result; give it by calling {tools.FINISH}")

    def _work(self, calls: list[Block]) -> Generator[m.Move, None, list[JsonValue]]:
        lookups = Lookups(self.state, self.flows, self._service.consults)
        consulted = yield from lookups.consult(calls)
        outcomes: list[JsonValue] = []
        for call in calls:
            outcome: JsonValue = "Done; see results."
            try:
                if call["id"] in consulted:
                    outcome = consulted[call["id"]].get("error") or outcome
                elif isinstance(tool := tools.parse(call, self._tools), tools.OpenTool):
                    outcome = lookups.open(tool)
                else:
                    yield m.Run(tools.action_of(call["name"], self.state.owner, self.flows))
                    outcome = lookups.failure() or outcome
            except m.Refused as refusal:
                outcome = f"Refused: {refusal}"
            outcomes.append({"call": call["name"], "outcome": outcome})
        return outcomes

    def _view(self) -> str:
        state, task = self.state, self.state.task
        assert task
        failed: dict[str, JsonValue] = {name: each.error for name, each in task.consulted.items() if each.error}
        view: dict[str, JsonValue] = {
            "today": self.flows.settings.today(state.now).isoformat(),
            "verified": state.verified,
            "inputs": {name: fact.value for name, fact in self._context.facts.items()},
            "open_questions": list(self._context.open_questions),
            "results": capped(task.findings()),
            "failed": failed,
            "last_step": self.last_step,
            "steps_left": self._steps_left,
        }
        return as_json(view)
