"""Reads a message as a yes or a no. A yes that authorises an action needs the classifier's confidence, and no veto."""

import re
from collections.abc import Sequence
from itertools import pairwise

from supportbot.language.lexicon import plain
from supportbot.understanding.reading.acts import Act, Answer, Talk
from supportbot.understanding.reading.clauses import Clause, joined
from supportbot.understanding.reading.forms import FILLER, LIKELY, Form
from supportbot.understanding.reading.utterance import Utterance
from supportbot.understanding.routing.classifier import Prediction

_AGREES, _NODS, _HARMLESS, _CLEAR_OUTCOME = 0.7, 0.9, 0.75, 0.8  # The least share for each verdict.
_OUTCOME_DISCOUNT = 0.8  # A reply about advice names the bot's own things, which no example does.
_COURTEOUS = (FILLER, "thanks", "greeting")
_BEFORE_A_YES = (*_COURTEOUS, "yes", "ok", "remark", "aside", "frustration")
_AFTER_A_YES = (*_BEFORE_A_YES, "bye", "question", "where", "status", "help", "bot")
_HOLDS_BACK = ("doubt", "condition", "wait", "why", "repeat")
_TAKES_BACK = (*_HOLDS_BACK, "no", "cancel", "denial", "problem")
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
    others = [each for each in clauses if not (each.is_question or each in yeses)]
    is_held_back = any(each.form.share(*_HOLDS_BACK, "cancel", "denial") >= LIKELY for each in others)
    return None if is_held_back else _answer(True, yeses[0])


def asks_if_it_helped(utterance: Utterance) -> bool:
    lexicon, words = utterance.lexicon, utterance.question_words
    is_about_an_outcome = lexicon.has(words, "outcome_questions") and not lexicon.has(words, "offers")
    return utterance.expected.asks("step", "field") and is_about_an_outcome


def _outcome(clauses: Sequence[Clause], utterance: Utterance) -> Act | None:
    if all(clause.talk in _NO_OUTCOME for clause in clauses):
        return None
    read, only_asks = utterance.tools.forms.outcome, clauses[-1].is_question and clauses[-1].kind == "question"
    if only_asks and clauses[1:] and clauses[0].talk == "yes" and (told := _outcome(clauses[:-1], utterance)):
        return told  # What is asked after a yes is a matter of its own.
    text = utterance.router.mend(utterance.text.strip()) if len(clauses) == len(utterance.clauses) else joined(clauses)
    outcome = read(text, utterance.embedded)
    if not outcome.is_exact and clauses[1:] and " " in clauses[-1].words:  # The verdict tends to come last.
        last = read(clauses[-1].text, utterance.embedded)
        odds = {kind: share * (last.share(kind) + 0.01) ** 0.5 for kind, share in outcome.shares.items()}
        outcome = Form.of(Prediction.of(odds, outcome.familiarity))
    share, span = outcome.share(outcome.kind), (clauses[0].start, clauses[-1].end)
    if share < _CLEAR_OUTCOME or outcome.familiarity < utterance.router.familiar * _OUTCOME_DISCOUNT:
        only_agrees = all(clause.talk == "yes" and "yes" in clause.words.split() for clause in clauses)
        return _answer(True, clauses[0]) if only_agrees else None
    if outcome.kind != "later":
        return Answer(outcome.kind == "solved", span=span, confidence=share, scores=outcome.scores)
    asks = any(clause.is_question for clause in clauses)
    return None if asks else Talk("wait", span=span, confidence=share, scores=outcome.scores)


def _agrees(clause: Clause, utterance: Utterance) -> bool:
    nods = clause.talk == "ok" and clause.form.share("ok", "yes") >= _NODS
    return not clause.is_question and (clause.form.share("yes") >= _AGREES or nods or _orders_it(clause, utterance))


def _orders_it(clause: Clause, utterance: Utterance) -> bool:
    """Whether it has the question's own verb, as "refund it" does. "Cancel it" may as well call the task off."""
    lexicon, asked = utterance.lexicon, utterance.question_words
    verb, _, rest = lexicon.without(clause.words, "courtesies", "urging").partition(" ")
    is_own_verb = verb in lexicon.substance(asked).split() and not lexicon.has(verb, "hedges")
    is_urged = not rest and verb != clause.words and f"shall i {verb} " in asked
    return is_own_verb and (rest == "it" or is_urged)


def _authorises(clauses: Sequence[Clause], yeses: Sequence[Clause], utterance: Utterance) -> bool:
    expected = utterance.expected
    outright = [each for each in yeses if each.talk != "ok"]
    if expected.is_irreversible:
        asks = any(each.is_question for each in utterance.clauses)
        outright = [each for each in outright if not (asks or utterance.lexicon.says_only(each.words, "light_yeses"))]
    if _is_vetoed(clauses, utterance):
        return False
    echoes = [each for each in clauses if _echoes(each, utterance) or _restates(each, utterance)]
    for one, following in pairwise(utterance.clauses):  # "Go ahead and do something else" agrees to nothing.
        is_led_in = utterance.lexicon.has(one.words, "leading_in") and utterance.text[one.end :].startswith("and ")
        if is_led_in and following.opener == "and" and not (following in (*yeses, *echoes) or following.talk):
            return False
    others = [each for each in clauses if each not in (*yeses, *echoes) and not _signs_off(each, utterance)]
    if outright:
        return all(_is_harmless(each, each.start >= outright[0].start, utterance) for each in others)
    is_alone = len(clauses) == len(utterance.clauses) and all(each.talk in _COURTEOUS for each in others)
    only_follows = utterance.lexicon.has(utterance.words, "acknowledging")
    return is_alone and not (only_follows or expected.is_repeated or expected.is_irreversible)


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


def _restates(clause: Clause, utterance: Utterance) -> bool:
    """Whether it asks for the task in other words, and names no terms of its own, as "to my bank" would."""
    lexicon, route = utterance.lexicon, None if clause.talk or clause.is_question else utterance.route([clause])
    terms = lexicon.find(clause.words, "terms")
    own_terms = set(lexicon.substance(terms.after if terms else "").split()) - set(utterance.question_words.split())
    is_the_task = route is not None and route.topic == utterance.expected.task and route.is_very_sure
    return is_the_task and not own_terms and clause.form.share(*_TAKES_BACK) <= 1 - _HARMLESS


def _signs_off(clause: Clause, utterance: Utterance) -> bool:
    """Whether it is the name after a closing courtesy. Anywhere else, a capitalised word may be another value."""
    earlier = utterance.clauses[: utterance.clauses.index(clause)]
    is_known = not utterance.router.vocabulary.isdisjoint(clause.words.split())
    is_a_name = clause.text.istitle() and not (is_known or clause.talk or clause.is_question)
    return (
        is_a_name and clause is utterance.clauses[-1] and any(each.talk in ("thanks", "bye") for each in earlier[-1:])
    )


def _is_vetoed(clauses: Sequence[Clause], utterance: Utterance) -> bool:
    """Whether anything negates the action, sets a condition, doubts it, or gives another value."""
    lexicon, question = utterance.lexicon, utterance.expected.question
    assert question
    if any(_has_other_figures(clause, utterance) for clause in clauses):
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
        differs = lexicon.has(new_words, "particulars") and not (only_asks or clause.talk in ("thanks", "bye"))
        negates = lexicon.has(words, "negations") and clause.form.share("remark", "thanks") < _HARMLESS
        if (differs or negates) if clause in clauses else not _is_plainly_apart(clause, utterance):
            return True
    return False


def _is_plainly_apart(clause: Clause, utterance: Utterance) -> bool:
    """Terms and doubts can resemble another request, as "to my second card" does a change of card."""
    sets_terms = utterance.lexicon.starts(clause.words, "terms") or bool(_figures(clause.text))
    is_further = utterance.lexicon.has(clause.opener, "joins") or clause.starts_sentence
    return clause.form.kind not in ("doubt", "condition") and not (sets_terms and not is_further)


def _has_other_figures(clause: Clause, utterance: Utterance) -> bool:
    """Where a question has "for 4 at 7", a figure is the same only among the same words: "for 7" is another."""
    question, fields = utterance.expected.question, utterance.flows.fields
    assert question
    can_be_swapped = any(fields[name].kind.is_ordered for name in question.inputs if name in fields)
    in_context = re.findall(r"(?:\w+ )?\w*\d\w*(?: \w+)?", clause.words) if can_be_swapped else []
    is_moved = any(f" {each} " not in f" {plain(question.text)} " for each in in_context)
    return is_moved or bool(_figures(clause.text) - _figures(question.text))


def _figures(text: str) -> set[str]:
    return set(re.findall(r"[1-9]\d*", text.replace("100%", "")))


def _answer(yes: bool, clause: Clause) -> Answer:
    return Answer(yes, span=clause.span, confidence=clause.form.share(clause.form.kind), scores=clause.form.scores)
