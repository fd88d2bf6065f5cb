import pytest

from supportbot import Bot
from supportbot.config.articles import read_articles
from tests.support.chatting import Chat, said


@pytest.mark.parametrize(
    ("question", "answer", "article"),
    [
        ("Can I use the app with no connection?", "offline", "Working offline"),
        ("how do I get all my notes out as a zip", "Export", "Exporting your notes"),
        ("I deleted a note by accident, can I recover it?", "Trash", "Restoring notes"),
        ("How big can attachments be?", "200 MB", "Storage and attachments"),
        ("hi! do you take American Express?", "Mastercard", "Refund policy"),
        ("what's your policy on refunds", "30 days", "Refund policy"),
        ("Is my data encrypted?", "on our servers", "Privacy and security"),
    ],
)
async def test_a_question_gets_the_best_passage_and_its_articles_name(demo_bot, question, answer, article):
    reply = said(await Chat(demo_bot).say(question))
    assert answer in reply and f"“{article}”" in reply


@pytest.mark.parametrize(
    ("question", "intent"), [("Can I get a refund?", "refund"), ("How do I delete my account?", "close_account")]
)
async def test_an_intent_that_fits_comes_before_an_article(demo_bot, question, intent):
    assert (await Chat(demo_bot).say(question)).intent == intent


async def test_two_questions_get_an_answer_each(demo_bot):
    reply = said(await Chat(demo_bot).say("is there a dark theme and how big can attachments be?"))
    assert "Appearance" in reply and "200 MB" in reply


async def test_wondering_about_a_confirmation_gets_the_article(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("close my account", "hmm what happens to my notes")
    assert "erases every note" in said(turn) and turn.intent == "close_account"


async def test_it_says_when_it_does_not_know(demo_bot):
    assert "don't have an answer" in said(await Chat(demo_bot).say("Does it integrate with my smart fridge?"))


async def test_a_task_resumes_after_another_desks_article(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    turn = await chat.say("refund INV-1004", "Is there a dark theme?")
    assert [reply.agent for reply in turn.replies] == ["tech", "billing"] and turn.asking == "confirm"
    assert (await chat.say("yes")).actions[-1].name == "refund_invoice"


async def test_articles_work_on_words_alone(edited_hotel, backend):
    folder = edited_hotel("bot.yaml", "fields:", "encoder: none\nfields:")
    (folder / "knowledge").mkdir()
    (folder / "knowledge/pets.md").write_text(
        "# Pets\n\n## Are dogs allowed?\n\nDogs are welcome in the garden rooms.\n"
    )
    async with Bot.open(folder) as bot:
        assert "Dogs are welcome" in said(await Chat(bot).say("are dogs allowed here?"))


def test_markdown_becomes_plain_passages(tmp_path):
    (tmp_path / "knowledge").mkdir()
    text = "---\ntitle: 'Parking'\n---\nIt is **free**,\nsee [the map](https://m.example).\n"
    text += (
        "<!-- gate code\n4471 -->\nVans\n----\n- low ones\n- short ones\n\n| Day | Opens |\n|---|---|\n| Mon | 8 |\n"
    )
    (tmp_path / "knowledge/a.MD").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    passages = read_articles(tmp_path, []).passages
    assert [(each.article, each.heading, each.text) for each in passages] == [
        ("Parking", "Parking", "It is free, see the map (https://m.example)."),
        ("Parking", "Vans", "- low ones\n- short ones\n- Day: Mon, Opens: 8"),
    ]
