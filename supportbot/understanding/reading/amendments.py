"""Reads a message that amends the task in hand: its values, its terms, or what comes after it."""

from dataclasses import replace
from difflib import get_close_matches

from supportbot.config.templates import shown
from supportbot.conversation.state import values_of
from supportbot.language.lexicon import plain
from supportbot.understanding.reading.incoming import Incoming
from supportbot.understanding.reading.requests import Request

_SHORTEST_QUOTE = 3
_ALIKE = 0.75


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
    """The values to confirm that are called a slip, or half mended as in "sorry, Smith", and so are asked for."""
    assert message.question and message.state.task
    lexicon, known = message.lexicon, message.state.task.known
    typed = {
        name: set(plain(shown(fact.value)).split())
        for name in message.question.inputs
        if (fact := known.get(name)) and fact.source == "customer" and name not in message.flows.secrets
    }
    rest = lexicon.substance(lexicon.without(message.words, "yes", "assent", "no"))
    said = {word for word in rest.split() if len(word) >= _SHORTEST_QUOTE}
    if respelled := [
        name for name, words in typed.items() if any(get_close_matches(each, words, 1, _ALIKE) for each in said - words)
    ]:
        return respelled
    quoted = [name for name, words in typed.items() if words & said]
    if lexicon.has(message.words, "slips"):
        return quoted or list(typed)
    return quoted if lexicon.has(message.words, "denials") else []


def read_after_yes(message: Incoming) -> None:
    """What follows a yes may set its terms, as "only if it goes to my new card" does, or come on top of it."""
    reading, lexicon = message.reading, message.lexicon
    terms = [request for request in reading.requests if _sets_terms(request, message)]
    reading.requests = [request for request in reading.requests if request not in terms]
    is_joined = any(lexicon.has(clause.opener, "joins") for clause in message.clauses[1:])
    is_hedged = lexicon.has(lexicon.without(message.words, "another"), "hedges")
    reading.adds_to_yes = is_joined and not (terms or is_hedged)
    reading.additional |= reading.adds_to_yes
    reading.another &= not terms


def _sets_terms(request: Request, message: Incoming) -> bool:
    is_a_neighbour = request.route.desk == message.state.owner and request.target != message.current
    refers_back = is_a_neighbour and message.lexicon.has(request.words, "pronouns", "another")
    return (refers_back or message.lexicon.has(request.words, "conditions")) and not message.is_added(request)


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
