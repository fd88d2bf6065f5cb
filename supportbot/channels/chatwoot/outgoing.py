"""What a turn leaves for Chatwoot, and sending it: replies, and for an escalation a note, a team and the status."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import JsonValue

from supportbot.actions.base import CallFailed, NoEffect
from supportbot.channels.chatwoot import api
from supportbot.channels.chatwoot.inboxes import InboxFormat, as_plain_text
from supportbot.config.channels import Chatwoot
from supportbot.config.flows import Flows
from supportbot.conversation import events as e
from supportbot.conversation.case import case_as_text
from supportbot.conversation.questions import Option
from supportbot.conversation.state import State, fingerprint
from supportbot.conversation.turn import turn_from
from supportbot.store import OutboxLetter, Store

ECHO_SECONDS = 3
_RETRIED_STATUSES = ("401", "403")  # A refused token can be corrected while the letter waits.


class ChatwootSender:
    def __init__(self, settings: Chatwoot, flows: Flows, store: Store) -> None:
        self._settings, self._flows, self._store = settings, flows, store

    def letters_for(self, state: State, events: Sequence[e.Event]) -> list[OutboxLetter]:
        is_ours = state.channel == api.NAME and not any(isinstance(event, e.Interrupted) for event in events)
        return [OutboxLetter(api.NAME, content) for content in self._contents(state, events)] if is_ours else []

    def _contents(self, state: State, events: Sequence[e.Event]) -> Iterator[dict[str, JsonValue]]:
        turn, act = turn_from(state.conversation, events), events[0] if isinstance(events[0], e.StaffActed) else None
        if act and act.channel and act.did != "hand_back":
            return  # Chatwoot reported this act, so there is nothing to tell it.
        mark = fingerprint(state.conversation, state.started.isoformat(), turn.number)
        routes = [it for it in turn.handoffs if it.kind != "delegation" and it.status == "accepted"]
        if routes and routes[0].sender == "human" and not (act and (act.channel or act.did == "close")):
            yield {"status": "pending"}
        if turn.replies:
            question = state.question("asked")
            yield {
                "text": "\n\n".join(reply.text for reply in turn.replies),
                "options": [option.model_dump() for option in turn.options],
                "authorises": question is not None and question.kind in ("action", "step"),
                "by_staff": bool(act and not act.channel and act.did != "hand_back"),
                "language": turn.language,
                "turn": turn.number,
                "mark": mark,
            }
        if routes and routes[-1].kind == "escalation":
            yield {"note": case_as_text(routes[-1]), "mark": f"{mark}n"}
            if team := self._settings.teams.get(routes[-1].sender, self._settings.team):
                yield {"team_id": team}
            yield {"status": "open"}
        elif act and act.did == "close":
            yield {"status": "resolved"}

    async def deliver(self, conversation: str, letter: OutboxLetter) -> None:
        content: dict[str, Any] = letter.content
        try:
            if "status" in content:
                await api.post(self._settings, conversation, "toggle_status", letter.content)
                await self._store.notes.put(
                    conversation, {"opened": time.time() if content["status"] == "open" else None}
                )
            elif "team_id" in content:
                await api.post(self._settings, conversation, "assignments", letter.content)
            elif "note" in content:
                await self._send(conversation, content["mark"], content["note"], {"private": True})
            elif content["by_staff"] or not await self._store.claimed_by(conversation):
                await self._reply(conversation, content)
        except CallFailed as failure:
            failure.is_lasting &= not failure.summary.endswith(_RETRIED_STATUSES)
            if not isinstance(failure, NoEffect):  # The message may have arrived, so its echo is given time to come.
                failure.retry_after = min(ECHO_SECONDS * letter.attempts, 60)
            raise CallFailed(failure.summary, is_lasting=failure.is_lasting, retry_after=failure.retry_after) from None

    async def _reply(self, conversation: str, content: dict[str, Any]) -> None:
        inbox, turn = InboxFormat.of(await self._store.notes.get(conversation, "inbox")), content["turn"]
        buttons = inbox.buttons([Option(**each) for each in content["options"]], turn, content["authorises"])
        text = content["text"]
        if content["authorises"] and inbox.is_forgeable:
            text += f"\n{self._flows.speaking(content.get('language')).phrase('type_the_answer')}"
        await self._store.notes.put(
            conversation,
            {f"button:{it.sends}": {"turn": turn, "text": it.text, "may_be_typed": it.may_be_typed} for it in buttons},
        )
        *parts, last = inbox.parts_of(text, has_buttons=bool(buttons))
        for number, part in enumerate(parts):
            await self._send(conversation, f"{content['mark']}{number}", part, {})
        items: list[JsonValue] = [{"title": it.title, "value": it.sends} for it in buttons]
        sent = await self._send(
            conversation, content["mark"], last, {"content_type": "input_select"} if items else {}, items
        )
        is_dated = isinstance(sent.get("id"), int) and isinstance(sent.get("created_at"), int | float)
        latest = {"turn": turn, "id": sent["id"] if is_dated else 0, "at": sent["created_at"] if is_dated else 0}
        await self._store.mark_delivered(conversation, turn, {"latest": latest})

    async def _send(
        self,
        conversation: str,
        mark: str,
        text: str,
        options: dict[str, JsonValue],
        items: list[JsonValue] | None = None,
    ) -> dict[str, Any]:
        """Chatwoot accepts duplicates, so a message is not sent again once a webhook has echoed its mark."""
        if echo := await self._store.notes.get(conversation, f"echo:{mark}"):
            return {"id": echo, "created_at": time.time()}
        attributes: dict[str, JsonValue] = {"supportbot": mark, **({"items": items} if items else {})}
        body = {"content": as_plain_text(text), "message_type": "outgoing", "content_attributes": attributes, **options}
        sent = await api.post(self._settings, conversation, "messages", body)
        await self._store.notes.put(conversation, {f"echo:{mark}": sent.get("id") or -1})
        return sent
