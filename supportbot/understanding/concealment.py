"""Takes the answers to secret fields out of a message before anything else sees it."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from pydantic import JsonValue

from supportbot.config.specialist import CODE
from supportbot.conversation.events import SECRET
from supportbot.conversation.state import State
from supportbot.understanding.reading.fact_finder import FactFinder
from supportbot.understanding.reading.reader import Reader
from supportbot.understanding.redaction import redact


@dataclass(frozen=True)
class Concealed:
    text: str
    secrets: dict[str, JsonValue]


def conceal(text: str, state: State, reader: Reader) -> Concealed:
    flows = reader.flows
    asked = reader.finder.asked(state)
    in_play = flows.secrets if state.challenge or not flows.settings.identity else flows.secrets - {CODE}
    secrets: dict[str, JsonValue] = {}
    if in_play and _may_hold(in_play, text, state, reader.finder):
        facts = reader.read(text, state).facts
        hidden = [(fact.start, fact.end) for fact in facts if fact.field in in_play]
        secrets = {fact.field: fact.value for fact in facts if fact.field in in_play and fact.end}
        # A mistyped secret is most of the secret, so all that may be one goes too.
        for word in re.finditer(r"\S+", text):
            is_fact = any(fact.start < word.end() and word.start() < fact.end for fact in facts)
            mistyped = asked in in_play and any(map(str.isdigit, word[0]))
            if not is_fact and (mistyped or (state.challenge and re.fullmatch(r"\W*\d{6}\W*", word[0]))):
                hidden.append(word.span())
        for start, end in sorted((span for span in hidden if span[1]), reverse=True):
            text = text[:start] + SECRET + text[end:]
    return Concealed(redact(text, flows.words, fields=flows.fields, asked=asked), secrets)


def _may_hold(secrets: Collection[str], text: str, state: State, finder: FactFinder) -> bool:
    """If not, the message need not be read here as well as after it is concealed."""
    asked = finder.asked(state)
    if state.challenge or asked in secrets or finder.corrected(text, state):
        return True
    return finder.extract(text, state, None, asked).has_candidates
