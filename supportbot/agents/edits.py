"""Picks up a conversation whose agent or intent has been renamed or removed since its last turn."""

from supportbot.agents.base import AgentPart, Moves
from supportbot.config.base import HUMAN, TRIAGE
from supportbot.config.flows import Target
from supportbot.conversation import moves as m
from supportbot.conversation.task import Task


class FlowsEditRecovery(AgentPart):
    def moves(self) -> Moves:
        state, task = self.state, self.state.task
        if task and task.just_ran and task.just_ran.status == "unknown" and not self.flows.intent(task.target):
            yield m.Escalate(f"the outcome of {task.just_ran.name} is unknown", "outcome_unknown")
        elif task and not self.flows.intent(task.target):
            renamed = None if task.wrote else self._successor(task)
            yield m.End("dropped")
            if renamed:
                facts = {name: fact for name, fact in task.known.items() if fact and name in self.flows.needs(renamed)}
                yield m.Start(renamed, f"{task.target} is now {renamed}", facts)
            else:
                yield self.say("withdrawn")
        if state.owner not in (TRIAGE, HUMAN, *self.flows.specialists):
            yield m.Start(Target(TRIAGE), f"{state.owner} no longer exists")

    def _successor(self, task: Task) -> Target | None:
        """The one intent that has the task's steps or, failing that, its name."""
        targets = self.flows.every_intent()
        same_steps = [
            t for t in targets if (it := self.flows.intent(t)) and it.steps and it.has_the_steps_of(task.version)
        ]
        candidates = same_steps or [target for target in targets if target.intent == task.target.intent]
        return candidates[0] if len(candidates) == 1 else None
