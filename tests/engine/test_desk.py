"""What staff can do to a conversation, through the public API."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import aclosing, asynccontextmanager

import pytest

from supportbot import Bot, Claimed, MessageRefused, StoreError, SupportbotError
from supportbot.conversation.fold import fold
from tests.support.chatting import Chat, said, stored
from tests.support.crashes import Crash, crashing
from tests.support.fake_api import start
from tests.support.flows import HOTEL
from tests.support.hotel import HUMAN
from tests.support.http_backend import TOKEN
from tests.support.manual import examples
from tests.support.replaying import differences, play
from tests.support.serving import until

DEPOSIT = "Return the deposit for BK-1234"
ANNOUNCER = """\
from tests.bots.hotel.backend import _record


def announce(conversation, handoff, idempotency_key):
    _record("announce", conversation=conversation, handoff=handoff, key=idempotency_key)
"""


class Gate:
    """Holds up whatever thread calls it."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self):
        self.reached.set()
        self.opened.wait(60)


@pytest.fixture
def gate():
    made = Gate()
    yield made
    made.opened.set()


async def take_over_at(gate, bot, message):
    """Ana claims the conversation while the message's turn is held at the gate. Returns that turn."""
    sending = asyncio.create_task(bot.send(message, "chat"))
    assert await asyncio.to_thread(gate.reached.wait, 60)
    claiming = asyncio.create_task(bot.desk("Ana").claim("chat"))
    store_claim, is_claimed = bot._store.claim, asyncio.Event()

    async def claim(*arguments, **options):
        await store_claim(*arguments, **options)
        is_claimed.set()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bot._store, "claim", claim)
        await asyncio.wait_for(is_claimed.wait(), 60)
    gate.opened.set()
    turn, _ = await asyncio.gather(sending, claiming)
    assert (turn.owner, turn.staff, turn.asking) == ("human", "Ana", None)
    assert [reply.agent for reply in turn.replies] == ["human"]
    assert [(each.conversation, each.staff) for each in await bot.desk("Ben").queue()] == [("chat", "Ana")]
    return turn


async def check_record(bot, tmp_path):
    """The snapshot is the fold of the events, and both kinds of replay come to the same."""
    assert await bot._store.state("chat") == fold("chat", await bot._store.events("chat"))
    replayed = await bot.replay("chat")
    assert len(replayed) == len(await bot.history("chat")) and not any(differences(replayed))
    assert not any(differences(await play(await bot.export("chat", tmp_path / "chat.yaml"), bot.folder)))


async def test_the_queue_is_oldest_first_and_says_who_has_each_and_who_has_written(bot, clock):
    desk = bot.desk("Ana")
    await bot.send("hello", "with-the-bot")
    for conversation in ("c", "a", "b"):
        clock.advance(minutes=1)
        await bot.send(HUMAN, conversation)
    await bot.send("Anyone?", "c")
    await bot.send("Anyone?", "a")
    await desk.reply("a", "Yes.")
    assert [(each.conversation, each.staff, each.has_written) for each in await desk.queue()] == [
        ("c", None, True),
        ("a", "Ana", False),
        ("b", None, False),
    ]


async def test_the_queue_and_a_conversation_can_be_watched_from_another_bot(bot):
    async with (
        Bot.open(HOTEL) as other,
        asyncio.timeout(60),
        aclosing(other.desk("Ben").watch()) as queues,
        aclosing(other.follow("chat")) as turns,
    ):
        assert await anext(queues) == []
        await bot.send(HUMAN, "chat")
        assert [each.staff for each in await anext(queues)] == [None] and (await anext(turns)).text == HUMAN
        await bot.desk("Ana").reply("chat", "Hello.")
        assert [each.staff for each in await anext(queues)] == ["Ana"] and "Hello." in said(await anext(turns))
        await bot.desk("Ana").close("chat")
        assert await anext(queues) == [] and (await anext(turns)).owner == "triage"


@pytest.mark.parametrize("first_message", [HUMAN, "hello"])
@pytest.mark.parametrize("bots", [1, 2])
async def test_of_two_who_claim_at_once_one_gets_it(bot, bots, first_message):
    async with Bot.open(HOTEL) as other:
        desks = [bot.desk("Ana"), (other if bots == 2 else bot).desk("Ben")]
        for conversation in "abcde":
            await bot.send(first_message, conversation)
            outcomes = await asyncio.gather(*(desk.claim(conversation) for desk in desks), return_exceptions=True)
            (refusal,) = [outcome for outcome in outcomes if isinstance(outcome, Claimed)]
            assert [turn.staff for turn in await bot.history(conversation)] == [None, refusal.staff]
            desks.reverse()


async def test_a_colleagues_conversation_is_taken_only_by_force(chat, tmp_path):
    ana, ben = chat.bot.desk("Ana"), chat.bot.desk("Ben")
    await chat.say(HUMAN)
    assert await ana.claim("chat") == await ana.claim("chat")
    for act in (ben.claim, ben.close, ben.hand_back, lambda conversation: ben.reply(conversation, "Mine.")):
        with pytest.raises(Claimed, match="Ana has claimed"):
            await act("chat")
    assert (await ben.claim("chat", force=True)).number == 3
    with pytest.raises(Claimed, match="Ben has claimed"):
        await ana.reply("chat", "Still here.")
    await check_record(chat.bot, tmp_path)


async def test_the_bot_is_silent_until_it_is_closed_and_then_the_claim_is_gone(chat, backend, tmp_path):
    desk = chat.bot.desk("Ana")
    await chat.say(HUMAN)
    assert (await chat.say(DEPOSIT)).replies == []
    assert said(await desk.reply("chat", " Shall I return it? ")).endswith(". Shall I return it?")
    assert (await chat.say("yes")).replies == [] and backend.calls == []
    assert said(await desk.reply("chat", "Done.")) == "Done."
    closed = await desk.close("chat")
    assert (closed.owner, closed.staff, await desk.queue()) == ("triage", "Ana", []) and closed.replies
    assert "seven to ten" in said(await chat.say("When is breakfast?"))
    await chat.say(HUMAN)
    assert [each.staff for each in await desk.queue()] == [None]
    await check_record(chat.bot, tmp_path)


async def test_a_hand_back_keeps_the_facts_and_the_verification(chat, backend, tmp_path):
    await chat.say("how many points do I have", "ines@example.org")
    await chat.say(backend.codes["ines@example.org"], "Which room is BK-1234?", HUMAN)
    await chat.bot.desk("Ana").reply("chat", "Accounts can do that.")
    (handoff,) = (await chat.bot.desk("Ana").hand_back("chat", "accounts")).handoffs
    assert (handoff.sender, handoff.receiver, handoff.context.customer_id) == ("human", "accounts", "g1")
    assert {"identity", "email", "booking"} <= set(handoff.context.already_asked)
    assert "120 points" in said(await chat.say("how many points do I have"))
    assert "80 euros for BK-1234" in said(await chat.say("I want my deposit back"))
    assert len(backend.made("send_code")) == 1
    await check_record(chat.bot, tmp_path)


async def test_an_act_that_cannot_be_done_changes_nothing(chat):
    desk = chat.bot.desk("Ana")
    await chat.say("hello")
    for act, why in [
        (desk.claim("nobody"), "no stored conversation"),
        (desk.close("chat"), "not with a person"),
        (desk.hand_back("chat", "acounts"), "did you mean 'accounts'"),
        (desk.reply("chat", " "), "no text"),
        (desk.reply("chat", "x" * 8001), "8,001 characters"),
    ]:
        with pytest.raises(SupportbotError, match=why):
            await act
    with pytest.raises(MessageRefused, match="'staff' must be"):
        chat.bot.desk("")
    turn = await chat.say("When is breakfast?")
    assert (turn.number, turn.owner) == (2, "reception")


async def test_a_take_over_voids_the_open_confirmation(chat, backend, tmp_path):
    assert (await chat.say(DEPOSIT)).asking == "confirm"
    (handoff,) = (await chat.bot.desk("Ana").claim("chat")).handoffs
    assert (handoff.kind, handoff.reason, handoff.context.intent) == ("escalation", "taken over by Ana", "deposit")
    await chat.bot.desk("Ana").hand_back("chat", "accounts")
    await chat.say("yes")
    assert not backend.made("return_deposit")
    await check_record(chat.bot, tmp_path)


@pytest.fixture
async def patient(backend, edited_hotel):
    """A hotel whose deposit is followed by a second write, and whose actions can be held for long."""
    taxi = "actions:\n  taxi: {python: 'tests.bots.hotel.backend:book_taxi', inputs: [day]}\n"
    edited_hotel("accounts.yaml", "actions:\n", taxi)
    edited_hotel("accounts.yaml", "timeout: 1", "timeout: 60")
    edited_hotel("accounts.yaml", "tests.bots.hotel.backend:look_up", "slow.py:look_up")
    then = "- run: return_deposit\n      - set: {day: '2027-05-04'}\n      - run: taxi"
    folder = edited_hotel("accounts.yaml", "- run: return_deposit", then)
    (folder / "slow.py").write_text(
        "import asyncio\nfrom tests.bots.hotel import backend\n\n"
        "def look_up(booking):\n    return asyncio.run(backend.look_up(booking))\n"
    )
    async with Bot.open(folder) as bot:
        await bot.send(DEPOSIT, "chat")
        yield bot


async def test_a_take_over_during_a_lookup_starts_no_write(patient, backend, gate, tmp_path):
    backend.faults["look_up"] = gate
    turn = await take_over_at(gate, patient, "yes")
    assert [action.name for action in turn.actions] == ["look_up"] and not backend.made("return_deposit")
    await check_record(patient, tmp_path)


async def test_a_take_over_during_a_write_records_it_and_starts_no_other(patient, backend, gate, tmp_path):
    backend.faults["return_deposit"] = gate
    turn = await take_over_at(gate, patient, "yes")
    assert (turn.actions[-1].name, turn.actions[-1].status) == ("return_deposit", "done")
    assert len(backend.made("return_deposit")) == 1 and not backend.made("book_taxi")
    await check_record(patient, tmp_path)


async def test_a_take_over_during_a_write_that_breaks_off_leaves_it_as_an_open_question(
    patient, backend, gate, tmp_path
):
    backend.faults["return_deposit"] = lambda: gate() or 1 / 0
    turn = await take_over_at(gate, patient, "yes")
    (escalation,) = await patient.desk("Ana").queue()
    assert turn.actions[-1].status == "unknown" and "return_deposit" in escalation.handoff.context.open_questions[0]
    await check_record(patient, tmp_path)


async def test_a_take_over_during_the_last_write_drops_the_reply(chat, backend, gate, tmp_path):
    await chat.say("I need a taxi", "Kofi Mensah", "tomorrow")
    backend.faults["book_taxi"] = gate
    turn = await take_over_at(gate, chat.bot, "yes")
    assert turn.actions[-1].status == "done" and "booked" not in said(turn)
    await check_record(chat.bot, tmp_path)


async def test_a_take_over_during_a_model_call_drops_its_reply(api, backend, gate, tmp_path):
    api.script = [[start("repairs")], lambda request: gate() or "Have you tried oil?"]
    async with Bot.open(HOTEL, mode="claude") as bot:
        turn = await take_over_at(gate, bot, "the door squeaks")
        assert "oil" not in said(turn) and turn.model_calls == 2
        assert (await bot.send("Hello?", "chat")).model_calls == 0
        await check_record(bot, tmp_path)


async def test_a_take_over_during_a_model_call_leads_to_no_further_one(api, backend, gate):
    api.script, api.otherwise = [lambda request: gate() or [start("repairs")]], "Have you tried oil?"
    async with Bot.open(HOTEL, mode="claude") as bot:
        assert (await take_over_at(gate, bot, "the door squeaks")).model_calls == 1


async def test_a_request_that_was_taken_over_keeps_its_own_facts_when_it_is_made_again(chat):
    await chat.say(DEPOSIT)
    await chat.bot.desk("Ana").claim("chat")
    await chat.bot.desk("Ana").hand_back("chat", "accounts")
    assert (await chat.say("I want my deposit back")).asking == "confirm"


async def test_a_code_that_arrives_just_after_a_take_over_is_masked(chat, backend):
    assert (await chat.say("how many points do I have", "ines@example.org")).asking == "code"
    await chat.bot.desk("Ana").claim("chat")
    assert (await chat.say(backend.codes["ines@example.org"])).text == "[secret]"


async def test_what_a_person_was_told_is_not_asked_for_again(chat):
    assert not (await chat.say(HUMAN, "It is about BK-1234")).replies
    await chat.bot.desk("Ana").hand_back("chat")
    assert (await chat.say("I want my deposit back")).asking == "confirm"


async def test_a_conversation_is_not_closed_over_an_unread_message(chat):
    await chat.say(HUMAN, "Oh, and one more thing")
    with pytest.raises(MessageRefused, match="written meanwhile"):
        await chat.bot.desk("Ana").close("chat", turns_seen=1)
    assert (await chat.bot.desk("Ana").close("chat", turns_seen=2)).owner == "triage"


@pytest.fixture
def announcing(edited_hotel, backend):
    @asynccontextmanager
    async def open_bot(how="{python: 'announcer.py:announce'}"):
        folder = edited_hotel("bot.yaml", "identity:", f"on_escalation: {how}\nidentity:")
        (folder / "announcer.py").write_text(ANNOUNCER)
        async with Bot.open(folder) as bot:
            yield bot

    return open_bot


async def test_each_escalation_is_announced_once_and_a_take_over_is_not(announcing, backend, tmp_path):
    async with announcing() as bot:
        first = await bot.send(HUMAN, "chat", id="m1")
        await bot.send(HUMAN, "chat", id="m1")
        await bot.send("Anyone?", "chat")
        await bot.desk("Ana").close("chat")
        await bot.desk("Ana").claim("chat")
        await bot.send("Oh, hello", "chat")
        await bot.desk("Ana").close("chat")
        second = await bot.send(HUMAN, "chat")
        await check_record(bot, tmp_path)
    calls = backend.made("announce")
    assert [(call["conversation"], call["handoff"]) for call in calls] == [
        ("chat", turn.handoffs[-1].model_dump(mode="json")) for turn in (first, second)
    ]
    assert calls[0]["key"] != calls[1]["key"]


async def test_an_escalation_is_announced_by_http_and_retried_with_its_key(announcing, shop, home):
    shop.statuses = [500, 200]
    url, body = (
        "{{ env.SHOP_URL }}/tickets?key={{ env.SHOP_TOKEN }}",
        {"id": "{{ conversation }}", "why": "{{ handoff.reason }}"},
    )
    async with announcing(json.dumps({"http": {"url": url, "json": body}})) as bot:
        turn = await bot.send(HUMAN, "chat")
        await bot.send("Anyone?", "chat")
        await until(lambda: not shop.statuses)
    assert [sent for _, _, sent in shop.requests] == [{"id": "chat", "why": turn.handoffs[-1].reason}] * 2
    assert len({headers["idempotency-key"] for _, headers, _ in shop.requests}) == 1
    assert TOKEN.encode() not in stored(home)


@pytest.mark.parametrize("fault", ["fails", "hangs"])
@pytest.mark.slow
async def test_a_broken_announcement_costs_the_customer_nothing(announcing, backend, gate, caplog, fault):
    backend.faults["announce"] = gate if fault == "hangs" else lambda: 1 / 0
    async with announcing("{python: 'announcer.py:announce', timeout: 0.2}") as bot:
        turn = await bot.send(HUMAN, "chat")
        assert turn.owner == "human" and turn.replies and len(await bot.desk("Ana").queue()) == 1
        await bot.send("Anyone?", "chat")
    assert caplog.text.count("on_escalation broke off") == 1


async def test_the_reply_does_not_wait_for_a_slow_announcement(announcing, backend, gate, tmp_path, monkeypatch):
    monkeypatch.setattr("supportbot.engine.outbox.DELIVERY_WAIT_SECONDS", 0.01)
    backend.faults["announce"] = gate
    async with announcing() as bot:
        assert (await bot.send(HUMAN, "chat")).replies and (await bot.desk("Ana").claim("chat")).staff == "Ana"
        await check_record(bot, tmp_path)


@pytest.mark.parametrize(("point", "calls"), [("before announce", 1), ("after announce", 2)])
async def test_an_escalation_is_announced_after_a_crash(announcing, backend, point, calls):
    with crashing(lambda passed: passed[-1] == point):
        async with announcing() as bot:
            await bot.send(HUMAN, "chat", id="m1")
    async with Bot.open(bot.folder):
        await until(lambda: len(backend.made("announce")) == calls)
    assert len({call["key"] for call in backend.made("announce")}) == 1


async def test_announcements_outlast_an_outage_and_keep_their_order(announcing, backend, monkeypatch):
    monkeypatch.setattr("supportbot.system.retrying.FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr("supportbot.engine.outbox.DELIVERY_WAIT_SECONDS", 0.01)
    monkeypatch.setattr("supportbot.engine.outbox.POLL_SECONDS", 0.05)
    backend.faults["announce"] = lambda: 1 / 0
    async with announcing() as bot:
        first = await bot.send(HUMAN, "chat")
        await bot.desk("Ana").close("chat")
        second = await bot.send(HUMAN, "chat")
    assert {call["handoff"]["id"] for call in backend.made("announce")} == {first.handoffs[-1].id}
    backend.reset()
    async with Bot.open(bot.folder):
        await until(lambda: len(backend.made("announce")) == 2)
    assert [call["handoff"]["id"] for call in backend.made("announce")] == [t.handoffs[-1].id for t in (first, second)]


async def test_a_desk_on_its_own_finishes_no_turn(chat, backend, clock, monkeypatch):
    monkeypatch.setattr("supportbot.engine.desk.WAIT_FOR_A_BOT_SECONDS", 0.2)
    await chat.say("I want my deposit back for BK-1234")
    with crashing(lambda passed: passed[-1] == "after return_deposit"), pytest.raises(Crash):
        await chat.say("yes", id="m2")
    with monkeypatch.context() as patch:
        patch.setattr("supportbot.bot.Reader", None)
        async with Bot.open(HOTEL, desk_only=True) as desk_bot:
            with pytest.raises(StoreError, match="no bot has taken it up"):
                await desk_bot.desk("Ana").claim("chat")
            assert len(await desk_bot.history("chat")) == 1
            await chat.say("yes", id="m2")
            assert (await desk_bot.desk("Ana").reply("chat", "Let me check.")).number == 3


async def test_the_command_prints_the_queue_when_piped(bot, run):
    assert run("desk", "--flows", HOTEL).stderr.startswith("Nobody is waiting for this bot in ")
    await Chat(bot, "[b]first").say(HUMAN, "Anyone?")
    await Chat(bot, "second").say(HUMAN)
    await bot.desk("Ana").claim("second")
    _, first, second = run("desk", "--flows", HOTEL).stdout.splitlines()
    assert first.startswith("[b]first") and "yes" in first and "Ana" in second
    lines = [json.loads(line) for line in run("desk", "--flows", HOTEL, "--json").stdout.splitlines()]
    assert [(line["conversation"], line["staff"], line["has_written"], line["handoff"]["kind"]) for line in lines] == [
        ("[b]first", None, True, "escalation"),
        ("second", "Ana", False, "escalation"),
    ]


@pytest.mark.slow
def test_the_example_in_the_docs_works(tmp_path):
    command = [sys.executable, "-c", examples("docs/desk.md", "python")[0]]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout == "billing\n"
