"""The routes for the company's backend, which has the API key and sees everything."""

import hmac
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from supportbot import Handoff, Turn
from supportbot.engine.intake import check_ids
from supportbot.formats.json_messages import Message, Read
from supportbot.server import tokens
from supportbot.server.bodies import DocumentedBody, read_body, request_schema
from supportbot.server.errors import Refusal
from supportbot.server.site import ThisSite
from supportbot.server.streams import After, ResumeAfter, follow, stream_schema

_bearer = HTTPBearer(scheme_name="key", description="The server's SUPPORTBOT_API_KEY.", auto_error=False)


class Turns(DocumentedBody):
    turns: list[Turn]
    """The oldest first."""


class Handoffs(DocumentedBody):
    handoffs: list[Handoff]
    """The oldest first."""


class SignIn(DocumentedBody):
    customer: str
    """A customer whom your application has signed in."""
    session: str | None = None
    """The same customer and session get the same conversation. Without it, each token starts a new one."""
    minutes: float = Field(60, gt=0, le=7 * 24 * 60)
    """How long the token is good for."""


class CustomerToken(DocumentedBody):
    token: str
    """Give this to the customer's browser."""
    conversation: str
    """The id of the conversation that the token opens."""
    expires: datetime
    """When the token stops working."""


async def _check_key(site: ThisSite, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> None:
    if not site.api_key:
        raise Refusal("closed")
    if not bearer or not hmac.compare_digest(bearer.credentials.encode("latin-1"), site.api_key.encode()):
        raise Refusal("bad_key")
    site.key_rate.spend()


async def _conversation(id: Annotated[str, Path(description="The conversation's id, which you choose.")]) -> str:
    check_ids(conversation=id)
    return id


async def _hold_stream(site: ThisSite) -> AsyncIterator[None]:
    with site.key_streams.hold():
        yield


ConversationId = Annotated[str, Depends(_conversation)]
router = APIRouter(tags=["Backend"], dependencies=[Depends(_check_key)])


@router.post("/conversations/{id:path}/messages", openapi_extra=request_schema(Message))
async def send_message(site: ThisSite, conversation: ConversationId, request: Request) -> Turn:
    """Answers a customer's message."""
    message = await read_body(request, Message)
    if message.conversation not in (None, conversation):
        raise Refusal("bad_id", "The body and the path name different conversations.")
    return await site.bot.send(
        message.text,
        conversation,
        id=message.id,
        customer=message.customer,
        turns_seen=message.turns_seen,
        language=message.language,
    )


@router.get("/conversations/{id:path}/messages")
async def list_messages(site: ThisSite, conversation: ConversationId, after: After = 0) -> Turns:
    """Each message with its replies, and what staff wrote, the oldest first."""
    return Turns(turns=await site.bot.history(conversation, after))


@router.post("/conversations/{id:path}/read", openapi_extra=request_schema(Read))
async def mark_read(site: ThisSite, conversation: ConversationId, request: Request) -> Read:
    """Tells staff, and `on_unread`, that the customer has seen a reply."""
    await site.bot.mark_read(conversation, (read := await read_body(request, Read)).turn)
    return read


@router.get("/conversations/{id:path}/handoffs")
async def list_handoffs(site: ThisSite, conversation: ConversationId, after: After = 0) -> Handoffs:
    """Each handoff with its context, the oldest first."""
    turns = await site.bot.history(conversation, after)
    return Handoffs(handoffs=[handoff for turn in turns for handoff in turn.handoffs])


@router.get(
    "/conversations/{id:path}/events",
    response_class=EventSourceResponse,
    responses=stream_schema(Turn),
    dependencies=[Depends(_hold_stream)],
)
async def stream_events(
    site: ThisSite, conversation: ConversationId, after: ResumeAfter
) -> AsyncIterator[ServerSentEvent]:
    """The turns so far, then each as it ends. An event is named `turn`, and its id is the turn's number."""
    async for turn in follow(site, conversation, after):
        yield ServerSentEvent(event="turn", id=str(turn.number), data=turn)


@router.post("/tokens", openapi_extra=request_schema(SignIn))
async def make_customer_token(site: ThisSite, request: Request) -> CustomerToken:
    """A token with which a browser chats as a signed-in customer. On a new visit it opens the conversation in
    which they wait for staff, or have a reply to read, if there is one."""
    sign_in = await read_body(request, SignIn)
    check_ids(customer=sign_in.customer, session=sign_in.session)
    expires = datetime.now(UTC) + timedelta(minutes=sign_in.minutes)
    grant = tokens.customer_grant(sign_in.customer, sign_in.session, expires)
    with_staff = [each for each in await site.bot.with_staff(sign_in.customer) if each.startswith(tokens.PREFIX)]
    if with_staff and not await site.bot.history(grant.conversation):
        grant = grant.model_copy(update={"conversation": with_staff[0]})
    token = tokens.signed_token(grant, site.api_key)
    return CustomerToken(token=token, conversation=grant.conversation, expires=expires)
