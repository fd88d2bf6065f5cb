"""Replies to what does not move a task on: small talk, questions about the question, and what was not understood."""

from supportbot.agents.base import AgentPart, Moves
from supportbot.config.flows import Flows, Target
from supportbot.conversation import moves as m
from supportbot.conversation.options import labels_of, takes_yes_or_no
from supportbot.conversation.state import State, values_of
from supportbot.language import name_of
from supportbot.understanding.reading import acts as a

_COURTESIES = {"greeting", "thanks", "help", "repeat", "ok", "yes", "no"}
_FRAGMENT_CHARACTERS = 25  # A shorter message may be part of a thought that is still coming.
_LONGEST_MENU = 9


class Remarks(AgentPart):
    """These never repeat a task's own question. The task's steps do that afterwards."""

    def __init__(self, state: State, flows: Flows, acts: a.Acts) -> None:
        super().__init__(state, flows)
        self.acts, self.question = acts, (question := state.question("open"))
        is_about_a_field = question and question.kind in ("field", "person") and question.subject in flows.fields
        self.field = question.subject if question and is_about_a_field and state.task else None
        self.guesses = next((unsure.guesses for unsure in acts.of(a.UnsureAct) if unsure.guesses), ())
        is_settled = (
            acts.of(a.RequestAct) or acts.passages or acts.yes is False or acts.says("bye", "cancel", "wrong_route")
        )
        goes_on = state.task and acts.says("yes") and question and not question.options[1:]
        self.standing_offer = question.options if question and not (is_settled or goes_on) else ()

    def moves(self, understood: bool) -> Moves:
        """`understood` says that the message has already moved something on."""
        state, acts = self.state, self.acts
        if acts.says("other_language") and not state.foreign_language:  # Claude is not translating.
            return (yield from self._say_language_is_unsupported())
        if acts.says("language_switched"):
            yield self.say("language_switched")
            understood = True
        said, wants_undo = len(state.turn.replies), not understood and self._wants_a_change_undone()
        yield from self._asides(understood or wants_undo)
        understood |= len(state.turn.replies) > said
        just_ended = next((last.outcome for last in state.ended[-1:] if last.turn == state.turns), None)
        were_offered = self.question and self.question.options and not acts.of(a.RequestAct)
        was_confirming = self.question is not None and self.question.kind == "action"
        if acts.says("undo") or (wants_undo and not just_ended):
            yield m.AskYesNo("undo", self.flows.phrase("too_late"))
        elif acts.says("bye") and not state.task:
            if just_ended == "cancelled" and was_confirming:  # They must not leave thinking that it was done.
                yield self.say("not_confirmed")
            yield from self.sign_off("bye")
        elif self.guesses and not (understood and (state.task or just_ended or self._are_guesses_answered)):
            yield from self._offer_guesses()
        elif just_ended == "cancelled" and not state.task:
            yield self.say("not_confirmed" if was_confirming else "cancelled")
            if self._idle:
                yield self.say("anything_else")
        elif were_offered and acts.says("cancel") and not state.task:
            yield self.say("never_mind")
        elif were_offered and not acts.passages and self._is_lost:
            yield m.Miss(counts=True)
            yield m.AskYesNo("person", self.flows.phrase("cannot_help"))
        elif were_offered and acts.yes is False:
            yield from self.apologise("question" if state.task else "none_of_these", counts=False)
        elif not understood:
            yield from self._nothing_to_act_on()
        elif self._idle and not (just_ended or state.turn.missed or acts.says("repeat", "wait", "more")):
            yield from self._invite()
        if self.standing_offer and not self.finished:
            yield m.Clarify(self.standing_offer)

    def _say_language_is_unsupported(self) -> Moves:
        flows = self.flows
        names = flows.conventions.joined_as_list([name_of(code, flows.locale.code) for code in flows.by_language])
        yield m.Miss(counts=True)
        yield m.AskYesNo("person", flows.phrase("other_language", languages=names), self.field)

    def after_wrong_route(self) -> Moves:
        if not self.guesses:
            yield from self.apologise("wrong_route")

    def apologise(self, phrase: str | None, *, counts: bool = True, **values: object) -> Moves:
        """Counts a miss and says why the message led nowhere or, after too many in a row, offers a person."""
        yield m.Miss(counts)
        if counts and self.state.misses >= self.flows.settings.limits.misses:
            yield m.AskYesNo("person", self.flows.phrase("offer_person"), self.field)
        elif phrase:
            yield self.say(phrase, **values)

    @property
    def _idle(self) -> bool:
        """Whether no question will follow."""
        return not (self.state.task or self.state.waiting or self.standing_offer or self.finished)

    @property
    def _is_lost(self) -> bool:
        """Whether the customer has explained in vain, after guesses that were no use."""
        acts = self.acts
        is_unclear = any(isinstance(act, a.UnsureAct | a.EnquiryAct) for act in acts) or acts.says("off_topic")
        return is_unclear and (acts.yes is False or max(act.span[1] for act in acts) > _FRAGMENT_CHARACTERS)

    @property
    def _are_guesses_answered(self) -> bool:
        """An article settles the doubts of its message, but not a further question that follows it."""
        quoted = [act.span[1] for act in self.acts.of(a.EnquiryAct) if act.passage]
        return bool(quoted) and all(act.span[0] < max(quoted) for act in self.acts.of(a.UnsureAct))

    def _offer_guesses(self) -> Moves:
        yield from self.apologise(None)
        if not self.finished:
            yield m.Clarify(self.guesses)

    def _wants_a_change_undone(self) -> bool:
        """Whether the message calls off a change that has been made."""
        state, known = self.state, values_of(self.state.answered)
        return (self.acts.says("cancel") and state.just_made_a_change and not state.task) or any(
            set(self.flows.action_names(denial.target)) & set(state.deeds)
            and all(value.value == known.get(value.field) for value in denial.values)
            for denial in self.acts.of(a.DenialAct)
        )

    def _asides(self, understood: bool) -> Moves:
        """Answers that can go before whatever else the turn holds."""
        acts, field, state = self.acts, self.field, self.state
        requests = acts.of(a.RequestAct)
        if acts.says("attachment"):
            yield self.say("attachment")
        if acts.says("bot"):
            yield self.say("bot")
        if acts.says("frustration") and requests:
            yield self.say("sympathy")
        if (
            state.task
            and any(each.is_for_someone_else for each in requests)
            and self._changes_the_account(state.task.target)
        ):
            yield self.say("own_account")
        if acts.says("more"):
            just_ended = any(task.turn == state.turns - 1 for task in state.ended)
            yield self.say("no_more", said=state.last_replies[-2] if just_ended else None)
        unclear = [
            act for act in acts if isinstance(act, a.UnsureAct) or act in (a.EnquiryAct(None), a.TalkAct("off_topic"))
        ]
        if requests and any(act.span[0] > requests[0].span[0] for act in unclear):
            yield self.say("other_request_unclear")
        if acts.says("status") and not understood:
            yield self._status()
        if acts.says("why") and self.question and not understood:
            yield self._why()
        if acts.says("where") and field and not understood:
            yield from (m.Say(self._hint(field)), self.say("no_hint"))
        if acts.says("already_told") and field in state.at_hand:
            yield self.say("found_earlier")
        if acts.says("correction") and not (understood or acts.of(a.DenialAct)):
            yield self.say("what_to_change")
        if understood and a.EnquiryAct(None) in acts and not (requests or (self.question and self.question.options)):
            yield self.say("nothing_more")
        for invalid in acts.of(a.InvalidAct):
            if state.at_hand.get(invalid.field) and all(value.field != invalid.field for value in acts.of(a.ValueAct)):
                yield self.say("invalid_kept", label=self.flows.label(invalid.field))
            elif requests and state.task and invalid.field in self.flows.needs(state.task.target) and understood:
                yield self.say("invalid", label=self.flows.label(invalid.field), hint=self._hint(invalid.field))
        if acts.says("repeat") and not (understood or self.guesses):  # A "what?" before more words is only surprise.
            yield from (m.Say(text) for text in state.last_replies if not self.question or text != self.question.text)
        is_more = self.guesses or any(isinstance(act, a.DenialAct | a.EnquiryAct) for act in acts)
        if acts.says("wait") and not (understood or is_more or acts.says("cancel", "undo")):
            yield self.say("wait")

    def _changes_the_account(self, target: Target) -> bool:
        return any(action.requires and action.confirm for action in self.flows.actions_of(target))

    def _status(self) -> m.Say:
        ended = [task for task in self.state.ended if task.wrote or task.outcome != "done"]
        is_pending = self.question is not None and self.question.kind == "action"
        return self.say("went_through" if ended and ended[-1].wrote and not is_pending else "not_done")

    def _why(self) -> m.Say:
        if not self.field:
            return self.say("why_confirm")
        if why := self.flows.fields[self.field].why:
            return m.Say(why)
        if self.field in self.flows.settings.identifying and self.flows.settings.identity:
            return self.say("why_identity")
        return self.say("why", label=self.flows.label(self.field))

    def _hint(self, name: str) -> str:
        if self.question and self.question.among:
            return self.flows.phrase("hint_list")
        kind = self.flows.fields[name].kind
        is_listed = self.question and all(choice.lower() in self.question.text.lower() for choice in kind.option_labels)
        choices, example = [] if is_listed else kind.option_labels, None if kind.options else kind.sample
        return kind.requirement or self.flows.phrase("hint", choices=choices, example=example)

    def _invite(self) -> Moves:
        state, acts = self.state, self.acts
        if (acts.of(a.UnsureAct) or acts.says("off_topic")) and not state.turn.replies:
            return (yield from self._missed())  # The message gave a value, but what it asks for is not clear.
        if acts.says("greeting") and state.turns == 1 and not state.turn.replies:
            yield self.say("greeting")
        elif acts.of(a.ValueAct) and not state.turn.replies:
            yield self.say("noted")
        if not (self.question and self.question.kind == "rating"):
            yield self.anything_else() if state.ended or state.quoted else self.say("how_can_i_help")

    def _nothing_to_act_on(self) -> Moves:
        acts, task = self.acts, self.state.task
        is_courtesy = all(isinstance(act, a.TalkAct) and act.kind in _COURTESIES for act in acts)
        if acts.of(a.DenialAct) or (acts.says("cancel") and not task):
            yield self.say("refusal" if acts.of(a.DenialAct) else "never_mind")
            if self._idle:
                yield from self._invite()
        elif self.question and self.question.options and task and acts.says("yes") and not self.standing_offer:
            return  # That yes is for the task's own question, which follows.
        elif self.standing_offer and acts.says("yes"):
            yield self.say("which_one")
        elif is_courtesy and not task:
            yield from self._courtesy()
        elif self.field and (acts.of(a.RequestAct) or (is_courtesy and acts and not acts.says("no", "yes"))):
            yield m.Say("" if acts.says("greeting", "thanks", "ok") else self._hint(self.field))
        elif not (acts.says("repeat") or (task and not self.question)):
            yield from self._missed()

    def _courtesy(self) -> Moves:
        acts, has_helped = self.acts, bool(self.state.ended) or self.state.turns > 2
        if acts.says("greeting"):
            yield self.say("greeting")
        elif acts.says("thanks") and not acts.says("help", "no"):
            return (yield from self.sign_off("thanks"))
        if self._idle and acts.says("help"):
            yield self._abilities()
        elif self._idle and acts.says("no") and self.state.turns > 1:
            yield from self.sign_off("bye")
        elif self._idle and acts.says("ok") and self.state.turns > 1:
            yield self.say("anything_else" if has_helped else "how_can_i_help")
        elif self._idle:
            yield self.say("how_can_i_help")

    def _missed(self) -> Moves:
        acts, question = self.acts, self.question
        invalid = [each.field for each in acts.of(a.InvalidAct)]
        if acts.says("frustration"):
            yield from self.apologise("frustration")
        elif acts.of(a.EnquiryAct) and not (question and question.among and "?" not in self.state.heard[-1].text):
            yield from self.apologise("question")
        elif acts.says("already_told") and self.field:
            yield from self.apologise("not_found_earlier")
        elif self.state.task and question and question.kind != "person" and takes_yes_or_no(question, self.flows):
            yield from self.apologise("need_yes_or_no")
        elif question and (question.among or question.groups) and not acts.says("yes", "no", "ok"):
            yield from self.apologise("none_fits")
        elif name := next(iter(invalid), self.field):
            phrase = "not_given" if not invalid else "pick_one" if self.flows.fields[name].choices else "invalid"
            yield from self.apologise(phrase, label=self.flows.label(name), hint=self._hint(name))
        else:
            yield from self.apologise("off_topic" if acts.says("off_topic") else "not_understood")
        if self._idle and not (acts.says("frustration") or (acts.of(a.EnquiryAct) and self.state.ended)):
            yield self._abilities(names_a_person=not acts.of(a.EnquiryAct))

    def _abilities(self, names_a_person: bool = True) -> m.Say:
        """Lists what the bot can do: its specialists or, if it has only a small one, that specialist's intents."""
        specialists = [Target(agent) for agent in self.flows.specialists]
        intents = self.flows.intents_of(specialists[0].agent) if len(specialists) == 1 else ()
        shown = intents if 0 < len(intents) <= _LONGEST_MENU else specialists
        return self.say("abilities", desks=labels_of(shown, self.flows), person=names_a_person)
