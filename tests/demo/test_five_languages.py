"""The demo in five languages, on the multilingual encoder. The rows are model-written and model-labelled."""

import re

import pytest

from supportbot import Bot, demo
from supportbot.config.loader import load_flows
from supportbot.system import paths
from supportbot.understanding.reading.expectation import expectation_in
from supportbot.understanding.routing.encoder import load_encoder
from supportbot.understanding.routing.encoder_files import MULTILINGUAL_ENCODER
from tests.support.abroad import CODE, LANGUAGES, THREE_DESKS, translated_copy
from tests.support.chatting import Chat, said
from tests.support.flows import reader_of, share_reader
from tests.support.scoring import at_least, outcome, rows

pytestmark = pytest.mark.slow
ENGLISH_WORDS = re.compile(r"\b(?:the|your?|is|and|to|I|for|please|sorry|plan|days)\b")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    load_encoder(MULTILINGUAL_ENCODER) or pytest.skip("the encoder can't be downloaded")
    return share_reader(translated_copy(tmp_path_factory.mktemp("abroad") / "flows"))


@pytest.fixture
async def bot(folder):
    async with Bot.open(folder) as opened:
        yield opened


@pytest.mark.parametrize("code", LANGUAGES)
async def test_three_desks_with_no_english_and_nothing_asked_twice(bot, code):
    chat, mailbox = Chat(bot), demo.Mailbox()
    for message in THREE_DESKS[code]:
        turn = await chat.say(mailbox.new_mail()[0].body if message is CODE else message)
        english = (
            set(ENGLISH_WORDS.findall(said(turn))) - {"plan"} if code == "es" else ENGLISH_WORDS.findall(said(turn))
        )
        assert turn.language == code and not english
    assert [turn.asking for turn in chat.turns if turn.asking not in (None, "confirm")] == ["email", "code", "device"]
    assert {"refund_invoice", "change_email"} <= {action.name for turn in chat.turns for action in turn.actions}


async def test_openings(bot):
    at_once, within_one_pick, not_wrong, right_language = results = [], [], [], []
    for row in rows("openings_abroad"):
        text, expected = row["text"], set(row["expected"].split("|")) - {"oos"} or {None}
        taken, offered = outcome(turn := await bot.send(text))
        at_once.append((text, taken in expected))
        within_one_pick.append((text, taken in expected or (not taken and expected & offered)))
        not_wrong.append((text, taken in expected or not taken))
        right_language.append((text, turn.language == row["language"]))
    for floor, each in zip((0.8, 0.9, 0.95, 0.96), results, strict=True):
        at_least(floor, each)


async def test_english_is_read_as_in_a_bot_that_has_no_other_language(bot, tmp_path):
    async with Bot.open(load_flows(paths.DEMO_FLOWS), tmp_path / "english.db") as english:
        texts = [row["text"] for row in rows("openings")[::3]]
        at_least(0.98, [(it, outcome(await bot.send(it)) == outcome(await english.send(it))) for it in texts])


async def test_languages_that_the_bot_lacks(bot):
    texts = [row["text"] for row in rows("other_languages")]
    at_least(0.9, [(text, "I only understand" in said(await bot.send(text))) for text in texts])


async def ready(bot, code, *messages):
    """A signed-in customer's chat, which the host has switched to a language with the last message."""
    chat = Chat(bot, (await bot.send(messages[0], customer="8841")).conversation, "8841")
    await chat.say(*messages[1:], language=code)
    return chat


async def refunds(bot, code, reply):
    turn = await (await ready(bot, code, "I want a refund", "INV-1002")).say(reply)
    demo.reset()
    return "refund_invoice" in [action.name for action in turn.actions]


@pytest.mark.parametrize("code", LANGUAGES)
async def test_confirmations(bot, folder, code):
    results, chat = {"yes": [], "not_yes": []}, await ready(bot, code, "I want a refund", "INV-1002")
    assert chat.turns[-1].asking == "confirm"
    state, reader = await bot._store.state(chat.conversation), reader_of(folder)
    state.pending.status = "open"
    reader = reader.speaking(code)
    expectation = expectation_in(state, reader.flows)
    for row in rows("confirmations_abroad", language=code):
        # A refund needs the reader's yes, so only those rows get a conversation, which takes ten times as long.
        refunded = reader.read(row["text"], expectation).yes is True and await refunds(bot, code, row["text"])
        results[row["expected"]].append((row["text"], refunded == (row["expected"] == "yes")))
    at_least(1, results["not_yes"])
    at_least(0.6, results["yes"])


async def test_whether_advice_helped(bot):
    right = []
    for row in rows("helped_abroad"):
        turn = await (await ready(bot, row["language"], "My app keeps crashing", "iPhone")).say(row["text"])
        taken = "unsolved" if turn.actions else "later" if turn.asking else "solved"
        right.append((row["text"], taken == row["expected"]))
    at_least(0.85, right)
