"""The routes for a customer's browser, which sees what was said in its own conversation and nothing else."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from supportbot import Article, Option, Reply, Turn
from supportbot.bot import guide_of
from supportbot.config.base import HUMAN
from supportbot.formats.json_messages import ChatMessage, Read
from supportbot.server import tokens
from supportbot.server.bodies import DocumentedBody, read_body, request_schema
from supportbot.server.errors import Refusal
from supportbot.server.limits import network_of
from supportbot.server.notes import DemoNote
from supportbot.server.site import ThisSite
from supportbot.server.streams import After, ResumeAfter, follow, stream_schema

_bearer = HTTPBearer(scheme_name="token", description="From POST /chat/tokens or POST /tokens.", auto_error=False)


class ChatTurn(DocumentedBody):
    """As much of a turn as the customer may see."""

    id: str
    """The message's id."""
    number: int
    """Counts from 1."""
    at: datetime
    """When the turn began."""
    text: str | None
    """The customer's message as it is stored, with secrets masked. Null when a staff member opened the turn."""
    replies: list[Reply]
    """What the bot or staff said."""
    options: list[Option]
    """What can be picked now. Sending one's `text` as the next message picks it."""
    articles: list[Article]
    """The sections of help articles that the replies quote."""
    language: str
    """The conversation's language, as a code such as `vi`."""
    with_person: bool
    """Whether a person has the conversation now."""
    demo_notes: list[DemoNote] = Field([], exclude_if=lambda notes: not notes)
    """Only the demo sends these, in the answer to a message. They hold the mail that it sent, and hints."""

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(
            id=turn.id,
            number=turn.number,
            at=turn.at,
            text=turn.text,
            replies=turn.replies,
            options=turn.options,
            articles=turn.articles,
            language=turn.language,
            with_person=turn.owner == HUMAN,
        )


class ChatTurns(DocumentedBody):
    turns: list[ChatTurn]
    """The oldest first."""
    read: int
    """The number of the last turn that the customer has seen."""


class GuestToken(DocumentedBody):
    token: str
    """Opens one new conversation."""


def _address(request: Request) -> str:
    return network_of(request.client.host if request.client else "")


async def _limit_address(site: ThisSite, request: Request) -> None:
    site.address_rate.spend(_address(request))


async def _grant(
    site: ThisSite, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> tokens.Grant:
    grant = tokens.grant_of(bearer.credentials if bearer else "", site.api_key)
    if not (grant.customer or site.settings.guests):
        raise Refusal("no_guests")
    return grant


Granted = Annotated[tokens.Grant, Depends(_grant)]


async def _hold_stream(site: ThisSite, _: Granted, request: Request) -> AsyncIterator[None]:
    with site.browser_streams.hold(_address(request)):
        yield


router = APIRouter(prefix="/chat", tags=["Browser"], dependencies=[Depends(_limit_address)])


@router.post("/tokens")
async def make_guest_token(site: ThisSite) -> GuestToken:
    """A token for a new conversation."""
    if not site.settings.guests:
        raise Refusal("no_guests")
    return GuestToken(token=tokens.guest_token())


@router.post("/messages", openapi_extra=request_schema(ChatMessage))
async def send_chat_message(site: ThisSite, grant: Granted, request: Request) -> ChatTurn:
    """Answers a message in the token's conversation."""
    site.conversation_rate.spend(grant.conversation)
    message = await read_body(request, ChatMessage)
    guide = guide_of(site.bot)
    notes_after = site.notes.before_turn(guide, grant.conversation, message.id) if guide else None
    turn = await site.bot.send(
        message.text,
        grant.conversation,
        id=message.id,
        customer=grant.customer,
        turns_seen=message.turns_seen,
        language=message.language,
    )
    shown = ChatTurn.of(turn)
    if notes_after:
        shown.demo_notes = notes_after((await site.bot.history(grant.conversation))[: turn.number])
    return shown


@router.get("/messages")
async def list_chat_messages(site: ThisSite, grant: Granted, after: After = 0) -> ChatTurns:
    """Each message with its replies, and what staff wrote, the oldest first."""
    turns = [ChatTurn.of(turn) for turn in await site.bot.history(grant.conversation, after)]
    return ChatTurns(turns=turns, read=await site.bot.turns_read(grant.conversation))


@router.post("/read", openapi_extra=request_schema(Read))
async def mark_chat_read(site: ThisSite, grant: Granted, request: Request) -> Read:
    """Tells staff, and `on_unread`, that the customer has seen a reply."""
    await site.bot.mark_read(grant.conversation, (read := await read_body(request, Read)).turn)
    return read


@router.get(
    "/events",
    response_class=EventSourceResponse,
    responses=stream_schema(ChatTurn),
    dependencies=[Depends(_hold_stream)],
)
async def stream_chat_events(site: ThisSite, grant: Granted, after: ResumeAfter) -> AsyncIterator[ServerSentEvent]:
    """The turns so far, then each as it ends. An event is named `turn`, and its id is the turn's number."""
    async for turn in follow(site, grant.conversation, after, grant.seconds_left):
        yield ServerSentEvent(event="turn", id=str(turn.number), data=ChatTurn.of(turn))
