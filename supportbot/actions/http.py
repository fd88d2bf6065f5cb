"""An action that is one HTTP request."""

import json
import logging
import ssl
import time
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2
from pydantic import JsonValue

from supportbot.actions.base import MAX_RESULT_BYTES, CallFailed, NoEffect, TemplateFiller, TimeLimit
from supportbot.config.calls import Http
from supportbot.errors import Declined
from supportbot.system.retrying import seconds_in

_MAY_HAVE_ACTED = (408, 409)  # A time-out, or a request with the same key that is still at work.
_WORTH_RETRYING = (*_MAY_HAVE_ACTED, 425, 429)

# The library logs every URL, and ours can hold a secret or a customer's details.
_is_own_request = ContextVar("is_ours", default=False)
logging.getLogger("httpx2").addFilter(lambda record: not _is_own_request.get())


def client_settings(headers: Mapping[str, str], seconds: float) -> dict[str, Any]:
    """Settings for a client that follows no redirect, which would leak the headers. Also mutes the library's log."""
    _is_own_request.set(True)
    return {"headers": dict(headers), "verify": _certificates(), "timeout": seconds}


def call_http(http: Http, arguments: Mapping[str, Any], key: str, limit: TimeLimit, *, read_only: bool) -> object:
    fill = TemplateFiller(http, arguments, key)
    method = http.method or ("GET" if read_only and http.body is None else "POST")
    headers = ({"Idempotency-Key": key} if key and not read_only else {}) | fill.headers(http.headers)
    statuses = ({404: ""} if read_only else {}) | http.statuses
    return request(method, fill.url(http.url), headers, fill.json(http.body), limit, statuses)


def request(
    method: str, url: str, headers: Mapping[str, str], body: JsonValue, limit: TimeLimit, statuses: Mapping[int, str]
) -> object:
    """Sends a request and returns its JSON. This blocks, so it needs a thread of its own."""

    def trace(step: str, details: object) -> None:
        if step.endswith("send_request_headers.started"):
            limit.before_sending()

    try:
        with (
            httpx2.Client(**client_settings(headers, limit.seconds)) as client,
            client.stream(method, url, json=body, extensions={"trace": trace}) as response,
        ):
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_RESULT_BYTES or time.monotonic() > limit.deadline:
                    break
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeEncodeError) as error:
        if limit.was_sent() and not isinstance(error, httpx2.LocalProtocolError | httpx2.ProxyError):
            raise CallFailed(f"the answer broke off ({type(error).__name__})") from None
        raise NoEffect(f"the request could not be sent ({type(error).__name__})") from None
    text = content.decode(response.encoding or "utf-8", errors="replace")
    _check_status(response, text, statuses)
    if len(content) > MAX_RESULT_BYTES:
        raise CallFailed(f"the response is over {MAX_RESULT_BYTES:,} bytes", is_lasting=True)
    if time.monotonic() > limit.deadline:
        raise CallFailed(f"no answer within {limit.seconds:g} s")
    try:
        return json.loads(text.removeprefix("\ufeff") if response.charset_encoding else content) if content else {}
    except ValueError:
        return {"text": text}


def _check_status(response: httpx2.Response, text: str, statuses: Mapping[int, str]) -> None:
    status = response.status_code
    is_refusal = response.is_client_error and status not in _MAY_HAVE_ACTED
    outcome = statuses.get(status, "done" if response.is_success else "failed" if is_refusal else "unknown")
    if outcome in ("failed", "unknown"):
        raise (NoEffect if outcome == "failed" else CallFailed)(
            f"the server answered {status}",
            " ".join(text[:2_000].split()),
            is_lasting=not (response.is_server_error or status in _WORTH_RETRYING),
            retry_after=seconds_in(response.headers.get("retry-after")),
        )
    if outcome != "done":
        raise Declined(outcome)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
