"""Reads a message as a pick: of a button, of a suggestion, or of a choice that it does not name."""

import re

from supportbot.config.fields import Field
from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.reading.acts import ValueAct
from supportbot.understanding.reading.utterance import Utterance


def pressed(utterance: Utterance) -> int | None:
    """The index of the option whose exact text the message is, as when its button is pressed."""
    texts = [option.text.strip() for option in utterance.expected.options]
    for spelling in (str.strip, plain):
        if (said := spelling(utterance.text)) and said in (spelt := list(map(spelling, texts))):
            return spelt.index(said)
    return None


def suggestions(utterance: Utterance) -> list[int]:
    """The suggestions that are picked by position, by words that only one label has, or by a yes to the only one."""
    lexicon, labels = utterance.lexicon, [set(plain(each.label).split()) for each in utterance.expected.options[:-1]]
    said = set(lexicon.substance(lexicon.without(utterance.words, "answer_words")).split())
    named = [row for row, label in enumerate(labels) if said and said <= label]
    if len(labels) == 1 and utterance.says("yes") and not utterance.content:
        return [0]
    is_named = len(named) == 1 and not lexicon.has(utterance.words, "negations")
    return _by_position(utterance.words, len(labels), lexicon) or (named if is_named else [])


def _by_position(words: str, count: int, lexicon: Lexicon) -> list[int]:
    """The indexes, among `count` things, that the words pick by number, by "the last" or by "both"."""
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


def priced_choice(utterance: Utterance) -> ValueAct | None:
    """The choice that is picked by its figure in the question ("the $49 one"), even at the confirmation."""
    expected, flows = utterance.expected, utterance.flows
    names = expected.question.inputs if expected.question and expected.asks("action") else [expected.field or ""]
    for name in (name for name in names if name in flows.fields and flows.fields[name].choices):
        said = set(re.findall(r"\d+", " ".join(each.words for each in utterance.content if each.kind != "question")))
        said -= set(utterance.question_words.split()) if expected.asks("action") else set()
        fits = [choice for choice, figures in _figures(flows.fields[name]) if said and said <= set(figures.split())]
        if (
            len(fits) == 1
            and fits[0] != expected.known.get(name)
            and not utterance.lexicon.has(utterance.words.removeprefix("no "), "negations")
        ):
            return ValueAct(name, fits[0], span=(0, len(utterance.text)))
    return None


def _figures(field: Field) -> list[tuple[str, str]]:
    """Each choice with the figures after it, where the question offers "Starter ($12) or Pro ($49)"."""
    choices = {plain(choice): choice for choice in field.choices}
    lead, *clauses = re.split(f"({alternation(choices)})", plain(field.ask or ""))
    if re.search(r"\d", lead):
        return []  # Each figure may then stand before its choice, so none can be paired safely.
    return [
        (choices[name], " ".join(re.findall(r"\d+", words)))
        for name, words in zip(clauses[::2], clauses[1::2], strict=True)
    ]
