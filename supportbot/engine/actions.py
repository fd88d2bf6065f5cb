"""Carries out an action that the rules have allowed, and says honestly how it went."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Mapping
from decimal import Decimal
from importlib import import_module
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from supportbot.actions.base import CallFailed, NoEffect, within
from supportbot.actions.python import call_python
from supportbot.config.calls import Call
from supportbot.config.flows import Flows
from supportbot.config.specialist import Action
from supportbot.conversation.events import SECRET, ActionFinished, ActionStarted, Announced
from supportbot.conversation.handoff import Handoff
from supportbot.conversation.state import fingerprint
from supportbot.errors import Declined
from supportbot.patterns import matches
from supportbot.understanding.redaction import redact

MAX_RESULT_CHARACTERS = 500_000
MAX_ERROR_CHARACTERS = 300
SHORTEST_CREDENTIAL = 8
FIRST_PAUSE_SECONDS = 0.1

log = logging.getLogger(__name__)


async def call(
    flows: Flows, how: Call, arguments: Mapping[str, Any], key: str = "", *, read_only: bool = False
) -> dict[str, JsonValue]:
    # A client library is imported before the clock starts, and not on the event loop.
    if how.http:
        http = await asyncio.to_thread(import_module, "supportbot.actions.http")
        work = http.call_http(how.http, arguments, key, read_only=read_only)
    elif how.mcp:
        mcp = await asyncio.to_thread(import_module, "supportbot.actions.mcp")
        work = mcp.call_mcp(how.mcp, flows.folder, arguments, key)
    else:
        work = call_python(flows.function(how.python or ""), arguments, key)
    returned = await within(how.timeout or flows.settings.limits.action_seconds, work)
    encoded = json.dumps({} if returned is None else returned, default=_jsonable, ensure_ascii=False)
    if len(encoded) > MAX_RESULT_CHARACTERS:
        raise ValueError(f"the result is over {MAX_RESULT_CHARACTERS:,} characters")
    result = json.loads(_storable(encoded), parse_constant=str)
    return result if isinstance(result, dict) else {"value": result}


async def perform(
    flows: Flows,
    action: Action,
    started: ActionStarted,
    customer_id: str | None,
    secrets: Mapping[str, JsonValue],
    *,
    in_doubt: bool = False,
) -> ActionFinished:
    """`in_doubt` says that an earlier run may have taken effect, which no later failure can rule out."""
    values = started.inputs | dict(secrets)
    arguments = {parameter: values.get(field) for parameter, field in action.parameters.items()}
    arguments |= {"customer_id": customer_id} if action.requires else {}
    secrets = {**secrets, **credentials(action)}
    finished = ActionFinished(name=started.name, inputs=started.inputs, status="failed")
    error = ""
    for attempt in range(flows.settings.limits.tries if action.safe_to_retry else 1):
        await _pause_before(attempt)
        try:
            result = await call(flows, action, arguments, started.key, read_only=action.read_only)
        except Declined as declined:
            reason = mask(str(declined), flows, secrets) or flows.phrase("action_declined")
            if not in_doubt:
                return finished.model_copy(update={"declined": reason})
            error = f"a retry was declined: {reason}"
            break
        except Exception as failure:
            error = describe(failure, flows, secrets)
            in_doubt |= started.writes and not isinstance(failure, NoEffect)
            log.warning("The action %s broke off: %s", started.name, error)
        else:
            return finished.model_copy(update={"status": "done", "result": _masked(result, flows, secrets, started)})
    return finished.model_copy(update={"status": "unknown" if in_doubt else "failed", "error": error})


async def announce(flows: Flows, conversation: str, escalation: Handoff) -> Announced:
    """The customer's reply waits for this, so all of its tries share one time limit."""
    how, limits = flows.settings.on_escalation, flows.settings.limits
    assert how
    arguments = {"conversation": conversation, "handoff": escalation.model_dump(mode="json")}
    key = fingerprint(conversation, escalation.id, escalation.at.isoformat())
    deadline, error = time.monotonic() + (how.timeout or limits.action_seconds), ""
    for attempt in range(limits.tries):
        await _pause_before(attempt)
        if attempt and time.monotonic() >= deadline:
            break
        try:
            await call(flows, how.model_copy(update={"timeout": deadline - time.monotonic()}), arguments, key)
            return Announced()
        except Exception as failure:
            error = describe(failure, flows, credentials(how))
    log.warning("An escalation waits at the desk, but on_escalation broke off: %s", error)
    return Announced(error=error)


async def _pause_before(attempt: int) -> None:
    if attempt:
        await asyncio.sleep(FIRST_PAUSE_SECONDS * 2 ** (attempt - 1))


def credentials(how: Call) -> dict[str, JsonValue]:
    """The values that a request takes from the environment, since a server may echo them."""
    request = how.http or how.mcp
    values = {name: os.environ.get(name, "").strip() for name in request.variables} if request else {}
    return {
        f"${name}": value for name, value in values.items() if len(value) >= SHORTEST_CREDENTIAL and "://" not in value
    }


def describe(failure: Exception, flows: Flows, secrets: Mapping[str, JsonValue]) -> str:
    text = str(failure) if isinstance(failure, CallFailed) else f"{type(failure).__name__}: {failure}"
    return mask(text, flows, secrets)[:MAX_ERROR_CHARACTERS]


def mask(text: str, flows: Flows, secrets: Mapping[str, JsonValue]) -> str:
    for secret in secrets.values():
        text = text.replace(str(secret), SECRET)
    return redact(_storable(text), flows.words, fields=flows.fields)


def _masked(value: Any, flows: Flows, secrets: Mapping[str, JsonValue], started: ActionStarted) -> Any:
    """A backend may echo a secret or return a card number. The company's own ids are left whole."""
    if isinstance(value, dict):
        return {k: SECRET if k in flows.secrets else _masked(v, flows, secrets, started) for k, v in value.items()}
    if isinstance(value, list):
        return [_masked(item, flows, secrets, started) for item in value]
    if not isinstance(value, str) or value in started.inputs.values():
        return value
    masked = mask(value, flows, secrets)
    patterns = (field.pattern for field in flows.fields.values() if field.pattern and not field.secret)
    is_id = masked != value and SECRET not in masked and any(m[0] == value for p in patterns for m in matches(p, value))
    return value if is_id else masked


def _storable(text: str) -> str:
    """Half a surrogate pair can't be written as UTF-8."""
    return text.encode(errors="replace").decode()


def _jsonable(value: object) -> Any:
    return float(value) if isinstance(value, Decimal) else to_jsonable_python(value, fallback=str)
