"""Turns a matter into its act: a request, a denial, a question with its passage, or guesses to offer."""

import re
from dataclasses import replace

from supportbot.config.articles import Passage, Section
from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.reading.acts import (
    Act,
    AnswerAct,
    DenialAct,
    EnquiryAct,
    PickAct,
    RequestAct,
    TalkAct,
    UnsureAct,
)
from supportbot.understanding.reading.clauses import joined
from supportbot.understanding.reading.matters import Matter
from supportbot.understanding.reading.relevance import may_mean_go_ahead
from supportbot.understanding.reading.utterance import Utterance
from supportbot.understanding.routing.router import MOST_GUESSES, Topic

_WHOLE_MESSAGE_TALK = ("off_topic", "help", "greeting", "thanks", "frustration", "bot", "bye", "cancel", "wrong_route")
"""The talk that may be taken from a whole message, when no clause of it was clear."""
_LEAST_SHARE_OF_AN_ANSWER = 0.05


def act_of(matter: Matter, utterance: Utterance) -> Act:
    route, topic = matter.route, matter.route.topic or _task_asked_for_again(matter, utterance)
    act: Act
    if matter.is_denied:
        act = DenialAct(route.best)
    elif isinstance(topic, Section):
        act = EnquiryAct(passage_of(topic, joined(matter.clauses), utterance))
    elif topic:
        act = replace(request_for(topic, utterance), guesses=route.options, is_added=matter.is_added)
    elif route.talk in _WHOLE_MESSAGE_TALK and not may_mean_go_ahead(route.talk, matter.clauses[0], utterance):
        act = TalkAct(route.talk)
    elif guesses := _worth_offering(matter, utterance):
        act = UnsureAct(guesses)
    else:
        act = EnquiryAct(None) if matter.is_question else UnsureAct()
    return replace(act, span=matter.span, confidence=route.confidence, scores=route.scores)


def _task_asked_for_again(matter: Matter, utterance: Utterance) -> Target | None:
    """The task that has just ended, for "send it again" and the like."""
    lexicon, expected = utterance.lexicon, utterance.expected
    refers_back = lexicon.has(matter.words, "again") and lexicon.has(matter.words, "pronouns")
    return expected.ended if refers_back and matter.reads_as("request", "resend") and not expected.task else None


def named_by_its_verb(utterance: Utterance) -> Act | None:
    """With nothing to call off, "cancel it" asks for one of the bot's own ways to cancel something."""
    expected, flows = utterance.expected, utterance.flows
    if expected.task or expected.waiting or expected.question or expected.just_made_a_change or not expected.done:
        return None
    said = [it for it in utterance.clauses if it.talk == "cancel" and not utterance.lexicon.has(it.words, "negations")]
    verbs = {word for clause in said for word in utterance.router.mend(clause.words).split()}
    named = tuple(target for target in flows.every_intent() if plain(target.intent or "").partition(" ")[0] in verbs)
    confirms = len(named) == 1 and any(action.confirm for action in flows.actions_of(named[0]))
    return request_for(named[0], utterance) if confirms else UnsureAct(named[:MOST_GUESSES]) if named else None


def request_for(target: Target, utterance: Utterance) -> RequestAct:
    lexicon, words = utterance.lexicon, utterance.words
    relatives = "|".join(lexicon.phrases("relatives"))
    is_a_relatives = re.search(rf"\bfor (?:my|our) (?:{relatives})\b|\b(?:my|our) (?:{relatives})s \w", words)
    # "My bike, for my son" and "I bought it for my son" are about the customer's own things.
    is_about_their_own = re.search(rf"\bmy (?!(?:{relatives})s?\b|name\b)|\bi (?:\w{{3,}}ed|bought|got)\b", words)
    whose = lexicon.find(words, "on_behalf")
    is_of_people = whose is not None and lexicon.starts(re.sub(r"s\b", "", whose.after), "relatives")  # "her friends"
    is_given = whose is not None and whose.before.endswith(" me")  # "My son gave me his old one."
    is_on_behalf = (
        whose is not None and not (is_of_people or is_given) and (lexicon.has(words, "relatives") or "behalf" in words)
    )
    return RequestAct(
        target,
        follows_a_yes=utterance.expected.asks("action") and any(each.talk == "yes" for each in utterance.clauses[:1]),
        replaces=lexicon.has(words, "instead") or (utterance.says("no") and not utterance.takes_yes_or_no),
        means_another=lexicon.has(lexicon.without(words, "additions"), "another"),
        is_for_someone_else=is_on_behalf or (is_a_relatives is not None and not is_about_their_own),
    )


def passage_of(section: Section, question: str, utterance: Utterance) -> Passage | None:
    """The section's passage that is nearest to the question. A long section has several."""
    hits = utterance.router.knowledge.search(question, utterance.embedded, -1, lambda it: it.section == section)
    return hits[0].passage if hits else None


def _worth_offering(matter: Matter, utterance: Utterance) -> tuple[Topic, ...]:
    """Within a task, only what asks for something else is worth a further question. No guess is made twice."""
    expected, guesses = utterance.expected, matter.route.options
    offered = expected.question.options if expected.question else ()
    if utterance.turns_down_the_guesses or set(guesses) <= set(offered):
        guesses = tuple(guess for guess in guesses if guess not in offered)
    if utterance.says("cancel") and not matter.asks:
        return ()
    if expected.waiting and not (expected.task or expected.question or matter.asks):
        return ()  # To go back to the task that waits is the better offer.
    if expected.asks("action"):
        return _possible_answers(matter, utterance)
    return guesses if not expected.task or (matter.asks and guesses[:1] != (expected.task,)) else ()


def question_of(matter: Matter, utterance: Utterance) -> Act:
    """The act for a question that starts no task: guesses at what may answer it, or else an unanswered enquiry."""
    guesses, scores = _possible_answers(matter, utterance), matter.route.scores
    return replace(UnsureAct(guesses) if guesses else EnquiryAct(None), span=matter.span, scores=scores)


def _possible_answers(matter: Matter, utterance: Utterance) -> tuple[Topic, ...]:
    """The guesses that only inform, for a question that holds up a confirmation."""
    expected = utterance.expected
    is_answered = utterance.says("no") or (utterance.says("yes") and not expected.is_irreversible)
    if is_answered or not (matter.is_question and expected.asks("action")):
        return ()
    shares = dict(matter.route.scores)
    likely = [guess for guess in matter.route.options if shares.get(str(guess), 0) >= _LEAST_SHARE_OF_AN_ANSWER]
    return tuple(guess for guess in likely if isinstance(guess, Section) or utterance.flows.only_tells(guess))


def with_their_words(acts: list[Act], utterance: Utterance) -> list[Act]:
    """Each of several requests keeps its own stretch of the message, by which its task picks from a list."""
    first = min((act.span[0] for act in acts if isinstance(act, RequestAct)), default=0)
    parts = (it for it in acts if isinstance(it, RequestAct) or (isinstance(it, DenialAct) and it.span[0] < first))
    starts = sorted({act.span[0] for act in parts})
    is_shared = len(starts) > 1 or any(isinstance(act, PickAct | AnswerAct) for act in acts)

    def own(request: RequestAct) -> tuple[str, ...]:
        start, end = request.span[0], next((at for at in starts if at > request.span[0]), None)
        return (utterance.text[0 if start == starts[0] and len(starts) > 1 else start : end].strip(),)

    return [
        replace(act, said=own(act)) if is_shared and isinstance(act, RequestAct) and not act.said else act
        for act in acts
    ]
