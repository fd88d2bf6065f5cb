"""Verification: the engine makes and checks the code, and the company only finds customers and delivers mail."""

import asyncio
import base64
import hashlib
import hmac
import logging
import secrets
from datetime import timedelta

from pydantic import JsonValue

from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import events as e
from supportbot.conversation.handoff import Fact, Source
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State, fingerprint
from supportbot.engine.actions import call, credentials, describe, mask
from supportbot.errors import Declined
from supportbot.store import Store

log = logging.getLogger(__name__)
Customer = dict[str, JsonValue]


class Verifier:
    def __init__(self, flows: Flows, store: Store) -> None:
        self._flows, self._store, self._identity = flows, store, flows.settings.identity

    async def find(self, **by: str) -> Customer | None:
        """The company's record of a customer, or None for a stranger. Refuses if the company can't say."""
        if not self._identity:
            return {**by}
        try:
            # A request's template names both, and has to be able to leave one out.
            arguments = {EMAIL: None, "customer_id": None, **by} if self._identity.find.http else by
            record = await call(self._flows, self._identity.find, arguments, read_only=True)
        except Declined:
            return None
        except Exception as failure:
            log.warning(
                "Finding a customer broke off: %s", describe(failure, self._flows, credentials(self._identity.find))
            )
            raise Refused("the customer records can't be reached") from None
        record = {**by, **record} if record else {}
        if record and record.get("customer_id") in (None, ""):
            log.warning("identity.find answered without a customer_id, so this counts as a stranger.")
            return None
        return record or None

    async def sign_in(self, customer_id: str) -> list[e.Event]:
        """The host application vouches for this customer, so they count as verified even if no record loads."""
        try:
            record = await self.find(customer_id=customer_id) or {}
        except Refused:
            record = {}
        return signed_in(customer_id, record, self._flows)

    async def send_code(self, state: State) -> list[e.Event]:
        """Does all the same for a stranger's address but send the mail, so that nobody can probe for accounts."""
        email = state.known[EMAIL]
        assert self._identity and email
        address = str(email.value)
        record = await self.find(email=address)
        if not await self._store.spend(_account(address, record), "mail", self._identity.mails_per_hour, state.now):
            raise Refused("too many codes were sent for this account in the last hour")
        code = f"{secrets.randbelow(10**6):06}"
        if record:
            try:
                await call(self._flows, self._identity.send_code, {EMAIL: address, CODE: code})
            except Exception as failure:
                log.warning(
                    "Sending a code broke off: %s",
                    describe(failure, self._flows, {CODE: code, **credentials(self._identity.send_code)}),
                )
        salt = secrets.token_urlsafe(12)
        digest = f"{salt}:{await _digest(code if record else secrets.token_hex(), salt)}"
        return [code_sent(digest, state, self._flows)]

    async def check_code(self, code: str, state: State) -> list[e.Event]:
        challenge = state.challenge
        assert self._identity
        if not challenge or challenge.expires < state.now:
            raise Refused("no code is waiting to be checked")
        record = await self.find(email=challenge.email)
        account = _account(challenge.email, record)
        # The try is counted first, so that parallel conversations can't each have a free guess.
        if not await self._store.spend(account, "try", self._identity.tries_per_hour, state.now):
            raise Refused("too many wrong codes were tried for this account in the last hour")
        salt, _, digest = challenge.digest.partition(":")
        is_right = hmac.compare_digest(await _digest(code, salt), digest)
        if not is_right or not record or state.customer_id not in (None, str(record["customer_id"])):
            return [e.CodeRejected()]
        await self._store.refund(account)
        return verified(record, state, self._flows)


def signed_in(customer_id: str, record: Customer, flows: Flows) -> list[e.Event]:
    return [e.CustomerVerified(customer_id=customer_id, by="host", expires=None), *_facts(record, "host", flows)]


def code_sent(digest: str, state: State, flows: Flows) -> e.CodeSent:
    identity, email = flows.settings.identity, state.known[EMAIL]
    assert identity and email
    return e.CodeSent(
        email=str(email.value), digest=digest, expires=state.now + timedelta(minutes=identity.code_minutes)
    )


def verified(record: Customer, state: State, flows: Flows) -> list[e.Event]:
    assert flows.settings.identity
    expires = state.now + timedelta(minutes=flows.settings.identity.verified_minutes)
    new = {name: value for name, value in record.items() if not state.known.get(name)}
    return [
        e.CustomerVerified(customer_id=str(record["customer_id"]), by="code", expires=expires),
        *_facts(new, "action", flows),
    ]


def _facts(record: Customer, source: Source, flows: Flows) -> list[e.Event]:
    events: list[e.Event] = []
    for name, value in record.items():
        if (field := flows.fields.get(name)) and not field.secret and value not in (None, ""):
            if isinstance(value, str):
                value = field.kind.from_record(value, lambda text: mask(text, flows, {}))
            events.append(
                e.FactLearned(field=name, fact=Fact(value=value, source=source), per_task=field.per == "task")
            )
    return events


def account_of(customer_id_or_address: JsonValue) -> str:
    return fingerprint(str(customer_id_or_address))


def _account(address: str, record: Customer | None) -> str:
    return account_of(record["customer_id"] if record else address)


async def _digest(code: str, salt: str) -> str:
    # There are only a million codes, so the hash has to be slow for a stolen copy to outlast the code.
    digest = await asyncio.to_thread(hashlib.scrypt, code.encode(), salt=salt.encode(), n=2**13, r=8, p=1, dklen=24)
    return base64.b64encode(digest).decode()
