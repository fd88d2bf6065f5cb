"""Reads a message as a pick: of a suggestion, of an item in a list, or of a choice that it does not name."""

import re
from collections.abc import Sequence

from supportbot.config.fields import Field
from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.picker import described
from supportbot.understanding.reading.acts import Value
from supportbot.understanding.reading.utterance import Utterance


def pressed(utterance: Utterance) -> int | None:
    """The option whose own text this is."""
    texts = [option.text.strip() for option in utterance.expected.options]
    for spelling in (str.strip, plain):
        if (said := spelling(utterance.text)) and said in (spelt := list(map(spelling, texts))):
            return spelt.index(said)
    return None


def suggestions(utterance: Utterance) -> list[int]:
    """Those that are picked by their place, by words that one label alone has, or by a yes to the only one."""
    lexicon, labels = utterance.lexicon, [set(plain(each.label).split()) for each in utterance.expected.options[:-1]]
    said = set(lexicon.substance(lexicon.without(utterance.words, "answer_words")).split())
    named = [row for row, label in enumerate(labels) if said and said <= label]
    if len(labels) == 1 and utterance.says("yes") and not utterance.content:
        return [0]
    is_named = len(named) == 1 and not lexicon.has(utterance.words, "negations")
    return _by_position(utterance.words, len(labels), lexicon) or (named if is_named else [])


def _by_position(words: str, count: int, lexicon: Lexicon) -> list[int]:
    """Those of `count` things that are picked by number, by "the last" or by "both", and by nothing else."""
    fillers = lexicon.words["position_fillers"]
    positions = [entry.split() for entry in lexicon.words["positions"][:count]]
    rest = lexicon.without(words, "answer_words", "courtesies")
    said = lexicon.substance(rest).split()
    if said and all(word in fillers or any(word in names for names in positions) for word in said):
        return [position for position, names in enumerate(positions) if set(said) & set(names)]
    if lexicon.says_only(rest, "last", besides=fillers):
        return [count - 1]
    if lexicon.says_only(rest, "both"):
        return list(range(count))
    return [0] if rest in ("one", "number one", "option one") else []


def listed_value(utterance: Utterance) -> Value | None:
    """At a confirmation, "no, the $12 one" still picks from what was on offer."""
    expected, lexicon = utterance.expected, utterance.lexicon
    names = expected.question.inputs if expected.question and expected.asks("action") else [expected.field or ""]
    for name in (name for name in names if name in utterance.flows.fields):
        entries = expected.lists.get(name, ())
        offered = {each.value: each.words for each in entries if not isinstance(each.value, dict | list)}
        offered = offered or dict(_figures(utterance.flows.fields[name]))
        if not offered:
            continue
        rows = _by_position(utterance.words, len(entries), lexicon) or _described(utterance, list(offered.values()))
        if len(rows) == 1 and (value := list(offered)[rows[0] % len(offered)]) != expected.known.get(name):
            return Value(name, value, span=(0, len(utterance.text)))
    return None


def _described(utterance: Utterance, descriptions: Sequence[str]) -> list[int]:
    lexicon = utterance.lexicon
    clauses = [
        clause for clause in utterance.content if not (clause.kind in ("question", "doubt") and clause.is_question)
    ]
    said = {
        word
        for clause in clauses
        if not lexicon.has(clause.words, "negations")
        for word in lexicon.substance(clause.words).split()
    }
    said -= set(utterance.question_words.split()) if utterance.expected.asks("action") else set()
    return described(said, descriptions)


def _figures(field: Field) -> list[tuple[str, str]]:
    """Each choice with the figures after it, where the question offers "Starter ($12) or Pro ($49)"."""
    choices = {plain(choice): choice for choice in field.choices}
    lead, *clauses = re.split(f"({alternation(choices)})", plain(field.ask or ""))
    if re.search(r"\d", lead):
        return []  # each figure may stand before its choice
    return [
        (choices[name], " ".join(re.findall(r"\d+", words)))
        for name, words in zip(clauses[::2], clauses[1::2], strict=True)
    ]
