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
    from supportbot.config.locale import Locale

FILE = "messages.po"
MAX_BYTES = 5_000_000
_TEXT_KEYS = {s.SayStep: "say", s.RefuseStep: "refuse", s.AskStep: "ask", s.CollectStep: "show"}


@dataclass(frozen=True)
class CatalogueText:
    source: str
    about: str
    """A note for the translator."""
    is_template: bool = False

    def mistake_in(self, translation: str) -> str | None:
        """What is wrong with a translation, if it does not show the customer the same values and figures."""
        before, after = self.source, translation
        if self.is_template:
            try:
                had, has = (values_in(text) | always_shown_in(text) for text in (before, after))
            except jinja2.TemplateSyntaxError as error:
                return f"it is not valid Jinja: {error.message}"
            if had != has:
                return _difference(had - has, has - had)
            before, after = wording_of(before), wording_of(after)
        in_words = _figures(_in_figures(before))  # "Five days" may become "5 Tage".
        return _difference(_figures(before) - _figures(after), _figures(after) - _figures(before) - in_words)


def _difference(lost: set[str], added: set[str]) -> str | None:
    return f"it loses {min(lost, key=len)}" if lost else f"it adds {min(added, key=len)}" if added else None


def texts_of(flows: "Flows", locale: "Locale") -> dict[str, CatalogueText]:
    """The texts to translate: all that a customer may read or refer to, except phrases that the language has."""
    phrases = (
        CatalogueText(it, f"The phrase {key}.", True)
        for key, it in flows.locale.phrases.items()
        if key not in locale.own_phrases
    )
    texts: dict[str, CatalogueText] = {}
    for text in (*_texts(flows), *phrases):
        if any(map(str.isalpha, wording_of(text.source) if text.is_template else text.source)):
            texts.setdefault(text.source, text)
    return texts


def _texts(flows: "Flows") -> Iterator[CatalogueText]:
    for agent, specialist in flows.specialists.items():
        yield CatalogueText(agent.replace("_", " "), "The name of a specialist.")
        yield CatalogueText(specialist.description, "What a specialist does.")
        yield from (
            CatalogueText(flows.describe(it), "A request, as a button names it.") for it in flows.intents_of(agent)
        )
        for name, action in specialist.actions.items():
            yield CatalogueText(
                action.confirm or "", "A confirmation. The customer's yes to it makes the change.", True
            )
            yield CatalogueText(action.limit or "", "Why a person has to decide.")
            if not (action.confirm or action.read_only):
                yield CatalogueText(
                    name.replace("_", " "), "The name of a change, in a confirmation that has no wording."
                )
        for step in (node.step for intent in specialist.intents.values() for node in intent.nodes):
            if key := _TEXT_KEYS.get(type(step)):
                yield CatalogueText(getattr(step, key) or "", f"A step's `{key}`.", True)
    for name, field in flows.fields.items():
        if field.source != "steps":
            yield CatalogueText(flows.label(name), f"What customers call the field {name}.")
        yield from (CatalogueText(text or "", f"About the field {name}.") for text in (field.ask, field.why))
        yield CatalogueText(", ".join(field.cues), f"Words that mark a value of {name}, with commas between.")
        for choice, others in field.choices.items():
            yield CatalogueText(choice, f"A choice of {name}.")
            yield CatalogueText(", ".join(others), f"Other words for {choice}, with commas between.")
    yield from (CatalogueText(text, "From the company's systems.", True) for text in flows.settings.backend_texts)


def read_catalogue(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(read_text(path, "split the bot", MAX_BYTES)), abort_invalid=True)
    except PoFileError as error:
        raise ConfigError(f"{path}:{error.lineno + 1}: this is no line of a PO file; check its quotes") from None
    except (ValueError, LookupError) as error:
        raise ConfigError(f"{path}:1: this is no PO file ({error})") from None


def _figures(text: str) -> set[str]:
    """The numbers in a text, however their digits are grouped, and its currency signs."""
    text = unicodedata.normalize("NFKC", text)
    numbers = re.findall(r"\d{1,3}(?:[.,' ]\d{3})+(?!\d)(?:[.,]\d\d)?|\d+(?:[.,]\d\d?(?!\d))?", text)
    wholes = (re.sub(r"[.,' ](?=\d{3})|[.,]00?$", "", each).replace(",", ".") for each in numbers)
    return {*wholes, *(f"the sign {each}" for each in text if unicodedata.category(each) == "Sc")}


def _in_figures(text: str) -> str:
    from text_to_num import alpha2digit

    return str(alpha2digit(text.replace("-", " "), "en", 0))
