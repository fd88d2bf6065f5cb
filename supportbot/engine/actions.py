"""Carries out an action that the rules have allowed, and reports it as done, failed or of unknown outcome."""

import logging
import os
import time
from collections.abc import Mapping
from typing import Any

from pydantic import JsonValue

from supportbot.actions.backends import Backends
from supportbot.actions.base import CallFailed, NoEffect
from supportbot.config.calls import Call
from supportbot.config.flows import Flows
from supportbot.conversation.events import SECRET, ActionFinished, ActionStarted
from supportbot.engine.long_text import off_the_loop
from supportbot.errors import Declined
from supportbot.formats.patterns import matches
from supportbot.system.retrying import retried
from supportbot.understanding.redaction import redact

MAX_ERROR_CHARACTERS = 300
SHORTEST_CREDENTIAL = 8

log = logging.getLogger(__name__)


async def perform(
    backends: Backends,
    flows: Flows,
    started: ActionStarted,
    customer_id: str | None,
    secrets: Mapping[str, JsonValue],
    *,
    in_doubt: bool = False,
) -> ActionFinished:
    """`in_doubt` says that an earlier run may have taken effect, which no later failure can rule out."""
    action, limits = flows.specialists[started.agent].actions[started.name], flows.settings.limits
    values = started.inputs | dict(secrets)
    arguments = {parameter: values.get(field) for parameter, field in action.parameters.items()}
    arguments |= {"customer_id": customer_id} if action.requires else {}
    secrets = {**secrets, **credentials(action)}
    finished = ActionFinished(name=started.name, inputs=started.inputs, status="failed")

    async def once() -> dict[str, JsonValue]:
        nonlocal in_doubt
        try:
            return await backends.call(flows, action, arguments, started.key, read_only=action.read_only)
        except Declined:
            raise
        except Exception as error:
            in_doubt |= started.writes and not isinstance(error, NoEffect)
            log.warning("The action %s broke off: %s", started.name, failure := masked_failure(error, flows, secrets))
            raise failure from None

    tries = limits.tries if action.safe_to_retry else 1
    try:
        result = await retried(once, tries, time.monotonic() + tries * (action.timeout or limits.action_seconds) + 1)
    except Declined as declined:
        reason = mask(str(declined), flows, secrets) or flows.phrase("action_declined")
        if not in_doubt:
            return finished.model_copy(update={"declined": reason})
        return finished.model_copy(update={"status": "unknown", "error": f"a retry was declined: {reason}"})
    except CallFailed as failure:
        return finished.model_copy(update={"status": "unknown" if in_doubt else "failed", "error": str(failure)})
    masked = await off_the_loop(len(str(result)) // 10, lambda: _masked(result, flows, secrets, started))
    return finished.model_copy(update={"status": "done", "result": masked})


def credentials(how: Call) -> dict[str, JsonValue]:
    """The values that a request takes from the environment. They are masked, since a server may echo them."""
    request = how.http or how.mcp
    values = {name: os.environ.get(name, "").strip() for name in request.variables} if request else {}
    return {
        f"${name}": value for name, value in values.items() if len(value) >= SHORTEST_CREDENTIAL and "://" not in value
    }


def masked_failure(error: Exception, flows: Flows, secrets: Mapping[str, JsonValue]) -> CallFailed:
    """Turns any failure of a call into one whose message is masked and short enough to store."""
    failure = error if isinstance(error, CallFailed) else CallFailed(type(error).__name__, str(error))
    failure.args = (mask(str(failure), flows, secrets)[:MAX_ERROR_CHARACTERS],)
    return failure


def mask(text: str, flows: Flows, secrets: Mapping[str, JsonValue]) -> str:
    for secret in secrets.values():
        text = text.replace(str(secret), SECRET)
    return redact(text.encode(errors="replace").decode(), flows.vocabularies, fields=flows.fields)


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
