"""One message while it is being read: its own words, its values, and what each of its clauses is about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import EMAIL
from supportbot.conversation.options import takes_yes_or_no
from supportbot.language.lexicon import alternation, plain
from supportbot.language.spacing import spaced
from supportbot.understanding.facts import Extraction, FoundValue
from supportbot.understanding.finder import ValueFinder
from supportbot.understanding.reading import talk
from supportbot.understanding.reading.clauses import Clause, ClauseSplitter, joined, without_list_marks
from supportbot.understanding.reading.expectation import Expectation
from supportbot.understanding.reading.forms import FormReader
from supportbot.understanding.reading.mail import MailTrimmer
from supportbot.understanding.routing.classifier import Prediction, Progress
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.router import Route, Router


class ReaderParts:
    """The classifiers, patterns and finders that are built once for a bot and shared by all its messages."""

    def __init__(self, flows: Flows, router: Router, progress: Progress | None = None) -> None:
        self.flows, self.router, self.forms = flows, router, FormReader(flows, router.encoder, progress)
        self.mail, self.splitter = MailTrimmer(flows.words), ClauseSplitter(flows.lexicon)
        self.finder = ValueFinder(flows)
        passes_on = (
            rf"{alternation(flows.words['passing_on'])} (?:the|my|your) \w+ (?:know (?:that )?|to |that |(?=not to ))"
        )
        quotes = rf"{alternation(flows.words['saying'])}[:,]? +(?:that )?"
        self.dictation = re.compile(rf"(?i)(?:{passes_on}|{quotes})(?P<words>[^\s.?!]+ [^.?!\n]+)")
        self.retraction = re.compile(rf"(?i)\W*(?:\w+\W+){{0,2}}?{alternation(flows.words['retractions'])}\W*")


class Utterance:
    def __init__(self, text: str, expectation: Expectation, tools: ReaderParts) -> None:
        self.tools, self.flows, self.lexicon, self.router = tools, tools.flows, tools.flows.lexicon, tools.router
        self.text, self.expected = self._after_retraction(without_list_marks(tools.mail.own_words(text)), expectation)
        self.restored = self.flows.locale.restore(self.text)
        """The text with missing accents put back, and Chinese in simplified characters."""
        self.words = plain(self.restored)
        self.embedded: Embedded = {}
        self._predictions: dict[str, Prediction] = {}
        self.takes_yes_or_no = takes_yes_or_no(expectation.question, self.flows)
        asked = self.flows.fields.get(self.expected.field or "") if expectation.asks("field", "person") else None
        has_a_list = any(each.is_asked for each in expectation.lists)
        self.takes_any_text = asked is not None and asked.kind.takes_any_text and not has_a_list
        self.extraction = self._with_alternatives(
            self.extract(expectation.task or expectation.waiting or expectation.ended)
        )

    def _with_alternatives(self, extraction: Extraction) -> Extraction:
        """A question for an email address, or a name and a zip code, is read as a question for each."""
        question, found = self.expected.question, list(extraction.found)
        for name in question.alternatives if question else ():
            rest = self.text
            for each in found:
                rest = rest[: each.start] + ",".ljust(each.end - each.start) + rest[each.end :]
            if name in self.flows.fields and all(each.field != name for each in found):
                found += [each for each in self.extract(self.expected.task, rest, name).found if each.field == name][:1]
        if len(found) == len(extraction.found):
            return extraction
        return replace(extraction, found=tuple(sorted(found, key=lambda each: each.start)), invalid=())

    def extract(self, target: Target | None, text: str | None = None, asked: str | None = None) -> Extraction:
        """Finds the values in the message, or in `text`. `target` is the intent whose fields are likeliest meant."""
        expected, fields = self.expected, self.flows.fields
        # A new task starts with none of the per-task values, so another's must not keep it from taking its own.
        is_same_task = target in (None, expected.task)
        known = {k: v for k, v in expected.known.items() if is_same_task or k not in fields or fields[k].per != "task"}
        wanted = self.flows.needs(target) if target else ()
        extraction = self.tools.finder.extract(
            self.text if text is None else text,
            today=expected.today,
            asked=asked or (expected.field if text is None else None),
            wanted=[name for name in wanted if name not in expected.settled],
            known=known,
            awaits_code=expected.awaits_code,
        )
        extraction = replace(
            extraction, found=tuple(each for each in extraction.found if self._may_be_set(each, target))
        )
        if text is not None:
            return extraction
        return replace(extraction, found=tuple(self._as_a_change(found, wanted) for found in extraction.found))

    def _may_be_set(self, found: FoundValue, target: Target | None) -> bool:
        """A message can't set a field that a loop fills, and a zip code in passing is no claim to be someone else."""
        expected = self.expected
        is_settled = found.field in expected.settled and found.field in expected.known and found.field != EMAIL
        return not (is_settled or (found.field in expected.looped and target == expected.task))

    def _as_a_change(self, found: FoundValue, wanted: Sequence[str]) -> FoundValue:
        """Once verified, "switch my login to B" says what the address is to become, and not who is writing."""
        fields, settled = self.flows.fields, self.expected.settled
        if found.field not in settled or not plain(self.text[: found.start]).endswith(" to"):
            return found
        alike = [name for name in wanted if name not in settled and fields[name].type == fields[found.field].type]
        return replace(found, field=alike[0]) if len(alike) == 1 and fields[alike[0]].kind.wording.is_new else found

    @cached_property
    def clauses(self) -> list[Clause]:
        cut = (
            replace(each, text=self.router.mend(each.text)) for each in self.tools.splitter.split(self._classifier_text)
        )
        return [clause for each in cut for clause in talk.labelled(each, self)]

    @property
    def content(self) -> list[Clause]:
        """The clauses that are more than talk, such as a greeting or a yes."""
        return [clause for clause in self.clauses if not clause.talk]

    def says(self, *kinds: str) -> bool:
        return any(clause.talk in kinds for clause in self.clauses)

    @property
    def turns_down_the_guesses(self) -> bool:
        said_first = self.clauses[:1] if self.content else self.clauses
        return self.expected.asks("clarify") and any(clause.talk in ("no", "none_of_these") for clause in said_first)

    def clause_at(self, position: int) -> Clause | None:
        return next((clause for clause in self.clauses if clause.start <= position <= clause.end), None)

    @cached_property
    def question_words(self) -> str:
        """The plain words of the open question itself, without the statements around it."""
        text = spaced(self.expected.question.text).text if self.expected.question else ""
        return plain(" ".join(re.findall(r"(?:[^.!?\n]|\.(?=\w))*\?", text)) or text)

    def corrects(self, found: FoundValue) -> bool:
        return self.expected.known.get(found.field, found.value) != found.value

    @property
    def gives_the_value(self) -> bool:
        """Whether the message tries to give the value that was asked for, or corrects one that is known."""
        asked, found = self.expected.field, self.extraction.found
        wanted = (asked, *(self.expected.question.alternatives if self.expected.question else ()))
        return asked in self.extraction.invalid or any(each.field in wanted or self.corrects(each) for each in found)

    @property
    def without_values(self) -> str:
        """The text with names, addresses and ids blanked, since those say nothing of its language."""
        text = self.text
        for found in (*self.extraction.found, *self.extraction.denied):
            field = self.flows.fields[found.field]
            if (field.kind.is_literal or field.choices) and (
                found.confidence == 1 or found.field == self.expected.field
            ):
                text = text[: found.start] + " " * (found.end - found.start) + text[found.end :]
        return text

    @property
    def is_foreign(self) -> bool:
        """Whether an English-only bot's message is in neither English nor the language of the bot's examples."""
        if " " in self.text.strip() and self.text.istitle():  # It is a name, such as "Inês Duarte".
            return False
        lexicon, every = self.lexicon, [word for word in plain(self._classifier_text).split() if word.isalpha()]
        unknown = [word for word in every if word not in self.router.vocabulary]
        foreign = sum(not word.isascii() or lexicon.has(word, "foreign") for word in unknown)
        return foreign > sum(lexicon.has(word, "common") for word in every) and 2 * len(unknown) >= len(every)

    def predict(self, text: str) -> Prediction:
        if text not in self._predictions:
            self._predictions[text] = self.router.predict(text, self.embedded)
        return self._predictions[text]

    def route(self, clauses: Sequence[Clause]) -> Route:
        return self.router.decide(self.predict(text := joined(clauses)), text, self.expected.ruled_out)

    def _after_retraction(self, text: str, expected: Expectation) -> tuple[str, Expectation]:
        """After "I meant", a value is for the field before, if there is no telling the two apart by their kind."""
        asked, before = (self.flows.fields.get(name or "") for name in (expected.field, expected.previous_field))
        are_alike = asked and before and (type(asked.kind), asked.pattern) == (type(before.kind), before.pattern)
        if are_alike and (retraction := self.tools.retraction.match(text)):
            return text[retraction.end() :].rjust(len(text)), replace(expected, field=expected.previous_field)
        return text, expected

    @cached_property
    def _classifier_text(self) -> str:
        """The text with values blanked, since they mislead the classifiers. A choice such as "iPhone" stays."""
        text = self.restored
        for found in (*self.extraction.found, *self.extraction.denied):
            if not self.flows.fields[found.field].choices or found.field == self.expected.field:
                start, end, noun = self._stand_in(found)
                text = text[:start] + noun[: end - start].ljust(end - start) + text[end:]
        return text

    def _stand_in(self, found: FoundValue) -> tuple[int, int, str]:
        """The span to blank for a value, and a noun to put there: "ORD-1 never came" is read as "order never came"."""
        lexicon, field = self.lexicon, self.flows.fields[found.field]
        counted = re.match(rf"(?i) +{alternation(self.flows.words['heads'])}", self.restored[found.end :])
        if counted and field.kind.name_may_follow_value and field.kind.is_ordered:
            return found.lead, found.end + counted.end(), ""  # "One person" is no request for a person.
        if not field.pattern or lexicon.has(plain(self.text[found.lead : found.start]), "labelling"):
            return found.lead, found.end, ""
        if found.field == self.expected.field:
            return found.lead, found.end, ""
        noun = self.flows.original.label(found.field).split()[0]
        word_before = plain(self.text[: found.start]).rpartition(" ")[2]
        sentence = (
            re.split(r"[.!?\n]\s", self.text[: found.start])[-1] + re.split(r"[.!?\n]", self.text[found.end :])[0]
        )
        needs_none = (
            re.search(rf"\b{plain(noun)}s?\b", plain(sentence))
            or self.expected.asks("action")
            or lexicon.has(word_before, "prepositions")
        )
        return found.start, found.end, "" if needs_none else noun
