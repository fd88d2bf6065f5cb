"""The wait for a person, what staff write, and what is left when they hand back."""

import asyncio
from datetime import UTC, datetime

import pytest

from supportbot import Bot, ConfigError, MessageRefused
from supportbot.config.loader import load_flows
from supportbot.config.staff import Staff
from tests.support.chatting import Chat, said
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT
from tests.support.serving import WITH_KEY, bearer, serving, until

PERSON = "I want to talk to a person"
HOURS = "timezone: Europe/Lisbon\nstaff: {hours: {Mon-Fri: 9am-5pm}, closed: 2027-03-08, reply_minutes: 15}\nidentity:"
REMINDER = """
from tests.bots.hotel.backend import _record

def remind(conversation, customer_id, email, text):
    _record("remind", email=email, text=text)
"""


async def replays_the_same(chat):
    return not any(turn.differences for turn in await chat.bot.replay(chat.conversation))


async def test_what_staff_dealt_with_ends_with_them(demo_bot):
    chat, desk = Chat(demo_bot, customer="8841"), demo_bot.desk("Ana")
    escalation = (await chat.say("Please refund INV-1003")).handoffs[-1]
    assert (escalation.code, escalation.context.lookups["get_invoice"]["amount"]) == ("over_limit", "$600.00")
    await desk.claim("chat")
    await chat.say("INV-1004 was fine, by the way")
    await desk.hand_back("chat")
    turn = await chat.say("I was charged twice")
    assert turn.asking == "confirm" and "INV-1002" in turn.replies[-1].text and "INV-1004" not in said(turn)
    assert await replays_the_same(chat)


@pytest.mark.parametrize("ending", ["hand_back", "close"])
async def test_words_that_staff_dealt_with_pick_nothing_from_a_later_list(demo_bot, ending):
    chat, desk = Chat(demo_bot, customer="8841"), demo_bot.desk("Ana")
    await chat.say("Please refund INV-1003")
    await desk.reply("chat", "That is done.")
    await getattr(desk, ending)("chat")
    assert (await chat.say("I want a refund")).asking == "invoice_id"


async def test_a_value_that_was_talked_over_with_staff_starts_no_later_request(chat):
    await chat.say(PERSON, "It is about BK-1234")
    await chat.bot.desk("Ana").reply("chat", "I have seen to that one.")
    await chat.bot.desk("Ana").hand_back("chat")
    assert (await chat.say("I want my deposit back")).asking == "booking"


@pytest.mark.parametrize("desk_only", [False, True])
async def test_a_promised_request_is_taken_up_after_the_hand_back(chat, backend, clock, desk_only):
    backend.deposits["BK-1111"] = 900
    assert (await chat.say("I want my deposit back for BK-1111 and BK-2222")).owner == "human"
    async with Bot.open(HOTEL, clock=clock, desk_only=desk_only) as other:
        turn = await other.desk("Ana").hand_back("chat")
    turn = await chat.say("yes") if desk_only else turn
    assert "80 euros for BK-2222" in said(turn)
    assert "Returned for BK-2222" in said(await chat.say("yes", turns_seen=turn.number)) and await replays_the_same(
        chat
    )


async def test_closing_ends_the_requests_that_waited(chat, backend):
    backend.deposits["BK-1111"] = 900
    await chat.say("I want my deposit back for BK-1111 and BK-2222")
    await chat.bot.desk("Ana").close("chat")
    assert "BK-2222" not in said(await chat.say("hello"))


@pytest.mark.parametrize(
    ("day", "hour", "told"),
    [
        (2, 10, "usually replies within 15 minutes"),
        (2, 7, "back today at 9:00 AM WET"),
        (2, 17, "back tomorrow at 9:00 AM"),
        (6, 12, "back on Tuesday at 9:00 AM"),
    ],
)
async def test_a_customer_is_told_when_to_expect_a_reply(edited_hotel, clock, day, hour, told):
    clock.now = datetime(2027, 3, day, hour, tzinfo=UTC)
    async with Bot.open(edited_hotel("bot.yaml", "identity:", HOURS), clock=clock) as bot:
        for message in (PERSON, "How long will I have to wait?"):
            reply = said(await bot.send(message, "chat"))
            assert told in reply and "don't have to stay" in reply


@pytest.mark.parametrize(
    ("hours", "back"),
    [
        ({"fri": "22:00-06:00"}, (6, 3)),
        ({"Saturday": ["9:00 – 12:00", "13.00 to 17.00"]}, (6, 9)),
        ({"sun-tue, thu": "08:30-24:00", "sat": "closed"}, (7, 8, 30)),
        ({"weekdays": "0:00-24:00"}, (8, 0)),
    ],
)
def test_hours_are_read_as_people_write_them(hours, back):
    assert Staff(hours=hours).back_at(datetime(2027, 3, 6, 3, tzinfo=UTC)) == datetime(2027, 3, *back, tzinfo=UTC)


@pytest.mark.parametrize(
    ("hours", "problem"), [("mon: 9-5", "afternoon"), ("moon: 9-17", "names no days"), ("mon: 9-27", "no span")]
)
def test_unclear_hours_are_refused(edited_hotel, hours, problem):
    with pytest.raises(ConfigError, match=problem):
        load_flows(edited_hotel("bot.yaml", "identity:", f"staff: {{hours: {{{hours}}}}}\nidentity:"))


async def test_the_bot_answers_only_about_the_wait_and_only_until_staff_come(chat):
    await chat.say(PERSON)
    assert (await chat.say("It's about BK-1234. Is anybody there?")).replies
    assert (await chat.bot.desk("Ana").queue())[0].has_written
    assert not (await chat.say("Hello? I need a taxi")).replies
    assert not (await chat.say("When is breakfast?")).replies and not (await chat.say("cancel my taxi")).replies
    await chat.bot.desk("Ana").claim("chat")
    assert not (await chat.say("How long will this take?")).replies and not (await chat.say("never mind")).replies
    assert await replays_the_same(chat)


async def test_a_customer_may_leave_the_queue(chat):
    [leave] = (await chat.say(PERSON)).options
    turn = await chat.say(leave.text)
    assert turn.owner == "triage" and await chat.bot.desk("Ana").queue() == []
    assert (await chat.say(DEPOSIT)).asking == "confirm" and await replays_the_same(chat)


@pytest.mark.parametrize(
    "messages", [(DEPOSIT, "yes"), ("How many points do I have?", "ines@example.org", "111111", "222222", "333333")]
)
async def test_an_unknown_outcome_or_a_failed_verification_stays_in_the_queue(chat, backend, messages):
    backend.faults["return_deposit"] = lambda: 1 / 0
    assert (await chat.say(*messages)).options == []
    turn = await chat.say("Leave the queue")
    assert turn.owner == "human" and "keep it in the queue" in said(turn)


@pytest.mark.parametrize(
    "reply",
    [
        "Reset your password: https://hotel.example/reset?token=4111111111111111",
        "Your refund reference is 2027 0301 5521 0042.\n\nKind regards",
        "Please pay into our IBAN DE89 3704 0044 0532 0130 00",
        "Your temporary password is Tr0ub4dor&3",
    ],
)
async def test_staff_replies_are_sent_as_written(chat, reply):
    await chat.say(PERSON)
    assert (await chat.bot.desk("Ana").reply("chat", reply)).replies[-1].text == reply


async def test_a_real_card_number_is_stopped_and_staff_are_told(chat):
    await chat.say(PERSON)
    with pytest.raises(MessageRefused, match="card number"):
        await chat.bot.desk("Ana").reply("chat", "I refunded 4111 1111 1111 1111.")
    assert len(await chat.bot.history("chat")) == 1


@pytest.mark.usefixtures("each_database")
async def test_a_conversation_is_found_by_its_customer(bot):
    await bot.send("hello", "hers", customer="g1")
    await bot.send("hello", "his", customer="g2")
    for search in ("g1", "INES@example.org", "duarte ines", "Inês"):
        assert [each.id for each in await bot.conversations(search)] == ["hers"]
    assert await bot.conversations("%") == []


async def test_a_signed_in_customers_details_are_read_again(bot, backend, monkeypatch):
    chat = Chat(bot, customer="g1")
    await chat.say("hello")
    monkeypatch.setitem(backend.GUESTS[0], "email", "duarte@example.org")
    assert (await chat.say("How many points do I have?")).facts["email"] == "duarte@example.org"
    assert await replays_the_same(chat)


@pytest.mark.usefixtures("each_database")
async def test_a_new_visit_reaches_the_reply_and_staff_see_that_it_was_read(bot, clock):
    async def visit(session, customer="g1"):
        return (await web.post("/tokens", json={"customer": customer, "session": session}, headers=WITH_KEY)).json()

    async with serving(bot) as web:
        first, desk = await visit("saturday"), bot.desk("Ana")
        await web.post("/chat/messages", json={"text": PERSON}, headers=bearer(first["token"]))
        assert await desk.is_read(first["conversation"]) is None
        await desk.reply(first["conversation"], "It is sorted.")
        assert [each.is_read for each in await desk.queue()] == [False]
        await desk.close(first["conversation"])
        clock.advance(days=2)
        assert (await visit("monday", "g2"))["conversation"] != first["conversation"]
        token = bearer((await visit("monday"))["token"])
        assert "It is sorted." in (await web.get("/chat/messages", headers=token)).text
        await web.post("/chat/read", json={"turn": 3}, headers=token)
        assert await desk.is_read(first["conversation"])
        assert (await visit("monday"))["conversation"] == first["conversation"]
        clock.advance(days=1)
        assert (await visit("tuesday"))["conversation"] != first["conversation"]


async def test_a_sign_in_never_opens_a_conversation_that_a_guest_began(chat, backend):
    await chat.say("How many points do I have?", "ines@example.org")
    await chat.say(backend.codes["ines@example.org"], PERSON)
    assert await chat.bot.with_staff("g1") == []


async def test_the_company_is_told_once_of_replies_that_stay_unread(edited_hotel, backend, monkeypatch):
    monkeypatch.setattr("supportbot.engine.outbox.POLL_SECONDS", 0.01)
    settings = "on_unread: {python: 'reminder.py:remind'}\nstaff: {unread_minutes: 0.0001}\nidentity:"
    (flows := edited_hotel("bot.yaml", "identity:", settings)).joinpath("reminder.py").write_text(REMINDER)
    async with Bot.open(flows) as bot:
        for conversation, customer in (("read", "g2"), ("guest", None), ("unread", "g1")):
            assert ("let you know" in said(await bot.send(PERSON, conversation, customer=customer))) == bool(customer)
    async with Bot.open(flows, desk_only=True) as bot:
        for conversation in ("read", "guest", "unread", "unread"):
            await bot.desk("Ana").reply(conversation, "Hello!")
        await bot.mark_read("read", 2)
    async with Bot.open(flows) as bot:
        await until(lambda: backend.made("remind"))
        while (await bot._store.waiting_since())["outbox"]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert backend.made("remind") == [{"email": "ines@example.org", "text": "Hello!"}]


async def test_every_key_in_the_reference_has_a_meaning(bot):
    async with serving(bot) as web:
        assert "<td></td>" not in (await web.get("/docs")).text


async def test_a_customer_who_lacked_a_value_may_leave_the_queue(chat):
    assert (await chat.say("I need a taxi", "I'd rather not say")).owner == "human"
    assert (await chat.say("Leave the queue")).owner != "human"
