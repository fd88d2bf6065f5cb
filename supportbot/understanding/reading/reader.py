"""The one seam between a customer's words and the engine: `read(text, expectation)` gives the message's acts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from supportbot.config.articles import Passage, Section
from supportbot.config.flows import Flows, Target
from supportbot.language.lexicon import alternation, plain
from supportbot.understanding.facts import Extraction
from supportbot.understanding.finder import ValueFinder
from supportbot.understanding.reading import answers, free_text, picks, values
from supportbot.understanding.reading.acts import Act, Acts, Answer, Denial, Enquiry, Request, Talk, Unsure, Value
from supportbot.understanding.reading.clauses import ClauseSplitter, joined, without_list_marks
from supportbot.understanding.reading.expectation import Expectation
from supportbot.understanding.reading.forms import FormReader
from supportbot.understanding.reading.mail import MailTrimmer
from supportbot.understanding.reading.requests import Matter, matters_in
from supportbot.understanding.reading.utterance import FILLER, Tools, Utterance
from supportbot.understanding.routing.classifier import Progress
from supportbot.understanding.routing.router import VERY_SURE, Route, Router, Topic

MAX_MESSAGE_CHARACTERS = 8_000


class Reader:
    def __init__(self, flows: Flows, router: Router) -> None:
        self.flows, self.router, self.knowledge, self.finder = flows, router, router.knowledge, ValueFinder(flows)
        self._tools = Tools(
            flows, router, FormReader(flows, router.encoder), ClauseSplitter(flows.lexicon), self.finder
        )
        self._mail = MailTrimmer(flows.words)
        self._retraction = re.compile(
            rf"^\W*(?:\w+\W+){{0,2}}?{alternation(flows.words['retractions'])}\W*", re.IGNORECASE
        )

    @classmethod
    def for_flows(cls, flows: Flows, progress: Progress | None = None) -> Self:
        return cls(flows, Router.for_flows(flows, progress))

    def read(self, text: str, expectation: Expectation) -> Acts:
        return Acts(self._read(self._utterance(text, expectation)))

    def _read(self, utterance: Utterance) -> list[Act]:
        expectation = utterance.expected
        if (picked := self._picked(utterance)) is not None:
            return picked
        field = utterance.expected.field
        takes_any_text = (
            field is not None and expectation.asks("field", "person") and self.flows.fields[field].kind.takes_any_text
        )
        if not (takes_any_text or _gives_the_value(utterance)) and _is_foreign(utterance):
            return [Talk("other_language"), *values.distributed(utterance, [], utterance.extraction)]

        matters = matters_in(utterance)
        if takes_any_text:
            new = [matter for matter in matters if matter.is_denied or free_text.is_new_matter(matter, utterance)]
            if answer := free_text.answer(utterance, new):
                # What an answer quotes is no correction of what is known.
                found = [
                    f
                    for f in utterance.extraction.found
                    if f.start >= answer.span[1] or f.field not in expectation.known
                ]
                raised = [self._act(matter, utterance) for matter in new if not matter.is_denied]
                return [answer, *self._with_values(utterance, raised, Extraction(tuple(found)))]

        apart = [matter for matter in matters if _stands_apart(matter, utterance)]
        own = [part for part in utterance.parts if not any(m.span[0] <= part.start < m.span[1] for m in apart)]
        acts = answers.read(utterance, own)
        if not (apart or utterance.extraction.found or Answer(True) in acts) and (
            item := picks.listed_value(utterance)
        ):
            return [item]
        is_answered = bool(acts) or _gives_the_value(utterance) or utterance.says("decline")
        raised = []
        for matter in matters:
            if _counts(matter, utterance, is_answered, matter in apart):
                raised.append(self._act(matter, utterance))
            elif matter.is_question and not (utterance.extraction.found and Answer(True) not in acts):
                raised.append(Enquiry(None, span=matter.span, scores=matter.route.scores))
            elif matter.route.topic == expectation.task and not is_answered:
                raised.append(self._act(matter, utterance))
        is_outcome = bool(acts) and answers.asks_if_it_helped(utterance)
        return [*acts, *_talk(utterance, is_outcome), *self._with_values(utterance, raised, utterance.extraction)]

    def route(self, text: str, expectation: Expectation) -> Route:
        """Where an opening message would go first, even if that is no more than the best guess."""
        utterance = self._utterance(text, expectation)
        matters = [] if _is_foreign(utterance) else [matter for matter in matters_in(utterance) if not matter.is_denied]
        return (
            matters[0].route
            if matters
            else replace(self.router.route(text), decision="unknown", options=(), confidence=0)
        )

    def _utterance(self, text: str, expected: Expectation) -> Utterance:
        text, fields = without_list_marks(self._mail.own_words(text)), self.flows.fields
        # After "I meant", a value is for the field before, if there is no telling the two apart by their kind.
        asked, before = fields.get(expected.field or ""), fields.get(expected.previous_field or "")
        if asked and before and (asked.type, asked.pattern) == (before.type, before.pattern):
            if retraction := self._retraction.match(text):
                text, expected = (
                    text[retraction.end() :].rjust(len(text)),
                    replace(expected, field=expected.previous_field),
                )
        return Utterance(text, expected, self._tools)

    def _picked(self, utterance: Utterance) -> list[Act] | None:
        """A button's own text, or a suggestion's number, needs no further reading."""
        expected, pressed, span = utterance.expected, picks.pressed(utterance), (0, len(utterance.text))
        question = expected.question
        if question and question.options:
            rows = picks.by_position(utterance.words, len(question.options), self.flows.lexicon)
            if pressed == len(question.options):
                return [Answer(False, span=span)]
            if rows := rows if pressed is None else [pressed]:
                return [act for row in rows for act in self._chosen(question.options[row], utterance)]
        elif pressed is not None and "?" not in utterance.text:
            if not question:
                return [Talk("person", span=span)]
            if utterance.takes_yes_or_no and not question.among:
                return [Answer(pressed == 0, span=span)]
            value = question.among[pressed].value if question.among else expected.options[pressed].text
            return [Value(question.asking, value, span=span)] if expected.field else []
        return None

    def _chosen(self, topic: Topic, utterance: Utterance) -> list[Act]:
        """What the earlier messages said is read again, now that it is known what they were about."""
        said = self._utterance("\n".join(utterance.expected.unresolved), replace(utterance.expected, question=None))
        if isinstance(topic, Section):
            return [Enquiry(self._passage(topic, said.text))]
        if not self.flows.intent(topic):
            return [Unsure()]  # it has been taken out of the flows since it was offered
        acts = self._with_values(said, [_request(topic, said)], said.extraction)
        return [replace(act, span=(0, len(utterance.text))) for act in acts]

    def _act(self, matter: Matter, utterance: Utterance) -> Act:
        route, topic = matter.route, matter.route.topic
        act: Act
        if matter.is_denied:
            act = Denial(route.best)
        elif isinstance(topic, Section):
            act = Enquiry(self._passage(topic, joined(matter.parts)))
        elif topic:
            act = replace(_request(topic, utterance), guesses=route.options, is_added=matter.is_added)
        elif route.talk and route.talk not in ("person", "undo", "decline", "status", "aside"):
            act = Talk(route.talk)
        elif route.options and _may_be_offered(matter, utterance):
            act = Unsure(route.options)
        else:
            act = Enquiry(None) if matter.is_question else Unsure()
        return replace(act, span=matter.span, confidence=route.confidence, scores=route.scores)

    def _passage(self, section: Section, question: str) -> Passage | None:
        passages = [passage for passage in self.flows.passages if passage.section == section]
        hits = self.knowledge.search(question, least=-1) if passages[1:] else []
        return next((hit.passage for hit in hits if hit.passage in passages), next(iter(passages), None))

    def _with_values(self, utterance: Utterance, acts: Sequence[Act], extraction: Extraction) -> list[Act]:
        requests = [act for act in acts if isinstance(act, Request)]
        task = utterance.expected.task
        target = next((request.target for request in requests if request.target != task), task)
        if target != task and extraction is utterance.extraction:
            extraction = utterance.extract(target)  # the new request may want other fields
        elif utterance.expected.asks("action") and not extraction.found and not utterance.says("yes"):
            extraction = _as_correction(utterance)
        others = [
            values.claimed_by(act, extraction) if isinstance(act, Denial) else act
            for act in acts
            if act not in requests
        ]
        denied = [value.span for act in others if isinstance(act, Denial) for value in act.values]
        extraction = replace(extraction, found=tuple(f for f in extraction.found if (f.start, f.end) not in denied))
        given = values.distributed(utterance, requests, extraction)
        return [*others, *given, *values.not_given(utterance, given, extraction, target)]


def _request(target: Target, utterance: Utterance) -> Request:
    lexicon, words = utterance.lexicon, utterance.words
    relative = rf"\b(?:for (?:my|our) {lexicon.pattern('relatives')}|(?:my|our) (?:{'|'.join(lexicon.phrases('relatives'))})s \w)"
    is_theirs = lexicon.has(words, "on_behalf") and (lexicon.has(words, "relatives") or "behalf" in words)
    return Request(
        target,
        follows_a_yes=utterance.expected.asks("action") and any(part.talk == "yes" for part in utterance.parts[:1]),
        replaces=lexicon.has(words, "instead") or (utterance.says("no") and not utterance.takes_yes_or_no),
        means_another=lexicon.has(lexicon.without(words, "additions"), "another"),
        is_for_someone_else=is_theirs or re.search(relative, words) is not None,
    )


def _as_correction(utterance: Utterance) -> Extraction:
    """In "no, the 4th" the value is for whichever of the values to confirm it fits, as if that had been asked."""
    assert utterance.expected.question
    for name in utterance.expected.question.inputs:
        field = utterance.flows.fields.get(name)
        if field and (field.kind.is_ordered or field.pattern) and not field.secret:
            extraction = utterance.extract(utterance.expected.task, asked=name)
            if extraction.found or extraction.invalid:
                return extraction
    return utterance.extraction


def _gives_the_value(utterance: Utterance) -> bool:
    """Whether it tries to give the value that was asked for, or corrects one that is known."""
    expected, extraction = utterance.expected, utterance.extraction
    return expected.field in extraction.invalid or any(
        found.field == expected.field or expected.known.get(found.field, found.value) != found.value
        for found in extraction.found
    )


def _stands_apart(matter: Matter, utterance: Utterance) -> bool:
    """Whether it is plainly a matter of its own, and no part of the answer to the open question."""
    expected, route = utterance.expected, matter.route
    if matter.is_denied or not route.is_request or (route.best == expected.task and not matter.is_added):
        return False
    if matter.is_added or not expected.task:
        return matter.is_added or matter.asks or not utterance.takes_yes_or_no or route.confidence >= VERY_SURE
    is_elsewhere = route.desk != expected.owner
    if expected.asks("action") and utterance.says("no") and matter.share("no", "denial", "cancel") < 0.5:
        return route.decision == "route" and not utterance.lexicon.has(matter.words, "keeping")
    if _is_about_the_action(matter, utterance):
        return False
    if matter.asks:
        return route.decision == "route" or is_elsewhere
    return is_elsewhere and route.confidence >= VERY_SURE and matter.share("problem") >= 0.5


def _is_about_the_action(matter: Matter, utterance: Utterance) -> bool:
    """ "Put it on my new card" sets the terms of a yes and "can it go to my bank?" doubts it, whatever they resemble."""
    expected = utterance.expected
    refers_back = utterance.lexicon.has(matter.words, "pronouns", "another", "conditions")
    is_near = matter.route.desk == expected.owner and (refers_back or matter.share("correction", "condition") >= 0.5)
    return expected.asks("action") and is_near and not matter.is_added


def _counts(matter: Matter, utterance: Utterance, is_answered: bool, is_apart: bool) -> bool:
    """It takes more to leave a task than to begin one, and more still where the message also answers it."""
    expected, route = utterance.expected, matter.route
    if is_apart or matter.is_denied or not expected.question:
        return True
    if route.is_request and (route.best == expected.task or _is_about_the_action(matter, utterance)):
        return False
    if not is_answered:
        is_a_detail = any(map(str.isdigit, matter.words))  # "Loyalty number: 55123"
        return (
            not (route.is_request and expected.task)
            or matter.asks
            or (route.confidence >= VERY_SURE and not is_a_detail)
        )
    return route.decision == "article" and matter.is_question


def _may_be_offered(matter: Matter, utterance: Utterance) -> bool:
    expected = utterance.expected
    if not expected.task:
        return True
    return matter.asks and not expected.asks("action") and matter.route.options[0] != expected.task


def _talk(utterance: Utterance, is_outcome: bool) -> list[Act]:
    """What a reply about whether advice helped seems to call off or turn down is the trouble, and not the task."""
    acts: list[Act] = []
    for part in utterance.parts:
        kind = part.talk
        if (
            kind == "cancel"
            and utterance.expected.asks("action")
            and part.words.split()[0] in utterance.question_words.split()
        ):
            continue  # to "Shall I cancel your plan?", a bare "cancel" could mean either
        if kind and kind not in (FILLER, "aside") and (kind in ("person", "bot") or not is_outcome):
            scores = tuple(part.form.shares.items())[:3]
            acts.append(Talk(kind, span=(part.start, part.end), confidence=part.form.share(kind), scores=scores))
    return acts


def _is_foreign(utterance: Utterance) -> bool:
    """Whether a message is in neither English nor the language of the bot's own examples."""
    text = utterance.text
    for found in utterance.extraction.found:
        text = text[: found.start] + " " * (found.end - found.start) + text[found.end :]
    lexicon, every = utterance.lexicon, [word for word in plain(text).split() if word.isalpha()]
    strange = [word for word in every if word not in utterance.tools.router.vocabulary]
    foreign = sum(not word.isascii() or lexicon.has(word, "foreign") for word in strange)
    return foreign > sum(lexicon.has(word, "english") for word in every) and 2 * len(strange) >= len(every)
