"""One message while it is being read: its values, its clauses, and what each clause does and is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from supportbot import language
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation.options import takes_yes_or_no
from supportbot.language.lexicon import alternation, plain
from supportbot.understanding.facts import Extraction, Found
from supportbot.understanding.finder import ValueFinder
from supportbot.understanding.reading.clauses import Clause, ClauseSplitter, asks, joined
from supportbot.understanding.reading.expectation import Expectation
from supportbot.understanding.reading.forms import Form, FormReader
from supportbot.understanding.routing.classifier import Prediction
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.router import VERY_SURE, Route, Router

FILLER = "filler"
"""The kind of a clause that only hands over a value, as "it's" does."""
_LIKELY = 0.5
_FAMILIAR = 0.35
_ABOUT_A_FIELD = ("decline", "where", "why", "already_told", "wait")
_CALLS_FOR_CERTAINTY = ("person", "cancel", "bye", "wrong_route", "undo")
"""Each of these ends something."""


@dataclass(frozen=True)
class Tools:
    """What is fitted once for a bot."""

    flows: Flows
    router: Router
    forms: FormReader
    splitter: ClauseSplitter
    finder: ValueFinder


@dataclass(frozen=True)
class Part(Clause):
    """A clause, with what it does."""

    form: Form = Form.exactly(FILLER)
    talk: str | None = None
    """The kind of talk that it is, if it says nothing about the bot's business."""

    @property
    def kind(self) -> str:
        return self.talk or self.form.kind


class Utterance:
    def __init__(self, text: str, expectation: Expectation, tools: Tools) -> None:
        self.text, self.words, self.expected, self.tools = text, plain(text), expectation, tools
        self.flows, self.lexicon = tools.flows, tools.flows.lexicon
        self.takes_yes_or_no = takes_yes_or_no(expectation.question, self.flows)
        self.embedded: Embedded = {}
        self._predictions: dict[str, Prediction] = {}
        self.extraction = self.extract(expectation.task or expectation.waiting or expectation.ended)

    def extract(self, target: Target | None, text: str | None = None, asked: str | None = None) -> Extraction:
        """`target` is the intent whose fields are the likeliest to be meant."""
        expected, fields = self.expected, self.flows.fields
        # A new task starts with none of the per-task values, so another's must not keep it from taking its own.
        is_same_task = target in (None, expected.task)
        known = {k: v for k, v in expected.known.items() if is_same_task or k not in fields or fields[k].per != "task"}
        return self.tools.finder.extract(
            self.text if text is None else text,
            today=expected.today,
            asked=asked or (expected.field if text is None else None),
            wanted=self.flows.needs(target) if target else (),
            known=known,
            awaits_code=expected.awaits_code,
        )

    @cached_property
    def parts(self) -> list[Part]:
        clauses = self.tools.splitter.split(self._without_values())
        return [
            part for clause in clauses for part in self._read(replace(clause, text=self.tools.router.mend(clause.text)))
        ]

    @property
    def content(self) -> list[Part]:
        """The parts that are about something."""
        return [part for part in self.parts if not part.talk]

    def says(self, *kinds: str) -> bool:
        return any(part.talk in kinds for part in self.parts)

    def part_at(self, position: int) -> Part | None:
        return next((part for part in self.parts if part.start <= position <= part.end), None)

    @cached_property
    def question_words(self) -> str:
        """Those of the open question itself, without the statements around it."""
        text = self.expected.question.text if self.expected.question else ""
        return plain(" ".join(re.findall(r"(?:[^.!?\n]|\.(?=\w))*\?", text)) or text)

    def predict(self, text: str) -> Prediction:
        if text not in self._predictions:
            self._predictions[text] = self.tools.router.predict(text, self.embedded)
        return self._predictions[text]

    def route(self, clauses: Sequence[Clause]) -> Route:
        return self.tools.router.decide(self.predict(text := joined(clauses)), text, self.expected.ruled_out)

    def _without_values(self) -> str:
        """A value would mislead the classifiers, but a choice such as "iPhone" says something of the request."""
        text = self.text
        for found in (*self.extraction.found, *self.extraction.denied):
            if not self.flows.fields[found.field].choices or found.field == self.expected.field:
                start, noun = self._stand_in(found)
                text = text[:start] + noun[: found.end - start].ljust(found.end - start) + text[found.end :]
        return text

    def _stand_in(self, found: Found) -> tuple[int, str]:
        """In "ORD-1 never came" the id stands for a noun. In "my order number is ORD-1" the words before it go too."""
        lead = plain(self.text[found.lead : found.start])
        if not self.flows.fields[found.field].pattern or self.lexicon.has(lead, "labelling"):
            return found.lead, ""
        noun = self.flows.label(found.field).split()[0]
        is_named = found.field == self.expected.field or plain(noun) in self.words or self.expected.asks("action")
        is_beside = self.lexicon.has(" ".join(plain(self.text[: found.start]).split()[-1:]), "prepositions")
        return (
            found.lead if found.field == self.expected.field else found.start
        ), "" if is_named or is_beside else noun

    def _read(self, clause: Clause) -> Iterator[Part]:
        lexicon, words = self.lexicon, clause.words

        def part(form: Form, text: str = clause.text, **changes: object) -> Part:
            return self._in_context(Part(**(vars(clause) | {"text": text, "form": form} | changes)))  # type: ignore[arg-type]

        is_own = words in self.tools.router.examples and not self.expected.question
        phrases = None if is_own else self.flows.phrasebook.cover(words)
        if phrases and (len(phrases) == 1 or all(self._applies(kind) for _, kind in phrases)):
            is_asked = self.text[clause.end :].lstrip(" .!").startswith("?")
            yield from (part(Form.exactly(kind), text, is_question=is_asked) for text, kind in phrases)
        elif phrases == [] or self._only_hands_over(words):
            yield Part(**vars(clause), talk=FILLER)
        elif self.takes_yes_or_no and self._runs_on_from_an_answer(clause):
            # Without punctuation, as in "yes how long will it take", the answer is a clause of its own all the same.
            first, rest = re.split(r"\W+", clause.text.lstrip("\"'“( "), maxsplit=1)
            yield from self._read(replace(clause, text=first, end=clause.start + len(first), is_question=False))
            is_question = clause.is_question or asks(plain(rest), lexicon)
            yield from self._read(Clause(rest, clause.start + len(first), clause.end, "", False, False, is_question))
        else:
            yield self._about_a_field(clause) or part(self.tools.forms.form(clause.text, self.embedded))

    def _only_hands_over(self, words: str) -> bool:
        given = [found.field for found in self.extraction.found] + [self.expected.field or ""] * ("[" in self.text)
        named = [name for name in given if name == self.expected.field or (name and self.flows.fields[name].pattern)]
        labels = {word for name in named for label in self.tools.finder.labels.get(name, ()) for word in label.split()}
        return bool(given) and labels.issuperset(self.lexicon.substance(words).split())

    def _about_a_field(self, clause: Clause) -> Part | None:
        """The examples speak of "it", so "I can't find my order number" is read as "I can't find it"."""
        names = [name for name, field in self.flows.fields.items() if field.pattern or name == self.expected.field]
        labels = [
            label
            for name in names
            for label in self.tools.finder.labels[name]
            if " " in label or name == self.expected.field
        ]
        if not any(label in clause.words for label in labels):
            return None
        noun = rf"(?:{self.lexicon.pattern('noun_openers')} )?{alternation(labels)}(?: {self.lexicon.pattern('labelling')})?"
        text = re.sub(noun, "it", clause.words)
        kind = self.flows.phrasebook.kind_of(text)
        form = Form.exactly(kind) if kind else self.tools.forms.form(text, self.embedded)
        is_about_it = (
            form.kind in _ABOUT_A_FIELD
            and form.share(form.kind) >= VERY_SURE
            and (self.expected.field or form.kind == "decline")
        )
        return Part(**vars(clause), form=form, talk=form.kind) if is_about_it else None

    def _runs_on_from_an_answer(self, clause: Clause) -> bool:
        is_first = not self.lexicon.without(plain(self.text[: clause.start]), "answer_words", "courtesies")
        opens_so = " " in clause.words and self.lexicon.starts(clause.words, "answer_words")
        return is_first and opens_so and not (clause.start and self.lexicon.starts(clause.words, "negations"))

    def _in_context(self, part: Part) -> Part:
        """The open question shifts the odds: talk that makes no sense here gives way to the next best reading."""
        form = part.form
        if form.is_exact:
            return replace(part, talk=form.kind if self._applies(form.kind) else None)
        possible = {k: share for k, share in form.shares.items() if k in language.forms() or self._applies(k)}
        kind = next(iter(possible))
        share = possible[kind] / max(sum(possible.values()), _LIKELY)
        is_likely = share >= (VERY_SURE if kind in _CALLS_FOR_CERTAINTY else _LIKELY) and form.familiarity >= _FAMILIAR
        if kind in language.forms() or not is_likely:
            return part
        route = self.route([part])
        lead = -0.1 if kind == "aside" else 0.15 if share >= 0.9 else 0
        is_business = route.topic and route.familiarity > form.familiarity + lead
        return part if is_business else replace(part, talk=kind)

    def _applies(self, kind: str) -> bool:
        expected = self.expected
        match kind:
            case "why" | "already_told" | "decline":
                return expected.question is not None
            case "where":
                return expected.field is not None
            case "resend" | "no_mailbox":
                return expected.field == CODE and expected.awaits_code
            case "none_of_these":
                return bool(expected.options) and not self.takes_yes_or_no
            case "undo":
                return expected.just_wrote
            case "status":
                return expected.ended is not None or expected.asks("action")
            case "cancel" | "wrong_route":
                return bool(expected.history)
        return kind in language.talk()

    def fields_named_in(self, words: str) -> list[str]:
        """The fields whose label or name stands in some words."""
        return [
            name
            for name, labels in self.tools.finder.labels.items()
            if any(f" {label} " in f" {words} " for label in labels)
        ]
