"""Follows a service's steps to its result. Where an owner would turn to the customer or a person, a service fails."""

from pydantic import JsonValue

from supportbot.agents.base import Answering, Moves
from supportbot.agents.steps import StepFollower
from supportbot.config.steps import ReturnStep
from supportbot.config.templates import evaluate, render
from supportbot.config.values import OPEN_QUESTIONS
from supportbot.conversation import moves as m
from supportbot.conversation.context import template_values
from supportbot.conversation.delegation import values_by_name


class ServiceSteps(StepFollower):
    def answer(self) -> Answering:
        task = self.state.task
        assert task
        service, ending = self.flows.service(str(task.target)), None
        while task.position < len(service.nodes):
            node = service.nodes[task.position]
            if isinstance(node.step, ReturnStep):
                ending = node.step
                break
            yield from self._follow(node, task)

        values = template_values(self.state, self.flows)
        given = {name: evaluate(text, values, strict=False) for name, text in ending.result.items()} if ending else {}
        unsure: list[JsonValue] = [render(text, values) for text in ending.open_questions] if ending else []
        result = values_by_name(service.result, self.state, self.flows) | given
        return result | {OPEN_QUESTIONS: [*unsure, *task.doubts]}

    def _run(self, name: str) -> Moves:
        yield m.Run(name)
        run = self.state.task.just_ran if self.state.task else None
        if run and run.status != "done":
            what = "has an unknown outcome" if run.status == "unknown" else "failed"
            yield from self._stop(run.declined, "", f"{name} {what}: {run.error}")

    def _stop(self, declined: str | None, phrase: str, reason: str) -> Moves:
        raise m.ServiceDeclined(declined) if declined else m.Refused(reason)
