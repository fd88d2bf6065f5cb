"""The bot as Chatwoot's agent bot, against a stand-in."""

import asyncio
import threading
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from supportbot import Bot, StoreError
from supportbot.authoring.diagnosis import diagnose
from supportbot.channels.chatwoot.inboxes import InboxFormat
from supportbot.config.loader import load_flows
from supportbot.conversation.questions import Option
from tests.support.fake_chatwoot import SECRET, TOKEN, FakeChatwoot
from tests.support.hotel import DEPOSIT, TWO_DEPOSITS, returned
from tests.support.serving import serving, until

pytestmark = pytest.mark.slow

CHAT, PERSON = "chatwoot-1-18", "I want to talk to a person"
ACCESS = 'url: "{{ env.CHATWOOT_URL }}", token: "{{ env.CHATWOOT_TOKEN }}", secret: "{{ env.CHATWOOT_SECRET }}"'
STAFF = {"message_type": "outgoing", "sender": {"id": 2, "name": "Ana", "type": "user"}}
BOT = {"message_type": "outgoing", "sender": {"id": 1, "name": "Bot", "type": "agent_bot"}}


class Inboxed(FakeChatwoot):
    async def settled(self):
        """Waits until every message has had its turn, and every letter has been sent."""
        async with asyncio.timeout(30):
            while (ages := await self.bot._store.waiting_since())["inbox"] or ages["outbox"]:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def happens(self, *events):
        """Returns the replies that follow."""
        before = len(self.replies)
        for event in events:
            assert await self.deliver(event) == 200
        await self.settled()
        return [reply["content"] for reply in self.replies[before:]]

    async def say(self, text, **more):
        return " ".join(await self.happens(self.message(text, **more)))

    def status(self, status):
        self.conversation = self.conversation | {"status": status}
        return {"event": "conversation_status_changed", "updated_at": next(self.ids), **self.conversation}

    def press(self, reply, value):
        attributes = {"submitted_values": [{"title": "Any", "value": value}]}
        return self.message("", event="message_updated", id=reply["id"], content_attributes=attributes, **BOT)


@pytest.fixture
def woot(monkeypatch, edited_hotel, backend):
    with Inboxed() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in {"URL": f"http://127.0.0.1:{server.server_port}/", "TOKEN": TOKEN, "SECRET": SECRET}.items():
            monkeypatch.setenv(f"CHATWOOT_{name}", value)
        monkeypatch.setattr("supportbot.system.retrying.FIRST_PAUSE_SECONDS", 0.01)
        monkeypatch.setattr("supportbot.channels.chatwoot.outgoing.ECHO_SECONDS", 0.01)
        server.flows = edited_hotel(
            "bot.yaml", "identity:", f"channels: {{chatwoot: {{{ACCESS}, burst_seconds: 0}}}}\nidentity:"
        )

        @asynccontextmanager
        async def running(settings="burst_seconds: 0"):
            async with (
                Bot.open(edited_hotel("bot.yaml", "burst_seconds: 0", settings)) as server.bot,
                serving(server.bot) as server.web,
            ):
                yield

        server.running = running
        yield server
        server.gate.set()
        server.shutdown()
    assert server.faults == []


def values(reply):
    return [item["value"] for item in reply["content_attributes"].get("items", [])]


async def test_only_a_fresh_signed_event_is_taken_and_only_once(woot):
    async with woot.running():
        event = woot.message("When is breakfast?")
        assert [await woot.deliver(event, secret="guess"), await woot.deliver(event, age=400)] == [401, 401]
        assert await woot.deliver({"no": "event"}) == 400 and await woot.bot.history(CHAT) == []
        [reply] = await woot.happens(event, event)
        assert "seven to ten" in reply and await woot.happens(event) == []
        ignored = [
            woot.message("Hi", **BOT),
            woot.message("Psst", private=True, **STAFF),
            {"event": "webwidget_triggered"},
        ]
        assert await woot.happens(*ignored) == [] and len(await woot.bot.history(CHAT)) == 1


async def test_an_event_is_acknowledged_before_its_turn_and_a_failure_to_store_it_is_a_500(woot, backend, monkeypatch):
    async def fail(*_):
        raise StoreError("The disk is full.")

    backend.faults["return_deposit"] = (release := threading.Event()).wait
    async with woot.running():
        await woot.say(DEPOSIT)
        assert await woot.deliver(woot.message("yes")) == 200 and len(woot.replies) == 1
        release.set()
        await woot.settled()
        monkeypatch.setattr(woot.bot._store, "enqueue", fail)
        assert await woot.deliver(woot.message("thanks")) == 500


@pytest.mark.usefixtures("each_database")
async def test_a_burst_gets_one_reply_in_whatever_order_it_is_delivered(woot):
    async with woot.running("burst_seconds: 1"):
        burst = [woot.message("I want my deposit back"), woot.message(None, attachments=[{}]), woot.message("BK-1234")]
        [reply] = await woot.happens(*reversed(burst))
        assert "Shall I return 80 euros" in reply and await woot.happens(*burst) == []
        assert [turn.text for turn in await woot.bot.history(CHAT)] == ["I want my deposit back\nBK-1234"]


async def test_an_attachment_and_a_mail_get_a_sensible_answer(woot, backend):
    async with woot.running():
        await woot.say("I want my deposit back")
        reply = await woot.say(None, attachments=[{"file_type": "image"}])
        assert "can't open attachments" in reply and reply.endswith("?")
        mail = {"subject": "Re: Deposit", "in_reply_to": "a@b", "text_content": {"quoted": "BK-1234"}}
        assert "BK-1234" in await woot.say("BK-1234\nYou wrote: BK-9999", content_attributes={"email": mail})
        assert await woot.say("yes", content_attributes={"email": {"auto_reply": True}}) == "" and not returned(backend)


async def test_a_press_in_the_widget_counts_once_and_never_confirms_a_write(woot, backend):
    async with woot.running():
        await woot.say("The TV is broken")
        floors = woot.replies[-1]
        assert floors["content_type"] == "input_select" and await woot.happens(woot.press(floors, "Roof")) == []
        [reply] = await woot.happens(woot.press(floors, values(floors)[0]), woot.press(floors, values(floors)[1]))
        assert "screen" in reply and (await woot.bot.history(CHAT))[-1].text == "Ground"
        await woot.say("never mind")
        assert (await woot.say(DEPOSIT)).endswith("Please type yes or no.") and values(woot.replies[-1]) == []
        for value in ("Yes", values(floors)[0]):
            assert await woot.happens(woot.press(woot.replies[-1], value)) == []
        assert "Returned" in await woot.say("yes")


@pytest.mark.parametrize(("inbox", "comes_back"), [("Telegram", "value"), ("Whatsapp", "title")])
async def test_an_old_yes_button_confirms_no_later_question(woot, backend, inbox, comes_back):
    woot.conversation["channel"] = f"Channel::{inbox}"
    async with woot.running():
        await woot.say(TWO_DEPOSITS)
        yes = woot.replies[-1]["content_attributes"]["items"][0][comes_back]
        assert "BK-2222" in await woot.say(yes) and await woot.say(yes) == ""
    assert returned(backend) == ["BK-1111"]


def test_a_reply_fits_its_inbox():
    options = [Option(label=f"The very long name of item {number}", text=str(number)) for number in range(5)]
    titles = [button.title for button in InboxFormat.of("Channel::Whatsapp").buttons(options, 3, False)]
    assert len(set(titles)) == 5 and max(map(len, titles)) <= 20
    assert InboxFormat.of("Channel::Email").buttons(options, 3, False) == []
    parts = InboxFormat.of("Channel::TwilioSms").parts_of(text := "word " * 200 + "end", has_buttons=False)
    assert " ".join(parts) == text and max(map(len, parts)) <= 320


async def test_a_yes_counts_only_after_chatwoot_has_accepted_the_question(woot, backend):
    async with woot.running():
        late = woot.message("yes")
        woot.gate.clear()
        await woot.deliver(woot.message(DEPOSIT))
        await until(lambda: woot.tries)
        await woot.deliver(woot.message("yes"))
        woot.gate.set()
        await woot.settled()
        await woot.happens(late)
        assert returned(backend) == [] and "Returned" in await woot.say("yes")


@pytest.mark.usefixtures("each_database")
async def test_replies_outlast_an_outage_and_a_kill_in_order(woot):
    woot.is_down = True
    with pytest.raises(InterruptedError):
        async with woot.running():
            for number, text in enumerate(("When is breakfast?", DEPOSIT)):
                await woot.deliver(woot.message(text))
                await anext(woot.bot.follow(CHAT, number))
            raise InterruptedError
    woot.is_down, woot.failures = False, [429, 500, 401]
    async with woot.running():
        await woot.settled()
    first, second = (reply["content"] for reply in woot.replies)
    assert "seven to ten" in first and "Shall I return" in second


@pytest.mark.parametrize(("echoes", "copies"), [(True, 1), (False, 2)])
async def test_a_reply_whose_answer_was_lost_is_sent_again_only_without_its_echo(woot, monkeypatch, echoes, copies):
    monkeypatch.setattr("supportbot.channels.chatwoot.outgoing.ECHO_SECONDS", 0.9)
    woot.failures = ["loses the answer"]
    async with woot.running():
        await woot.deliver(woot.message(DEPOSIT))
        await until(lambda: woot.replies)
        [sent] = woot.replies
        await woot.happens(
            *[woot.message("", id=sent["id"], content_attributes=sent["content_attributes"], **BOT)] * echoes
        )
        assert len(woot.replies) == copies and "Returned" in await woot.say("yes")


async def test_an_escalation_leaves_a_note_assigns_the_team_and_opens(woot, backend):
    backend.deposits["BK-1234"], hostile = (
        900,
        "{{ contact.email }} `{% if 1 %}` {{ agent.name }} [a](http://b.example)",
    )
    async with woot.running("burst_seconds: 0, team: 1, teams: {accounts: 7}"):
        await woot.say(f"{DEPOSIT}. {hostile}")
    reply, note, team, status = woot.accepted
    assert "passing you" in reply["content"] and (team["team_id"], status["status"]) == (7, "open")
    assert note["private"] and "deposit: 900" in note["content"] and hostile.replace("](", "] (") in note["content"]


async def test_the_bot_never_talks_over_staff_and_resumes_when_they_hand_back(woot):
    async with woot.running():
        await woot.say(PERSON)
        assert await woot.happens(woot.status("open")) == [] and "queue" in await woot.say("How long will it take?")
        assert (
            await woot.say("Hello, card 4111 1111 1111 1111?", **STAFF)
            == await woot.say("How long will it take?")
            == ""
        )
        assert (await woot.bot.history(CHAT))[-2].replies[-1].text == "Hello, card [card ending 1111]?"
        [back] = await woot.happens(pending := woot.status("pending"), pending | {"event": "conversation_opened"})
        assert "back with" in back and "seven to ten" in await woot.say("When is breakfast?")
        assert await woot.say("Let me step in.", **STAFF) == await woot.say("When is breakfast?") == ""
        assert await woot.happens(woot.status("resolved")) == []
        woot.status("pending")
        assert "seven to ten" in await woot.say("When is breakfast?")
        assert not any(turn.differences for turn in await woot.bot.replay(CHAT))


async def test_a_reply_that_staff_overtake_in_the_outbox_is_dropped(woot):
    woot.is_down = True
    async with woot.running():
        await woot.deliver(woot.message("When is breakfast?"))
        await until(lambda: woot.tries)
        await woot.deliver(woot.message("From seven.", **STAFF))
        await woot.settled()
    assert woot.accepted == []


async def test_a_status_event_that_was_lost_is_made_up_for(woot):
    async with woot.running():
        woot.status("open")
        assert await woot.say("When is breakfast?") == ""
        await woot.happens(woot.status("pending"))
        await woot.say(PERSON)
        later = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
        assert "seven to ten" in await woot.say("When is breakfast?", created_at=later)


async def test_leaving_the_queue_and_our_own_desk_reach_chatwoot(woot):
    async with woot.running():
        await woot.say(PERSON)
        await woot.say("Leave the queue")
        await woot.bot.desk("Ana").reply(CHAT, "Ana here.")
        await woot.settled()
        await woot.bot.desk("Ana").close(CHAT)
        await woot.settled()
    assert [each["status"] for each in woot.accepted if "status" in each] == ["open", "pending", "open", "resolved"]
    assert "Ana here." in woot.replies[-2]["content"]


@pytest.mark.parametrize(("trusts", "is_signed"), [(True, True), (True, False), (False, True)])
async def test_an_identifier_is_trusted_only_if_signed_and_by_opt_in(woot, trusts, is_signed):
    woot.conversation["meta"]["hmac_verified"] = is_signed
    async with woot.running(f"burst_seconds: 0, trust_identifier: {trusts}"):
        reply = await woot.say("How many points do I have?")
        assert ("120 points" if trusts and is_signed else "what's your email") in reply
        if trusts and is_signed:
            assert "passing you" in await woot.say("How many points do I have?", sender={"identifier": "g2"})


@pytest.mark.parametrize(("token", "detail"), [(TOKEN, "takes the token"), ("wrong", "refused the token")])
async def test_doctor_checks_the_connection(woot, monkeypatch, token, detail):
    monkeypatch.setenv("CHATWOOT_TOKEN", token)
    [finding] = [each async for each in diagnose(load_flows(woot.flows), None) if each.subject == "Chatwoot"]
    assert detail in finding.detail and finding.is_fine == (token == TOKEN) and woot.accepted == []
