"""Recognises clauses that only repeat the wording of a confirmation question."""

from supportbot.config.syntax import wording_of
from supportbot.language.lexicon import Lexicon, plain
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.utterance import Utterance


def echoes_the_question(clause: Clause, utterance: Utterance) -> bool:
    """Whether the clause only repeats words of the question, as in "yes, cancel it"."""
    said, own = _remaining_words(clause, utterance), _question_words(utterance)
    says_anything = bool(said) or _glossary(utterance).has(clause.words, "all")
    return says_anything and set(said) <= set(own) and not clause.is_question


def names_the_action(clause: Clause, utterance: Utterance) -> bool:
    """Whether the clause has the question's verb in any form, and at most a yes besides: "xác nhận hoàn tiền"."""
    if not _glossary(utterance).has(clause.words, "verbs") or utterance.lexicon.has(clause.words, "hedges"):
        return False
    rest = " ".join(word for word in _remaining_words(clause, utterance) if word not in _question_words(utterance))
    phrases = utterance.flows.locale.answer_phrasebook.cover(rest)
    return phrases is not None and all(kind in ("yes", "ok") for _, kind in phrases)


def _question_words(utterance: Utterance) -> list[str]:
    question = utterance.expected.question
    assert question
    flows, task = utterance.flows, utterance.expected.task
    names = [question.subject or "", str(task), *map(flows.label, question.inputs)]
    if (
        flows.locale.first
        and task
        and (specialist := flows.specialists.get(task.agent))
        and (action := specialist.actions.get(question.subject or ""))
    ):
        names += [wording_of(action.confirm or ""), *question.inputs]
    own = plain(" ".join([utterance.question_words, *names])).split()
    return own + [f"{word}s" for word in own if question.parts]  # "both exchanges"


def _remaining_words(clause: Clause, utterance: Utterance) -> list[str]:
    lexicon, rest = utterance.lexicon, _glossary(utterance).without(clause.words, "all")
    return lexicon.substance(lexicon.without(rest, "agreeing", *["urging"] * (rest != clause.words))).split()


def _glossary(utterance: Utterance) -> Lexicon:
    """The customer's words for what the question, or the name of its action, has in English."""
    own, lists = set(_question_words(utterance)), utterance.flows.conventions.vocabulary
    verbs, nouns = (
        [form for form, word in lists.meanings(name).items() if word in own]
        for name in ("glossary_verbs", "glossary_nouns")
    )
    return Lexicon({"verbs": verbs, "all": verbs + nouns})
