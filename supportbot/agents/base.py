"""What the parts of the local agent share."""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any

from pydantic import JsonValue

from supportbot.config.articles import Section
from supportbot.config.base import HUMAN, OTHER_REQUEST, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.config.templates import shown
from supportbot.conversation import moves as m
from supportbot.conversation.state import State, fingerprint
from supportbot.conversation.task import Task
from supportbot.understanding.routing.router import MOST_GUESSES

SHORT_MENU = 5
Moves = Generator[m.Move, None, None]
"""The engine plays each move before it asks for the next, and throws a refusal back in at the `yield`."""
Answering = Generator[m.Move, None, dict[str, JsonValue]]
"""A service's moves, which end in its result."""
Attempt = Callable[[], Generator[m.Move, None, bool]]
"""Lets Claude take over, and says whether it did."""


class AgentPart:
    """A piece of an agent. The engine changes `state` as it plays each move, so read it afresh after a `yield`."""

    def __init__(self, state: State, flows: Flows) -> None:
        self.state, self.flows = state, flows

    @property
    def finished(self) -> bool:
        """Whether the turn is the customer's again, or a person's."""
        return self.state.question("asked") is not None or self.state.owner == HUMAN

    def say(self, phrase: str, **values: Any) -> m.Say:
        return m.Say(self.flows.phrase(phrase, **values))

    def anything_else(self) -> m.Move:
        if self.flows.settings.feedback.articles and self.state.quoted and self.state.quoted[1] == self.state.turns:
            return m.AskYesNo("article", self.flows.phrase("did_that_answer"))
        return self.say("anything_else")

    def sign_off(self, phrase: str) -> Moves:
        """Says what may be the last words, and asks for a rating if there has been anything to rate."""
        state = self.state
        is_due = self.flows.settings.feedback.rating and not state.was_rated and (state.ended or state.quoted)
        if not (is_due and phrase == "bye"):
            yield self.say(phrase)
        if is_due and not state.waiting:
            yield m.AskYesNo("rating", self.flows.phrase("ask_rating"))

    def ask_or_escalate(self, field: str) -> Moves:
        """Asks for a field that is needed or, if it has been declined, calls a person."""
        if field in self.state.at_hand:
            yield self.say("field_declined")
            yield m.Escalate(f"the customer could not give the {self.flows.original.label(field)}", "value_not_given")
        else:
            yield m.Ask(field)

    def account_for_loops(self) -> Moves:
        """When a task stops short within a loop, says which of its writes were made and which were not."""
        task = self.state.task
        if not task or not task.open_loops:
            return (yield from self._account_for_proposals())
        run, passes = task.just_ran, {it: task.passes[it] for it in task.open_loops[-1].scopes}
        unsure = [passes.pop(task.scope).entry.name] if run and run.status == "unknown" and task.scope in passes else []
        done = [each.entry.name for each in passes.values() if each.wrote]
        not_done = [each.entry.name for each in passes.values() if not each.wrote]
        if done or (unsure and not_done):
            yield self.say("partly_done", done=done, unsure=unsure, not_done=not_done)

    def _account_for_proposals(self) -> Moves:
        """Says which writes were made and which were not, of those that Claude proposed under one yes."""
        state, question = self.state, self.state.question("yes", "settled")
        names: dict[str | None, list[str]] = {"done": [], "unknown": [], None: []}
        for each in (it for it in question.parts if it.arguments is not None) if question else ():
            values = ", ".join(shown(value) for value in each.inputs.values() if value is not None)
            status = state.writes.get(fingerprint(state.owner, each.subject, each.inputs))
            names[status].append(f"{self.flows.locale.text((each.subject or '').replace('_', ' '))} ({values})")
        if names["done"] or (names["unknown"] and names[None]):
            yield self.say("partly_done", done=names["done"], unsure=names["unknown"], not_done=names[None])

    def start_request(self, start: m.Start, options: tuple[Target | Section, ...] = ()) -> Moves:
        """Starts a request. If only its specialist is known, that specialist then asks which of `options` it is."""
        agent = start.target.agent
        if start.target.intent or agent not in self.flows.specialists:
            yield start
            if agent == TRIAGE:
                yield self.say("how_can_i_help")
            return
        intents = self.flows.intents_of(agent) or (Target(agent, OTHER_REQUEST),)
        if len(intents) == 1:
            yield replace(start, target=intents[0])
            return
        yield m.Start(start.target, start.reason, open_questions=("Which request is it?",))
        for name, fact in start.facts.items():
            yield m.Learn(name, fact.value, fact.confidence)
        if options:  # The message was understood only in part, so the customer's pick is read together with it.
            yield m.Miss(counts=False)
        yield m.Clarify(options or (intents if len(intents) <= SHORT_MENU else intents[:MOST_GUESSES]))

    def resume_or_start(self, start: m.Start, options: tuple[Target | Section, ...] = ()) -> Moves:
        """Goes back to a waiting task if it is the same request, and otherwise starts the request."""
        if task := self.waiting_for(start):
            yield m.Resume(task.id)
            yield from (m.Learn.of(name, fact) for name, fact in start.facts.items())
        else:
            yield from self.start_request(start, options)

    def waiting_for(self, start: m.Start) -> Task | None:
        """The waiting task that is the same request, if there is one."""
        for task in self.state.waiting:
            same_values = all(task.known.get(name) in (None, fact) for name, fact in start.facts.items())
            if task.target == start.target and same_values and not start.another:
                return task
        return None

    def take_answer(self, yes: bool) -> Moves:
        """Acts on a yes or no to the open question. The steps act on what is left: a yes to an action, or their own."""
        state, question = self.state, self.state.question("open")
        yield m.Answer(yes)
        assert question
        match question.kind, question.subject:
            case "field", str(field):
                yield m.Learn(field, yes)
            case "guess", str(field) if guess := state.at_hand.get(field):
                yield m.Learn(field, guess.value) if yes else m.Withdraw(field)
            case "action", _ if yes:
                guesses = {
                    name: fact for name in question.inputs if (fact := state.at_hand.get(name)) and fact.is_guess
                }
                yield from (m.Learn(name, fact.value) for name, fact in guesses.items())
            case "action", _ if state.task and self.flows.has_steps(state.task.target):  # Otherwise Claude goes on.
                yield self.say("not_confirmed")
                yield from self.account_for_loops()
                yield m.End("declined")
            case "resume", _:
                yield m.Resume(state.waiting[0].id) if yes else m.End("dropped", state.waiting[0].id)
            case "person", _ if yes:
                yield m.Escalate("the bot could not understand the customer", "not_understood")
            case "article", _ if not yes:
                yield m.AskYesNo("person", self.flows.phrase("not_answered"))
            case "rating", _:
                yield self.say("rated_well" if yes else "rated_badly")
            case "undo", _ if yes:
                yield m.Escalate(f"the customer wants a change undone ({', '.join(state.deeds)})", "undo_wanted")
