"""The demo company does what its desks say."""

import sqlite3
from contextlib import closing

import pytest

from supportbot import demo
from supportbot.demo import mail, tech
from supportbot.demo.records import records
from tests.support.chatting import Chat, said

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
    assert refunded(home) == "INV-1002"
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
        (DANA, ["how much space and how many users does Pro come with?"], "up to five people, 100 GB"),
        (SAM, ["please email me my receipts"], "both of your invoices"),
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


def refunded(home):
    return record(home, "SELECT group_concat(id) FROM invoices WHERE status = 'refunded'")


@pytest.mark.parametrize(
    "message",
    [
        "I was charged twice",
        "charged twice, INV-1001",
        "charged twice, INV-1002",
        "charged twice, INV-1003",
        "charged twice, INV-1004",
        "charged twice, INV-2001",
        "I was charged twice, INV-1001 and INV-1002",
        "I was charged twice: INV-1002 and INV-1001",
        "I was charged twice, it's INV-1001 or INV-1002",
        "I was charged twice for INV-1001, please refund it",
    ],
)
async def test_a_double_charge_refunds_the_duplicate_once_whichever_invoice_is_named(demo_bot, home, message):
    chat = Chat(demo_bot, customer=DANA)
    offer = said(await chat.say(message))
    assert "INV-1002 repeats INV-1001" in offer and "refund $49.00 for INV-1002" in offer
    assert "other request" not in offer
    assert (await chat.say("yes")).asking is None
    assert refunded(home) == "INV-1002"


async def test_invoices_named_before_verification_do_not_choose_the_refund(demo_bot, home):
    chat, mailbox = Chat(demo_bot), demo.Mailbox()
    await chat.say("I was charged twice, INV-1001 and INV-1002", "dana@example.com")
    assert (await chat.say(mailbox.new_mail()[0].body, "yes")).asking is None
    assert refunded(home) == "INV-1002"


@pytest.mark.parametrize("invoice", ["INV-1001", "INV-1002"])
async def test_a_double_charge_that_was_put_right_is_not_refunded_again(demo_bot, home, invoice):
    chat = Chat(demo_bot, customer=DANA)
    reply = said(await chat.say(f"refund {invoice}", "yes", "I was charged twice, INV-1001 and INV-1002"))
    assert f"already refunded {invoice}" in reply and "Shall I refund" not in reply
    assert (await chat.say("no")).asking is None
    assert refunded(home) == invoice


@pytest.mark.parametrize(
    ("message", "answers", "offer"),
    [
        ("I was charged twice", ["yes", "INV-2001"], "Shall I refund $73.00 for INV-2001"),
        ("I was charged twice", ["no", "INV-2001"], "Shall I open a dispute"),
        ("charged twice, INV-2001", ["yes"], "Shall I refund $73.00 for INV-2001"),
        ("charged twice, INV-2001", ["no"], "Shall I open a dispute"),
    ],
)
async def test_with_no_duplicate_a_refund_or_a_query_is_offered(demo_bot, home, message, answers, offer):
    chat = Chat(demo_bot, customer=SAM)
    turn = await chat.say(message)
    assert turn.asking == "confirm" and "can't see a double charge" in said(turn) and "Shall I refund" not in said(turn)
    assert offer in said(await chat.say("yes", *answers))
    assert sum("INV-2002: $73.00" in said(turn) for turn in chat.turns) == 1
    assert refunded(home) is None


async def test_a_second_report_of_a_trouble_gets_the_open_ticket(demo_bot, home):
    report = ["The app crashes on my iPad", "no"]
    chat = Chat(demo_bot, customer=DANA)
    assert "filed ticket T-5001" in said(await chat.say(*report))
    for again in (chat, Chat(demo_bot, "later", customer=DANA)):
        reply = said(await again.say(*report))
        assert "T-5001 already covers this" in reply and "filed" not in reply
    assert record(home, "SELECT count(*) FROM tickets") == 1


def test_another_customer_topic_or_device_or_a_resolved_ticket_gets_a_new_ticket():
    reports = [(DANA, "Crash", "Mac"), (SAM, "Crash", "Mac"), (DANA, "Slow", "Mac"), (DANA, "Crash", None)]
    filed = [tech.file_ticket(*report, idempotency_key=str(report)) for report in reports]
    assert filed == [{"ticket": f"T-500{number}", "already_open": False} for number in (1, 2, 3, 4)]
    assert tech.file_ticket(*reports[0], idempotency_key=str(reports[0])) == filed[0]  # a retry is no second report
    with records() as db:
        db.execute("UPDATE tickets SET resolved = 1")
    assert tech.file_ticket(*reports[0], idempotency_key="anew") == {"ticket": "T-5005", "already_open": False}


def test_tickets_are_open_in_a_database_that_cannot_mark_them_resolved():
    with records() as db:
        db.execute("ALTER TABLE tickets DROP COLUMN resolved")
    tech.file_ticket(DANA, "Crash", "Mac", "first")
    assert tech.file_ticket(DANA, "Crash", "Mac", "second") == {"ticket": "T-5001", "already_open": True}
