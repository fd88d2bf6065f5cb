"""The facts in a message, in the light of the conversation so far."""

import re
from dataclasses import replace
from functools import cached_property

from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.facts import GUESS, Extraction, Extractor, Found, is_identifier


class FactFinder:
    def __init__(self, flows: Flows, lexicon: Lexicon) -> None:
        self._flows, self._lexicon = flows, lexicon
        apology, retraction = (alternation(lexicon.words[name]) for name in ("corrections", "retractions"))
        self._correction = re.compile(rf"^\W*(?:{apology}\W+){{0,3}}?{retraction}\W*", re.IGNORECASE)
        # Six digits are a verification code only while one is out; otherwise "error code 404404" would be one.
        self._ordinary = self._extractor(without=CODE if flows.settings.identity else None)

    @cached_property
    def _with_code(self) -> Extractor:
        return self._extractor(without=None)

    def _extractor(self, without: str | None) -> Extractor:
        flows, settings = self._flows, self._flows.settings
        fields = {name: field for name, field in flows.fields.items() if name != without}
        return Extractor(fields, flows.words, region=settings.region.upper(), date_order=settings.date_order)

    def asked(self, state: State) -> str | None:
        """The field that the message may be the answer for."""
        question = state.question
        if question and question.kind in ("field", "guess", "person") and question.subject in self._flows.fields:
            return question.subject
        last = state.ended[-1] if state.ended and not question else None
        if last and last.outcome == "failed" and last.turn == state.turns - 1:  # they may try another id
            fields = [(name, self._flows.fields[name]) for name in self._flows.needs(last.target)]
            return next(
                (name for name, field in fields if field.pattern and field.per == "task" and not field.secret), None
            )
        return None

    def corrected(self, text: str, state: State) -> str | None:
        """The field before the one asked for, if the two are of one type and the message opens with "I meant"."""
        fields = self._flows.fields
        asked, before = self.asked(state), state.heard[-1].asking if state.heard else None
        if not asked or not before or before == asked or before not in fields or not state.at_hand.get(before):
            return None
        alike = (fields[before].type, fields[before].pattern) == (fields[asked].type, fields[asked].pattern)
        return before if alike and self.after_correction(text) != text else None

    def after_correction(self, text: str) -> str:
        return self._correction.sub("", text, count=1)

    def takes_any_text(self, name: str) -> bool:
        field = self._flows.fields[name]
        return field.free_text and not is_identifier(name, field, self._flows.words)

    def extract(self, text: str, state: State, target: Target | None, asked: str | None) -> Extraction:
        """`target` is the intent whose fields are the likeliest to be meant."""
        extractor = self._with_code if state.challenge or asked == CODE else self._ordinary
        wanted = [name for name in self._flows.needs(target) if name != CODE or state.challenge] if target else []
        # A new task starts with none of the per-task values, so another's must not keep it from taking its own.
        known = values_of(state.at_hand if state.task and target in (None, state.task.target) else state.known)
        return extractor.extract(text, today=state.now.date(), asked=asked, wanted=wanted, known=known)

    def look_back(self, state: State, asked: str) -> Found | None:
        """A value from an earlier message, read again as if it had been the answer. That makes it a guess."""
        others = [value for name, value in values_of(state.at_hand).items() if name != asked]
        for heard in reversed(state.heard):
            if self.takes_any_text(asked):
                tells = heard.asking is None and len(self._lexicon.substance(plain(heard.text)).split()) > 1
                found = [Found(asked, heard.text, 0, 0, 0)] if tells else []
            else:
                found = [fact for fact in self.extract(heard.text, state, None, asked).found if fact.field == asked]
            if found and found[-1].value not in others:
                return replace(found[-1], start=0, end=0, lead=0, confidence=GUESS)
        return None
