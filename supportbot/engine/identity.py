"""Verification: the engine makes and checks the code, and the company only finds customers and delivers mail."""

import asyncio
import base64
import hashlib
import hmac
import logging
import secrets
from datetime import timedelta
from typing import Literal

from pydantic import JsonValue

from supportbot.actions.backends import Backends
from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import events as e
from supportbot.conversation.handoff import Fact, Source
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State, fingerprint
from supportbot.engine.actions import credentials, mask, masked_failure
from supportbot.errors import Declined
from supportbot.language.lexicon import plain
from supportbot.store import Store

log = logging.getLogger(__name__)
Customer = dict[str, JsonValue]


class Verifier:
    def __init__(self, flows: Flows, store: Store, backends: Backends) -> None:
        self._flows, self._store, self._backends, self._identity = flows, store, backends, flows.settings.identity

    async def find(self, **by: JsonValue) -> Customer | None:
        """The company's record of a customer, or None for a stranger. Refuses if the company can't say."""
        if not self._identity:
            return {**by}
        try:
            # An HTTP template names every detail, so those that were not given are passed as None.
            blanks = dict.fromkeys([*self._identity.details, "customer_id"]) if self._identity.find.http else {}
            fields = self._flows.fields
            arguments = blanks | by | {name: fields[name].kind.for_lookup(by[name]) for name in by.keys() & fields}
            record = await self._backends.call(self._flows, self._identity.find, arguments, read_only=True)
        except Declined:
            return None
        except Exception as failure:
            log.warning(
                "Finding a customer broke off: %s",
                masked_failure(failure, self._flows, credentials(self._identity.find)),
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
        return sign_in_events(customer_id, record, self._flows)

    async def read_again(self, state: State) -> list[e.Event]:
        try:
            return changed_detail_events(await self.find(customer_id=state.customer_id) or {}, state, self._flows)
        except Refused:
            return []

    async def identify(self, details: dict[str, JsonValue], state: State) -> list[e.Event]:
        """A miss counts against each detail, and never reveals which of them was wrong."""
        assert self._identity
        values = [fingerprint(name, plain(str(value)).replace(" ", "")) for name, value in details.items()]
        # The try is counted first, so that parallel conversations can't each have a free guess.
        spent = [
            it for it in values if await self._store.tries.spend(it, "try", self._identity.tries_per_hour, state.now)
        ]
        is_a_miss = False
        try:
            if spent != values:
                raise Refused("too many tries were made with these details in the last hour")
            record = await self.find(**details)
            is_a_miss = not record or state.customer_id not in (None, str(record["customer_id"]))
        finally:
            for value in () if is_a_miss else spent:
                await self._store.tries.take_back_try(value)
        return (
            verification_events(record, state, self._flows, "details")
            if record and not is_a_miss
            else [e.DetailsRejected(details=details)]
        )

    async def send_code(self, by: dict[str, JsonValue], state: State) -> list[e.Event]:
        """A stranger is treated like a customer, but for the mail itself, so that nobody can probe for accounts."""
        assert self._identity and self._identity.send_code
        record = await self.find(**by)
        if not await self._store.tries.spend(_account(by, record), "mail", self._identity.mails_per_hour, state.now):
            raise Refused("too many codes were sent for this account in the last hour")
        code, address = f"{secrets.randbelow(10**6):06}", by.get(EMAIL) or (record or {}).get(EMAIL)
        if record and not address:
            log.warning("identity.find answered without an email, so there is nowhere to send a code.")
        if "customer_id" in by and not address:
            raise Refused("the account has no email address to send a code to")
        if record and address:
            try:
                await self._backends.call(self._flows, self._identity.send_code, {EMAIL: address, CODE: code})
            except Exception as failure:
                log.warning(
                    "Sending a code broke off: %s",
                    masked_failure(failure, self._flows, {CODE: code, **credentials(self._identity.send_code)}),
                )
        salt = secrets.token_urlsafe(12)
        digest = f"{salt}:{await _digest(code if record else secrets.token_hex(), salt)}"
        return [code_sent(digest, by, state, self._flows)]

    async def check_code(self, code: str, state: State) -> list[e.Event]:
        challenge = state.challenge
        assert self._identity
        if not challenge or challenge.expires < state.now:
            raise Refused("no code is waiting to be checked")
        by = challenge.by or {EMAIL: challenge.email}
        record = await self.find(**by)
        account = _account(by, record)
        # The try is counted first, so that parallel conversations can't each have a free guess.
        if not await self._store.tries.spend(account, "try", self._identity.tries_per_hour, state.now):
            raise Refused("too many wrong codes were tried for this account in the last hour")
        salt, _, digest = challenge.digest.partition(":")
        is_right = hmac.compare_digest(await _digest(code, salt), digest)
        if not is_right or not record or state.customer_id not in (None, str(record["customer_id"])):
            return [e.CodeRejected()]
        await self._store.tries.clear(account)
        return verification_events(record, state, self._flows, "code")


def sign_in_events(customer_id: str, record: Customer, flows: Flows) -> list[e.Event]:
    return [e.CustomerVerified(customer_id=customer_id, by="host", expires=None), *_facts(record, "host", flows)]


def changed_detail_events(record: Customer, state: State, flows: Flows) -> list[e.Event]:
    """The events for the details that the record has changed. What the customer typed or declined is left alone."""

    def is_news(learned: e.FactLearned) -> bool:
        if learned.field not in state.known:
            return not learned.per_task
        known = state.known[learned.field]
        return known is not None and known.source != "customer" and known.value != learned.fact.value

    return [each for each in _facts(record, "host", flows) if isinstance(each, e.FactLearned) and is_news(each)]


def code_sent(digest: str, by: dict[str, JsonValue], state: State, flows: Flows) -> e.CodeSent:
    assert flows.settings.identity
    expires = state.now + timedelta(minutes=flows.settings.identity.code_minutes)
    return e.CodeSent(email=str(by.get(EMAIL, "")), digest=digest, expires=expires, by={} if [*by] == [EMAIL] else by)


def verification_events(record: Customer, state: State, flows: Flows, by: Literal["code", "details"]) -> list[e.Event]:
    """The record fills in unknown facts. It also replaces typed identity details, which would pass for proven ones."""
    identity = flows.settings.identity
    assert identity
    expires = state.now + timedelta(minutes=identity.verified_minutes)
    typed = {name for name, fact in state.known.items() if fact and fact.source == "customer"}
    unproven = typed & {*identity.details, EMAIL} if identity.by != ((EMAIL,),) else set()
    new = {name: value for name, value in record.items() if not state.known.get(name) or name in unproven}
    return [
        e.CustomerVerified(customer_id=str(record["customer_id"]), by=by, expires=expires),
        *_facts(new, "action", flows),
    ]


def _facts(record: Customer, source: Source, flows: Flows) -> list[e.Event]:
    events: list[e.Event] = []
    for name, value in record.items():
        if (field := flows.fields.get(name)) and not field.secret and value not in (None, ""):
            value = field.kind.from_record(value, lambda text: mask(text, flows, {}))
            events.append(
                e.FactLearned(field=name, fact=Fact(value=value, source=source), per_task=field.per == "task")
            )
    return events


def account_of(customer_id_or_address: JsonValue) -> str:
    return fingerprint(str(customer_id_or_address))


def _account(by: dict[str, JsonValue], record: Customer | None) -> str:
    return account_of(record["customer_id"] if record else " ".join(map(str, by.values())).casefold())


async def _digest(code: str, salt: str) -> str:
    # There are only a million codes, so the hash has to be slow for a stolen copy to outlast the code.
    digest = await asyncio.to_thread(hashlib.scrypt, code.encode(), salt=salt.encode(), n=2**13, r=8, p=1, dklen=24)
    return base64.b64encode(digest).decode()
