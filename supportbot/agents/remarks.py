"""Replies to what does not move a task on: small talk, questions about the question, and what was not understood."""

from supportbot.agents.base import Moves, Part
from supportbot.config.flows import Flows
from supportbot.config.patterns import sample
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import moves as m
from supportbot.conversation.events import Question
from supportbot.conversation.rules import takes_yes_or_no
from supportbot.conversation.state import State
from supportbot.understanding.reading.result import Reading


class Remarks(Part):
    def __init__(
        self, state: State, flows: Flows, reading: Reading, question: Question | None, understood: bool
    ) -> None:
        super().__init__(state, flows)
        self.reading, self.question, self.understood = reading, question, understood
        self.field = question.subject if question and question.kind in ("field", "person") else None

    def moves(self) -> Moves:
        if self.finished:
            return
        state, talk = self.state, self.reading.talk
        said = len(state.replies)
        yield from self._asides()
        replied = len(state.replies) > said
        just_ended = state.ended[-1].outcome if state.ended and state.ended[-1].turn == state.turns else None
        if "bye" in talk and not state.task:
            yield self.say("bye")
        elif not state.task and (just_ended == "cancelled" or ("cancel" in talk and not self.understood)):
            yield self.say("cancelled")
            if not state.waiting:
                yield self.say("anything_else")
        elif self.understood or replied:
            if not state.task and not state.waiting and not just_ended:
                yield from self._invite(replied)
        else:
            yield from self._nothing_to_act_on()
        if (
            self.question
            and self.question.kind == "clarify"
            and not (self.understood or self.finished or talk & {"bye", "cancel"})
        ):
            yield m.Clarify(self.question.options)

    def apologise(self, phrase: str | None, **values: object) -> Moves:
        """Says why the message led nowhere or, after too many such in a row, offers a person."""
        if self.state.misses >= self.flows.settings.limits.misses:
            yield m.AskYesNo("person", self.flows.phrase("offer_person"), self.field)
        elif phrase:
            yield self.say(phrase, **values)

    def _asides(self) -> Moves:
        """Answers that can go before whatever else the turn holds."""
        talk, field = self.reading.talk, self.field
        if "bot" in talk:
            yield self.say("bot")
        if "why" in talk and self.question:
            yield self._why()
        if "where" in talk and field and field in self.flows.fields:
            yield m.Say(f"{self._hint(field)} {self.flows.phrase('no_hint')}".strip())
        if "already_told" in talk and field and field in self.state.at_hand:
            yield self.say("found_earlier")
        for name in self.reading.invalid:
            if self.state.at_hand.get(name) and all(fact.field != name for fact in self.reading.facts):
                yield self.say("invalid_kept", label=self.flows.label(name))
        if "repeat" in talk and not self.understood:
            asked = self.question.text if self.question else None
            yield from (m.Say(text) for text in self.state.last_replies if text != asked)
            if field and field in self.flows.fields:
                yield m.Say(self._hint(field))
        if "refusal" in talk and not self.understood:
            yield self.say("not_confirmed")
        if "wait" in talk and not self.understood:
            yield self.say("wait")

    def _why(self) -> m.Say:
        if not self.field or self.field not in self.flows.fields:
            return self.say("why_confirm")
        if why := self.flows.fields[self.field].why:
            return m.Say(why)
        if self.field in (EMAIL, CODE) and self.flows.settings.identity:
            return self.say("why_identity")
        return self.say("why", label=self.flows.label(self.field))

    def _hint(self, name: str) -> str:
        field = self.flows.fields[name]
        listed = self.question and all(choice.lower() in self.question.text.lower() for choice in field.choices)
        example = (
            field.example or sample(field.pattern) or next(iter(self.flows.words.get(f"sample_{field.type}", ())), None)
        )
        return self.flows.phrase("hint", choices=[] if listed else list(field.choices), example=example)

    def _invite(self, replied: bool) -> Moves:
        talk = self.reading.talk
        if (
            talk & {"repeat", "wait", "wrong_route"}
            or self.reading.choice == ()
            or (self.question and self.question.kind == "clarify")
        ):
            return
        if self.reading.candidates:
            yield m.Clarify(self.reading.candidates)
            return
        if "greeting" in talk and self.state.turns == 1:
            yield self.say("greeting")
        elif self.reading.facts and not self.state.replies:
            yield self.say("noted")
        yield self.say("anything_else" if self.state.ended and not replied else "how_can_i_help")

    def _nothing_to_act_on(self) -> Moves:
        reading, talk, waiting = self.reading, self.reading.talk, self.state.question is not None
        current = self.state.task.target if self.state.task else None
        is_courtesy = not reading.candidates and not reading.invalid and not reading.unexplained
        if reading.candidates and current not in reading.candidates and not self._in_mid_question():
            yield m.Miss()
            yield from self.apologise(None)
            if not self.finished:
                yield m.Clarify(reading.candidates)
        elif (
            is_courtesy
            and self.state.task
            and talk <= {"greeting", "thanks", "repeat", "help"}
            and (self.field or "repeat" in talk)
        ):
            return  # the task's question is asked again
        elif is_courtesy and not self.state.task and talk <= {"greeting", "thanks", "help", "repeat"}:
            yield from self._courtesy()
        elif reading.requests and self.field and self.field in self.flows.fields:
            yield m.Say(self._hint(self.field))  # the same request in other words
        else:
            yield m.Miss()
            yield from self._missed()
            if not (
                self.finished or self.state.task or (waiting and self.question and self.question.kind == "clarify")
            ):
                yield self._abilities()

    def _in_mid_question(self) -> bool:
        return self.state.task is not None and not self.reading.explicit

    def _courtesy(self) -> Moves:
        talk, asked = self.reading.talk, self.question and self.question.kind == "clarify"
        if "greeting" in talk:
            yield self.say("greeting")
        elif "thanks" in talk and self.reading.yes is not False and "help" not in talk:
            yield self.say("thanks")
            return
        if asked or self.state.waiting:
            return
        if "help" in talk:
            yield self._abilities()
        else:
            yield self.say("bye" if self.reading.yes is False and self.state.ended else "how_can_i_help")

    def _missed(self) -> Moves:
        talk = self.reading.talk
        invalid = next((name for name in self.reading.invalid if name in self.flows.fields), None)
        if "other_language" in talk:
            yield from self.apologise("other_language")
        elif "frustration" in talk:
            yield from self.apologise("frustration")
        elif "already_told" in talk and self.field:
            yield from self.apologise("not_found_earlier")
        elif "question" in talk:
            yield from self.apologise("cannot_answer")
        elif self.state.task and takes_yes_or_no(self.question, self.flows):
            yield from self.apologise("need_yes_or_no")
        elif "off_topic" in talk and not self.field:
            yield from self.apologise("off_topic")
        elif (name := invalid or self.field) in self.flows.fields and name:
            yield from self.apologise(
                "invalid" if invalid else "not_given", label=self.flows.label(name), hint=self._hint(name)
            )
        else:
            yield from self.apologise("not_understood")

    def _abilities(self) -> m.Say:
        return self.say("abilities", desks=[desk.description.rstrip(".") for desk in self.flows.specialists.values()])
