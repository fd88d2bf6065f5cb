"""A browser's token opens one conversation, whose id is a hash and so can't be chosen. Nothing is stored.

A guest's token is random, and is what the id is made from. A signed-in customer's is a grant signed with the API key.
"""

import hashlib
import hmac
import json
import re
import secrets
from datetime import UTC, datetime

from itsdangerous import Signer, base64_decode, base64_encode

from supportbot.formats.json_messages import Json
from supportbot.server.errors import Refusal

PREFIX = "web-"
_GUEST = re.compile(r"guest-[0-9a-f]{64}")  # The prefix keeps an API key from being taken for a guest's token.


class Grant(Json):
    """What a token allows: one conversation and, for a signed-in customer, who they are and until when."""

    conversation: str
    customer: str | None = None
    expires: datetime | None = None

    @property
    def seconds_left(self) -> float | None:
        return (self.expires - datetime.now(UTC)).total_seconds() if self.expires else None


def guest_token() -> str:
    return f"guest-{secrets.token_hex(32)}"


def customer_grant(customer: str, session: str | None, expires: datetime) -> Grant:
    """The customer is part of the hash, so two customers with the same `session` get different conversations."""
    conversation = _conversation_id("customer", customer, session or secrets.token_hex(32))
    return Grant(conversation=conversation, customer=customer, expires=expires)


def signed_token(grant: Grant, api_key: str) -> str:
    return _signer(api_key).sign(base64_encode(grant.model_dump_json())).decode()


def grant_of(token: str, api_key: str) -> Grant:
    if _GUEST.fullmatch(token):
        return Grant(conversation=_conversation_id("guest", token))
    if not (api_key and (_signer(api_key).validate(token) or _has_legacy_signature(token, api_key))):
        raise Refusal("bad_token")
    grant = Grant.model_validate_json(base64_decode(token.partition(".")[0]))
    if (grant.seconds_left or 0) <= 0:
        raise Refusal("expired_token")
    return grant


def _conversation_id(*parts: str) -> str:
    return PREFIX + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _signer(api_key: str) -> Signer:
    return Signer(api_key, salt="chat token", digest_method=hashlib.sha256)


def _has_legacy_signature(token: str, api_key: str) -> bool:
    """Tokens that the first release issued end in a hexadecimal HMAC, and are still accepted."""
    payload, _, signature = token.partition(".")
    expected = hmac.new(api_key.encode(), f"chat token {payload}".encode(), "sha256").hexdigest()
    return hmac.compare_digest(signature.encode(), expected.encode())
