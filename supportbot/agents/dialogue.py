"""Turns what a message says into moves: its facts, its answer and its requests, in that order."""

from pydantic import JsonValue

from supportbot.agents.base import Attempt, Moves, Part
from supportbot.agents.remarks import Remarks
from supportbot.agents.requests import Requests
from supportbot.agents.verification import Verification
from supportbot.config.articles import Passage
from supportbot.config.base import OTHER_REQUEST, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.config.templates import shown
from supportbot.conversation import moves as m
from supportbot.conversation.permission import ConfirmationExpired, NotConfirmed
from supportbot.conversation.rules import WrongAccount, takes_yes_or_no
from supportbot.conversation.state import State
from supportbot.understanding.reading.result import Reading


class Dialogue(Part):
    def __init__(self, state: State, flows: Flows, reading: Reading, secrets: dict[str, JsonValue]) -> None:
        super().__init__(state, flows)
        self.reading, self.secrets = reading, dict(secrets)
        self.question, self.task = state.question, state.task
        self.code = self.secrets.pop(CODE, None) if flows.settings.identity else None
        self.requests = Requests(state, flows, reading)
        self.understood = False
        """Whether the message has moved anything on."""
        self.changed = False
        """Whether it changed a value that the open question may rest on."""

    def moves(self, let_claude: Attempt | None = None) -> Moves:
        """Facts, codes and a clear yes or no are the local agent's in any mode. The rest may be Claude's."""
        requests = self.requests.starts
        for part in (self._learn(requests), self._verify(), self._answer()):
            yield from part
            if self.finished:
                return
        taken = let_claude is not None and (yield from let_claude())
        if not self.finished:
            yield from self._drop_ignored_offer(requests)
        if not taken:
            yield from self._stop(requests)
        if not (taken or self.finished):
            for passage in self.reading.passages:
                yield from self._quote(passage)
            yield from self._serve()
            yield from Remarks(self.state, self.flows, self.reading, self.question).moves(self.understood)

    def _learn(self, requests: list[m.Start]) -> Moves:
        state, reading = self.state, self.reading
        if self.question and self.question.kind == "resume" and not requests and state.waiting:
            task = state.waiting[0]
            if any(fact.field in self.flows.needs(task.target) for fact in reading.facts):
                yield m.Resume(task.id)
        moves = [m.Learn(name, value) for name, value in self.secrets.items()]
        for fact in reading.facts:
            if fact.field not in self.flows.secrets and (not self.requests.takes(fact) or "person" in reading.talk):
                moves.append(m.Learn(fact.field, fact.value, fact.confidence))
        try:
            for move in moves:
                before = state.at_hand.get(move.field)
                self.understood = True
                self.changed |= not before or before.value != move.value
                yield move
                if before and before.value != move.value and move.field not in self.flows.secrets:
                    yield self.say("corrected", label=self.flows.label(move.field), value=shown(move.value))
                    if state.task and any(step.wrote and move.field in step.used for step in state.task.trail):
                        yield self.say("corrected_too_late", value=shown(before.value))
            for field in self._withdrawn(requests):
                self.understood = self.changed = True
                yield m.Withdraw(field)
        except WrongAccount:
            requests.clear()  # or what was meant for that account would be done to this one
            yield self.say("wrong_account")
        if "person" in reading.talk:
            yield m.Escalate("the customer asked for a person")

    def _withdrawn(self, requests: list[m.Start]) -> list[str]:
        """The known values that the customer says are wrong, without giving the right one."""
        reading = self.reading
        fields = [name for name in reading.wrong if not requests or self.flows.fields[name].per == "conversation"]
        means_another = reading.another and not (requests or reading.adds_to_yes)
        if self.task and means_another and self.question and self.question.kind == "action":
            fields += [name for name in self.question.inputs if self.task.known.get(name)]
        given = {fact.field for fact in reading.facts}
        return [name for name in dict.fromkeys(fields) if name not in given]

    def _verify(self) -> Moves:
        reading = self.reading
        if self.flows.settings.identity and self.state.challenge and not self.state.verified:
            said = len(self.state.replies)
            yield from Verification(self.state, self.flows).take(
                self.code, "resend" in reading.talk, CODE in reading.declined
            )
            self.understood |= len(self.state.replies) > said

    def _answer(self) -> Moves:
        reading, question = self.reading, self.state.question
        if not question or reading.yes is None or not takes_yes_or_no(question, self.flows):
            return
        is_overtaken = self.changed or reading.invalid or "wrong_route" in reading.talk
        if is_overtaken and question.kind in ("action", "guess"):
            return
        self.understood = True
        try:
            yield from self.take_answer(reading.yes)
        except ConfirmationExpired:
            yield self.say("confirmation_expired")
        except NotConfirmed:
            pass  # the steps ask again

    def _drop_ignored_offer(self, requests: list[m.Start]) -> Moves:
        """Going back to a task is offered once."""
        state = self.state
        if state.question and state.question.kind == "resume" and state.answer is None and state.waiting:
            wanted_again = any(start.target == state.waiting[0].target for start in requests)
            if not wanted_again and self.reading.yes is None and not self.reading.talk & {"repeat", "why", "wait"}:
                yield m.End("dropped", state.waiting[0].id)

    def _stop(self, requests: list[m.Start]) -> Moves:
        state, talk = self.state, self.reading.talk
        if state.task and state.answer is not None and self.question and self.question.kind == "step":
            return  # "no, that's not it" and "yes, that's all" answer "did that help?"
        if "wrong_route" in talk or self.reading.choice == ():
            self.understood = True
            if state.task and "wrong_route" in talk:
                yield m.End("misrouted")
            if not requests:
                if not state.task and state.owner != TRIAGE:
                    yield m.Start(Target(TRIAGE), "the customer said that the route was wrong")
                yield from Remarks(state, self.flows, self.reading, None).apologise("wrong_route")
        elif state.answer or not state.task:
            return
        elif "cancel" in talk or ("instead" in talk and requests) or ("bye" in talk and not self.understood):
            yield m.End("cancelled")
            if requests:
                yield self.say("cancelled")
            for task in list(state.waiting) if "bye" in talk else []:
                yield m.End("cancelled", task.id)

    def _quote(self, passage: Passage) -> Moves:
        """A specialist's article is a side question for that desk. Any agent quotes the others."""
        state, self.understood = self.state, True
        is_elsewhere = passage.agent not in (None, state.owner) and state.answer is None
        if passage.agent and is_elsewhere:
            yield m.Start(Target(passage.agent, OTHER_REQUEST), f"the article “{passage.article}”")
        # With its heading, or the "Yes" of a section that is only close would pass for the answer.
        quote = self.flows.phrase("article", passage=passage.text, title=passage.article, heading=passage.heading)
        yield m.Say(quote, passage.article)
        if is_elsewhere:
            yield m.End("done")

    def _serve(self) -> Moves:
        state = self.state
        asked = self.question.subject if self.question and self.question.kind == "field" else None
        answered = state.answer is not None or asked in state.at_hand or self.code is not None
        yield from self.requests.serve(answered and state.task is not None)
        declined = [name for name in self.reading.declined if not state.at_hand.get(name) and name != CODE]
        yield from (m.Decline(name) for name in declined)
        self.understood |= bool(self.requests.starts or self.reading.further or declined)
