"""Reads a message that changes the values of the task in hand, or adds to them."""

from dataclasses import replace

from supportbot.config.templates import shown
from supportbot.conversation.state import values_of
from supportbot.language.lexicon import plain
from supportbot.understanding.reading.incoming import Incoming

_SHORTEST_QUOTE = 3


def read_correction(message: Incoming) -> None:
    """In "no, the 4th" the value is for whichever of the values to confirm it fits, as if that had been asked."""
    assert message.question
    if message.extraction.found:
        return
    for name in message.question.inputs:
        field = message.flows.fields.get(name)
        if field and not (field.type in ("name", "choice") or field.free_text or field.secret):
            extraction = message.finder.extract(message.text, message.state, message.current, name)
            if extraction.found or extraction.invalid:
                message.extraction = extraction
                return
    message.reading.wrong += _mistyped(message)


def _mistyped(message: Incoming) -> list[str]:
    """The values to confirm that are called a slip, or half mended as in "Smyth not Smith", and so are asked for."""
    assert message.question and message.state.task
    lexicon, known = message.lexicon, message.state.task.known
    typed = {
        name: set(plain(shown(fact.value)).split())
        for name in message.question.inputs
        if (fact := known.get(name)) and fact.source == "customer" and name not in message.flows.secrets
    }
    said = {word for word in lexicon.substance(message.words).split() if len(word) >= _SHORTEST_QUOTE}
    quoted = [name for name, words in typed.items() if words & said]
    if lexicon.has(message.words, "slips"):
        return quoted or list(typed)
    return quoted if lexicon.has(message.words, "denials") else []


def read_addition(message: Incoming) -> None:
    """In "yes, and ORD-2 too" the value is for a task of its own, and corrects nothing."""
    reading, lexicon, task = message.reading, message.lexicon, message.state.task
    words = lexicon.without(plain(message.text), "yes", "assent")
    if not (task and reading.facts and lexicon.has(words, "on_top")) or lexicon.has(words, "corrections"):
        return
    # It is read as a new task would read it, since a known field takes a plain mention for no new value.
    afresh = message.finder.extract(message.text, replace(message.state, task=None), task.target, None).found
    facts = [fact for fact in afresh if task.known.get(fact.field)]
    labels = [message.flows.label(fact.field) for fact in facts]
    values = [message.text[fact.start : fact.end] for fact in facts]
    expected = plain(" ".join([*labels, *values, message.question_words, task.target.intent or ""])).split()
    is_new = any(fact.value != values_of(task.known)[fact.field] for fact in facts)
    if is_new and lexicon.says_only(words, "on_top", besides=expected):
        reading.further, reading.facts, reading.requests = [facts, *reading.further], [], []
