"""Reads a message as a yes or a no. A yes that authorises an action needs the classifier's confidence, and no veto."""

import re
from collections.abc import Sequence

from supportbot.language.lexicon import plain
from supportbot.understanding.reading.acts import Act, Answer, Talk
from supportbot.understanding.reading.clauses import joined
from supportbot.understanding.reading.forms import Form
from supportbot.understanding.reading.utterance import FILLER, Part, Utterance
from supportbot.understanding.routing.classifier import Prediction

_AGREES = 0.7
_HARMLESS = 0.7
_CLEAR_OUTCOME = 0.8
_COURTEOUS = (FILLER, "thanks", "greeting")
_BEFORE_A_YES = (*_COURTEOUS, "yes", "ok", "remark", "aside", "frustration", "already_told")
_AFTER_A_YES = (*_BEFORE_A_YES, "bye", "question", "where", "status", "help", "bot")
_HOLDS_BACK = ("doubt", "condition", "wait", "why", "repeat")


def read(utterance: Utterance, parts: Sequence[Part]) -> list[Act]:
    """`parts` are those that are not a plainly separate request."""
    if utterance.expected.asks("clarify") and utterance.says("no", "none_of_these") and not utterance.content:
        return [_answer(False, parts[0])]
    if not (utterance.takes_yes_or_no and parts):
        return []
    if asks_if_it_helped(utterance):
        return _outcome(utterance, parts)
    yeses = [part for part in parts if _agrees(part, utterance)]
    noes = [part for part in parts if part.talk == "no" and not part.is_question]
    if noes and not any(
        part.talk == "yes" or (part.talk in _HOLDS_BACK and part.start >= noes[-1].start) for part in parts
    ):
        return [_answer(False, noes[0])]
    if not yeses or noes:
        return []
    if utterance.expected.asks("action"):
        return [_answer(True, yeses[0])] if _authorises(utterance, parts, yeses) else []
    is_held_back = any(part.kind in (*_HOLDS_BACK, "cancel", "denial") for part in parts if not part.is_question)
    return [] if is_held_back else [_answer(True, yeses[0])]


def asks_if_it_helped(utterance: Utterance) -> bool:
    lexicon, asks = utterance.lexicon, utterance.question_words
    return (
        utterance.expected.asks("step", "field")
        and lexicon.has(asks, "outcome_questions")
        and not lexicon.has(asks, "offers")
    )


def _outcome(utterance: Utterance, parts: Sequence[Part]) -> list[Act]:
    if all(part.talk in ("person", "bot", "repeat", "why", "wrong_route", "greeting") for part in parts):
        return []
    mend, read = utterance.tools.router.mend, utterance.tools.forms.outcome
    text = mend(utterance.text.strip()) if len(parts) == len(utterance.parts) else joined(parts)
    outcome = read(text, utterance.embedded)
    if not outcome.is_exact and parts[1:] and " " in parts[-1].words:  # the verdict tends to come last
        last = read(parts[-1].text, utterance.embedded)
        odds = {kind: share * (last.share(kind) + 0.01) ** 0.5 for kind, share in outcome.shares.items()}
        outcome = Form.of(Prediction.of(odds, outcome.familiarity))
    share, scores = outcome.share(outcome.kind), tuple(outcome.shares.items())
    span = parts[0].start, parts[-1].end
    if share < _CLEAR_OUTCOME or outcome.familiarity < utterance.tools.router.familiar * 0.8:
        return []
    if outcome.kind == "later":
        return (
            []
            if any(part.is_question for part in parts)
            else [Talk("wait", span=span, confidence=share, scores=scores)]
        )
    return [Answer(outcome.kind == "solved", span=span, confidence=share, scores=scores)]


def _agrees(part: Part, utterance: Utterance) -> bool:
    if part.is_question:
        return False
    # "Refund it" says yes in the question's own verb. With "cancel it", there is no telling what is to be cancelled.
    verb, _, rest = utterance.lexicon.without(part.words, "courtesies").partition(" ")
    commands = rest == "it" and verb in utterance.question_words.split() and not utterance.lexicon.has(verb, "hedges")
    is_command = commands and bool(utterance.lexicon.substance(verb))
    return (
        is_command or part.form.share("yes") >= _AGREES or (part.talk == "ok" and part.form.share("ok", "yes") >= 0.9)
    )


def _authorises(utterance: Utterance, parts: Sequence[Part], yeses: Sequence[Part]) -> bool:
    expected, lexicon = utterance.expected, utterance.lexicon
    assert expected.question
    specialist = utterance.flows.specialists.get(expected.owner)
    action = specialist.actions.get(expected.question.subject or "") if specialist else None
    is_irreversible = action is not None and action.irreversible
    others = [part for part in parts if part not in yeses and not _echoes(part, utterance)]
    outright = [part for part in yeses if part.talk != "ok"]
    if is_irreversible:
        outright = [part for part in outright if not lexicon.says_only(part.words, "light_yeses")]
    if _is_vetoed(utterance, parts) or (is_irreversible and any(part.is_question for part in utterance.parts)):
        return False
    if not outright:
        is_alone = len(parts) == len(utterance.parts) and all(part.talk in _COURTEOUS for part in others)
        return is_alone and not (expected.is_repeated or is_irreversible)
    return all(_is_harmless(part, part.start >= outright[0].start, utterance) for part in others)


def _is_harmless(part: Part, follows_the_yes: bool, utterance: Utterance) -> bool:
    if part.is_question and (part.kind in ("yes", "ok") or not follows_the_yes):
        return False
    lexicon = utterance.lexicon
    is_further = lexicon.has(part.opener, "joins") and not lexicon.has(part.words, "pronouns")
    kinds = (*_AFTER_A_YES, *["request"] * is_further) if follows_the_yes else _BEFORE_A_YES
    return part.form.share(*kinds) >= _HARMLESS


def _echoes(part: Part, utterance: Utterance) -> bool:
    """Whether it only says again what the question did, as in "yes, cancel it"."""
    assert utterance.expected.question
    question = utterance.expected.question
    names = [question.subject or "", str(utterance.expected.task), *map(utterance.flows.label, question.inputs)]
    own = plain(" ".join([utterance.question_words, *names])).split()
    said = utterance.lexicon.substance(utterance.lexicon.without(part.words, "agreeing")).split()
    return bool(said) and set(said) <= set(own) and not part.is_question


def _is_vetoed(utterance: Utterance, parts: Sequence[Part]) -> bool:
    """Whether anything negates the action, sets a condition, doubts it, or gives another value."""
    lexicon, question = utterance.lexicon, utterance.expected.question
    assert question
    if set(re.findall(r"[1-9]\d*", " ".join(part.text for part in parts))) - set(
        re.findall(r"[1-9]\d*", question.text)
    ):
        return True
    for part in utterance.parts:
        is_idiom = part.form.is_exact and part.kind in _AFTER_A_YES  # such as "why not"
        is_asking = part.is_question and part.form.share("question") >= _HARMLESS
        words = lexicon.without(
            f"{part.opener} {'' if is_idiom and part.kind != 'frustration' else part.words}", "whether"
        )
        new_words = " ".join(word for word in words.split() if word not in utterance.question_words.split())
        if lexicon.has(words, "conditions") or lexicon.has(new_words if part in parts else part.opener, "hedges"):
            return True
        if part in parts and not is_asking and lexicon.has(new_words, "particulars"):
            return True
        if part in parts and lexicon.has(words, "negations") and part.form.share("remark") < _HARMLESS:
            return True
    return False


def _answer(yes: bool, part: Part) -> Answer:
    scores = tuple(part.form.shares.items())[:3]
    return Answer(yes, span=(part.start, part.end), confidence=scores[0][1], scores=scores)
