"""Chatwoot's webhooks: their signature, and as much of their shape as the bot uses."""

import hmac
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, JsonValue, ValidationError, model_validator

from supportbot.errors import MessageRefused
from supportbot.formats.json_messages import Json

MAX_SIGNATURE_AGE_SECONDS = 300
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Payload(Json):
    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Party(Payload):
    """An account, a contact, a staff member or a bot."""

    id: Id | None = None
    type: str = "contact"
    name: str = ""
    identifier: str = ""
    blocked: bool = False


class ConversationMeta(Payload):
    sender: Party = Party()
    assignee: Party | None = None
    assignee_type: str = "User"
    hmac_verified: bool = False


class MailText(Payload):
    quoted: str = ""
    """Despite its name, this is the mail without the history that it quotes."""


class MailPayload(Payload):
    subject: str = ""
    in_reply_to: JsonValue = None
    auto_reply: bool = False
    text_content: MailText = MailText()
    html_content: MailText = MailText()


class ContentAttributes(Payload):
    email: MailPayload | None = None
    submitted_values: list[dict[str, JsonValue]] = []
    supportbot: str = ""
    """The bot puts this mark on each message that it sends, to recognise the message's echo."""


class EarlierMessage(Payload):
    account_id: Id | None = None


class VisitAttributes(Payload):
    browser_language: str = ""
    conversation_language: str = ""


class ConversationPayload(Payload):
    additional_attributes: VisitAttributes = VisitAttributes()
    id: Id = 0
    status: str = ""
    channel: str = ""
    meta: ConversationMeta = ConversationMeta()
    account_id: Id | None = None
    messages: list[EarlierMessage] = []

    @property
    def assignee(self) -> str | None:
        person = self.meta.assignee if self.meta.assignee_type == "User" and self.status != "pending" else None
        return (person.name or "Chatwoot") if person else None


class Webhook(ConversationPayload):
    """A message's event holds its conversation. A conversation's event has that conversation's fields itself."""

    event: str
    account: Party = Party()
    conversation: ConversationPayload | None = None
    content: str = ""
    content_attributes: ContentAttributes = ContentAttributes()
    message_type: str = ""
    private: bool = False
    sender: Party = Party()
    attachments: list[JsonValue] = []
    created_at: datetime | None = None

    @property
    def about(self) -> ConversationPayload:
        return self.conversation or self

    @property
    def account_number(self) -> int | None:
        named = [self.account.id, self.about.account_id, *(message.account_id for message in self.about.messages)]
        return next(filter(None, named), None)


def verified_webhook(headers: Mapping[str, str], body: bytes, secret: str) -> tuple[Webhook, str]:
    """Checks the signature and its age, and returns the event with the signature."""
    given = {name.lower(): value for name, value in headers.items()}
    stamp, signature = given.get("x-chatwoot-timestamp", ""), given.get("x-chatwoot-signature", "")
    expected = "sha256=" + hmac.new(secret.encode(), f"{stamp}.".encode() + body, "sha256").hexdigest()
    if not (secret and hmac.compare_digest(signature.encode(), expected.encode())):
        raise MessageRefused("bad_signature", "The signature is missing or wrong. Check the agent bot's secret.")
    if not (stamp.isdecimal() and abs(time.time() - int(stamp)) <= MAX_SIGNATURE_AGE_SECONDS):
        raise MessageRefused("bad_signature", "The signature is over five minutes old. Check both machines' clocks.")
    try:
        return Webhook.model_validate_json(body), signature
    except ValidationError:
        raise MessageRefused("bad_json", "That is not an event of Chatwoot's.") from None
