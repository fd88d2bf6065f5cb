"""Replies to what does not move a task on: small talk, questions about the question, and what was not understood."""

from supportbot.agents.base import Moves, Part
from supportbot.config.flows import Flows, Target
from supportbot.config.patterns import sample
from supportbot.config.specialist import CODE, EMAIL
from supportbot.config.templates import shown
from supportbot.conversation import moves as m
from supportbot.conversation.events import Question
from supportbot.conversation.rules import takes_yes_or_no
from supportbot.conversation.state import State
from supportbot.understanding.reading.result import Reading

_COURTESIES = {"greeting", "thanks", "help", "repeat"}


class Remarks(Part):
    """A task's question is not asked again here: following its steps does that."""

    def __init__(self, state: State, flows: Flows, reading: Reading, question: Question | None) -> None:
        super().__init__(state, flows)
        self.reading, self.talk, self.question = reading, reading.talk, question
        is_about_a_field = question and question.kind in ("field", "person") and question.subject in flows.fields
        self.field = question.subject if question and is_about_a_field else None
        settled = reading.choice is not None or reading.requests or self.talk & {"bye", "cancel", "wrong_route"}
        self.open_options = question.options if question and not settled else ()

    def moves(self, understood: bool) -> Moves:
        """`understood` says that the message has already moved something on."""
        state, talk = self.state, self.talk
        if self.finished:
            return
        said = len(state.replies)
        yield from self._asides(understood)
        replied = len(state.replies) > said
        just_ended = state.ended[-1].outcome if state.ended and state.ended[-1].turn == state.turns else None
        calls_off = "cancel" in talk and not (understood or state.task)
        if "undo" in talk or (calls_off and not just_ended and state.just_wrote):
            yield m.AskYesNo("undo", self.flows.phrase("too_late"))
        elif "bye" in talk and not state.task:
            yield self.say("bye")
        elif calls_off or (just_ended == "cancelled" and not state.task):
            yield self.say("cancelled")
            if self._idle:
                yield self.say("anything_else")
        elif not (understood or replied):
            yield from self._nothing_to_act_on()
        elif (
            self._idle and not just_ended and self.reading.choice != () and not talk & {"repeat", "wait", "wrong_route"}
        ):
            yield from self._invite()
        if self.open_options and not self.finished:
            yield m.Clarify(self.open_options)

    def apologise(self, phrase: str | None, **values: object) -> Moves:
        """Counts a miss and says why the message led nowhere or, after too many in a row, offers a person."""
        yield m.Miss()
        if self.state.misses >= self.flows.settings.limits.misses:
            yield m.AskYesNo("person", self.flows.phrase("offer_person"), self.field)
        elif phrase:
            yield self.say(phrase, **values)

    @property
    def _idle(self) -> bool:
        """Whether no question will follow."""
        return not (self.state.task or self.state.waiting or self.open_options or self.finished)

    def _asides(self, understood: bool) -> Moves:
        """Answers that can go before whatever else the turn holds."""
        talk, field, state = self.talk, self.field, self.state
        if "bot" in talk:
            yield self.say("bot")
        if "frustration" in talk and self.reading.requests:
            yield self.say("sympathy")
        if self.reading.for_another and state.task and self._changes_the_account(state.task.target):
            yield self.say("own_account")
        if "why" in talk and self.question:
            yield self._why()
        if "where" in talk and field:
            yield from (m.Say(self._hint(field)), self.say("no_hint"))
        if "already_told" in talk and field in state.at_hand:
            yield self.say("found_earlier")
        for name in self.reading.invalid:
            if state.at_hand.get(name) and all(fact.field != name for fact in self.reading.facts):
                yield self.say("invalid_kept", label=self.flows.label(name))
        if "repeat" in talk and not understood:
            yield from (m.Say(text) for text in state.last_replies if not self.question or text != self.question.text)
        for kind in ("refusal", "wait") if not understood else ():
            if kind in talk:
                yield self.say(kind)

    def _changes_the_account(self, target: Target) -> bool:
        return any(action.requires and action.confirm for action in self.flows.actions_of(target))

    def _why(self) -> m.Say:
        if not self.field:
            return self.say("why_confirm")
        if why := self.flows.fields[self.field].why:
            return m.Say(why)
        if self.field in (EMAIL, CODE) and self.flows.settings.identity:
            return self.say("why_identity")
        return self.say("why", label=self.flows.label(self.field))

    def _hint(self, name: str) -> str:
        field = self.flows.fields[name]
        listed = self.question and all(choice.lower() in self.question.text.lower() for choice in field.choices)
        price = field.currency and shown({"amount": "20.00", "currency": field.currency})
        samples = [field.example, price, sample(field.pattern), *self.flows.words.get(f"sample_{field.type}", ())]
        choices = [] if listed else list(field.choices)
        return self.flows.phrase("hint", choices=choices, example=next(filter(None, samples), None))

    def _invite(self) -> Moves:
        if self.reading.candidates:
            yield m.Clarify(self.reading.candidates)
            return
        if self.reading.unexplained and not self.state.replies:  # it gave a fact, but what it asks for is not clear
            yield from (m.Miss(), self.say("noted"), self._abilities())
            return
        if "greeting" in self.talk and self.state.turns == 1:
            yield self.say("greeting")
        elif self.reading.facts and not self.state.replies:
            yield self.say("noted")
        yield self.say("anything_else" if self.state.ended or self.reading.passages else "how_can_i_help")

    def _nothing_to_act_on(self) -> Moves:
        reading, task = self.reading, self.state.task
        is_courtesy = not (reading.candidates or reading.invalid or reading.unexplained) and self.talk <= _COURTESIES
        if reading.candidates and (not task or (reading.explicit and task.target not in reading.candidates)):
            yield from self.apologise(None)
            if not self.finished:
                yield m.Clarify(reading.candidates)
        elif is_courtesy and not task:
            yield from self._courtesy()
        elif self.field and (reading.requests or (is_courtesy and self.talk)):
            yield m.Say("" if self.talk & {"greeting", "thanks"} else self._hint(self.field))
        elif "repeat" not in self.talk:
            yield from self._missed()
            if self._idle:
                yield self._abilities()

    def _courtesy(self) -> Moves:
        is_no = self.reading.yes is False
        if "greeting" in self.talk:
            yield self.say("greeting")
        elif "thanks" in self.talk and "help" not in self.talk and not is_no:
            return (yield self.say("thanks"))
        if self._idle and "help" in self.talk:
            yield self._abilities()
        elif self._idle:
            yield self.say("bye" if is_no and self.state.ended else "how_can_i_help")

    def _missed(self) -> Moves:
        talk = self.talk
        if kind := next((kind for kind in ("other_language", "frustration", "question") if kind in talk), None):
            yield from self.apologise(kind)
        elif "already_told" in talk and self.field:
            yield from self.apologise("not_found_earlier")
        elif (
            self.state.task
            and takes_yes_or_no(self.question, self.flows)
            and self.question
            and self.question.kind != "person"
        ):
            yield from self.apologise("need_yes_or_no")
        elif name := next(iter(self.reading.invalid), self.field):
            invalid = "pick_one" if self.flows.fields[name].choices else "invalid"
            phrase = invalid if self.reading.invalid else "not_given"
            yield from self.apologise(phrase, label=self.flows.label(name), hint=self._hint(name))
        else:
            yield from self.apologise("off_topic" if "off_topic" in talk else "not_understood")

    def _abilities(self) -> m.Say:
        return self.say("abilities", desks=[desk.description.rstrip(".") for desk in self.flows.specialists.values()])
