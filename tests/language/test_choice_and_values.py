"""Which language a conversation is in, and how values are read and shown in it. These bots have no encoder."""

import subprocess
import sys

import pytest

from supportbot import Bot, ConfigError
from supportbot.config.loader import load_flows
from supportbot.formats.text import one_line
from tests.support.abroad import translated_copy
from tests.support.chatting import Chat, said, stored
from tests.support.flows import BISTRO, HOTEL, share_reader


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return share_reader(translated_copy(tmp_path_factory.mktemp("abroad") / "flows", BISTRO, settings="encoder: none"))


@pytest.fixture
async def chat(folder, clock):
    async with Bot.open(folder, clock=clock) as bot:
        yield Chat(bot)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("vi", "Tôi muốn gặp nhân viên"),
        ("vi", "cho minh gap nhan vien voi"),
        ("zh", "我要找人工客服"),
        ("zh", "請幫我轉人工客服"),
        ("es", "Quiero hablar con una persona"),
        ("de", "Ich möchte mit einem Menschen sprechen"),
    ],
)
async def test_a_request_for_a_person_reaches_one_who_sees_the_language(chat, code, text):
    turn = await chat.say(text)
    name = {"vi": "Vietnamese", "zh": "Chinese", "es": "Spanish", "de": "German"}[code]
    assert (turn.language, turn.owner) == (code, "human") and name in turn.handoffs[-1].context.summary


async def test_the_language_sticks_until_the_customer_switches(chat):
    await chat.say(
        "Hallo, ich habe eine Frage", "ok", "4", "TK-1004", "👍", "in English please", "danke schön, tschüss"
    )
    assert [turn.language for turn in chat.turns] == [*["de"] * 5, "en", "de"]


async def test_a_borrowed_word_does_not_switch_the_language(chat):
    await chat.say("Hola, tengo una pregunta sobre mi pedido", "order: TK-1004", "delivery")
    assert {turn.language for turn in chat.turns} == {"es"}


async def test_a_host_names_the_language_and_the_customer_may_still_switch(chat):
    assert (await chat.say("TK-1004", language="zh-TW")).language == "zh"
    assert (await chat.say("Hola, tengo una pregunta sobre mi pedido", language="zh-TW")).language == "es"
    assert (await chat.say("4", language="zh-TW")).language == "es"


async def test_a_language_that_the_bot_lacks_is_owned_up_to_and_a_person_offered(chat):
    assert "Spanish and German" in said(await chat.say("Bonjour, je voudrais réserver une table pour demain"))
    assert (await chat.say("oui")).owner == "human"


async def test_a_name_is_no_foreign_message_and_stays_whole(bot):
    assert "English" not in said(await bot.send("Inês Duarte"))
    assert (await Chat(bot).say("I need a taxi", "山田 太郎")).facts["name"] == "山田 太郎"


@pytest.mark.parametrize(
    ("code", "when", "party", "shown", "yes"),
    [
        ("de", "am 20. April um halb acht abends", "vier", "Dienstag, 20. April 2027 at 19:30", "ja"),
        ("de", "am 20.4. um 19.30 Uhr", "4 Personen", "Dienstag, 20. April 2027 at 19:30", "ja, bitte"),
        ("es", "el 20 de abril a las siete y media de la tarde", "cuatro", "martes, 20 de abril de 2027", "sí"),
        ("vi", "ngày 20/4 lúc 7 giờ rưỡi tối", "bốn", "20 tháng 4, 2027 at 19:30", "vâng"),
        ("vi", "ngay 20 thang 4 luc 7h30 toi", "4 nguoi", "20 tháng 4, 2027 at 19:30", "vang"),
        ("zh", "４月２０日晚上七点半", "四位", "2027年4月20日星期二 at 19:30", "好的"),
        ("zh", "4月20號晚上7點30分", "４個人", "2027年4月20日星期二 at 19:30", "確認"),
    ],
)
async def test_values_are_read_and_shown_as_the_language_writes_them(chat, code, when, party, shown, yes):
    await chat.say("book a table")
    assert shown in said(await chat.say(when, party, language=code))
    assert (await chat.say(yes)).actions[0].inputs == {"day": "2027-04-20", "time": "19:30", "people": 4}


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("de", "ja, aber nur wenn es heute ankommt"),
        ("es", "sí, pero no a esa tarjeta"),
        ("vi", "vâng nhưng chỉ một nửa thôi"),
        ("vi", "dung hoan tien"),
        ("zh", "好的，但是先别退"),
        ("zh", "是的？"),
    ],
)
async def test_a_veto_stops_a_yes(chat, code, reply):
    await chat.say("refund my order TK-1004")
    await chat.say("TK-1004", reply, language=code)
    assert not any(turn.actions for turn in chat.turns)


@pytest.mark.parametrize(
    "text",
    [
        "Meine Karte ist 4242 4242 4242 4242 und mein Passwort ist Sonne123!",
        "mi tarjeta es 4242424242424242, mi contraseña es Sonne123!",
        "so the 4242-4242-4242-4242, mat khau cua toi la Sonne123!",
        "卡号是４２４２４２４２４２４２４２４２，我的密碼是Sonne123!",
    ],
)
async def test_cards_and_passwords_are_masked(chat, home, text):
    turn = await chat.say(text)
    assert "[card ending 4242]" in turn.text and "[password]" in turn.text and b"Sonne123" not in stored(home)


async def test_a_team_adds_a_language_with_no_code(tmp_path):
    folder = translated_copy(tmp_path / "flows", BISTRO, ["it"], "encoder: none")
    (italian := folder / "locales/it").mkdir(parents=True)
    (italian / "phrases.toml").write_text('anything_else = "Serve altro?"')
    (italian / "talk.toml").write_text('yes = ["sì", "va bene"]')
    (italian / "examples.toml").write_text('bistro.refund = ["voglio un rimborso", "rimborsate il mio ordine"]')
    assert any("only a fixed form counts as a yes" in notice for notice in load_flows(folder).notices)
    async with Bot.open(folder) as bot:
        chat = Chat(bot)
        assert not (await chat.say("voglio un rimborso per il mio ordine", "TK-1004", "sì, ma domani")).actions
        assert "Serve altro?" in said(await chat.say("sì")) and chat.turns[-1].language == "it"
    (italian / "talk.toml").write_text('yess = ["sì"]')
    with pytest.raises(ConfigError, match=r"talk\.toml:1: .*yess"):
        load_flows(folder)


@pytest.mark.slow
def test_an_english_bot_loads_nothing_for_other_languages():
    script = f"""import asyncio, sys, supportbot
async def main():
    async with supportbot.Bot.open({str(HOTEL)!r}) as bot:
        await bot.send("Tôi bị tính phí sai")
asyncio.run(main())
print(*{{"py3langid", "opencc", "onnx", "safetensors"}} & sys.modules.keys())"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_line_is_cut_by_its_columns():
    assert (one_line("退款" * 9, 10), one_line("refund" * 9, 10)) == ("退款退款…", "refundref…")


@pytest.mark.parametrize(("code", "text"), [("de", "nur eine Person"), ("es", "un adulto"), ("zh", "一个人")])
async def test_one_person_is_a_number_and_no_request_for_one(chat, code, text):
    await chat.say("book a table tomorrow at 7pm")
    assert (await chat.say(text, language=code)).facts["people"] == 1
