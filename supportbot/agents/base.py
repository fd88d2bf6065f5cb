"""What the parts of the local agent share."""

from collections.abc import Generator
from typing import Any

from supportbot.config.base import HUMAN, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.conversation import moves as m
from supportbot.conversation.state import State

Moves = Generator[m.Move, None, None]
"""The engine plays each move before it asks for the next, and throws a refusal back in at the `yield`."""


class Part:
    def __init__(self, state: State, flows: Flows) -> None:
        self.state, self.flows = state, flows

    @property
    def finished(self) -> bool:
        """Whether the turn is the customer's again, or a person's."""
        return self.state.asked is not None or self.state.owner == HUMAN

    def say(self, phrase: str, **values: Any) -> m.Say:
        return m.Say(self.flows.phrase(phrase, **values))

    def take_up(self, start: m.Start, options: tuple[Target, ...] = ()) -> Moves:
        """Starts a request. If only its desk is known, that desk then asks which of `options` it is."""
        agent = start.target.agent
        if start.target.intent or agent not in self.flows.specialists:
            yield start
            if agent == TRIAGE:
                yield self.say("how_can_i_help")
            return
        intents = self.flows.intents_of(agent)
        if len(intents) == 1:
            yield m.Start(intents[0], start.reason, start.facts, start.another)
            return
        yield m.Start(start.target, start.reason, open_questions=("Which request is it?",))
        for name, fact in start.facts.items():
            yield m.Learn(name, fact.value, fact.confidence)
        yield m.Clarify(options or intents) if intents else m.Escalate(f"{agent} has no steps for this request")
