"""Checks what Claude reports of the customer against what the customer wrote."""

from functools import cached_property

from pydantic import JsonValue

from supportbot.agents.claude.tools import Stated, Unfounded
from supportbot.config.base import unknown
from supportbot.config.flows import Flows
from supportbot.conversation.advice import on_record
from supportbot.conversation.handoff import Fact, Source
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import GUESS, Extractor


class Evidence:
    def __init__(self, message: str, state: State, flows: Flows) -> None:
        self._message, self._state, self._flows = message, state, flows

    def fact(self, stated: Stated) -> Fact:
        """Raises `Unfounded` unless the value is valid, and is the customer's or one of the owner's own results."""
        name = stated.field
        fields = self._flows.open_to_models
        if name not in fields:
            raise Unfounded(unknown("field", name, fields))
        if not fields[name].many:
            return self._one(stated)
        facts = [self._one(stated.model_copy(update={"value": each.strip()})) for each in stated.value.split("|")]
        source: Source = "action" if all(fact.source == "action" for fact in facts) else "customer"
        return Fact(value=[it.value for it in facts], source=source, confidence=min(it.confidence for it in facts))

    def _one(self, stated: Stated) -> Fact:
        name, state, field = stated.field, self._state, self._flows.fields[stated.field]
        listing = state.task.listing(name) if state.task else None
        listed = (
            [
                it.value
                for it in listing.entries
                if field.kind.show(it.value) == stated.value or it.value == stated.value
            ]
            if listing
            else []
        )
        if listing and listing.only and not listed:
            raise Unfounded(f"'{stated.value}' is not in the list for {name}")
        values = listed[:1] or self._values(stated.value, name)
        if len(values) != 1:
            raise Unfounded(f"'{stated.value}' is not a valid {name}")

        quote = plain(stated.quote)
        said = [self._message, *(heard.text for heard in state.heard[:-1] if state.owner in heard.replies)]
        said += state.task.requested_with if state.task else []
        source = next((text for text in said if quote and f" {quote} " in f" {plain(text)} "), None)
        source = source or next((text for text in said if not stated.quote.isascii() and stated.quote in text), None)
        if listed and source is not None:  # Unless they typed the value itself, the customer will be asked about it.
            return Fact(value=listed[0], confidence=1.0 if stated.value.casefold() in source.casefold() else GUESS)
        if source is None:
            if not listing and field.per == "task" and on_record(stated.value, state):
                return Fact(value=values[0], source="action")
            raise Unfounded(f"the customer did not write '{stated.quote}', and no result of yours holds the value")
        is_literal = field.kind.is_literal and stated.value.casefold() in source.casefold()
        if (is_literal and field.kind.from_model(stated.value)) or values[0] in self._values(source, name):
            return Fact(value=values[0])
        if state.language and not field.kind.is_literal:
            return Fact(value=values[0], confidence=GUESS)  # the engine can't read it, so the customer will be asked
        if not field.kind.is_yes_or_no and stated.quote in source and values[0] in self._values(stated.quote, name):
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
        if (values := field.kind.from_model(text)) is not None:
            return values
        state, fields = self._state, self._flows.fields
        today, known = self._flows.settings.today(state.now), values_of(state.at_hand if state.task else state.known)
        is_narrowed = field.pattern or field.currency or field.when  # What suits a field of its type may not suit it.
        return [
            fact.value
            for fact in self._extractor.extract(text, today=today, asked=name, known=known).found
            if fact.field == name or (isinstance(fields[fact.field].kind, type(field.kind)) and not is_narrowed)
        ]

    @cached_property
    def _extractor(self) -> Extractor:
        flows, settings = self._flows, self._flows.settings
        return Extractor(flows.open_to_models, flows.words, region=settings.region, date_order=settings.date_order)
