"""Turns what a message says into moves: its facts, its answer and its requests, in that order."""

from dataclasses import replace

from pydantic import JsonValue

from supportbot.agents.base import Attempt, Moves, Part
from supportbot.agents.remarks import Remarks
from supportbot.agents.steps import StepFollower
from supportbot.config.base import OTHER_REQUEST, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.config.templates import shown
from supportbot.conversation import moves as m
from supportbot.conversation.handoff import Fact
from supportbot.conversation.permission import ConfirmationExpired, NotConfirmed
from supportbot.conversation.rules import WrongAccount, takes_yes_or_no
from supportbot.conversation.state import State
from supportbot.understanding.facts import Found
from supportbot.understanding.reading.requests import Request
from supportbot.understanding.reading.result import Reading
from supportbot.understanding.routing.router import VERY_SURE


class Dialogue(Part):
    def __init__(self, state: State, flows: Flows, reading: Reading, secrets: dict[str, JsonValue]) -> None:
        super().__init__(state, flows)
        self.reading, self.secrets = reading, dict(secrets)
        self.question, self.task = state.question, state.task
        self.code = self.secrets.pop(CODE, None) if flows.settings.identity else None
        self.understood = False
        """Whether the message has moved anything on."""
        self.changed = False
        """Whether it changed a value that the open question may rest on."""

    def moves(self, let_claude: Attempt | None = None) -> Moves:
        """Facts, codes and a clear yes or no are the local agent's in any mode. The rest may be Claude's."""
        requests = self._new_requests()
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
            yield from self._quote_article()
            yield from self._serve(requests)
            yield from Remarks(self.state, self.flows, self.reading, self.question).moves(self.understood)

    def _new_requests(self) -> list[m.Start]:
        """What the message asks for beyond the task in hand, each with the per-task facts that go with it."""
        reading, task = self.reading, self.task
        own = [fact for fact in reading.facts if self.flows.fields[fact.field].per == "task"]
        starts = [
            m.Start(target, f"{target.intent}, as the customer chose", _facts(own)) for target in reading.choice or ()
        ]
        for request in reading.requests:
            facts = _facts(own) | _facts([fact for fact in own if self._request_of(fact) is request])
            if task and request.target == task.target:
                differs = any(task.known.get(name) not in (None, fact) for name, fact in facts.items())
                if not (reading.additional and (differs or reading.another)):
                    continue
            elif task and self.question and any(self._request_of(fact) is None for fact in own):
                facts = _facts([fact for fact in own if self._request_of(fact)])
            reason = f"{request.target.intent or 'intent unclear'}, confidence {request.route.confidence:.2f}"
            starts.append(m.Start(request.target, reason, facts, reading.another))
        if not starts and not task and (again := self._task_to_repeat(own)):
            starts.append(m.Start(again, f"{again.intent} again, with a new value", _facts(own)))
        return starts

    def _request_of(self, fact: Found) -> Request | None:
        """The request that a fact stands in. What comes before the first is for the task in hand, if there is one."""
        before = [request for request in self.reading.requests if request.clauses[0].start <= fact.start]
        return before[-1] if before else None

    def _task_to_repeat(self, facts: list[Found]) -> Target | None:
        """ "And ORD-2?" after a task about ORD-1 asks for the same again, so long as nothing can happen unconfirmed."""
        state = self.state
        last = state.ended[-1] if state.ended and not state.waiting else None
        if not last or not last.target.intent or last.turn < state.turns - 2 or last.target.agent != state.owner:
            return None
        if not any(fact.field in self.flows.needs(last.target) for fact in facts):
            return None
        actions = self.flows.actions_of(last.target)
        return last.target if all(action.read_only or action.confirm for action in actions) else None

    def _learn(self, requests: list[m.Start]) -> Moves:
        state, reading = self.state, self.reading
        if self.question and self.question.kind == "resume" and not requests and state.waiting:
            task = state.waiting[0]
            if any(fact.field in self.flows.needs(task.target) for fact in reading.facts):
                yield m.Resume(task.id)
        moves = [m.Learn(name, value) for name, value in self.secrets.items()]
        for fact in reading.facts:
            goes_with_request = any(start.facts.get(fact.field) == _fact(fact) for start in requests)
            if fact.field not in self.flows.secrets and (not goes_with_request or "person" in reading.talk):
                moves.append(m.Learn(fact.field, fact.value, fact.confidence))
        try:
            for move in moves:
                before = state.at_hand.get(move.field)
                self.understood = True
                self.changed |= not before or before.value != move.value
                yield move
                if before and before.value != move.value and move.field not in self.flows.secrets:
                    yield self.say("corrected", label=self.flows.label(move.field), value=shown(move.value))
            for field in self._withdrawn(requests):
                self.understood = self.changed = True
                yield m.Withdraw(field)
        except WrongAccount:
            yield self.say("wrong_account")
        if "person" in reading.talk:
            yield m.Escalate("the customer asked for a person")

    def _withdrawn(self, requests: list[m.Start]) -> list[str]:
        """The known values that the customer says are wrong, without giving the right one."""
        reading = self.reading
        fields = [name for name in reading.wrong if not requests or self.flows.fields[name].per == "conversation"]
        if self.task and reading.another and not requests and self.question and self.question.kind == "action":
            fields += [name for name in self.question.inputs if self.task.known.get(name)]
        given = {fact.field for fact in reading.facts}
        return [name for name in dict.fromkeys(fields) if name not in given]

    def _verify(self) -> Moves:
        state, identity = self.state, self.flows.settings.identity
        if not identity or not state.challenge or state.verified:
            return
        if self.code and state.challenge.expires < state.now:
            self.understood = True
            yield self.say("code_expired")
        elif self.code:
            self.understood = True
            try:
                yield m.CheckCode(str(self.code))
            except m.Refused as refusal:
                yield self.say("not_verified")
                yield m.Escalate(f"verification failed: {refusal}")
            else:
                yield self.say("verified" if state.verified else "code_wrong")
        elif "resend" in self.reading.talk:
            self.understood = True
            yield from StepFollower(state, self.flows).send_code()
        elif CODE in self.reading.declined:
            yield self.say("field_declined")
            yield m.Escalate("the customer could not give the verification code")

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

    def _quote_article(self) -> Moves:
        """A specialist's article is a side question for that desk. Any agent quotes the others."""
        passage, state = self.reading.passage, self.state
        if not passage:
            return
        self.understood = True
        is_elsewhere = passage.agent not in (None, state.owner) and state.answer is None
        if passage.agent and is_elsewhere:
            yield m.Start(Target(passage.agent, OTHER_REQUEST), f"the article “{passage.article}”")
        yield m.Say(self.flows.phrase("article", passage=passage.text, title=passage.article), passage.article)
        if is_elsewhere:
            yield m.End("done")

    def _serve(self, requests: list[m.Start]) -> Moves:
        state, reading = self.state, self.reading
        answered = (
            self.understood and state.task is not None and (state.answer is not None or self._gave_what_was_asked())
        )
        first = requests[0] if requests else None
        needs_nothing = first and first.target.intent and not self.flows.needs(first.target)
        same_as_task = first and state.task and first.target == state.task.target
        if first and not same_as_task and (not answered or (needs_nothing and state.answer is None)):
            requests = requests[1:]
            yield from self._begin(first)
        for field in reading.declined:
            if not state.at_hand.get(field) and field != CODE and not self.finished:
                self.understood = True
                yield m.Decline(field)
        subject = first.target if first else state.task.target if state.task else None
        if subject and subject.intent:
            further = [facts for facts in reading.further if facts[0].field in self.flows.needs(subject)]
            requests = [*(m.Start(subject, "one of several", _facts(facts)) for facts in further), *requests]
        for request in requests if state.owner in (*self.flows.specialists, TRIAGE) else ():
            self.understood = True
            yield m.Queue(
                request if request.target.intent else replace(request, target=self._likeliest(request.target))
            )
        if requests and state.task and state.answer is None and not self._can_finish_now(state.task.target):
            yield self.say("queued")

    def _can_finish_now(self, target: Target) -> bool:
        settled = {*self.state.at_hand, *([CODE] if self.state.verified else [])}
        actions = self.flows.actions_of(target)
        return settled >= set(self.flows.needs(target)) and not any(action.confirm for action in actions)

    def _gave_what_was_asked(self) -> bool:
        field = self.question.subject if self.question and self.question.kind == "field" else None
        return field is not None and (field in self.state.at_hand or self.code is not None)

    def _begin(self, start: m.Start) -> Moves:
        self.understood = True
        route = next((request.route for request in self.reading.requests if request.target == start.target), None)
        yield from self.begin(start, route.options if route else ())
        # A first question seldom shows what was understood, and a wrong route can be undone only if it is noticed.
        if route and route.confidence < VERY_SURE and self.state.task and not self.finished:
            yield self.say("taking_up", request=self.flows.describe(self.state.task.target).rstrip("."))

    def _likeliest(self, desk: Target) -> Target:
        route = next(request.route for request in self.reading.requests if request.target == desk)
        intents = (target for target, _ in route.ranked if target.agent == desk.agent and target.intent)
        return next(intents, Target(desk.agent, OTHER_REQUEST))


def _fact(found: Found) -> Fact:
    return Fact(value=found.value, confidence=found.confidence)


def _facts(found: list[Found]) -> dict[str, Fact]:
    """The first value of each field."""
    return {fact.field: _fact(fact) for fact in reversed(found)}
