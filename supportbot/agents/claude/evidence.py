"""Checks each value that Claude gives. It is the customer's own, or inferred from what Claude may choose among."""

import re
from collections.abc import Mapping
from functools import cached_property

from pydantic import JsonValue

from supportbot.agents.claude.tools import StatedValue, Unfounded, api_name
from supportbot.config.base import unknown
from supportbot.config.flows import Flows
from supportbot.conversation import advice
from supportbot.conversation.facts import NotListed, check_listed
from supportbot.conversation.handoff import Fact
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import Extractor

_PARTS_TO_FIND = ("line1", "line2", "city", "postcode")


class Evidence:
    def __init__(self, message: str, state: State, flows: Flows) -> None:
        self._message, self._state, self._flows = message, state, flows

    def stated(self, stated: StatedValue) -> Fact:
        fields = self._flows.open_to_models
        if stated.field not in fields:
            raise Unfounded(unknown("field", stated.field, fields))
        if stated.quote and not any(_contains(text, stated.quote) for text in self._said):
            raise Unfounded(f"the customer did not write '{stated.quote}'; quote their exact words")
        given: JsonValue = [*stated.value.split("|")] if fields[stated.field].many else stated.value
        return self._fact(stated.field, given, stated.quote)

    def arguments(self, action: str, given: Mapping[str, JsonValue]) -> dict[str, Fact]:
        """Checks an action's arguments. One that Claude leaves out falls back on the known fact of that name."""
        names = {api_name(name): name for name in self._flows.arguments_of(self._state.owner, action)}
        if stray := next((key for key in given if key not in names), None):
            raise Unfounded(f"{stray} is no argument of {action}, which takes {', '.join(names) or 'none'}")
        facts = {names[key]: self._fact(names[key], value) for key, value in given.items() if value not in (None, "")}
        if partial := next((it for it in facts if self._flows.fields[it].kind.lacking(facts[it].value)), None):
            lacking = ", ".join(self._flows.fields[partial].kind.lacking(facts[partial].value))
            raise Unfounded(f"{partial} lacks a valid {lacking}; ask the customer for that")
        return facts

    def check_yes(self) -> None:
        """Claude's word is never enough for a yes. One in English would have been recognised without it."""
        lexicon, words = self._flows.lexicon, plain(self._message)
        only_yes = lexicon.has(words, "yes_abroad") and not lexicon.without(words, "yes_abroad", "courtesies_abroad")
        if not (self._state.foreign_language and only_yes) or set("?？¿؟") & set(self._message):
            raise Unfounded("the engine finds no clear yes in that; call proceed, and it asks again")

    def _fact(self, name: str, given: JsonValue, quote: str = "") -> Fact:
        field, known = self._flows.fields[name], self._state.at_hand.get(name)
        values = [self._value(name, each) for each in (given if isinstance(given, list) else [given])]
        if not values or (values[1:] and not field.many):
            raise Unfounded(f"{name} takes {'at least one value' if field.many else 'one value; call once for each'}")
        value: JsonValue = values if field.many else values[0]
        if known and known.value == value and not known.is_guess:
            return known
        own = [self._is_the_customers(name, each) for each in values]
        if not field.kind.lacking(value):
            self._check_listed(name, value)
        for each, is_own in zip(values, own, strict=True):
            if not (is_own or self._may_be_inferred(name, each, quote)):
                raise Unfounded(
                    f"neither the customer's words nor your results give '{field.kind.show(each)}' for {name}; "
                    "look it up, use their exact words, or ask them"
                )
        return Fact(value=value, inferred=not all(own))

    def _check_listed(self, name: str, value: JsonValue) -> None:
        try:
            check_listed(name, value, self._state, self._flows)
        except NotListed as refusal:
            raise Unfounded(f"{refusal.strays[0]} is not in the list for {name}; take one from lists") from None

    def _value(self, name: str, given: JsonValue) -> JsonValue:
        field, text = self._flows.fields[name], str(given).strip()
        listed = [each for each in self._listed(name) if text in (str(each), field.kind.show(each))]
        is_a_record = isinstance(given, dict) and field.kind.is_a_record
        values = [field.kind.from_parts(given)] if is_a_record else listed[:1] or self._found_in(text, name)
        if len(values) != 1 or isinstance(given, list) or (isinstance(given, dict) and not is_a_record):
            raise Unfounded(f"'{text}' is not a valid {name}, which is: {field.pattern or field.kind.description}")
        return values[0]

    def _is_the_customers(self, name: str, value: JsonValue) -> bool:
        kind = self._flows.fields[name].kind
        if kind.is_yes_or_no:  # A yes in another message answered another question.
            return False
        is_typed = kind.is_literal and not kind.options and any(_contains(text, str(value)) for text in self._said)
        is_free = kind.from_model(self._message) == [self._message.strip()]  # Any words would pass for its value.
        return is_typed or (not is_free and any(value in self._found_in(text, name) for text in self._said))

    def _may_be_inferred(self, name: str, value: JsonValue, quote: str) -> bool:
        state, kind = self._state, self._flows.fields[name].kind
        if self._flows.identifies(name):
            return False
        if kind.options or kind.is_yes_or_no or value in self._listed(name):
            return True
        # The engine can't read another language, and may have read the quote otherwise amid the whole message.
        if quote and not kind.is_literal and (state.foreign_language or value in self._found_in(quote, name)):
            return True
        leaves = [*advice.leaves(advice.records(state, self._flows))]
        if kind.is_a_record and isinstance(value, dict):
            texts = [*self._said, *leaves]
            return all(any(_contains(it, str(value[part])) for it in texts) for part in _PARTS_TO_FIND if value[part])
        figures = {leaf for leaf in leaves if len(leaf) < 30 and any(map(str.isdecimal, leaf))}
        may_hold = (leaf for leaf in figures if not kind.is_literal and _digits(leaf) & _digits(str(value)))
        return str(value) in leaves or any(value in self._found_in(leaf, name) for leaf in may_hold)

    def _listed(self, name: str) -> list[JsonValue]:
        listing = self._state.task.listing(name) if self._state.task else None
        return [entry.value for entry in listing.entries] if listing else []

    @property
    def _said(self) -> list[str]:
        """What the customer has written to this agent."""
        state = self._state
        earlier = (heard.text for heard in state.heard[:-1] if state.owner in heard.replies)
        return [self._message, *earlier, *(state.task.requested_with if state.task else [])]

    def _found_in(self, text: str, name: str) -> list[JsonValue]:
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
        return Extractor(self._flows.open_to_models, self._flows.conventions)


def _contains(text: str, words: str) -> bool:
    """Matches whole words, but any substring outside ASCII, since some scripts have no spaces between words."""
    return f" {plain(words)} " in f" {plain(text)} " if words.isascii() else words.casefold() in text.casefold()


def _digits(text: str) -> set[int]:
    return {int(each) for each in re.findall(r"\d{1,18}", text)} - {0}
