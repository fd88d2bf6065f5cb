"""Turns a message's acts into moves: the values it gives, its yes or no, what it cancels and what it asks for."""

from collections.abc import Iterable

from pydantic import JsonValue

from supportbot.agents.agenda import Agenda
from supportbot.agents.base import AgentPart, Attempt, Moves
from supportbot.agents.collecting import Collector
from supportbot.agents.remarks import Remarks
from supportbot.agents.requests import Requests
from supportbot.agents.verification import Verification
from supportbot.config.articles import Passage
from supportbot.config.base import OTHER_REQUEST, TRIAGE
from supportbot.config.fields import MAX_VALUES
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation import moves as m
from supportbot.conversation.facts import NotListed, TooMany, WrongAccount
from supportbot.conversation.permission import ConfirmationExpired, NotConfirmed
from supportbot.conversation.questions import Selection
from supportbot.conversation.state import State
from supportbot.conversation.task import Task
from supportbot.understanding.reading import acts as a

_SURE_CONFIDENCE = 0.9


class Policy(AgentPart):
    def __init__(self, state: State, flows: Flows, acts: a.Acts, secrets: dict[str, JsonValue]) -> None:
        super().__init__(state, flows)
        self.acts, self.secrets, self.question = acts, dict(secrets), state.question("open")
        self.code = self.secrets.pop(CODE, None) if flows.settings.identity else None
        self.requests = Requests(state, flows, acts.of(a.RequestAct))
        self.remarks = Remarks(state, flows, acts)
        self.understood = False
        """Whether the message has moved anything on."""
        self.changed = False
        """Whether it changed a value that the open question may rest on."""
        self._is_provisional, self._held_back = False, list[Iterable[m.Move]]()

    def moves(self, let_claude: Attempt | None = None) -> Moves:
        """The local agent takes values, codes and a clear yes in any mode. Claude may be given the rest."""
        self._is_provisional = let_claude is not None
        for part in (self._learn(), self._verify(), self._answer()):
            yield from part
            if self.finished:
                return
        taken = let_claude is not None and (yield from let_claude())
        if not self.finished:
            yield from self._drop_ignored_offer()
        rest = (*self._held_back, self._cancel_tasks(), self._quote_articles(), self._serve_requests())
        for moves in () if taken else rest:
            if not self.finished:
                yield from moves
        if not (taken or self.finished):
            yield from self.remarks.moves(self.understood)

    def _unless_claude_reads(self, moves: Iterable[m.Move]) -> Moves:
        """Holds back moves that can't be undone, for as long as Claude may yet read the message otherwise."""
        if self._is_provisional:
            self._held_back.append(moves)
        else:
            yield from moves

    def _learn(self) -> Moves:
        state, acts = self.state, self.acts
        values = acts.of(a.ValueAct)
        if acts.says("person"):
            values += [value for request in acts.of(a.RequestAct) for value in request.values]
        moves = [m.Learn(name, value) for name, value in self.secrets.items()]
        moves += [
            m.Learn(v.field, v.value, v.confidence, scope=v.scope) for v in values if v.field not in self.flows.secrets
        ]
        if state.waiting and not (state.task or acts.of(a.RequestAct)):
            needed = self.flows.needs(state.waiting[0].target)
            if self.code or any(move.field in needed for move in moves):
                yield m.Resume(state.waiting[0].id)
        try:
            yield from self._pick()
            for move in moves:
                yield from self._learn_value(move)
            for wrong in acts.of(a.WrongAct):
                self.understood = self.changed = True
                yield m.Withdraw(wrong.field)
        except WrongAccount:
            self.requests.clear()  # Otherwise what was meant for that account would be done to this one.
            yield self.say("wrong_account")
        if acts.says("person"):
            escalation = [m.Escalate("the customer asked for a person", "asked_for_person")]
            is_sure = any(it.kind == "person" and it.confidence >= _SURE_CONFIDENCE for it in acts.of(a.TalkAct))
            yield from escalation if is_sure else self._unless_claude_reads(escalation)

    def _learn_value(self, move: m.Learn) -> Moves:
        state, before = self.state, self.state.at_hand.get(move.field)
        is_new = not before or before.value != move.value
        show, label = self.flows.fields[move.field].show, self.flows.label(move.field)
        self.understood |= is_new or bool(before and before.is_guess) or not self.question
        self.changed |= is_new
        try:
            yield move
        except NotListed as refusal:
            apology = self.remarks.apologise("not_listed", label=label, value=", ".join(map(show, refusal.strays)))
            return (yield from self._unless_claude_reads(apology))
        except TooMany:
            return (yield self.say("too_many", most=MAX_VALUES))
        if before and is_new and move.field in state.at_hand and move.field not in self.flows.secrets:
            yield from self._unless_claude_reads([self.say("corrected", label=label, value=show(move.value))])
            yield from self._say_if_too_late(move.field, before.value)

    def _say_if_too_late(self, field: str, before: JsonValue) -> Moves:
        if self.state.task and any(step.wrote and field in step.used for step in self.state.task.trail):
            yield self.say("corrected_too_late", value=self.flows.fields[field].show(before))

    def _pick(self) -> Moves:
        """Takes picks from the latest list first, since a change to an earlier one sends the task back past it."""
        task, collector = self.state.task, Collector(self.state, self.flows)
        if not task:
            return
        for pick in sorted(self.acts.of(a.PickAct), key=lambda each: -task.listed_at[each.key]):
            listing, self.understood = task.listed[pick.key], True
            before = collector.fact_of(listing, task)
            if pick.is_missed:
                yield from self._unless_claude_reads(self.remarks.apologise("none_fits"))
            if (yield from collector.take(listing, pick.selection, pick.typed)):
                self.changed = True
                if before:
                    yield from self._say_if_too_late(pick.field, before.value)
        yield from self._unless_claude_reads(self._answer_from_the_lists(task))

    def _answer_from_the_lists(self, task: Task) -> Moves:
        for answer in self.acts.of(a.ListAnswerAct):
            self.understood = True
            if answer.lines:
                yield self.say("about_the_list", lines=answer.lines)
            elif answer.key:
                selection = task.listed[answer.key].selection
                yield self.say("count_listed" if answer.rows else "none_fits", count=len(answer.rows))
                groups = (*filter(None, [answer.rows]), *selection.open[1:])
                yield m.Narrow(answer.key, Selection(rows=selection.rows, open=groups))

    def _verify(self) -> Moves:
        state = self.state
        if self.flows.settings.identity and state.challenge and not state.meets("code"):
            said = len(state.turn.replies)
            yield from Verification(state, self.flows).take(self.code, self.acts)
            self.understood |= len(state.turn.replies) > said

    def _answer(self) -> Moves:
        acts, question = self.acts, self.state.question("open")
        if not question or acts.yes is None:
            return
        is_overtaken = self.changed or acts.of(a.InvalidAct) or acts.says("wrong_route", "correction")
        is_overtaken = is_overtaken or (acts.yes and self.requests.must_come_first)
        if is_overtaken and question.kind in ("action", "guess"):
            return
        self.understood = True
        try:
            # A no with more to it may be a correction, unless Claude leads and so goes on from it anyway.
            may_wait = not acts.yes and self.state.task is not None and self.flows.has_steps(self.state.task.target)
            yield from self._unless_claude_reads(self._take_a_no()) if may_wait else self.take_answer(acts.yes)
        except ConfirmationExpired:
            yield self.say("confirmation_expired")
        except NotConfirmed:
            pass  # The steps will ask again.

    def _take_a_no(self) -> Moves:
        if self.state.question("open"):
            yield from self.take_answer(False)

    def _drop_ignored_offer(self) -> Moves:
        """Going back to a task is offered only once, so the task is dropped if the customer ignores the offer."""
        state, acts = self.state, self.acts
        if (question := state.question("open")) and question.kind == "resume" and state.waiting:
            is_wanted = any(request.target == state.waiting[0].target for request in acts.of(a.RequestAct))
            if not is_wanted and acts.yes is None and not acts.says("repeat", "why", "wait"):
                yield m.End("dropped", state.waiting[0].id)

    def _cancel_tasks(self) -> Moves:
        state, acts, requests = self.state, self.acts, self.acts.of(a.RequestAct)
        denied = [denial.target for denial in acts.of(a.DenialAct)]
        ends_all = acts.says("bye") and not (self.understood or requests)
        for task in [task for task in state.waiting if ends_all or task.target in denied]:
            yield m.End("cancelled", task.id)
        if state.answer is not None and state.task:
            return  # "No, that's not it" and "yes, that's all" answer the question, and cancel nothing.
        if acts.says("wrong_route") and not (self.changed and state.task):
            self.understood = True
            if state.task:
                yield m.End("misrouted")
            if not (requests or acts.passages):
                if state.owner != TRIAGE:
                    yield m.Start(Target(TRIAGE), "the customer said that the route was wrong")
                yield from self.remarks.after_wrong_route()
        elif state.task and not (self.changed or acts.of(a.PickAct)):
            is_replaced = any(request.replaces and request.target != state.task.target for request in requests)
            if ends_all or is_replaced or acts.says("cancel") or state.task.target in denied:
                yield m.End("cancelled")

    def _quote_articles(self) -> Moves:
        """A question that comes with a yes is answered once the action has been reported."""
        if self.state.answer and self.acts.of(a.EnquiryAct):
            yield from Agenda(self.state, self.flows).report()
        for passage in self.acts.passages:
            if not self.finished:
                yield from self._quote(passage)

    def _quote(self, passage: Passage) -> Moves:
        """A specialist's article is a side question for that specialist. Any agent quotes the others."""
        state, self.understood = self.state, True
        is_elsewhere = passage.agent not in (None, state.owner) and state.answer is None
        if passage.agent and is_elsewhere:
            yield m.Start(Target(passage.agent, OTHER_REQUEST), f"the article “{passage.article}”")
        # The heading is quoted too. Without it, the "Yes" of a section that is only close would pass for the answer.
        url = passage.url if (passage.url or "").lower().startswith(("http://", "https://")) else None
        quote = self.flows.phrase(
            "article", passage=passage.text, title=passage.shown_title, heading=passage.shown_heading, url=url
        )
        is_rejected = quote in state.last_replies and (self.acts.says("no") or self.acts.of(a.DenialAct))
        yield self.say("question") if is_rejected else m.Say(quote, passage)
        if is_elsewhere:
            yield m.End("done")

    def _serve_requests(self) -> Moves:
        state, question = self.state, self.question
        is_given = question is not None and question.kind == "field" and question.subject in state.at_hand
        is_for_the_task = state.answer is not None and not (question and question.kind == "person")
        is_answered = is_for_the_task or is_given or self.code is not None
        self.understood |= yield from self.requests.serve(is_answered and state.task is not None)
        for decline in self.acts.of(a.DeclineAct):
            if not state.at_hand.get(decline.field) and decline.field != CODE:
                self.understood = True
                yield m.Decline(decline.field)
