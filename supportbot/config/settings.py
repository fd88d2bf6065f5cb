"""`bot.yaml` and `triage.yaml`: what holds for the whole bot."""

import re
from datetime import UTC, date, datetime
from difflib import get_close_matches
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

import pydantic
from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator, model_validator

from supportbot import language
from supportbot.config.base import ConfigModel, FieldName, Name, OneOrMore, declared, unknown
from supportbot.config.calls import Call
from supportbot.config.channels import Channels
from supportbot.config.fields import Field
from supportbot.config.server import Server
from supportbot.config.staff import Staff
from supportbot.config.syntax import names_in
from supportbot.config.templates import Template, syntax_checked

CONFIG_VERSION = 1
Share = Annotated[float, pydantic.Field(ge=0, le=1)]


def _check_timezone(name: str) -> str:
    # Some file systems ignore letter case, so a name that merely opens here might not open on the server.
    if name != "UTC" and name not in (zones := available_timezones()):
        by_city = [
            zone for zone in zones if name.lower().replace(" ", "_") in (zone.lower(), zone.lower().split("/")[-1])
        ]
        close = sorted(by_city) or get_close_matches(name, zones, n=1)
        advice = f"did you mean '{close[0]}'?" if close else "use an IANA name, such as Europe/Paris"
        raise ValueError(f"unknown time zone '{name}'; {advice}")
    return name


LanguageCode = Annotated[str, AfterValidator(language.checked_code)]


class Identity(ConfigModel):
    find: Call
    """Gets the fields of one way in `by`, or `customer_id`. Returns `customer_id` and facts, or nothing."""
    by: tuple[Annotated[tuple[FieldName, ...], OneOrMore, pydantic.Field(min_length=1)], ...] = pydantic.Field(
        (("email",),), min_length=1
    )
    """The ways in which a customer can say who they are, each a list of fields: `[[email], [name, zip]]`."""
    code: bool = True
    """With `false`, knowing the fields of one way is enough. That proves much less than a mailed code."""
    send_code: Call | None = None
    """Gets `email` and `code`. With `code: false` it is needed only for what `requires: code`."""
    code_minutes: PositiveFloat = 10
    """How long a code is good for."""
    verified_minutes: PositiveFloat = 60
    """How long a verification lasts, unless it is the host's sign-in."""
    tries: PositiveInt = 3
    """Wrong codes or details in one conversation."""
    tries_per_hour: PositiveInt = 6
    """Across conversations: wrong codes for one account, and misses with any one email, name or other detail."""
    mails_per_hour: PositiveInt = 5
    """Codes sent for one account, across conversations."""

    @model_validator(mode="after")
    def _can_send_its_codes(self) -> Self:
        if self.code and not self.send_code:
            raise ValueError("'send_code' is missing; add it, or code: false if knowing the details is enough")
        return self

    @property
    def details(self) -> tuple[str, ...]:
        """The fields of all the ways."""
        return tuple(dict.fromkeys(name for way in self.by for name in way))


class Limits(ConfigModel):
    transfers: PositiveInt = 5
    """In one turn."""
    tries: PositiveInt = 3
    """Of an action that is safe to retry, of a consult, and of a move that the rules refuse."""
    depth: PositiveInt = 10
    """How deeply consults may nest."""
    consults: PositiveInt = 50
    """In one turn, each try counted."""
    consult_seconds: PositiveFloat = 30
    """The time that one try of a service may take."""
    misses: PositiveInt = 3
    """Messages in a row that are not understood before a person is offered."""
    action_seconds: PositiveFloat = 10
    """The time that an action may take."""
    confirm_minutes: PositiveFloat = 15
    """How long a confirmation can be answered."""


class Feedback(ConfigModel):
    rating: bool = False
    """Asks once, at the end of a conversation, whether it helped."""
    articles: bool = False
    """Asks "Did that answer it?" after an article."""


class Thresholds(ConfigModel):
    sure: Share = 0.6
    """The probability from which an intent, or a desk, is taken without asking."""
    familiar: Share | None = None
    """How like the examples a message must be to be in scope at all. By default it is derived from them."""


class Price(ConfigModel):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    """Of input."""
    output: NonNegativeFloat
    """Of output."""
    cache_read: NonNegativeFloat | None = None
    """By default a tenth of the input price."""
    cache_write: NonNegativeFloat | None = None
    """By default a quarter more than the input price."""


class Claude(ConfigModel):
    provider: Literal["anthropic", "bedrock", "bedrock_mantle", "vertex", "foundry"] = "anthropic"
    """Any other turns Claude on with no `ANTHROPIC_API_KEY`. Give the models the names that it has for them."""
    workspace_id: str | None = None
    """For a key that can act in several workspaces."""
    triage_model: str = "claude-haiku-5-5"
    """For triage, and for translating."""
    specialist_model: str = "claude-sonnet-5-5"
    """For the specialists."""
    effort: Literal["low", "medium", "high"] | None = "low"
    """How much the model thinks."""
    max_tokens: PositiveInt = 2048
    """Of one reply, thinking included."""
    call_seconds: PositiveFloat = 30
    """For one call."""
    turn_seconds: PositiveFloat = 45
    """For all of a turn's calls, with their retries and waits."""
    calls_per_turn: PositiveInt = 10
    """Past this, the local agent carries on."""
    calls_at_once: PositiveInt = 8
    """For each process."""
    calls_per_minute: PositiveInt = 300
    """For each process."""
    tokens_per_conversation: PositiveInt = 600_000
    """Cached ones included. It is checked before each call."""
    prices: dict[str, Price] = {}
    """By model, beyond or in place of the built-in ones."""

    def price_of(self, model: str) -> Price | None:
        """A cloud's name for a model has the usual one inside it."""
        usual = re.search(r"claude-[a-z]+(?:-\d{1,2}\b)+", model)
        return self.prices.get(model) or _PRICES.get(usual[0] if usual else model)


_SONNET = Price(input=2, output=10, cache_read=0.1)
_PRICES = {
    "claude-haiku-4-5": Price(input=1, output=5),
    "claude-haiku-5-5": Price(input=0.1, output=0.5),
    "claude-sonnet-5-5": _SONNET,
    "claude-sonnet-5-6": _SONNET,
}


class Settings(ConfigModel):
    version: int = CONFIG_VERSION
    """Of this format."""
    company: str = ""
    """Its name, which also tells this bot's stored conversations from another's."""
    fields: dict[Name, Field] = {}
    """Those that several specialists use."""
    identity: Identity | None = None
    """Without it, only `--customer` verifies anyone."""
    on_escalation: Call | None = None
    """Tells your own system of each escalation. Gets `conversation` and `handoff`."""
    on_unread: Call | None = None
    """Called if a verified customer misses a reply. Gets `conversation`, `customer_id`, `email` and `text`."""
    staff: Staff = Staff()
    """When people are there, so that a customer knows when to expect a reply."""
    feedback: Feedback = Feedback()
    """What customers are asked, for `stats` and `review`."""
    channels: Channels = Channels()
    """Served by `supportbot serve`."""
    server: Server = Server()
    """Of `supportbot serve`."""
    limits: Limits = Limits()
    """Bounds on a turn and a task."""
    thresholds: Thresholds = Thresholds()
    """Of routing. `supportbot eval --calibrate` sets them."""
    claude: Claude = Claude()
    """Models, limits and prices."""
    languages: Annotated[tuple[LanguageCode, ...], OneOrMore] = pydantic.Field((language.ENGLISH,), min_length=1)
    """Those that customers are served in. The first is that of the flows, and the others need the extra `languages`."""
    backend_texts: Annotated[tuple[Annotated[str, AfterValidator(syntax_checked)], ...], OneOrMore] = ()
    """Texts from your systems that customers read, to be translated. `{{ name }}` stands for a part that varies."""
    encoder: str | dict[LanguageCode, str] | None = None
    """A Hugging Face model name, a folder, or `none`; or one of those for each language."""
    region: str = pydantic.Field("US", pattern="^[A-Za-z]{2}$")
    """The country of phone numbers and addresses that name none, and whose way of writing dates and times is used."""
    timezone: Annotated[str, AfterValidator(_check_timezone)] = "UTC"
    """Of "today" and of times: an IANA name, such as America/Los_Angeles."""
    date_order: Literal["DMY", "MDY"] | None = None
    """How to read 01/02/2026. Without it the bot asks for a date that reads one way only."""
    words: dict[Annotated[str, AfterValidator(declared("word list"))], Annotated[tuple[str, ...], OneOrMore]] = {}
    """Replaces lists of `words.toml` and `facts.toml`. The entry `...` stands for the built-in ones."""
    examples: dict[Annotated[str, AfterValidator(declared("small talk"))], Annotated[tuple[str, ...], OneOrMore]] = {}
    """Replaces lists of examples in `talk.toml`, `forms.toml` and `outcomes.toml`, likewise."""
    article_examples: dict[str, dict[str, Annotated[tuple[str, ...], OneOrMore]]] = {}
    """By an article's title and then by heading, questions that the section answers. `supportbot review` adds to it."""
    phrases: dict[Annotated[str, AfterValidator(declared("phrase"))], Template] = {}
    """Rewords what the bot says by itself, by its key in `phrases.toml`."""

    @property
    def identifying(self) -> tuple[str, ...]:
        """The fields that verifying a customer may take, and that it settles."""
        return tuple(dict.fromkeys([*(self.identity.details if self.identity else ()), "email", "code"]))

    def today(self, now: datetime) -> date:
        return self.local(now).date()

    def local(self, now: datetime) -> datetime:
        return now.astimezone(UTC if self.timezone == "UTC" else ZoneInfo(self.timezone))

    @field_validator("version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version != CONFIG_VERSION:
            raise ValueError(f"this supportbot reads version {CONFIG_VERSION}, not {version}; change it or upgrade")
        return version

    @field_validator("phrases")
    @classmethod
    def _use_what_they_are_given(cls, phrases: dict[str, str]) -> dict[str, str]:
        for key in phrases.keys() & language.phrases().keys():
            given = names_in(language.phrases()[key]) | {"company"}
            if strange := names_in(phrases[key]) - given:
                raise ValueError(f"in {key}: {unknown('value', min(strange), given)}")
        return phrases


class Triage(ConfigModel):
    description: str = "Works out what the customer wants."
    """For Claude."""
    instructions: str = ""
    """For Claude."""
    model: str | None = None
    """In place of `claude.triage_model`."""
    sees: Annotated[tuple[FieldName, ...], OneOrMore] = ()
    """The fields that triage may see."""
