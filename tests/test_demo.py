"""The demo company does what its desks say."""

import sqlite3
from contextlib import closing

import pytest

from supportbot import demo
from supportbot.demo import mail
from tests.conftest import Chat, said

DANA, SAM = "8841", "7310"


def record(home, query):
    with closing(sqlite3.connect(home / "demo.db")) as db:
        return db.execute(query).fetchone()[0]


def test_a_mailbox_has_each_new_mail_once_even_after_the_file_is_removed(home):
    home.mkdir(exist_ok=True)
    mail.send("zoë@example.com", "Earlier", "é" * 50)
    mailbox = demo.Mailbox()
    mail.send("zoë@example.com", "Later", "two\nlines")
    assert mailbox.new_mail() == [demo.Mail("zoë@example.com", "Later", "two\nlines")]
    assert mailbox.new_mail() == []
    (home / "demo-mail.txt").unlink()
    assert mailbox.new_mail() == []
    mail.send("sam@example.com", "Afresh", "hello")
    assert [each.subject for each in mailbox.new_mail()] == ["Afresh"]


async def test_three_desks_verify_the_customer_once(demo_bot, home):
    chat, mailbox = Chat(demo_bot), demo.Mailbox()
    await chat.say("I was charged twice", "dana@example.com")
    assert "refund $49.00 for INV-1002" in said(await chat.say(mailbox.new_mail()[0].body))
    assert (await chat.say("yes", "Also my app crashes")).asking == "device"
    await chat.say("a Samsung", "no, it still does", "Change my email", "dana@work.example", "yes")
    assert [turn.asking for turn in chat.turns].count("code") == 1
    assert chat.turns[-1].facts["email"] == "dana@work.example"
    assert record(home, "SELECT group_concat(id) FROM invoices WHERE status = 'refunded'") == "INV-1002"
    assert record(home, "SELECT subject FROM tickets") == "The app crashes (Android)"
    assert demo.addresses()[0] == "dana@work.example"
    demo.reset()
    assert demo.addresses()[0] == "dana@example.com" and not record(home, "SELECT count(*) FROM tickets")


@pytest.mark.parametrize(
    ("customer", "messages", "reply"),
    [
        (
            DANA,
            ["Can I get a refund?", "INV-1004", "yes", "has the refund gone through?"],
            "refunded $12.00 for INV-1004",
        ),
        (DANA, ["refund INV-1004", "yes", "refund INV-1004"], "already refunded"),
        (DANA, ["refund INV-1003"], "Refunds over $100 need a person"),
        (DANA, ["refund INV-2001"], "can't find INV-2001"),
        (DANA, ["I never agreed to the charge on INV-1003", "yes"], "dispute T-5001"),
        (DANA, ["please email me my receipts"], "all 4 of your invoices"),
        (DANA, ["my card expires soon and I have a new one"], "secure link"),
        (DANA, ["downgrade me to starter", "yes", "which plan am I on?"], "You're on Starter at $12.00"),
        (DANA, ["what do your plans cost?"], "Business, $73"),
        (DANA, ["please end my subscription", "yes", "is my plan still active?"], "is cancelled"),
        (SAM, ["what do I owe?", "yes", "yes"], "INV-2002 is paid and your account is active again"),
        (SAM, ["I need more time to pay", "yes", "I need more time to pay", "yes"], "its one extension"),
        (DANA, ["I get an error on my Mac", "Disk quota exceeded", "no"], "ticket T-5001"),
        (DANA, ["the site is so slow", "Firefox", "much better"], "glad"),
        (DANA, ["notes won't sync on my iPad", "no", "yes"], "glad"),
        (DANA, ["how do I install it on Ubuntu"], "larkspur.example/download"),
        (DANA, ["search doesn't find anything", "Chrome"], "private window"),
        (DANA, ["I can't remember my password"], "sent a link to dana@example.com"),
        (DANA, ["what's my user name?"], "dwhitfield"),
        (DANA, ["I lost my authenticator", "yes"], "Two-factor is off"),
        (DANA, ["someone broke into my account", "yes"], "Every device is signed out"),
        (DANA, ["change my email to sam@example.com", "yes"], "can't use that address"),
        (DANA, ["I need to change my surname", "Dana Ng", "yes"], "in the name of Dana Ng"),
        (DANA, ["my phone number has changed", "+44 20 7946 0958", "yes"], "now +44 20 7946 0958"),
        (DANA, ["erase my account", "yes", "what do I owe?"], "has been closed"),
        (SAM, ["erase my account", "yes"], "unpaid invoice"),
    ],
)
async def test_a_request_is_seen_through(demo_bot, customer, messages, reply):
    assert reply in said(await Chat(demo_bot, customer=customer).say(*messages))


@pytest.mark.parametrize("device", ["Windows PC", "windows laptop", "old iMac"])
async def test_a_device_that_is_named_is_not_asked_for(demo_bot, device):
    assert "device" in (await Chat(demo_bot).say(f"It keeps freezing on my {device}")).facts
