"""Reads a message as a yes or a no, or as a report of whether advice helped."""

from collections.abc import Sequence

from supportbot.understanding.reading.acts import Act, AnswerAct, TalkAct
from supportbot.understanding.reading.clauses import Clause, joined
from supportbot.understanding.reading.consent import HOLDS_BACK, authorises
from supportbot.understanding.reading.echoes import names_the_action
from supportbot.understanding.reading.forms import LIKELY, ClauseForm
from supportbot.understanding.reading.utterance import Utterance
from supportbot.understanding.routing.classifier import Prediction

_YES_AGREES, _OK_AGREES, _CLEAR_OUTCOME = 0.7, 0.9, 0.8  # Each is the least probability for that verdict.
_OUTCOME_DISCOUNT = 0.8  # Such replies name the bot's own things, as no example does, so they seem less familiar.
_NO_OUTCOME = ("person", "bot", "repeat", "why", "wrong_route", "greeting")


def answer_in(clauses: Sequence[Clause], utterance: Utterance) -> Act | None:
    """The answer to the open question, if any. `clauses` leaves out those that plainly make a separate request."""
    if utterance.turns_down_the_guesses:
        return _answer(False, clauses[0])
    if not (utterance.takes_yes_or_no and clauses):
        return None
    if asks_if_it_helped(utterance):
        return _outcome(clauses, utterance)
    if noes := [each for each in clauses if each.talk == "no" and not each.is_question]:
        wavers = (each.talk == "yes" or (each.talk in HOLDS_BACK and each.start >= noes[-1].start) for each in clauses)
        return None if any(wavers) else _answer(False, noes[0])
    if not (yeses := [each for each in clauses if _agrees(each, utterance)]):
        return None
    if utterance.expected.asks("action"):
        return _answer(True, yeses[0]) if authorises(clauses, yeses, utterance) else None
    others = [each for each in clauses if not (each.is_question or each in yeses)]
    is_held_back = any(each.form.share(*HOLDS_BACK, "cancel", "denial") >= LIKELY for each in others)
    return None if is_held_back else _answer(True, yeses[0])


def asks_if_it_helped(utterance: Utterance) -> bool:
    """Both lexicons are tried, because a question that has no translation is asked in the bot's first language."""
    words, lexicons = utterance.question_words, (utterance.lexicon, utterance.flows.original.lexicon)
    is_about_an_outcome = any(it.has(words, "outcome_questions") and not it.has(words, "offers") for it in lexicons)
    return utterance.expected.asks("step", "field") and is_about_an_outcome


def _outcome(clauses: Sequence[Clause], utterance: Utterance) -> Act | None:
    if all(clause.talk in _NO_OUTCOME for clause in clauses):
        return None
    read, only_asks = utterance.tools.forms.outcome, clauses[-1].is_question and clauses[-1].kind == "question"
    if only_asks and clauses[1:] and clauses[0].talk == "yes" and (told := _outcome(clauses[:-1], utterance)):
        return told  # What is asked after a yes is a matter of its own.
    text = (
        utterance.router.mend(utterance.restored.strip()) if len(clauses) == len(utterance.clauses) else joined(clauses)
    )
    outcome = read(text, utterance.embedded)
    # The verdict tends to come last, unless the last clause only describes the trouble again.
    restates = outcome.kind == "unsolved" and utterance.route(clauses[-1:]).topic == utterance.expected.task
    if not (outcome.is_exact or restates) and clauses[1:] and " " in clauses[-1].words:
        last = read(clauses[-1].text, utterance.embedded)
        odds = {kind: share * (last.share(kind) + 0.01) ** 0.5 for kind, share in outcome.shares.items()}
        outcome = ClauseForm.of(Prediction.of(odds, outcome.familiarity))
    share, span = outcome.share(outcome.kind), (clauses[0].start, clauses[-1].end)
    if (
        share < (LIKELY if restates else _CLEAR_OUTCOME)
        or outcome.familiarity < utterance.router.familiar * _OUTCOME_DISCOUNT
    ):
        only_agrees = all(clause.talk == "yes" and "yes" in clause.words.split() for clause in clauses)
        return _answer(True, clauses[0]) if only_agrees else None
    if outcome.kind != "later":
        return AnswerAct(outcome.kind == "solved", span=span, confidence=share, scores=outcome.scores)
    asks = any(clause.is_question for clause in clauses)
    return None if asks else TalkAct("wait", span=span, confidence=share, scores=outcome.scores)


def _agrees(clause: Clause, utterance: Utterance) -> bool:
    is_an_ok = clause.talk == "ok" and clause.form.share("ok", "yes") >= _OK_AGREES
    return not clause.is_question and (
        clause.form.share("yes") >= _YES_AGREES or is_an_ok or _commands_the_action(clause, utterance)
    )


def _commands_the_action(clause: Clause, utterance: Utterance) -> bool:
    """Whether the clause has the question's own verb, as "refund it" does. "Cancel it" may as well mean "stop"."""
    lexicon, asked = utterance.lexicon, utterance.question_words
    verb, _, rest = lexicon.without(clause.words, "courtesies", "urging").partition(" ")
    is_own_verb = verb in lexicon.substance(asked).split() and not lexicon.has(verb, "hedges")
    is_urged = not rest and verb != clause.words and f"shall i {verb} " in asked
    return (is_own_verb and (rest == "it" or is_urged)) or (
        utterance.expected.asks("action") and names_the_action(clause, utterance)
    )


def _answer(yes: bool, clause: Clause) -> AnswerAct:
    return AnswerAct(yes, span=clause.span, confidence=clause.form.share(clause.form.kind), scores=clause.form.scores)
