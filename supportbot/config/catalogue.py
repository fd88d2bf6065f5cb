"""The flows' own texts, and their translations in a gettext catalogue."""

import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from supportbot.config import steps as s
from supportbot.config.source import read_text
from supportbot.config.syntax import always_shown_in, values_in, wording_of
from supportbot.errors import ConfigError

if TYPE_CHECKING:
    from babel.messages import Catalog

    from supportbot.config.flows import Flows

FILE = "messages.po"
MAX_BYTES = 5_000_000
_WORDED = {s.SayStep: "say", s.RefuseStep: "refuse", s.AskStep: "ask", s.CollectStep: "show"}


@dataclass(frozen=True)
class Text:
    source: str
    file: str
    about: str
    """A note for the translator."""


def texts_of(flows: "Flows") -> dict[str, Text]:
    """Everything in the flows that a customer may read or point at, by its wording."""
    texts: dict[str, Text] = {}
    for source, file, about in _texts(flows):
        if source and any(map(str.isalpha, wording_of(source) if "{" in source else source)):
            texts.setdefault(source, Text(source, flows.sources[file].path.name if file in flows.sources else "", about))
    return texts


def _texts(flows: "Flows") -> Iterator[tuple[str | None, str, str]]:
    for agent, desk in flows.specialists.items():
        yield agent.replace("_", " "), agent, "The name of a desk."
        yield desk.description, agent, "What a desk does."
        for target in flows.intents_of(agent):
            yield flows.describe(target), agent, "A request, as a button names it."
        for name, action in desk.actions.items():
            yield action.confirm, agent, "A confirmation. The customer's yes to it makes the change."
            yield action.limit, agent, "Why a person has to decide."
            if not (action.confirm or action.read_only):
                yield name.replace("_", " "), agent, "The name of a change, in a confirmation that has no wording."
        for step in (node.step for intent in desk.intents.values() for node in intent.nodes):
            if key := _WORDED.get(type(step)):
                yield getattr(step, key), agent, f"A step's `{key}`."
    for name, field in flows.fields.items():
        file = next((agent for agent, desk in flows.specialists.items() if name in desk.fields), "bot")
        if field.source != "steps":
            yield flows.label(name), file, f"What customers call the field {name}."
        yield from ((text, file, f"About the field {name}.") for text in (field.ask, field.why))
        yield ", ".join(field.cues), file, f"Words that mark a value of {name}, with commas between."
        for choice, others in field.choices.items():
            yield choice, file, f"A choice of {name}."
            yield ", ".join(others), file, f"Other words for {choice}, with commas between."
    yield from ((text, "bot", f"The phrase {key}.") for key, text in flows.settings.phrases.items())
    yield from ((text, "bot", "From the company's systems.") for text in flows.settings.backend_texts)


def read_catalogue(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(read_text(path, "split the bot", MAX_BYTES)), abort_invalid=True)
    except PoFileError as error:
        raise ConfigError(f"{path}:{error.lineno + 1}: this is no line of a PO file; check its quotes") from None
    except (ValueError, LookupError) as error:
        raise ConfigError(f"{path}:1: this is no PO file ({error})") from None


def mistake_in(translation: str, source: str) -> str | None:
    """A translation has to show the customer the same values and figures."""
    try:
        had, has = values_in(source) | always_shown_in(source), values_in(translation) | always_shown_in(translation)
    except jinja2.TemplateSyntaxError as error:
        return f"it is not valid Jinja: {error.message}"
    lost, added = had - has, has - had
    if not (lost or added):
        before, after = wording_of(source), wording_of(translation)
        lost, added = _figures(before) - _figures(after), _figures(after) - _figures(before)
        added -= _figures(_in_figures(before))  # "Five days" may become "5 Tage".
    return f"it loses {min(lost, key=len)}" if lost else f"it adds {min(added, key=len)}" if added else None


def _figures(text: str) -> set[str]:
    """Its numbers, however they are grouped, and its currency signs."""
    text = unicodedata.normalize("NFKC", text)
    numbers = re.findall(r"\d{1,3}(?:[.,' ]\d{3})+(?!\d)(?:[.,]\d\d)?|\d+(?:[.,]\d\d?(?!\d))?", text)
    wholes = (re.sub(r"[.,' ](?=\d{3})|[.,]00?$", "", each).replace(",", ".") for each in numbers)
    return {*wholes, *(f"the sign {each}" for each in text if unicodedata.category(each) == "Sc")}


def _in_figures(text: str) -> str:
    from text_to_num import alpha2digit

    return str(alpha2digit(text.replace("-", " "), "en", 0))
