"""Decides which matters to act on while a question is open. It takes more to leave a task than to begin one."""

from supportbot.understanding.reading.acts import Act, TalkAct
from supportbot.understanding.reading.answers import asks_if_it_helped
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.echoes import names_the_action
from supportbot.understanding.reading.forms import FILLER
from supportbot.understanding.reading.matters import Matter
from supportbot.understanding.reading.utterance import Utterance

_LEAST_SHARE_OF_A_GUESS = 0.3  # Below this, it is better to say that there is no more to tell.
_WORDS_IN_A_NAME = 2


def stands_apart(matter: Matter, utterance: Utterance) -> bool:
    """Whether the matter is plainly a request of its own, and no part of the answer to the open question."""
    expected, route = utterance.expected, matter.route
    if matter.is_denied or not route.is_request:
        return False
    if expected.asks("action") and all(names_the_action(clause, utterance) for clause in matter.clauses):
        return False
    if _asks_what_the_action_does(matter, utterance):
        return False
    if matter.is_added or route.best == expected.task:
        return matter.is_added
    if not expected.task:
        return matter.asks or route.is_very_sure or not utterance.takes_yes_or_no
    if any(each.is_asked for each in expected.lists) and _only_names_a_thing(matter, utterance):
        return False
    has_its_verb = matter.asks_with(utterance.flows.verbs_of(route.best, unlike=expected.task))
    if expected.asks("action") and utterance.says("no"):
        if has_its_verb and route.decision == "route" and not utterance.lexicon.has(matter.words, "negations"):
            return True
        if not matter.reads_as("no", "denial", "cancel"):
            return route.decision == "route" and not utterance.lexicon.has(matter.words, "keeping")
    if _is_about_the_action(matter, utterance) or _explains_a_solved_problem(matter, utterance):
        return False
    is_elsewhere = route.specialist != expected.owner
    if matter.asks or has_its_verb:
        return route.decision == "route" or is_elsewhere
    return is_elsewhere and route.is_very_sure and matter.reads_as("problem")


def is_raised(matter: Matter, utterance: Utterance, is_answered: bool) -> bool:
    """Whether a matter that does not stand apart is raised all the same."""
    expected, route = utterance.expected, matter.route
    if matter.is_denied or not expected.question or (expected.asks("person") and not expected.task and matter.asks):
        return True
    if route.is_request and (route.best == expected.task or _is_about_the_action(matter, utterance)):
        return False
    if _explains_a_solved_problem(matter, utterance):
        return False
    if any(each.is_asked for each in expected.lists) and _only_names_a_thing(matter, utterance):
        return False
    if is_answered or (route.decision == "article" and expected.asks("action")):
        asks = matter.is_question or (matter.reads_as("request", "condition") and not is_answered)
        return route.decision == "article" and asks
    is_a_detail = any(map(str.isdigit, matter.words)) and not matter.reads_as("problem")  # "Loyalty number: 55123"
    return not (route.is_request and expected.task) or matter.asks or (route.is_very_sure and not is_a_detail)


def may_be_another_problem(matter: Matter, utterance: Utterance) -> bool:
    """A problem for another specialist, told in place of an answer, is worth guesses even if it is no sure request."""
    expected, guesses = utterance.expected, matter.route.options
    is_elsewhere = bool(guesses) and all(guess.agent not in (None, expected.owner) for guess in guesses)
    if matter.is_denied or not (is_elsewhere and expected.asks("field")):
        return False
    is_a_sentence = len(utterance.lexicon.substance(matter.words).split()) > _WORDS_IN_A_NAME
    is_sure = matter.route.topic is not None and is_raised(matter, utterance, is_answered=False)
    return is_a_sentence and not is_sure


def looks_back(matter: Matter, utterance: Utterance) -> bool:
    """Whether the matter only remarks on the task just done, or asks more about it. Neither is a new request."""
    expected, route, lexicon = utterance.expected, matter.route, utterance.lexicon
    if expected.article and route.decision in ("article", "clarify") and matter.is_question:
        return False
    if expected.question or not expected.last_reply or matter.is_denied or matter.is_added or utterance.says("cancel"):
        return False
    if lexicon.has(matter.words, "keeping") and route.topic in (None, expected.ended) and not matter.asks:
        return True
    if any(found.value != expected.last_values.get(found.field) for found in utterance.extraction.found):
        return False
    if route.topic not in (None, expected.done) or lexicon.has(matter.words, "another", "again"):
        return False
    if not matter.is_question:
        is_satisfied = utterance.says("thanks", "bye", "ok", "yes") or matter.reads_as("remark", "aside", "thanks")
        return is_satisfied and not matter.reads_as("request", "problem", "correction")
    if route.topic and not (
        expected.last_values.keys() & utterance.flows.needs(route.best) or expected.just_made_a_change
    ):
        return False  # To look it up again costs nothing, and may well answer the question.
    said = set(lexicon.substance(matter.words).split())
    echoes = " " not in matter.words or not said.isdisjoint(expected.last_reply.split())
    is_elsewhere = route.options[:1] not in ((), (expected.done,)) and route.scores[0][1] >= _LEAST_SHARE_OF_A_GUESS
    return not (matter.reads_as("request") or is_elsewhere) and (echoes or lexicon.has(matter.words, "pronouns"))


def as_talk(matter: Matter, utterance: Utterance) -> TalkAct:
    """The act for a matter that only looks back at the task just done."""
    wants_more = matter.is_question and not utterance.says("status")
    kind = "more" if wants_more else "thanks" if matter.reads_as("thanks") else "ok"
    return TalkAct(kind, span=matter.span, scores=matter.route.scores)


def talk_in(utterance: Utterance, answer: Act | None) -> list[Act]:
    is_outcome = answer is not None and asks_if_it_helped(utterance)
    acts: list[Act] = []
    for clause in utterance.clauses:
        if not clause.talk or clause.talk in (FILLER, "aside") or may_mean_go_ahead(clause.talk, clause, utterance):
            continue
        if clause.talk == "frustration" and utterance.says("thanks") and not utterance.expected.task:
            continue  # Beside thanks, the frustration is about trouble that is over.
        # What a reply about advice seems to call off or turn down is the trouble, and not the task.
        if clause.talk in ("person", "bot") or not is_outcome:
            confidence = clause.form.share(clause.talk)
            acts.append(TalkAct(clause.talk, span=clause.span, confidence=confidence, scores=clause.form.scores))
    return acts


def may_mean_go_ahead(kind: str, clause: Clause, utterance: Utterance) -> bool:
    """Words that call a confirmation off count for nothing if they may as well agree, and it is asked again."""
    if kind not in ("cancel", "bye") or not utterance.expected.asks("action"):
        return False
    yeses = [each for each in utterance.clauses if each.talk == "yes"]
    if any(kind == "bye" or each.start > clause.start for each in yeses):  # "Never mind, go ahead."
        return True
    # To "Shall I cancel your plan?", "I said cancel it" could mean either.
    shared = set(utterance.question_words.split()) & set(clause.words.split())
    has_its_verb = any(utterance.flows.locale.phrasebook.kind_of(word) == "cancel" for word in shared)
    opens_with_it = clause.words.split()[0] in utterance.lexicon.substance(utterance.question_words).split()
    return kind == "cancel" and (has_its_verb or opens_with_it) and not utterance.lexicon.has(clause.words, "negations")


def _only_names_a_thing(matter: Matter, utterance: Utterance) -> bool:
    """At a list, "the gift card" is a try at an answer, even if it resembles a request."""
    task, said = utterance.expected.task, utterance.lexicon.substance(matter.words).split()
    has_a_verb = task is not None and not utterance.flows.verbs_of(matter.route.best, unlike=task).isdisjoint(said)
    return len(said) <= _WORDS_IN_A_NAME and not (has_a_verb or matter.is_question)


def _explains_a_solved_problem(matter: Matter, utterance: Utterance) -> bool:
    """Beside "great, thanks", "I had been signed out" says what the trouble was, and reports no new one."""
    wants_more = matter.is_added or matter.reads_as("request") or "?" in utterance.text
    return asks_if_it_helped(utterance) and utterance.says("yes", "thanks") and not wants_more


def _is_about_the_action(matter: Matter, utterance: Utterance) -> bool:
    """Whatever they resemble, "put it on my new card" sets the terms of a yes and "can it go to my bank?" doubts it."""
    expected = utterance.expected
    refers_back = utterance.lexicon.has(matter.words, "pronouns", "another", "conditions", "wrong")
    wonders = matter.reads_as("question", "doubt") and not matter.route.is_very_sure
    is_near = matter.route.specialist == expected.owner and (
        refers_back or wonders or matter.reads_as("correction", "condition")
    )
    only_tells = matter.is_question and utterance.flows.only_tells(matter.route.best)
    is_about_it = expected.asks("action") and is_near and not (matter.is_added or only_tells)
    return is_about_it or _asks_what_the_action_does(matter, utterance)


def _asks_what_the_action_does(matter: Matter, utterance: Utterance) -> bool:
    """At a confirmation, "will this stop the payments?" asks about the action, and is no request to stop them."""
    lexicon, first = utterance.lexicon, matter.clauses[0]
    is_about_it = first.is_question and lexicon.starts(first.words, "about_an_effect")
    return utterance.expected.asks("action") and is_about_it and not utterance.flows.only_tells(matter.route.best)
