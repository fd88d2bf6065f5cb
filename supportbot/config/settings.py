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
    """Looks a customer up by the fields of one way in `by`, or by `customer_id`.

    It returns `customer_id` and any fields that you know, or nothing for a stranger.
    """
    by: tuple[Annotated[tuple[FieldName, ...], OneOrMore, pydantic.Field(min_length=1)], ...] = pydantic.Field(
        (("email",),), min_length=1
    )
    """The ways in which a customer can say who they are, each a list of fields: `[[email], [name, zip]]`."""
    code: bool = True
    """Whether customers also type a mailed code. With `false`, the fields in `by` are enough, which proves less."""
    send_code: Call | None = None
    """Mails a code, given `email` and `code`. With `code: false`, only steps that insist on a code need it."""
    code_minutes: PositiveFloat = 10
    """How long a mailed code stays valid."""
    verified_minutes: PositiveFloat = 60
    """How long a customer stays verified. A sign-in by your own application does not run out."""
    tries: PositiveInt = 3
    """How many wrong codes or details end a verification, within one conversation."""
    tries_per_hour: PositiveInt = 6
    """The limit, across conversations, on wrong codes for one account and on misses with one email or other detail."""
    mails_per_hour: PositiveInt = 5
    """The most codes that are sent for one account, across conversations."""

    @model_validator(mode="after")
    def _can_send_its_codes(self) -> Self:
        if self.code and not self.send_code:
            raise ValueError("'send_code' is missing; add it, or code: false if knowing the details is enough")
        return self

    @property
    def details(self) -> tuple[str, ...]:
        """Every field that is named in `by`."""
        return tuple(dict.fromkeys(name for way in self.by for name in way))


class Limits(ConfigModel):
    transfers: PositiveInt = 5
    """The most times that a conversation may pass between agents in one turn."""
    tries: PositiveInt = 3
    """The most tries at a consult or an action that is safe to retry, and the most refused moves to forgive."""
    depth: PositiveInt = 10
    """How deeply consults may nest."""
    consults: PositiveInt = 50
    """The most consults in one turn, counting every try."""
    consult_seconds: PositiveFloat = 30
    """The time that one try of a service may take."""
    misses: PositiveInt = 3
    """How many messages in a row the bot may fail to understand before it offers a person."""
    action_seconds: PositiveFloat = 10
    """The time that an action may take."""
    confirm_minutes: PositiveFloat = 15
    """How long a confirmation can be answered."""


class Feedback(ConfigModel):
    rating: bool = False
    """Whether to ask once, at the end of a conversation, if the bot helped."""
    articles: bool = False
    """Whether to ask "Did that answer it?" after quoting an article."""


class Thresholds(ConfigModel):
    sure: Share = 0.6
    """How probable an intent or a specialist must be for the bot to choose it without asking the customer."""
    familiar: Share | None = None
    """How like the examples a message must be to count as in scope. By default it is worked out from the examples."""


class Price(ConfigModel):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    """US dollars for a million input tokens."""
    output: NonNegativeFloat
    """US dollars for a million output tokens."""
    cache_read: NonNegativeFloat | None = None
    """The price of tokens read from the prompt cache. By default, a tenth of `input`."""
    cache_write: NonNegativeFloat | None = None
    """The price of tokens written to the prompt cache. By default, a quarter more than `input`."""


class Claude(ConfigModel):
    provider: Literal["anthropic", "bedrock", "bedrock_mantle", "vertex", "foundry"] = "anthropic"
    """Where Claude is hosted. A cloud turns Claude on with no `ANTHROPIC_API_KEY`. Use that cloud's model names."""
    workspace_id: str | None = None
    """The workspace to use, if the API key can act in several."""
    triage_model: str = "claude-haiku-5-5"
    """The model that works out what a customer wants, and that translates."""
    specialist_model: str = "claude-sonnet-5-5"
    """The model of every specialist that names none of its own."""
    effort: Literal["low", "medium", "high"] | None = "low"
    """How much the model thinks."""
    max_tokens: PositiveInt = 2048
    """The most tokens in one reply from the model, its thinking included."""
    call_seconds: PositiveFloat = 30
    """The time that one call to the model may take."""
    turn_seconds: PositiveFloat = 45
    """The time that all of a turn's calls may take, with their retries and waits."""
    calls_per_turn: PositiveInt = 10
    """The most calls to the model in one turn. After that, the bot carries on without Claude."""
    calls_at_once: PositiveInt = 8
    """The most calls that one process has under way at a time."""
    calls_per_minute: PositiveInt = 300
    """The most calls that one process makes in a minute."""
    tokens_per_conversation: PositiveInt = 600_000
    """The tokens that one conversation may use, cached ones included. This is checked before each call."""
    prices: dict[str, Price] = {}
    """Prices by model name, for working out costs. They add to the built-in prices or replace them."""

    def price_of(self, model: str) -> Price | None:
        """A cloud's name for a model contains Anthropic's name, by which the built-in price is found."""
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
    """The version of the config format that these files are written in."""
    company: str = ""
    """The company's name. It also tells this bot's stored conversations from another bot's."""
    fields: dict[Name, Field] = {}
    """Fields that several specialists use."""
    identity: Identity | None = None
    """How customers prove who they are. Without it, only a sign-in such as `--customer` verifies anyone."""
    on_escalation: Call | None = None
    """Called when a conversation is handed to a person. It gets `conversation` and `handoff`."""
    on_unread: Call | None = None
    """Called if a verified customer misses a reply. It gets `conversation`, `customer_id`, `email` and `text`."""
    staff: Staff = Staff()
    """When your staff are in, so that a customer knows when to expect a reply."""
    feedback: Feedback = Feedback()
    """The feedback that customers are asked for, which `supportbot stats` and `supportbot review` use."""
    channels: Channels = Channels()
    """Other places where customers write to the bot. `supportbot serve` serves them."""
    server: Server = Server()
    """Who may use `supportbot serve`, and how much."""
    limits: Limits = Limits()
    """Limits on how long the bot waits, and on how often it tries."""
    thresholds: Thresholds = Thresholds()
    """How sure the bot must be of what a message asks for. `supportbot eval --calibrate` sets these."""
    claude: Claude = Claude()
    """Which Claude models the bot uses, with their limits and prices."""
    languages: Annotated[tuple[LanguageCode, ...], OneOrMore] = pydantic.Field((language.ENGLISH,), min_length=1)
    """Codes of the bot's languages. The flows are written in the first. Any but English needs the `languages` extra."""
    backend_texts: Annotated[tuple[Annotated[str, AfterValidator(syntax_checked)], ...], OneOrMore] = ()
    """Texts from your systems that customers read, to be translated. `{{ name }}` stands for a part that varies."""
    encoder: str | dict[LanguageCode, str] | None = None
    """The model that matches messages by meaning: a Hugging Face name, a folder or `none`, or one for each language."""
    region: str = pydantic.Field("US", pattern="^[A-Za-z]{2}$")
    """The country code to assume for phone numbers and addresses. It also sets how dates and times are written."""
    timezone: Annotated[str, AfterValidator(_check_timezone)] = "UTC"
    """The time zone that "today" and times of day refer to, as an IANA name such as America/Los_Angeles."""
    date_order: Literal["DMY", "MDY"] | None = None
    """How to read 01/02/2026. Without this, the bot asks again for a date that can be read both ways."""
    words: dict[Annotated[str, AfterValidator(declared("word list"))], Annotated[tuple[str, ...], OneOrMore]] = {}
    """Replaces built-in lists of `words.toml` and `facts.toml`, by name. The entry `...` keeps the built-in words."""
    examples: dict[Annotated[str, AfterValidator(declared("small talk"))], Annotated[tuple[str, ...], OneOrMore]] = {}
    """Replaces built-in examples of `talk.toml`, `forms.toml` and `outcomes.toml`. The entry `...` keeps them."""
    article_examples: dict[str, dict[str, Annotated[tuple[str, ...], OneOrMore]]] = {}
    """Questions that a help article answers, by its title and then by heading. `supportbot review` adds to these."""
    reviewed: dict[str, Annotated[tuple[str, ...], OneOrMore]] = {}
    """Real messages under `specialist.intent` or `off_topic`, which show the bot where it tends to be wrong."""
    phrases: dict[Annotated[str, AfterValidator(declared("phrase"))], Template] = {}
    """Rewords the bot's built-in sentences, each by its key in `phrases.toml`."""

    @property
    def identifying(self) -> tuple[str, ...]:
        """The fields that verifying a customer may ask for, and whose values it then fixes."""
        return tuple(dict.fromkeys([*(self.identity.details if self.identity else ()), "email", "code"]))

    def today(self, now: datetime) -> date:
        return self.local(now).date()

    def local(self, now: datetime) -> datetime:
        return now.astimezone(UTC if self.timezone == "UTC" else ZoneInfo(self.timezone))

    @field_validator("version")
    @classmethod
    def _is_supported_version(cls, version: int) -> int:
        if version != CONFIG_VERSION:
            raise ValueError(f"this supportbot reads version {CONFIG_VERSION}, not {version}; change it or upgrade")
        return version

    @field_validator("phrases")
    @classmethod
    def _phrases_use_known_values(cls, phrases: dict[str, str]) -> dict[str, str]:
        for key in phrases.keys() & language.phrases().keys():
            given = names_in(language.phrases()[key]) | {"company"}
            if strange := names_in(phrases[key]) - given:
                raise ValueError(f"in {key}: {unknown('value', min(strange), given)}")
        return phrases


class Triage(ConfigModel):
    description: str = "Works out what the customer wants."
    """Tells Claude what triage is for. Triage is the agent that has a conversation before any specialist does."""
    instructions: str = ""
    """Tells Claude how to act as triage."""
    model: str | None = None
    """The Claude model for triage. By default, `claude.triage_model`."""
    sees: Annotated[tuple[FieldName, ...], OneOrMore] = ()
    """The fields that triage may see."""
