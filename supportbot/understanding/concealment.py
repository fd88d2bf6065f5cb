"""Takes the answers to secret fields out of a message before anything else sees it.

This goes by rules alone. What is masked must not depend on how a classifier happens to read a message.
"""

import re
from dataclasses import dataclass
from datetime import date

from pydantic import JsonValue

from supportbot.config.specialist import CODE
from supportbot.conversation.events import ATTACHMENT, SECRET
from supportbot.conversation.state import State, values_of
from supportbot.language.spacing import HAN
from supportbot.understanding.finder import ValueFinder
from supportbot.understanding.redaction import redact


@dataclass(frozen=True)
class ConcealedMessage:
    text: str
    secrets: dict[str, JsonValue]


def conceal(text: str, state: State, today: date, finder: ValueFinder) -> ConcealedMessage:
    """Masks the message and returns its secrets apart. `state` is the conversation as it was before the message."""
    flows, question = finder.flows, state.question("asked")
    asked = question.subject if question and question.kind != "action" and question.subject in flows.fields else None
    secret_fields = flows.secrets if state.challenge or not flows.settings.identity else flows.secrets - {CODE}
    secrets: dict[str, JsonValue] = {}
    if asked and asked in secret_fields and flows.fields[asked].kind.takes_any_text:
        # Any words may be the secret, so only a fixed form such as "never mind" is left to be read.
        if flows.locale.phrasebook.cover(text) is None and text != ATTACHMENT:
            is_question = text.rstrip().endswith("?") and " " in text.strip()
            return ConcealedMessage(SECRET, {} if is_question else {asked: text.strip()})
    elif secret_fields:
        wanted = [*(flows.needs(state.task.target) if state.task else ())]
        known, awaits_code = values_of(state.at_hand), state.challenge is not None
        facts = finder.extract(text, today=today, asked=asked, wanted=wanted, known=known, awaits_code=awaits_code)
        values = [*facts.denied, *facts.found]
        hidden = [(value.start, value.end) for value in values if value.field in secret_fields]
        secrets = {value.field: value.value for value in facts.found if value.field in secret_fields}
        # A mistyped secret gives most of the real one away, so anything that may be one is masked too.
        for word in re.finditer(rf"[^\s{HAN}]+", text):
            is_value = any(value.start < word.end() and word.start() < value.end for value in values)
            is_mistyped = asked in secret_fields and any(map(str.isdigit, word[0]))
            if not is_value and (is_mistyped or (state.challenge and re.fullmatch(r"\W*\d{6}\W*", word[0]))):
                hidden.append(word.span())
        for start, end in sorted(hidden, reverse=True):
            text = text[:start] + SECRET + text[end:]
    return ConcealedMessage(redact(text, flows.vocabularies, fields=flows.fields, asked=asked), secrets)
