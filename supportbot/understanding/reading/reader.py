"""The one seam between a customer's words and the engine: `read(text, expectation)` gives the message's acts."""

from dataclasses import replace
from typing import Any, TypeVar

from supportbot.config.articles import Section
from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows
from supportbot.conversation.events import ATTACHMENT, SECRET
from supportbot.language import ENGLISH
from supportbot.language.lexicon import plain
from supportbot.language.spacing import SpacedText, spaced, with_pauses
from supportbot.understanding.detection import LACKING, LanguageDetector
from supportbot.understanding.facts import Extraction
from supportbot.understanding.facts.extractor import unspaced_value
from supportbot.understanding.reading import answers, free_text, lists, picks, relevance, values, waiting
from supportbot.understanding.reading.acts import (
    Act,
    Acts,
    AnswerAct,
    DenialAct,
    EnquiryAct,
    PickAct,
    RequestAct,
    TalkAct,
    UnsureAct,
    ValueAct,
)
from supportbot.understanding.reading.certainty import are_certain
from supportbot.understanding.reading.expectation import Expectation
from supportbot.understanding.reading.matters import Matter, matters_in
from supportbot.understanding.reading.requests import (
    act_of,
    named_by_its_verb,
    passage_of,
    question_of,
    request_for,
    with_their_words,
)
from supportbot.understanding.reading.utterance import ReaderParts, Utterance
from supportbot.understanding.routing.classifier import Progress
from supportbot.understanding.routing.router import MOST_GUESSES, Route, Router, Topic

MAX_MESSAGE_CHARACTERS = 8_000
AnyAct = TypeVar("AnyAct", bound=Act)


class Reader:
    """Reads in one language. `speaking` gives the reader for another of the bot's."""

    def __init__(self, flows: Flows, progress: Progress | None, others: dict[str, "Reader"]) -> None:
        self.flows, self.router, self._by_language = flows, Router.for_flows(flows, progress), others
        self._tools = ReaderParts(flows, self.router, progress)
        self.knowledge, self.finder = self.router.knowledge, self._tools.finder
        self._detector: LanguageDetector | None = None

    @classmethod
    def for_flows(cls, flows: Flows, progress: Progress | None = None) -> "Reader":
        readers: dict[str, Reader] = {}
        readers |= {code: cls(each, progress, readers) for code, each in flows.by_language.items()}
        detector = LanguageDetector(flows) if [*readers] != [ENGLISH] else None
        for reader in readers.values():
            reader._detector = detector
        return readers[flows.locale.code]

    def speaking(self, code: str | None) -> "Reader":
        return self._by_language[self.flows.speaking(code).locale.code]

    def language_of(self, text: str, expectation: Expectation, current: str | None) -> str | None:
        """Which of the bot's languages a message is in. None if that is unclear, or if the bot lacks the language."""
        if not self._detector or expectation.owner == HUMAN or text == ATTACHMENT:
            return None
        utterance = Utterance(spaced(text).text, expectation, self._tools)
        # The words around a code are often pasted from its mail, and are not the customer's own.
        if current and expectation.awaits_code and SECRET in text:
            return None
        if picks.pressed(utterance) is not None or (utterance.takes_any_text and not self._detector.asked_for(text)):
            return None
        code = self._detector.language_of(utterance.without_values, current)
        return code if code != LACKING else None

    def read(self, text: str, expectation: Expectation) -> Acts:
        if text == ATTACHMENT:
            return Acts([TalkAct("attachment")])
        asked = self.flows.fields.get(expectation.field or "")
        keeps_spaces = self.flows.locale.code != "zh" or (asked is not None and asked.kind.is_personal)
        apart = spaced(text if keeps_spaces else with_pauses(text))._replace(typed=text)
        acts = self._read(Utterance(apart.text, expectation, self._tools), apart.text)
        acts[:] = acts if apart.text == text else [_as_typed(act, apart) for act in acts]
        return acts

    def _read(self, utterance: Utterance, text: str) -> Acts:
        if utterance.expected.owner == HUMAN:
            rest = _in_full(utterance, matters_in(utterance))
            return Acts([*waiting.talk_in(utterance), *(act for act in rest if isinstance(act, ValueAct | RequestAct))])
        if picked := _as_a_pick(utterance):
            return Acts(picked)
        if about_the_language := self._about_the_language(utterance):
            return about_the_language
        matters = matters_in(utterance)
        acts = _as_free_text(utterance, matters) or _from_the_lists(utterance, matters) or _in_full(utterance, matters)
        read = Acts(_with_guesses_from_the_quote(with_their_words(acts, utterance), text, utterance))
        read.are_certain = are_certain(read, utterance)
        return read

    def _about_the_language(self, utterance: Utterance) -> Acts | None:
        """The acts of a message that asks for a language or is in one that the bot lacks, and otherwise None."""
        lexicon, words = self.flows.original.lexicon, plain(utterance.text)
        if utterance.gives_the_value:
            return None
        if self._detector and self._detector.asked_for(utterance.text) == self.flows.locale.code:
            return Acts([TalkAct("language_switched")])
        is_a_yes = lexicon.has(words, "yes_abroad") and not lexicon.without(words, "yes_abroad", "courtesies_abroad")
        if is_a_yes and utterance.expected.asks("person"):
            acts = Acts([AnswerAct(True)])
        elif not utterance.takes_any_text and self._is_foreign(utterance):
            acts = Acts([TalkAct("other_language"), *values.distribute(utterance, [], utterance.extraction)])
        else:
            return None
        acts.are_certain = acts.yes is not None
        return acts

    def _is_foreign(self, utterance: Utterance) -> bool:
        if self._detector:
            return self._detector.language_of(utterance.without_values, self.flows.locale.code) == LACKING
        return utterance.is_foreign

    def route(self, text: str, expectation: Expectation) -> Route:
        """Where an opening message would go first, even if that is no more than the best guess."""
        reader = self.speaking(self.language_of(text, expectation, None))
        utterance = Utterance(spaced(text).text, expectation, reader._tools)
        for matter in [] if reader._is_foreign(utterance) else matters_in(utterance):
            if not matter.is_denied:
                return matter.route
        return replace(reader.router.route(text), decision="unknown", options=(), confidence=0)


def _as_typed(act: AnyAct, apart: SpacedText) -> AnyAct:
    changes: dict[str, Any] = {"span": apart.span(*(min(at, len(apart.text)) for at in act.span))}
    if isinstance(act, ValueAct):
        changes["value"] = unspaced_value(act.value, apart.as_typed)
    elif isinstance(act, RequestAct | DenialAct):
        changes["values"] = tuple(_as_typed(value, apart) for value in act.values)
    return replace(act, **changes)


def _as_a_pick(utterance: Utterance) -> list[Act]:
    """A button's own text, or a suggestion's number, needs no further reading."""
    question, span = utterance.expected.question, (0, len(utterance.text))
    pressed = picks.pressed(utterance)
    if question and question.options:
        if pressed == len(question.options):
            return [AnswerAct(False, span=span)]
        rows = picks.suggestions(utterance) if pressed is None else [pressed]
        return [replace(act, span=span) for row in rows for act in _suggestion_acts(question.options[row], utterance)]
    if pressed is None or utterance.text.count("?") > utterance.expected.options[pressed].text.count("?"):
        return []
    if not question:
        return [TalkAct("person", span=span)]
    if question.asking not in (*utterance.flows.fields, "confirm"):
        return []  # The field has been taken out of the flows since it was asked for.
    if question.among or question.groups:
        return [*lists.pressed(question, pressed, utterance)]
    if utterance.takes_yes_or_no:
        return [AnswerAct(pressed == 0, span=span)]
    kind, text = utterance.flows.fields[question.asking].kind, utterance.expected.options[pressed].text
    return [
        ValueAct(question.asking, dict(zip(kind.option_labels, kind.options, strict=True)).get(text, text), span=span)
    ]


def _suggestion_acts(topic: Topic, utterance: Utterance) -> list[Act]:
    """Reads the earlier messages again, now that the customer has chosen what they were about."""
    expected = utterance.expected
    said = Utterance(spaced("\n".join(expected.unresolved)).text, replace(expected, question=None), utterance.tools)
    if isinstance(topic, Section):
        return [EnquiryAct(passage_of(topic, said.text, said))]
    if not utterance.flows.intent(topic):
        return [UnsureAct()]  # It has been taken out of the flows since it was offered.
    return values.added_to([replace(request_for(topic, said), said=expected.unresolved)], said)


def _with_guesses_from_the_quote(acts: list[Act], text: str, utterance: Utterance) -> list[Act]:
    """An unclear mail may mean what it quotes. Anyone may have written that, so it only gives guesses to offer."""
    is_unclear = all(isinstance(act, UnsureAct | TalkAct | ValueAct) or act == EnquiryAct(None) for act in acts)
    quote = utterance.tools.mail.quoted_words(text) if is_unclear and not utterance.expected.task else ""
    route = utterance.router.route(quote) if quote else None
    if not (route and route.topic and (utterance.content or utterance.says("help"))):
        return acts
    guesses = UnsureAct(route.options, span=(0, len(text)), confidence=route.confidence, scores=route.scores)
    return [guesses, *(act for act in acts if isinstance(act, TalkAct | ValueAct))]


def _as_free_text(utterance: Utterance, matters: list[Matter]) -> list[Act]:
    if not utterance.takes_any_text:
        return []
    further = [matter for matter in matters if free_text.is_another_request(matter, utterance)]
    if not (answer := free_text.answer(utterance, further, [matter for matter in matters if matter.is_denied])):
        return []
    # What an answer quotes is no correction of what is known.
    known, end = utterance.expected.known, answer.span[1]
    found = tuple(each for each in utterance.extraction.found if each.start >= end or each.field not in known)
    return [
        values.as_a_list(answer, utterance),
        *values.added_to([act_of(matter, utterance) for matter in further], utterance, Extraction(found)),
    ]


def _from_the_lists(utterance: Utterance, matters: list[Matter]) -> list[Act]:
    """Beside a pick, only a yes in other words of its own counts, and only if the pick changes nothing."""
    listed, further = lists.acts_in(utterance, matters)
    if not listed:
        return []
    spans = [act.span for act in listed if isinstance(act, PickAct)]
    own = [it for it in utterance.clauses if not any(start < it.end and it.start < end for start, end in spans)]
    answer = answers.answer_in([each for each in own if not any(it.holds(each) for it in further)], utterance)
    talk = [act for act in relevance.talk_in(utterance, answer) if act in (TalkAct("person"), TalkAct("bot"))]
    rest = values.added_to([act_of(matter, utterance) for matter in further], utterance)
    return [
        *([answer] if answer and (answer == AnswerAct(True) or not spans) else []),
        *talk,
        *lists.merged(listed, rest, utterance),
    ]


def _in_full(utterance: Utterance, matters: list[Matter]) -> list[Act]:
    """The answer to the open question, then the talk, then the matters that are raised and the values given."""
    if matters and all(relevance.looks_back(matter, utterance) for matter in matters):
        return [*relevance.talk_in(utterance, None), *(relevance.as_talk(matter, utterance) for matter in matters)]
    # In "an exchange, not a return", whatever is named beside the denied task takes its place.
    is_swapped = any(matter.is_denied and matter.route.best == utterance.expected.task for matter in matters)
    named = [it for it in matters if is_swapped and it.route.decision == "route" and not it.is_denied]
    apart = [matter for matter in matters if matter in named or relevance.stands_apart(matter, utterance)]
    own = [clause for clause in utterance.clauses if not any(matter.holds(clause) for matter in apart)]
    answer = answers.answer_in(own, utterance)
    has_values, agrees = bool(utterance.extraction.found), answer == AnswerAct(True)
    if not (apart or has_values or agrees) and (item := picks.priced_choice(utterance)):
        return [item]

    is_answered = answer is not None or utterance.gives_the_value or utterance.says("decline", "yes")
    # In a report of how advice went, "is working now" only opens as a question does.
    only_reports = answer is not None and answers.asks_if_it_helped(utterance) and "?" not in utterance.text
    raised: list[Act] = []
    for matter in matters:
        if not (matter in apart or is_answered or has_values) and relevance.may_be_another_problem(matter, utterance):
            raised.append(UnsureAct(matter.route.options, span=matter.span, scores=matter.route.scores))
        elif matter in apart or relevance.is_raised(matter, utterance, is_answered):
            raised.append(act_of(matter, utterance))
        elif matter.is_question and (agrees or not has_values) and not only_reports:
            raised.append(question_of(matter, utterance))
        elif matter.route.topic == utterance.expected.task and not is_answered:
            raised.append(act_of(matter, utterance))
    if answer == AnswerAct(False) and utterance.expected.asks("resume"):  # Words beside the no only explain it.
        raised = [it for it in raised if not (isinstance(it, RequestAct) and it.target == utterance.expected.waiting)]
    talk = relevance.talk_in(utterance, answer)
    if TalkAct("cancel") in talk and (request := named_by_its_verb(utterance)):
        talk, raised = [], [request]
    rest = [act for act in values.added_to(raised, utterance) if not (agrees and act == TalkAct("correction"))]
    return [*filter(None, [answer]), *talk, *rest, *_guesses_by_value(rest, utterance)]


def _guesses_by_value(acts: list[Act], utterance: Utterance) -> list[Act]:
    """A bare "and ORD-2?" asks for one of the things that can be done with an order."""
    flows, expected = utterance.flows, utterance.expected
    given = {act.field for act in acts if isinstance(act, ValueAct) and flows.fields[act.field].pattern}
    if expected.task or expected.waiting or "?" not in utterance.text or not all(isinstance(a, ValueAct) for a in acts):
        return []
    takers = tuple(target for target in flows.every_intent() if given.intersection(flows.needs(target)))
    return [UnsureAct(takers[:MOST_GUESSES], span=(0, len(utterance.text)))] if takers else []
