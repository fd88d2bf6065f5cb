"""Reads a message as a yes or a no. A yes that authorises an action needs the classifier's confidence, and no veto."""

import re
from collections.abc import Sequence

from supportbot.language.lexicon import plain
from supportbot.understanding.reading.acts import Act, Answer, Talk
from supportbot.understanding.reading.clauses import Clause, joined
from supportbot.understanding.reading.forms import FILLER, Form
from supportbot.understanding.reading.utterance import Utterance
from supportbot.understanding.routing.classifier import Prediction

_AGREES, _NODS, _HARMLESS, _CLEAR_OUTCOME = 0.7, 0.9, 0.7, 0.8  # The least share for each verdict.
_OUTCOME_DISCOUNT = 0.8  # A reply about advice names the bot's own things, which no example does.
_COURTEOUS = (FILLER, "thanks", "greeting")
_BEFORE_A_YES = (*_COURTEOUS, "yes", "ok", "remark", "aside", "frustration")
_AFTER_A_YES = (*_BEFORE_A_YES, "bye", "question", "where", "status", "help", "bot")
_HOLDS_BACK = ("doubt", "condition", "wait", "why", "repeat")
_NO_OUTCOME = ("person", "bot", "repeat", "why", "wrong_route", "greeting")


def answer_in(clauses: Sequence[Clause], utterance: Utterance) -> Act | None:
    """`clauses` are those that are not a plainly separate request."""
    if utterance.turns_down_the_guesses:
        return _answer(False, clauses[0])
    if not (utterance.takes_yes_or_no and clauses):
        return None
    if asks_if_it_helped(utterance):
        return _outcome(clauses, utterance)
    if noes := [each for each in clauses if each.talk == "no" and not each.is_question]:
        wavers = (each.talk == "yes" or (each.talk in _HOLDS_BACK and each.start >= noes[-1].start) for each in clauses)
        return None if any(wavers) else _answer(False, noes[0])
    if not (yeses := [each for each in clauses if _agrees(each, utterance)]):
        return None
    if utterance.expected.asks("action"):
        return _answer(True, yeses[0]) if _authorises(clauses, yeses, utterance) else None
    is_held_back = any(each.kind in (*_HOLDS_BACK, "cancel", "denial") for each in clauses if not each.is_question)
    return None if is_held_back else _answer(True, yeses[0])


def asks_if_it_helped(utterance: Utterance) -> bool:
    lexicon, words = utterance.lexicon, utterance.question_words
    is_about_an_outcome = lexicon.has(words, "outcome_questions") and not lexicon.has(words, "offers")
    return utterance.expected.asks("step", "field") and is_about_an_outcome


def _outcome(clauses: Sequence[Clause], utterance: Utterance) -> Act | None:
    if all(clause.talk in _NO_OUTCOME for clause in clauses):
        return None
    read = utterance.tools.forms.outcome
    text = utterance.router.mend(utterance.text.strip()) if len(clauses) == len(utterance.clauses) else joined(clauses)
    outcome = read(text, utterance.embedded)
    if not outcome.is_exact and clauses[1:] and " " in clauses[-1].words:  # The verdict tends to come last.
        last = read(clauses[-1].text, utterance.embedded)
        odds = {kind: share * (last.share(kind) + 0.01) ** 0.5 for kind, share in outcome.shares.items()}
        outcome = Form.of(Prediction.of(odds, outcome.familiarity))
    share, span = outcome.share(outcome.kind), (clauses[0].start, clauses[-1].end)
    if share < _CLEAR_OUTCOME or outcome.familiarity < utterance.router.familiar * _OUTCOME_DISCOUNT:
        return None
    if outcome.kind != "later":
        return Answer(outcome.kind == "solved", span=span, confidence=share, scores=outcome.scores)
    asks = any(clause.is_question for clause in clauses)
    return None if asks else Talk("wait", span=span, confidence=share, scores=outcome.scores)


def _agrees(clause: Clause, utterance: Utterance) -> bool:
    # "Refund it" says yes in the question's own verb. With "cancel it", there is no telling what is to be cancelled.
    lexicon, share = utterance.lexicon, clause.form.share
    verb, _, rest = lexicon.without(clause.words, "courtesies").partition(" ")
    is_own_verb = verb in lexicon.substance(utterance.question_words).split() and not lexicon.has(verb, "hedges")
    nods = clause.talk == "ok" and share("ok", "yes") >= _NODS
    return not clause.is_question and ((rest == "it" and is_own_verb) or share("yes") >= _AGREES or nods)


def _authorises(clauses: Sequence[Clause], yeses: Sequence[Clause], utterance: Utterance) -> bool:
    expected = utterance.expected
    outright = [each for each in yeses if each.talk != "ok"]
    if expected.is_irreversible:
        asks = any(each.is_question for each in utterance.clauses)
        outright = [each for each in outright if not (asks or utterance.lexicon.says_only(each.words, "light_yeses"))]
    if _is_vetoed(clauses, utterance):
        return False
    others = [each for each in clauses if each not in yeses and not _echoes(each, utterance)]
    if outright:
        return all(_is_harmless(each, each.start >= outright[0].start, utterance) for each in others)
    is_alone = len(clauses) == len(utterance.clauses) and all(each.talk in _COURTEOUS for each in others)
    return is_alone and not (expected.is_repeated or expected.is_irreversible)


def _is_harmless(clause: Clause, follows_the_yes: bool, utterance: Utterance) -> bool:
    if clause.is_question and (clause.kind in ("yes", "ok") or not follows_the_yes):
        return False
    is_further = utterance.lexicon.has(clause.opener, "joins") and not utterance.lexicon.has(clause.words, "pronouns")
    kinds = (*_AFTER_A_YES, *["request"] * is_further) if follows_the_yes else _BEFORE_A_YES
    return clause.form.share(*kinds) >= _HARMLESS or clause.form.share("already_told") >= _NODS


def _echoes(clause: Clause, utterance: Utterance) -> bool:
    """Whether it only says again what the question did, as in "yes, cancel it"."""
    question, lexicon = utterance.expected.question, utterance.lexicon
    assert question
    names = [question.subject or "", str(utterance.expected.task), *map(utterance.flows.label, question.inputs)]
    own = plain(" ".join([utterance.question_words, *names])).split()
    said = lexicon.substance(lexicon.without(clause.words, "agreeing")).split()
    return bool(said) and set(said) <= set(own) and not clause.is_question


def _is_vetoed(clauses: Sequence[Clause], utterance: Utterance) -> bool:
    """Whether anything negates the action, sets a condition, doubts it, or gives another value."""
    lexicon, question = utterance.lexicon, utterance.expected.question
    assert question
    if _figures(" ".join(clause.text for clause in clauses)) - _figures(question.text):
        return True
    for clause in utterance.clauses:
        is_idiom = (
            clause.form.is_exact and clause.kind in (*_AFTER_A_YES, "already_told") and clause.kind != "frustration"
        )  # "Why not"
        words = lexicon.without(f"{clause.opener} {'' if is_idiom else clause.words}", "whether")
        new_words = " ".join(word for word in words.split() if word not in utterance.question_words.split())
        if lexicon.has(words, "conditions") or lexicon.has(new_words if clause in clauses else clause.opener, "hedges"):
            return True
        only_asks = clause.is_question and clause.form.share("question") >= _HARMLESS
        differs = lexicon.has(new_words, "particulars") and not only_asks
        negates = lexicon.has(words, "negations") and clause.form.share("remark") < _HARMLESS
        if clause in clauses and (differs or negates):
            return True
    return False


def _figures(text: str) -> set[str]:
    return set(re.findall(r"[1-9]\d*", text))


def _answer(yes: bool, clause: Clause) -> Answer:
    return Answer(yes, span=clause.span, confidence=clause.form.share(clause.form.kind), scores=clause.form.scores)
