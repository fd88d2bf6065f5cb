"""The facts in a message, in the light of the conversation so far."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.facts import GUESS as GUESS
from supportbot.understanding.facts import Extraction, Extractor, Found, is_identifier
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.result import Reading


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

    def declined_unasked(self, clauses: Sequence[Clause], wanted: Sequence[str]) -> list[str]:
        """The fields that a clause such as "I don't have my order number" names."""
        tails = " ".join(self._lexicon.words["decline_tails"]).split()
        return [
            name
            for name in wanted
            for clause in clauses
            if self._lexicon.has(clause.words, "decline")
            for label in dict.fromkeys([plain(self._flows.label(name)), plain(name).replace(" id", " number")])
            if f" {label} " in f" {clause.words} "
            and self._lexicon.says_only(clause.words, "decline", besides={*label.split(), *tails})
        ]

    def called_wrong(self, words: str, denied: Sequence[Found], wanted: Sequence[str], state: State) -> list[str]:
        """The known fields that the customer disowns by value ("not A") or by name ("wrong email", "another order")."""
        known = {name: fact for name, fact in state.at_hand.items() if fact}
        names = [fact.field for fact in denied if fact.field in known and known[fact.field].value == fact.value]
        if self._lexicon.has(words, "wrong", "another"):
            names += [name for name in wanted if name in known and self._disowns(words, name, state)]
        return list(dict.fromkeys(names))

    def _disowns(self, words: str, name: str, state: State) -> bool:
        field = self._flows.fields[name]
        wrong, another = (alternation(self._lexicon.phrases(kind)) for kind in ("wrong", "another"))
        label = alternation([plain(self._flows.label(name)), plain(name), plain(name).split()[0]])
        ways = [rf"{wrong} {label}", rf"{label}(?: \w+)? (?:is|was) {wrong}"] if state.task else []
        if field.type == "text" and field.per == "conversation":
            ways.append(rf"{another} {label}")
        return any(re.search(way, words) for way in ways)

    def settle(self, reading: Reading, text: str) -> None:
        """Leaves one value for each field and request: several are a list, a correction, or a doubt."""
        kept: list[Found] = []
        listed: dict[str, list[Found]] = {}
        for fact in reading.facts:
            earlier = next((other for other in reversed(kept) if other.field == fact.field), None)
            if earlier is None or self._in_different_requests(earlier, fact, reading):
                kept.append(fact)
            elif earlier.value != fact.value:
                between = plain(text[earlier.end : fact.start])
                if self._lexicon.has(between, "corrections"):
                    kept[kept.index(earlier)] = fact
                else:
                    listed.setdefault(fact.field, []).append(fact)

        # Two ids are two tasks, and so are "yoga on Monday and spin on Friday"; two dates alone may be a range.
        fields = {name: self._flows.fields[name] for name in listed}
        own = [name for name, field in fields.items() if field.per == "task"]
        are_tasks = "or" not in plain(text).split() and (own[1:] or any(fields[name].type == "text" for name in own))
        in_doubt = [name for name in listed if not (are_tasks and name in own)]
        later = [facts for name, facts in listed.items() if name not in in_doubt]
        reading.further = [list(filter(None, facts)) for facts in zip_longest(*later)]
        reading.facts = [replace(fact, confidence=GUESS) if fact.field in in_doubt else fact for fact in kept]

    def _in_different_requests(self, first: Found, second: Found, reading: Reading) -> bool:
        starts = [request.clauses[0].start for request in reading.requests]
        return self._flows.fields[first.field].per == "task" and any(first.start < at <= second.start for at in starts)
