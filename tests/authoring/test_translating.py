"""The flows' own texts in other languages: `translate`, `check` and what customers then read."""

import json
import re

import pytest

from supportbot import Bot, ConfigError
from supportbot.authoring.translating import Translation
from supportbot.config.loader import load_flows
from supportbot.system import paths
from tests.support.abroad import LANGUAGES, translated_copy
from tests.support.chatting import Chat, said
from tests.support.flows import BISTRO

CONFIRMATION = "Shall I refund $12.00 for {{ order }} to your card ending 4242?"


@pytest.fixture
def folder(tmp_path):
    return translated_copy(tmp_path / "flows", BISTRO, ["de"], "encoder: none")


def write_catalogue(folder, translation, flags=""):
    (path := folder / "locales/de/messages.po").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'{flags}\nmsgid "{CONFIRMATION}"\nmsgstr "{translation}"\n', encoding="utf-8")
    return path


def test_the_demo_is_translated_whole_and_has_only_english_until_asked(tmp_path):
    flows = load_flows(translated_copy(tmp_path / "flows"))
    assert ([*flows.by_language], flows.notices) == (["en", *LANGUAGES], [])
    assert [*load_flows(paths.DEMO_FLOWS).by_language] == ["en"]


@pytest.mark.slow
async def test_a_translation_is_used_and_what_is_missing_falls_back(folder):
    write_catalogue(folder, "Soll ich 12,00 $ für {{ order }} auf die Karte 4242 erstatten?")
    async with Bot.open(folder) as bot:
        chat = Chat(bot)
        await chat.say("refund my order")
        assert said(await chat.say("TK-1004", language="de")).endswith("für TK-1004 auf die Karte 4242 erstatten?")
        assert said(await chat.say("ja")).startswith("Refunded. Kann ich")


@pytest.mark.parametrize(
    ("translation", "mistake"),
    [
        ("Soll ich 12,00 $ auf die Karte 4242 erstatten?", "loses order"),
        ("Soll ich 120 $ für {{ order }} auf die Karte 4242 erstatten?", "loses 12"),
        ("Soll ich 12 € für {{ order }} auf die Karte 4242 erstatten?", r"loses the sign \$"),
        ("Soll ich 12 $ für {{ order }} am {{ day }} auf die Karte 4242 erstatten?", "adds day"),
        ("12 $ für {{ order auf 4242?", "not valid Jinja"),
    ],
)
def test_a_translation_that_changes_a_value_is_refused(folder, translation, mistake):
    write_catalogue(folder, translation)
    with pytest.raises(ConfigError, match=rf"messages\.po:2: .*{mistake}"):
        load_flows(folder)


def test_the_command_keeps_translations_and_marks_one_whose_text_has_changed(folder, run):
    path = write_catalogue(folder, "12 $ für {{ order }} auf 4242?")
    assert re.search(r"\d+ missing, 0 to review", run("translate").stdout) and 'msgid "Which day?"' in path.read_text()
    desk = folder / "bistro.yaml"
    desk.write_text(desk.read_text().replace("Shall I refund", "May I refund"))
    assert any("1 text no longer in the flows" in notice for notice in load_flows(folder).notices)
    assert "1 to review" in run("translate").stdout and "auf 4242?" in path.read_text()
    assert any("1 text marked fuzzy" in notice for notice in load_flows(folder).notices)


async def test_claudes_drafts_wait_for_review_and_one_that_loses_a_value_is_dropped(folder, api):
    def draft(request):
        texts = json.loads(request["messages"][0]["content"])["texts"]
        return json.dumps({"texts": [f"(de) {text.replace('4242', '')}" for text in texts]})

    api.otherwise, translation = draft, Translation(load_flows(folder), "de")
    assert await translation.draft(lambda done, total: None) is None
    translation.save()
    assert [entry.id for entry in translation.missing] == [CONFIRMATION] and translation.to_review
    assert load_flows(folder).speaking("de").locale.translations == {}


async def test_an_article_is_quoted_in_its_translation_under_its_first_heading(folder):
    for place, text in [
        ("knowledge", "# Is there parking?\n\nYes, behind the house."),
        ("locales/de/knowledge", "# Gibt es Parkplätze?\n\nJa, hinter dem Haus."),
    ]:
        (folder / place).mkdir(parents=True)
        (folder / place / "parking.md").write_text(text, encoding="utf-8")
    async with Bot.open(folder) as bot:
        turn = await bot.send("Gibt es Parkplätze?")
    assert "hinter dem Haus" in said(turn) and turn.articles[0].heading == "Is there parking?"
