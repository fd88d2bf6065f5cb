"""The writes that Claude has proposed. Once the customer has said yes, the engine makes them without asking Claude."""

from collections.abc import Sequence

from supportbot.agents.base import Moves
from supportbot.agents.steps import StepFollower
from supportbot.conversation import moves as m
from supportbot.conversation.events import StepPassed
from supportbot.conversation.permission import NotConfirmed, NotCurrent, OverLimit, SecretLost, confirmation
from supportbot.conversation.questions import Question


class Proposals(StepFollower):
    def carry_out(self) -> Moves:
        """Makes the writes in order. One that is declined stops no other, and any other failure goes to a person."""
        state, task = self.state, self.state.task
        assert state.pending and task
        left = [*state.pending.unspent]
        while not self.finished:
            if (run := task.just_ran) and run.status != "done" and not run.declined:
                return (yield from self._after_failure(run))
            if run:
                yield m.Say(run.declined or "")
                yield m.PassStep(StepPassed(next=0, wrote=run.status == "done"))
            if not left:
                return (yield m.SpendAnswer())
            try:
                yield m.Run(left[0].subject or "", left[0].arguments or {})
            except NotConfirmed:  # What the customer was shown no longer holds.
                yield from self.ask_again(left)
                left.clear()
            except m.Refused as refusal:
                yield from self._explain(left[0], refusal)
            del left[:1]

    def ask_again(self, confirmations: Sequence[Question]) -> Moves:
        """Asks for the confirmations again, worded from the backend's current answers."""
        questions = []
        for each in confirmations:
            try:
                yield m.Propose(each.subject or "", each.arguments or {})
            except m.Refused as refusal:
                yield from self._explain(each, refusal)
            else:
                questions.append(confirmation(each.subject or "", self.state, self.flows, each.arguments or {}))
        if questions and not self.finished:
            yield m.ConfirmAll(tuple(questions))

    def _explain(self, question: Question, refusal: m.Refused) -> Moves:
        action = self.flows.specialists[self.state.owner].actions.get(question.subject or "")
        if isinstance(refusal, OverLimit) and action:
            yield from self.over_limit(action, refusal)
        elif isinstance(refusal, SecretLost):
            yield self.say("secret_lost", label=self.flows.label(refusal.field))
            yield m.Withdraw(refusal.field)
        elif isinstance(refusal, NotCurrent) and (declined := self.state.kept[-1].run.declined):
            yield m.Say(declined)
        else:
            yield from self._hand_over(
                self.say("action_failed"), f"{question.subject} could not run: {refusal}", "action_failed"
            )
