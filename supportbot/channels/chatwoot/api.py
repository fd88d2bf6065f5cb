"""Chatwoot's API, as far as an agent bot may use it."""

from functools import partial
from typing import Any

from pydantic import JsonValue

from supportbot.actions.backends import imported
from supportbot.actions.base import CallFailed, TemplateFiller, TimeLimit, in_own_thread
from supportbot.config.channels import Chatwoot
from supportbot.errors import Declined

NAME = "chatwoot"
CALL_SECONDS = 10


def conversation_id(account: int | str, number: int) -> str:
    """Chatwoot numbers the conversations of each account from 1."""
    return f"{NAME}-{account}-{number}"


async def post(
    settings: Chatwoot, conversation: str, what: str, body: JsonValue, statuses: dict[int, str] | None = None
) -> dict[str, Any]:
    fill, (_, account, number) = TemplateFiller(settings, {}, ""), conversation.split("-")
    url = f"{fill.url(settings.url).rstrip('/')}/api/v1/accounts/{account}/conversations/{number}/{what}"
    http, limit = await imported("http"), TimeLimit(CALL_SECONDS)
    headers = {"api_access_token": fill.text(settings.token)}
    answer = await limit.wait_for(
        in_own_thread(partial(http.request, "POST", url, headers, body, limit, statuses or {}))
    )
    return answer if isinstance(answer, dict) else {}


async def connection_problem(settings: Chatwoot) -> str | None:
    """Tests the token by changing a conversation that can't exist, since an agent bot may not read anything."""
    try:
        refused = "it refused the token. Use the agent bot's access token"
        answer = await post(
            settings, conversation_id(0, 0), "toggle_status", {"status": "open"}, {401: refused, 404: "done"}
        )
    except (CallFailed, Declined) as failure:
        return getattr(failure, "summary", str(failure))
    return None if "error" in answer else "the answer is not one of Chatwoot's API. Check the url"
