"""Turns Chatwoot's events into customers' messages and staff members' acts."""

from collections.abc import Mapping
from dataclasses import replace

from supportbot.actions.base import TemplateFiller
from supportbot.channels.chatwoot.api import NAME, conversation_id
from supportbot.channels.chatwoot.payloads import Webhook, verified_webhook
from supportbot.config.base import HUMAN
from supportbot.config.channels import Chatwoot
from supportbot.conversation.events import ATTACHMENT, StaffAct, StaffActed
from supportbot.engine.outbox import Outbox
from supportbot.engine.runner import TurnRunner
from supportbot.store import InboxMessage, Store
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS
from supportbot.understanding.redaction import genuine_card_numbers

_UNNAMED_STAFF = "Chatwoot"
_STATUS_EVENTS = ("conversation_status_changed", "conversation_opened", "conversation_resolved")
_CLOCK_SKEW_SECONDS = 60


class ChatwootReceiver:
    def __init__(self, settings: Chatwoot, store: Store, runner: TurnRunner, outbox: Outbox) -> None:
        self._settings, self._store, self._runner, self._outbox = settings, store, runner, outbox

    async def receive(self, headers: Mapping[str, str], body: bytes) -> None:
        settings = self._settings
        secret = "" if settings.unset_variables else TemplateFiller(settings, {}, "").text(settings.secret)
        event, signature = verified_webhook(headers, body, secret)
        if event.private or not (conversation := await self._conversation_of(event)):
            return
        match event.event, event.message_type, event.sender.type:
            case "message_created", "incoming", _:
                await self._customer_wrote(conversation, event)
            case "message_created", "outgoing", "user":
                await self._post_act(
                    conversation, f"m{event.id}", event.sender.name, "reply", event.content or ATTACHMENT
                )
            case "message_created", "outgoing", _ if mark := event.content_attributes.supportbot:
                await self._store.notes.put(conversation, {f"echo:{mark}": event.id})
            case "message_updated", "outgoing", _ if event.content_attributes.submitted_values:
                value = str(event.content_attributes.submitted_values[0].get("value"))
                if press := await self._as_press(
                    conversation, InboxMessage(f"press{event.id}", value, None, 0, channel=NAME)
                ):
                    await self._runner.post(conversation, press, press.answers_turn, 0)
            case name, _, _ if name in _STATUS_EVENTS or (name == "conversation_updated" and event.assignee):
                if (await self._store.pending(conversation))[1] or (await self._store.state(conversation)).turns:
                    await self._apply_status(conversation, event, signature[-32:])

    async def _conversation_of(self, event: Webhook) -> str | None:
        """Older versions of Chatwoot name no account in a conversation's own events, so the store is searched."""
        if account := event.account_number:
            return conversation_id(account, event.about.id)
        known = await self._store.directory.ids_like(conversation_id("%", event.about.id))
        return known[0] if len(known) == 1 else None

    async def _customer_wrote(self, conversation: str, event: Webhook) -> None:
        mail, about, notes = event.content_attributes.email, event.about, self._store.notes
        if event.sender.blocked or (mail and mail.auto_reply) or not (text := _text_of(event)):
            return
        written = event.created_at.timestamp() if event.created_at else 0
        # An event that Chatwoot could not deliver is lost, so each message's own copy of the status counts too.
        opened = await notes.get(conversation, "opened")
        if about.status in ("open", "snoozed") or (opened and written > opened + _CLOCK_SKEW_SECONDS):
            await self._apply_status(conversation, event, f"s{event.id}")

        is_trusted = self._settings.trust_identifier and about.meta.hmac_verified
        customer = (event.sender.identifier or None) if is_trusted else None
        language = about.additional_attributes.conversation_language or about.additional_attributes.browser_language
        message = InboxMessage(
            f"m{event.id}", text, customer, 0, channel=NAME, place=event.id, language=language or None
        )
        await self._outbox.wait_for_delivery(conversation, 0.25)  # Chatwoot may not have confirmed our last reply yet.
        # A webhook can be late. Chatwoot's ids and times show whether the message is older than our latest reply.
        latest = await notes.get(conversation, "latest")
        is_early = latest and event.id < latest["id"] and written < latest["at"] + 1
        message = await self._as_press(conversation, message) or message
        seen = message.answers_turn or (latest["turn"] - 1 if is_early else None)
        await self._runner.post(conversation, message, seen, self._settings.burst_seconds if message.place else 0)
        if not latest:
            await notes.put(conversation, {"inbox": about.channel})

    async def _as_press(self, conversation: str, message: InboxMessage) -> InboxMessage | None:
        """Returns the message as the press of a button, or None if its text is not what one of our buttons sends."""
        button = await self._store.notes.get(conversation, f"button:{message.text[:100]}")
        if not button or (button["may_be_typed"] and button["turn"] != (await self._store.state(conversation)).turns):
            return None
        return replace(message, text=button["text"], place=None, answers_turn=button["turn"])

    async def _apply_status(self, conversation: str, event: Webhook, id: str) -> None:
        about = event.about
        if about.status in ("pending", "resolved"):
            await self._post_act(
                conversation, id, _UNNAMED_STAFF, "hand_back" if about.status == "pending" else "close"
            )
            await self._store.notes.put(conversation, {"opened": None})
            return
        state, pending = await self._store.pending(conversation)
        is_ours = state.owner != HUMAN or any(it.act and it.act.did in ("close", "hand_back") for it in pending)
        if is_ours or (about.assignee and not state.staff):  # Otherwise this only echoes our own escalation.
            await self._post_act(conversation, id, about.assignee or _UNNAMED_STAFF, "claim")

    async def _post_act(self, conversation: str, id: str, staff: str, did: StaffAct, text: str = "") -> None:
        parts, text = self._runner.parts, text[:MAX_MESSAGE_CHARACTERS]
        for card in genuine_card_numbers(
            text, parts.flows.words
        ):  # The customer has the text already, but we store no card.
            text = text.replace(card, f"[card ending {card[-4:]}]")
        act = StaffActed(
            id=id, at=parts.clock(), staff=staff or _UNNAMED_STAFF, did=did, text=text or None, channel=NAME
        )
        await self._runner.post(conversation, InboxMessage(id, "", None, 0, act=act, channel=NAME), None, 0)


def _text_of(event: Webhook) -> str:
    text = event.content.strip()
    if mail := event.content_attributes.email:
        text = (mail.text_content.quoted or mail.html_content.quoted or text).strip()
        text = text if mail.in_reply_to else text or mail.subject.strip()
    return text[:MAX_MESSAGE_CHARACTERS] or (ATTACHMENT if event.attachments else "")
