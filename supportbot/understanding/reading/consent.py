"""Whether a yes authorises an action: nothing may veto it, and all that is said beside it has to be harmless."""

import re
from collections.abc import Sequence
from itertools import pairwise

from supportbot.formats.text import unaccented
from supportbot.language import ENGLISH
from supportbot.language.lexicon import plain
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.echoes import echoes_the_question
from supportbot.understanding.reading.forms import FILLER
from supportbot.understanding.reading.utterance import Utterance

_HARMLESS, _SURELY_HARMLESS = 0.75, 0.9  # Each is the least probability for that verdict.
_COURTEOUS = (FILLER, "thanks", "greeting")
_BEFORE_A_YES = (*_COURTEOUS, "yes", "ok", "remark", "aside", "frustration", "bye")
_AFTER_A_YES = (*_BEFORE_A_YES, "question", "where", "status", "help", "bot")
HOLDS_BACK = ("doubt", "condition", "wait", "why", "repeat")
_TAKES_BACK = (*HOLDS_BACK, "no", "cancel", "denial", "problem")


def authorises(clauses: Sequence[Clause], yeses: Sequence[Clause], utterance: Utterance) -> bool:
    expected = utterance.expected
    outright = [each for each in yeses if each.talk != "ok"]
    if expected.is_irreversible:
        asks = any(each.is_question for each in utterance.clauses)
        outright = [each for each in outright if not (asks or utterance.lexicon.says_only(each.words, "light_yeses"))]
    if _is_vetoed(clauses, utterance) or _may_be_vetoed_as_typed(clauses, utterance):
        return False
    if not (utterance.flows.locale.has_vetoes or all(each.form.is_exact for each in utterance.clauses)):
        return False
    echoes = [
        it
        for it in clauses
        if echoes_the_question(it, utterance) or _restates(it, utterance) or _means_all(it, utterance)
    ]
    for one, following in pairwise(utterance.clauses):  # "Go ahead and do something else" agrees to nothing.
        is_led_in = utterance.lexicon.has(one.words, "leading_in") and utterance.text[one.end :].startswith("and ")
        if is_led_in and following.opener == "and" and not (following in (*yeses, *echoes) or following.talk):
            return False
    if utterance.flows.locale.code != ENGLISH:
        if any(_only_acknowledges(each, utterance) for each in clauses[1:]):
            return False
        yeses = [each for each in yeses if each.form.is_exact or each.talk != "ok" or each in echoes]
    others = [each for each in clauses if each not in (*yeses, *echoes) and not _signs_off(each, utterance)]
    if outright:
        return all(_is_harmless(each, each.start >= outright[0].start, utterance) for each in others)
    is_alone = len(clauses) == len(utterance.clauses) and all(each.talk in _COURTEOUS for each in others)
    only_follows = utterance.lexicon.has(utterance.words, "acknowledging")
    return is_alone and not (only_follows or expected.is_repeated or expected.is_irreversible)


def _only_acknowledges(clause: Clause, utterance: Utterance) -> bool:
    """The "ja" of "ja, verstehe" and the "dạ" of "dạ, alo" say only that the customer is listening."""
    return clause.talk == "greeting" or (clause.talk == "ok" and utterance.lexicon.has(clause.words, "acknowledging"))


def _is_harmless(clause: Clause, follows_the_yes: bool, utterance: Utterance) -> bool:
    if clause.is_question and (clause.kind in ("yes", "ok") or not follows_the_yes):
        return False
    if utterance.flows.locale.code != ENGLISH and not (clause.form.is_exact or clause.is_question):
        # With so few examples, "my child pressed that" can't be told from a remark that changes nothing.
        return clause.form.share(*_COURTEOUS, "yes", "bye") >= _SURELY_HARMLESS
    is_further = utterance.lexicon.has(clause.opener, "joins") and not utterance.lexicon.has(clause.words, "pronouns")
    kinds = (*_AFTER_A_YES, *["request"] * is_further) if follows_the_yes else _BEFORE_A_YES
    return clause.form.share(*kinds) >= _HARMLESS or clause.form.share("already_told") >= _SURELY_HARMLESS


def _means_all(clause: Clause, utterance: Utterance) -> bool:
    """Where one yes is to cover several writes, "to all three" is that yes, as long as there are three."""
    question, lexicon = utterance.expected.question, utterance.lexicon
    count = len(question.parts) if question else 0
    rest = lexicon.without(clause.words, "all_parts", "courtesies")
    is_only_all = rest in ("", str(count), *lexicon.words["counting"][count - 1 : count])
    return count > 1 and is_only_all and not clause.is_question and lexicon.has(clause.words, "pick_all")


def _restates(clause: Clause, utterance: Utterance) -> bool:
    """Whether the clause only asks for the task again, in the words of one of its examples: "I want my money back"."""
    lexicon, task = utterance.lexicon, utterance.expected.task
    intent = utterance.flows.intent(task) if task else None
    sets_terms = lexicon.has(clause.words, "terms") or clause.form.share(*_TAKES_BACK) > 1 - _HARMLESS
    if not intent or clause.talk or clause.is_question or sets_terms:
        return False
    said = set(lexicon.substance(clause.words).split())
    examples = (*intent.examples, *utterance.flows.locale.intent_examples.get(str(task), ()))
    is_usual = any(said <= set(plain(example).split()) for example in examples)
    return is_usual and utterance.route([clause]).topic == task


def _signs_off(clause: Clause, utterance: Utterance) -> bool:
    """Whether the clause is a name after a closing courtesy. Elsewhere, a capitalised word may be another value."""
    earlier = utterance.clauses[: utterance.clauses.index(clause)]
    is_known = not utterance.router.vocabulary.isdisjoint(clause.words.split())
    is_a_name = clause.text.istitle() and not (is_known or clause.talk or clause.is_question)
    follows_a_courtesy = any(each.talk in ("thanks", "bye") for each in earlier[-1:])
    return is_a_name and follows_a_courtesy and clause is utterance.clauses[-1]


def _is_vetoed(clauses: Sequence[Clause], utterance: Utterance) -> bool:
    """Whether anything negates the action, sets a condition, doubts it, or gives another value."""
    lexicon, question = utterance.lexicon, utterance.expected.question
    assert question
    for clause in (each for each in utterance.clauses if not _means_all(each, utterance)):
        if clause in clauses and _has_other_figures(clause, utterance):
            return True
        # A fixed phrase such as "why not" agrees, although it has a negation in it.
        is_harmless_kind = clause.kind in (*_AFTER_A_YES, "already_told") and clause.kind != "frustration"
        is_idiom = clause.form.is_exact and is_harmless_kind
        words = lexicon.without(f"{clause.opener} {'' if is_idiom else clause.words}", "whether")
        hedges = (
            _adds_a_phrase(words, "hedges", utterance) if clause in clauses else lexicon.has(clause.opener, "hedges")
        )
        if lexicon.has(words, "conditions") or hedges:
            return True
        only_asks = clause.is_question and clause.form.share("question") >= _HARMLESS
        differs = _adds_a_phrase(words, "particulars", utterance) and not (
            only_asks or clause.talk in ("thanks", "bye")
        )
        negates = lexicon.has(words, "negations") and clause.form.share("remark", "thanks") < _HARMLESS
        if (differs or negates) if clause in clauses else not _is_plainly_apart(clause, utterance):
            return True
    return False


def _adds_a_phrase(words: str, name: str, utterance: Utterance) -> bool:
    """Whether the words have a phrase of the list `name` that the question lacks."""
    return any(f" {each} " not in f" {utterance.question_words} " for each in utterance.lexicon.all_in(words, name))


def _may_be_vetoed_as_typed(clauses: Sequence[Clause], utterance: Utterance) -> bool:
    """Restored accents are a guess, and must not turn a "don't" into a "right"."""
    if utterance.text == utterance.restored or utterance.text != unaccented(utterance.restored):
        return False
    vetoes = utterance.flows.locale.unaccented_vetoes
    typed = [(unaccented(clause.words), clause.form.is_exact) for clause in clauses]
    return any(
        not vetoes.without(words, "vetoes") if is_exact else vetoes.has(words, "vetoes")
        for words, is_exact in typed
        if words
    )


def _is_plainly_apart(clause: Clause, utterance: Utterance) -> bool:
    """Terms and doubts can resemble another request, as "to my second card" does a change of card."""
    is_further = utterance.lexicon.has(clause.opener, "joins") or clause.kind in ("question", "problem")
    if utterance.flows.locale.code != ENGLISH and not _is_surely_another_matter(clause, utterance):
        return False
    sets_terms = utterance.lexicon.starts(clause.words, "terms") or bool(_figures(clause.text))
    return clause.form.kind not in ("doubt", "condition") and (is_further or not sets_terms)


def _is_surely_another_matter(clause: Clause, utterance: Utterance) -> bool:
    """Other languages have fewer examples to know a doubt by, such as "and do I lose my plan?", so they need more."""
    route = utterance.route([clause])
    is_added = utterance.lexicon.has(f"{clause.opener} {clause.words}", "joins", "additions")
    is_sure = route.decision == ("article" if clause.is_question else "route")
    return is_added and is_sure and route.topic != utterance.expected.task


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
