"""`bot.yaml` and `triage.yaml`: what holds for the whole bot."""

from typing import Annotated, Literal

import pydantic
from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from supportbot import language
from supportbot.config.base import FieldName, Model, Name, OneOrMore, declared, unknown
from supportbot.config.fields import Field
from supportbot.config.specialist import Call
from supportbot.config.templates import Template, names_in

CONFIG_VERSION = 1
Share = Annotated[float, pydantic.Field(ge=0, le=1)]


class Identity(Model):
    find: Call
    """Gets `email` or `customer_id`. Returns `customer_id` and the customer's facts, or nothing for a stranger."""
    send_code: Call
    """Gets `email` and `code`."""
    code_minutes: PositiveFloat = 10
    verified_minutes: PositiveFloat = 60
    tries: PositiveInt = 3
    """Wrong codes in one conversation."""
    tries_per_hour: PositiveInt = 6
    """Wrong codes for one account, across conversations."""
    mails_per_hour: PositiveInt = 5


class Limits(Model):
    transfers: PositiveInt = 5
    """In one turn."""
    tries: PositiveInt = 3
    """Of an action that is safe to retry, and of a move that the rules refuse."""
    misses: PositiveInt = 3
    """Messages in a row that are not understood before a person is offered."""
    action_seconds: PositiveFloat = 10
    confirm_minutes: PositiveFloat = 15


class Thresholds(Model):
    sure: Share = 0.6
    """The probability from which an intent, or a desk, is taken without asking."""
    familiar: Share | None = None
    """How like the examples a message must be to be in scope at all. By default it is derived from them."""


class Price(Model):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    """By default a tenth of the input price."""
    cache_write: NonNegativeFloat | None = None
    """By default a quarter more than the input price."""


class Claude(Model):
    triage_model: str = "claude-haiku-5-5"
    """It also translates."""
    specialist_model: str = "claude-sonnet-5-5"
    effort: Literal["low", "medium", "high"] | None = "low"
    max_tokens: PositiveInt = 2048
    """Of one reply, thinking included."""
    call_seconds: PositiveFloat = 30
    turn_seconds: PositiveFloat = 45
    """For all of a turn's calls, with their retries and waits."""
    calls_per_turn: PositiveInt = 10
    calls_at_once: PositiveInt = 8
    calls_per_minute: PositiveInt = 300
    tokens_per_conversation: PositiveInt = 300_000
    prices: dict[str, Price] = {}
    """By model, beyond or in place of the built-in ones."""

    def price_of(self, model: str) -> Price | None:
        return self.prices.get(model) or _PRICES.get(model)


_PRICES = {"claude-haiku-5-5": Price(input=0.1, output=0.5), "claude-sonnet-5-5": Price(input=2, output=10)}


class Settings(Model):
    version: int = CONFIG_VERSION
    company: str = ""
    fields: dict[Name, Field] = {}
    identity: Identity | None = None
    limits: Limits = Limits()
    thresholds: Thresholds = Thresholds()
    claude: Claude = Claude()
    encoder: str | None = None
    """A Hugging Face model name, a folder, or `none`."""
    region: str = pydantic.Field("US", pattern="^[A-Za-z]{2}$")
    """The country of phone numbers given without a country code."""
    date_order: Literal["DMY", "MDY"] | None = None
    """How to read 01/02/2026. Without it the bot asks for a date that reads one way only."""
    words: dict[Annotated[str, AfterValidator(declared("word list"))], Annotated[tuple[str, ...], OneOrMore]] = {}
    examples: dict[Annotated[str, AfterValidator(declared("small talk"))], Annotated[tuple[str, ...], OneOrMore]] = {}
    phrases: dict[Annotated[str, AfterValidator(declared("phrase"))], Template] = {}

    @field_validator("version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version != CONFIG_VERSION:
            raise ValueError(f"this supportbot reads version {CONFIG_VERSION}, not {version}; change it or upgrade")
        return version

    @field_validator("phrases")
    @classmethod
    def _use_what_they_are_given(cls, phrases: dict[str, str]) -> dict[str, str]:
        for key, template in phrases.items():
            given = names_in(language.phrases()[key]) | {"company"}
            if strange := names_in(template) - given:
                raise ValueError(f"in {key}: {unknown('value', min(strange), given)}")
        return phrases


class Triage(Model):
    description: str = "Works out what the customer wants."
    instructions: str = ""
    model: str | None = None
    """In place of `claude.triage_model`."""
    sees: Annotated[tuple[FieldName, ...], OneOrMore] = ()
