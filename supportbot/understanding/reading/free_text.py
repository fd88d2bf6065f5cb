"""Reads the values of fields that any words could fill."""

import re
from collections.abc import Iterator, Sequence

from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import GUESS, FoundValue
from supportbot.understanding.reading.acts import ValueAct
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.forms import FILLER
from supportbot.understanding.reading.matters import Matter
from supportbot.understanding.reading.utterance import Utterance

_TALK_THAT_MAY_ANSWER = (None, "aside", "frustration", "help")
_TALK_THAT_REFUSES = ("person", "cancel", "wrong_route", "already_told")
_PLAINLY_TALK, _PLAINLY_A_TOPIC = 0.6, 0.5  # Below these familiarities, an answer only happens to sound so.
_WORDS_IN_A_CORRECTION = _WORDS_IN_AN_ACCOUNT = 3


def is_another_request(matter: Matter, utterance: Utterance) -> bool:
    """An answer often sounds like a request, so a real one has to be added outright, or be clearly asked for."""
    route = matter.route
    if matter.is_denied or route.topic in (None, utterance.expected.task) or _is_quoted(utterance):
        return False
    return matter.is_added or (matter.asks and route.is_very_sure and route.familiarity >= _PLAINLY_A_TOPIC)


def answer(utterance: Utterance, further: Sequence[Matter], denials: Sequence[Matter]) -> ValueAct | None:
    """The message is the answer, up to any further matter, unless it refuses, corrects, asks back or only steers."""
    expected, text = utterance.expected, utterance.text
    assert expected.field
    own = [clause for clause in utterance.clauses if not further or clause.start < further[0].span[0]]
    is_refused = any(denial.route.best == expected.task for denial in denials)
    if not _is_quoted(utterance) and (is_refused or _corrects(utterance) or _gives_no_answer(own, utterance)):
        return None
    end = len(text) if not further else own[-1].end if own else 0
    return ValueAct(expected.field, text[:end].strip(), span=(0, end)) if text[:end].strip(" ?.!\n") else None


def volunteered(target: Target, utterance: Utterance) -> Iterator[FoundValue]:
    """What a request already says for its free-text fields: words to pass on, a code, or an account of trouble."""
    flows, lexicon, text = utterance.flows, utterance.lexicon, utterance.text.rstrip()
    for name in flows.needs(target):
        if not flows.fields[name].kind.takes_any_text or flows.fields[name].source == "steps":
            continue
        if name in flows.secrets or name in flows.picked_by(target):
            continue
        question = plain(flows.fields[name].ask or flows.label(name))
        if lexicon.has(question, "wants_words") and (dictated := utterance.tools.dictation.search(text)):
            start, end = dictated.span("words")
        elif coded := re.search(rf"(?i)\b{re.escape(plain(name).split()[0])}(?: code)?:? #?[a-z-]*\d[\w-]+", text):
            start, end = coded.span()  # "error 500", for an error message
        elif lexicon.has(question, "wants_an_account") and _tells_more_than_the_examples(target, utterance):
            start, end = utterance.content[0].start, len(text)
        else:
            continue
        yield FoundValue(name, " ".join(text[start:end].split()).strip('"“”'), start, end, start, GUESS)


def _tells_more_than_the_examples(target: Target, utterance: Utterance) -> bool:
    intent, lexicon = utterance.flows.intent(target), utterance.lexicon
    usual = set(plain(" ".join(intent.examples if intent else ())).split())
    tells = any(clause.kind == "problem" for clause in utterance.content)
    told = " ".join(each.words for each in utterance.content if tells and each.kind not in ("request", "question"))
    return len(set(lexicon.without(told, "courtesies", "fillers", "common").split()) - usual) >= _WORDS_IN_AN_ACCOUNT


def _is_quoted(utterance: Utterance) -> bool:
    return utterance.text.lstrip().startswith(('"', "“", "'")) or utterance.lexicon.opens(utterance.words, "quoting")


def _corrects(utterance: Utterance) -> bool:
    is_short = len(utterance.lexicon.substance(utterance.words).split()) <= _WORDS_IN_A_CORRECTION
    return bool(utterance.extraction.denied) or (is_short and any(map(utterance.corrects, utterance.extraction.found)))


def _gives_no_answer(clauses: Sequence[Clause], utterance: Utterance) -> bool:
    lexicon, content = utterance.lexicon, [clause for clause in clauses if not _is_only_talk(clause)]
    if any(clause.talk in _TALK_THAT_REFUSES for clause in clauses if _is_only_talk(clause)):
        return True
    if not content:
        return bool(clauses) and not utterance.extraction.found
    # "Can you leave it with a neighbour?" is an instruction, where "Can I change it later?" asks back.
    asks_back = all(
        clause.is_question and (lexicon.starts(clause.words, "question_openers") or clause.kind != "request")
        for clause in content
    )
    return asks_back and not lexicon.has(utterance.question_words, "wants_a_question")


def _is_only_talk(clause: Clause) -> bool:
    is_plain = clause.talk == FILLER or clause.form.familiarity >= _PLAINLY_TALK
    return is_plain and clause.talk not in _TALK_THAT_MAY_ANSWER
