"""Reads a message that follows a question which any words could answer."""

from collections.abc import Sequence

from supportbot.understanding.reading.acts import Value
from supportbot.understanding.reading.requests import Matter
from supportbot.understanding.reading.utterance import FILLER, Part, Utterance
from supportbot.understanding.routing.router import VERY_SURE

_SAYS_SOMETHING = (None, "aside", "frustration", "help")
_ENDS_IT = ("person", "cancel", "wrong_route", "already_told")
_PLAINLY = 0.6  # the familiarity from which talk is not just a like-sounding answer


def is_new_matter(matter: Matter, utterance: Utterance) -> bool:
    """An answer often sounds like a request, so it takes one that is worded so, and is surely for something else."""
    if not matter.route.topic or matter.route.topic == utterance.expected.task or _is_quoted(utterance):
        return False
    return matter.is_added or (matter.asks and matter.route.confidence >= VERY_SURE and matter.route.familiarity >= 0.5)


def answer(utterance: Utterance, matters: Sequence[Matter]) -> Value | None:
    """It is the answer, up to any further matter, unless it refuses, asks back or only steers."""
    expected, text = utterance.expected, utterance.text
    assert expected.field
    end = min((matter.span[0] for matter in matters if not matter.is_denied), default=len(text))
    own = [part for part in utterance.parts if part.start < end]
    telling = [part for part in own if not _steers(part)]
    if not _is_quoted(utterance):
        is_refused = any(matter.is_denied and matter.route.best == expected.task for matter in matters)
        is_corrected = utterance.extraction.denied or any(
            expected.known.get(found.field, found.value) != found.value
            and len(utterance.lexicon.substance(utterance.words).split()) < 4
            for found in utterance.extraction.found
        )
        ends_it = any(part.talk in _ENDS_IT and _steers(part) for part in own)
        if (
            is_refused
            or is_corrected
            or ends_it
            or (own and not telling and not utterance.extraction.found)
            or _asks_back(telling, utterance)
        ):
            return None
    value = text[: own[-1].end if own and end < len(text) else end].strip()
    return Value(expected.field, value, span=(0, end)) if value.strip(" ?.!") and (own or end == len(text)) else None


def _steers(part: Part) -> bool:
    return part.talk not in _SAYS_SOMETHING and (part.talk == FILLER or part.form.familiarity >= _PLAINLY)


def _is_quoted(utterance: Utterance) -> bool:
    return utterance.text.lstrip().startswith(('"', "“", "'")) or utterance.lexicon.opens(utterance.words, "quoting")


def _asks_back(telling: Sequence[Part], utterance: Utterance) -> bool:
    """A question is no answer, unless a question was wanted."""
    lexicon = utterance.lexicon
    asks = [
        part.is_question and (lexicon.starts(part.words, "question_openers") or part.kind != "request")
        for part in telling
    ]
    return bool(asks) and all(asks) and not lexicon.has(utterance.question_words, "wants_a_question")
