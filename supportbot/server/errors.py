"""Every error in one JSON shape, in words that quote neither the request nor the server's insides."""

import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from supportbot import MessageRefused, StoreError
from supportbot.formats.json_messages import MAX_JSON_BYTES, Failure, Problem

log = logging.getLogger(__name__)

ERRORS = {
    "bad_json": (400, "The body is not a JSON object in UTF-8."),
    "bad_text": (400, "The text is not valid Unicode."),
    "no_text": (400, "The message has no text."),
    "bad_id": (400, "An id can't be used."),
    "bad_input": (400, "A value can't be used."),
    "bad_key": (401, "Send the API key as 'Authorization: Bearer KEY'."),
    "bad_token": (401, "Send a chat token as 'Authorization: Bearer TOKEN'. The API key is for /conversations/."),
    "bad_signature": (401, "The webhook's signature is wrong, or too old."),
    "expired_token": (401, "The token has expired."),
    "closed": (403, "This route is closed, as the server was started without SUPPORTBOT_API_KEY."),
    "no_guests": (403, "This chat is for customers who are signed in."),
    "not_found": (404, "There is no such route. They are listed at /docs."),
    "bad_method": (405, "This route does not take that method."),
    "too_slow": (408, "The body did not arrive in time."),
    "wrong_customer": (409, "This conversation belongs to another customer."),
    "too_long": (413, f"The body is over {MAX_JSON_BYTES:,} bytes."),
    "unknown_customer": (422, "There is no customer with that id."),
    "too_many": (429, "Too many messages of this conversation are waiting."),
    "rate_limited": (429, "Too many requests. Wait for the seconds in Retry-After."),
    "too_many_streams": (429, "Too many streams are open."),
    "internal": (500, "The server failed. Send the message again with the same id."),
    "store_unavailable": (503, "The database can't be reached. Send the message again with the same id."),
}
"""Each code has an HTTP status, and a message for the refusals that bring none of their own."""


class Refusal(MessageRefused):
    def __init__(self, code: str, message: str | None = None, *, retry_after: int = 1) -> None:
        super().__init__(code, message or ERRORS[code][1])
        self.retry_after = retry_after


def error_schemas() -> dict[int | str, dict[str, Any]]:
    """Describes the errors for OpenAPI. Given a model instead, FastAPI would call a stream's errors a stream."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
    codes = {kind: [code for code, (status, _) in ERRORS.items() if str(status)[0] == kind] for kind in "45"}
    return {
        f"{kind}XX": {"content": content, "description": ", ".join(f"{ERRORS[code][0]} `{code}`" for code in group)}
        for kind, group in codes.items()
    }


def handle_errors(app: FastAPI) -> None:
    for kind in (MessageRefused, StoreError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JSONResponse:
    refusal = _refusal_for(error)
    status, _ = ERRORS.get(refusal.code, ERRORS["bad_input"])
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        headers["Retry-After"] = str(refusal.retry_after)
    return JSONResponse(Failure(error=Problem(code=refusal.code, message=str(refusal))).model_dump(), status, headers)


def _refusal_for(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case MessageRefused(code="unknown_customer"):  # The engine's message would quote the id.
            return Refusal(error.code)
        case MessageRefused():
            return Refusal(error.code, str(error))
        case StoreError():
            log.error("%s", error)
            return Refusal(error.code)
        case RequestValidationError():
            mistake = error.errors()[0]
            return Refusal("bad_input", f"'{mistake['loc'][-1]}': {mistake['msg']}.")
        case HTTPException():
            return Refusal({404: "not_found", 405: "bad_method"}.get(error.status_code, "bad_input"))
    return Refusal("internal")
