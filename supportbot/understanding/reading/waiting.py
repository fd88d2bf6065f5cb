"""Reads a message from a customer who waits for a person. Most are for that person, and get no act."""

import re

from supportbot.language.lexicon import plain
from supportbot.understanding.reading.acts import Act, TalkAct
from supportbot.understanding.reading.forms import LIKELY
from supportbot.understanding.reading.utterance import Utterance
from supportbot.understanding.routing.router import VERY_SURE

_LEAST_FAMILIARITY = 0.4
_LAST_SENTENCES = 4


def talk_in(utterance: Utterance) -> list[Act]:
    """Leaving costs a place in the queue, so the whole message has to say it. Any sentence may ask about the wait."""
    text, span = utterance.restored, (0, len(utterance.text))
    if utterance.words == plain(utterance.flows.phrase("option_leave")):
        return [TalkAct("leave_the_queue", span=span)]
    sentences = re.findall(r"[^.?!\n]*\w[^.?!\n]*[.?!]*", text)[-_LAST_SENTENCES:]
    if sentences[1:] and utterance.flows.locale.phrasebook.kind_of(sentences[0]) == "greeting":
        sentences = sentences[1:]  # Alone, "Hello?" asks if anyone is there. Before more, it only opens the message.
    for kind, parts, least in ("leave_the_queue", [text], VERY_SURE), ("about_the_wait", [text, *sentences], LIKELY):
        for part in map(str.strip, parts):
            form = utterance.tools.forms.while_waiting(part, utterance.embedded)
            if form.share(kind) >= least and form.familiarity >= _LEAST_FAMILIARITY:
                route = utterance.router.route(part)
                if not (route.topic and route.familiarity > form.familiarity):
                    return [TalkAct(kind, span=span, confidence=form.share(kind), scores=form.scores)]
    return []
