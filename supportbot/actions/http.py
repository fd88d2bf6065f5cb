"""An action that is one HTTP request."""

import json
import logging
import ssl
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2

from supportbot.actions.base import CallFailed, Filler, NoEffect
from supportbot.config.calls import Http
from supportbot.errors import Declined

MAX_RESPONSE_BYTES = 1_000_000
_MAY_HAVE_ACTED = (408, 409)  # a time-out, or the same key still at work

# The library logs every URL, and ours can hold a secret or a customer's details.
_is_ours = ContextVar("is_ours", default=False)
logging.getLogger("httpx2").addFilter(lambda record: not _is_ours.get())


def client_for(headers: Mapping[str, str]) -> httpx2.AsyncClient:
    """It follows no redirect, which would take the headers elsewhere, and leaves the time limit to the caller."""
    _is_ours.set(True)
    return httpx2.AsyncClient(headers=dict(headers), verify=_certificates(), timeout=None)


async def call_http(http: Http, arguments: Mapping[str, Any], key: str, *, read_only: bool) -> object:
    fill = Filler(http, arguments, key)
    method = http.method or ("GET" if read_only and http.body is None else "POST")
    headers = ({"Idempotency-Key": key} if key and not read_only else {}) | fill.headers(http.headers)
    try:
        async with (
            client_for(headers) as client,
            client.stream(method, fill.url(http.url), json=fill.json(http.body)) as response,
        ):
            _check_status(response.status_code, http, read_only)
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise ValueError(f"the response is over {MAX_RESPONSE_BYTES:,} bytes")
    except (httpx2.ConnectError, httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeEncodeError) as error:
        raise NoEffect(f"the request could not be sent ({type(error).__name__})") from None
    try:
        return json.loads(body) if body else {}
    except ValueError:
        return {"text": body.decode(errors="replace")}


def _check_status(status: int, http: Http, read_only: bool) -> None:
    if 200 <= status < 300:
        usual = "done"
    elif status == 404 and read_only:
        usual = ""
    else:
        usual = "failed" if 400 <= status < 500 and status not in _MAY_HAVE_ACTED else "unknown"
    match http.statuses.get(status, usual):
        case "done":
            return
        case "failed":
            raise NoEffect(f"the server answered {status}")
        case "unknown":
            raise CallFailed(f"the server answered {status}")
        case reason:
            raise Declined(reason)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
