"""Checks what Claude reports of the customer against what the customer wrote."""

from pydantic import JsonValue

from supportbot.agents.claude.tools import Stated, Unfounded
from supportbot.config.base import unknown
from supportbot.conversation.advice import on_record
from supportbot.conversation.handoff import Fact
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import GUESS
from supportbot.understanding.reading.reader import Reader

_NEED_INTERPRETING = ("choice", "date", "money", "number", "yes_no")


class Evidence:
    def __init__(self, message: str, state: State, reader: Reader) -> None:
        self._message, self._state, self._flows, self._finder = message, state, reader.flows, reader.finder

    def fact(self, stated: Stated) -> Fact:
        """Raises `Unfounded` unless the value is valid, and is the customer's or one of the owner's own results."""
        name, state = stated.field, self._state
        fields = self._flows.fields.keys() - self._flows.secrets
        if name not in fields:
            raise Unfounded(unknown("field", name, fields))
        field = self._flows.fields[name]
        values = self._values(stated.value, name)
        if len(values) != 1:
            raise Unfounded(f"'{stated.value}' is not a valid {name}")

        quote = plain(stated.quote)
        said = [self._message, *(heard.text for heard in state.heard[:-1] if state.owner in heard.replies)]
        said += state.task.requested_with if state.task else []
        source = next((text for text in said if quote and f" {quote} " in f" {plain(text)} "), None)
        source = source or next((text for text in said if not stated.quote.isascii() and stated.quote in text), None)
        if source is None:
            if field.per == "task" and on_record(stated.value, state):
                return Fact(value=values[0], source="action")
            raise Unfounded(f"the customer did not write '{stated.quote}', and no result of yours holds the value")
        is_literal = field.type not in _NEED_INTERPRETING and stated.value.casefold() in source.casefold()
        if (is_literal and (field.free_text or field.type == "name")) or values[0] in self._values(source, name):
            return Fact(value=values[0])
        if state.language and field.type in _NEED_INTERPRETING:
            return Fact(value=values[0], confidence=GUESS)  # the engine can't read it, so the customer will be asked
        if field.type != "yes_no" and stated.quote in source and values[0] in self._values(stated.quote, name):
            return Fact(value=values[0], confidence=1.0 if is_literal else GUESS)
        raise Unfounded(f"the customer's words do not give '{stated.value}' for {name}; ask them")

    def check_yes(self) -> None:
        """Claude's word is never enough for a yes. One in English would have been recognised without it."""
        lexicon, words = self._flows.lexicon, plain(self._message)
        only_yes = lexicon.has(words, "yes_abroad") and not lexicon.without(words, "yes_abroad", "courtesies_abroad")
        if not (self._state.language and only_yes) or set("?？¿؟") & set(self._message):
            raise Unfounded("the customer has not given a clear yes; say that one word, yes or no, is needed")

    def _values(self, text: str, name: str) -> list[JsonValue]:
        field = self._flows.fields[name]
        if field.type == "yes_no":
            return [text.lower() in ("yes", "true")] if text.lower() in ("yes", "true", "no", "false") else []
        if field.free_text or field.type == "name":
            return [text.strip()] if text.strip() else []
        found = self._finder.extract(
            text, today=self._state.now.date(), asked=name, known=values_of(self._state.at_hand)
        ).found
        is_narrowed = field.pattern or field.currency  # so that what suits another field of its type may not suit it
        return [
            fact.value
            for fact in found
            if self._flows.fields[fact.field].type == field.type and (fact.field == name or not is_narrowed)
        ]
