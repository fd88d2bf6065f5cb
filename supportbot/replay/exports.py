"""Reads the exports of Zendesk, Intercom, Chatwoot and Slack, each known by its shape. Private notes are left out."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from supportbot.replay.messages import PastMessage, Role, body_as_text, parse_timestamp

Json = dict[str, Any]
_ROLES: dict[object, Role] = {
    **dict.fromkeys(["end-user", "user", "lead", "contact", "incoming", 0], "customer"),
    **dict.fromkeys(["agent", "admin", "bot", "team", "outgoing", 1], "other"),
}
_CONTAINER_KEYS = ("tickets", "results", "conversations", "payload", "data", "messages")
_SLACK_METADATA = ("users", "channels", "groups", "dms", "mpims", "integration_logs", "canvases", "file_conversations")


def is_slack_metadata(path: Path) -> bool:
    """A Slack export lists its people and channels beside their messages."""
    return (
        path.stem in _SLACK_METADATA
        and path.with_name("users.json").exists()
        and path.with_name("channels.json").exists()
    )


def read_export(document: Any, path: Path, line: int, outer: Json | None = None) -> list[PastMessage] | None:
    """Returns None for an unknown shape. `outer` has the enclosing objects' keys, which may say who the customer is."""
    outer = outer or {}
    if isinstance(document, list):
        found = [read_export(item, path, line, outer) if isinstance(item, dict) else None for item in document]
        return None if all(each is None for each in found) else [it for each in found for it in each or ()]
    if not isinstance(document, dict):
        return None
    if isinstance(document.get("comments"), list):
        return [*_zendesk(outer | document, path, line)]
    if "author_id" in document and "public" in document:
        return [*_zendesk(outer | {"comments": [document], "id": document.get("ticket_id")}, path, line)]
    if "conversation_parts" in document or (document.get("type") == "conversation" and "source" in document):
        return [*_intercom(document, line)]
    if document.get("message_type") in (0, 1, 2, 3, "incoming", "outgoing", "activity", "template"):
        return [*_chatwoot(document, outer, path, line)]
    if document.get("type") == "message" and "ts" in document:
        return [*_slack(document, path, line)]
    inner = next((document[key] for key in _CONTAINER_KEYS if isinstance(document.get(key), list | dict)), None)
    return read_export(inner, path, line, outer | document) if inner else None


def _zendesk(ticket: Json, path: Path, line: int) -> Iterator[PastMessage]:
    ticket = ticket | (ticket.get("ticket") or {})
    requester = ticket.get("requester_id") or (ticket.get("requester") or {}).get("id")
    roles = {user.get("id"): _ROLES.get(user.get("role")) for user in ticket.get("users") or ()}
    for comment in (each for each in ticket["comments"] if each.get("public", True)):
        author, rich = comment.get("author_id"), comment.get("html_body")
        role = roles.get(author) or (("customer" if author == requester else "other") if requester else None)
        text = body_as_text(
            rich or html.unescape(comment.get("plain_body") or comment.get("body") or ""), is_html=bool(rich)
        )
        conversation = str(ticket.get("id") or path.stem)
        yield PastMessage(conversation, str(author), text, line, parse_timestamp(comment.get("created_at")), role, True)


def _intercom(conversation: Json, line: int) -> Iterator[PastMessage]:
    parts = conversation.get("conversation_parts") or []
    first = {"created_at": conversation.get("created_at"), **(conversation.get("source") or {})}
    for part in [first, *(parts.get("conversation_parts") or [] if isinstance(parts, dict) else parts)]:
        if not str(part.get("part_type")).startswith("note"):
            author, text = part.get("author") or {}, body_as_text(part.get("body"), is_html=True)
            at, role = parse_timestamp(part.get("created_at")), _ROLES.get(author.get("type"))
            yield PastMessage(str(conversation.get("id")), str(author.get("id")), text, line, at, role, True)


def _chatwoot(message: Json, outer: Json, path: Path, line: int) -> Iterator[PastMessage]:
    if (role := _ROLES.get(message["message_type"])) and not message.get("private"):
        named = message.get("conversation_id") or (message.get("conversation") or {}).get("id") or outer.get("id")
        at, text = parse_timestamp(message.get("created_at")), body_as_text(message.get("content"))
        yield PastMessage(
            str(named or path.stem), role, text, line, at, role, True, str(path.parent) if named else None
        )


def _slack(message: Json, path: Path, line: int) -> Iterator[PastMessage]:
    """Each thread is a conversation, and may go on in another day's file."""
    if message.get("subtype") in (None, "thread_broadcast", "file_share", "bot_message"):
        text = re.sub(r"<[@!][^<>]*>", "", str(message.get("text") or ""))
        text = html.unescape(re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", text)).strip()
        role: Role | None = "other" if message.get("bot_id") else None
        thread, at = f"{path.parent.name}-{message.get('thread_ts') or message['ts']}", parse_timestamp(message["ts"])
        yield PastMessage(thread, str(message.get("user")), text, line, at, role, True, str(path.parent))
