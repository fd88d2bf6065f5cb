"""From what the bot missed to a change in its flows, and the stats that show where to look."""

import asyncio
import json
from datetime import timedelta

import pytest
from ruamel.yaml import YAML

from supportbot import Bot, SupportbotError
from supportbot.config.editing import save, with_value
from supportbot.config.flows import Target
from supportbot.config.loader import load_flows
from supportbot.reports.stats import Stats
from supportbot.review.cases import ReviewCase, stored_cases
from supportbot.review.groups import grouped
from supportbot.review.lessons import Lessons
from supportbot.review.scrubbing import Scrubber
from supportbot.review.session import Review, stored_cases_and_recordings
from supportbot.tui.review import ReviewApp
from supportbot.tui.review.dialogs import DraftScreen, PreviewScreen
from tests.support.chatting import Chat, said
from tests.support.flows import HOTEL, reader_of
from tests.support.hotel import DEPOSIT
from tests.support.serving import until

pytestmark = pytest.mark.slow

DOGS = ["Can I bring my dog?", "are dogs allowed in the hotel", "May my dog stay with me? I'm ines@example.org"]
PERSON = "I want to talk to a person"


def quietly(done, total):
    pass


@pytest.fixture
def folder(edited_hotel, backend):
    folder = edited_hotel("bot.yaml", "identity:", "feedback: {rating: true, articles: true}  # as agreed\nidentity:")
    (folder / "knowledge").mkdir()
    (folder / "knowledge/sauna.md").write_text("# Is there a sauna?\n\nYes, the sauna is in the cellar.\n")
    return folder


async def reviewed(bot):
    flows, conversations = load_flows(bot.folder), [each.id for each in await bot.conversations()]
    return Review(flows, *await stored_cases_and_recordings(bot._store, conversations, flows, quietly), quietly)


@pytest.mark.parametrize(
    ("messages", "cases"),
    [
        (["hello", DEPOSIT, "yes", "thanks"], [(DEPOSIT, "served", "accounts.deposit", None)]),
        (["I want my deposit back", "wibble"], []),
        (["I need a taxi", "that's not what I meant"], [("I need a taxi", "sent back", None, "reception.taxi")]),
        (["Is there a sauna?", "no"], [("Is there a sauna?", "no help", None, "article:Is there a sauna?")]),
        (["I need a taxi", PERSON], [("I need a taxi", "to a person", "reception.taxi", None)]),
        ([DOGS[0], PERSON], [(DOGS[0], "missed", None, None)]),
    ],
)
async def test_a_message_is_reviewed_for_what_followed_it(folder, messages, cases):
    async with Bot.open(folder) as bot:
        await Chat(bot).say(*messages)
        found = stored_cases(await bot._store.events("chat"), bot._flows)
    assert [(each.text, each.why, each.meant, each.rejected) for each in found] == cases


async def test_a_pick_labels_the_message_before_it(demo_bot):
    chat = Chat(demo_bot)
    picked = (await chat.say("I have a billing question")).options[1]
    await chat.say(picked.text)
    [case] = stored_cases(await demo_bot._store.events("chat"), demo_bot._flows)
    assert (case.why, case.meant) == ("picked", picked.leads_to)


async def test_a_group_becomes_an_article_only_at_the_owners_key_press(folder):
    async with Bot.open(folder) as bot:
        for number, text in enumerate([*DOGS, "who won the football"]):
            await Chat(bot, str(number)).say(text, PERSON)
        await bot.desk("Ana").reply("0", "Hi Inês, dogs are welcome in the garden rooms.")
        app = ReviewApp(await reviewed(bot), can_save=True)
        async with app.run_test(size=(80, 24)) as pilot:
            assert [len(group.cases) for group in app.groups] == [3, 1]
            await pilot.press("a")
            await until(lambda: isinstance(app.screen, DraftScreen))
            await pilot.press("ctrl+s")
            await until(lambda: isinstance(app.screen, PreviewScreen))
            assert len(app.screen._preview.changes) == 3 and len([*(folder / "knowledge").iterdir()]) == 1
            await pilot.press("s")
            await until(lambda: len(app.groups) == 1)
        await bot.reload()
        assert "Hi, dogs are welcome" in said(await bot.send("Is it OK to bring a dog?"))
        assert [len(group.cases) for group in (await reviewed(bot)).groups] == [1]
    assert not any("ines" in path.read_text().lower() for path in (folder / "knowledge").iterdir())


async def test_each_lesson_is_learned_and_a_broken_test_shows_first(folder):
    async with Bot.open(folder) as bot:
        await bot.send(DEPOSIT, "tested")
        await bot.export("tested")
        review = await reviewed(bot)
        lessons, [sauna] = review.lessons, [topic for topic in review.topics if not isinstance(topic, Target)]
        clash = [ReviewCase(text, "missed") for text in ("I want my deposit back for", "I want my deposit back please")]
        draft = lessons.draft_intent(
            [ReviewCase("Do you sell stamps?", "imported", staff_reply="At the desk {{ x }}.")], None
        )
        for text, lesson, intent in [
            ("get me a tuk-tuk", lambda cases: review.lessons.teach(cases, Target("reception", "taxi")).edits, "taxi"),
            ("do you have a banya", lambda cases: review.lessons.teach(cases, sauna).edits, "cellar"),
            ("I need a taxi licence", lambda cases: review.lessons.rule_out(cases).edits, "isn't something"),
            ("Do you sell stamps?", lambda _: review.lessons.add_intent(draft), "At the desk"),
        ]:
            review.save(await asyncio.to_thread(review.preview, lesson([ReviewCase(text, "missed")])))
            await bot.reload()
            turn = await bot.send(text)
            assert intent == turn.intent or intent in said(turn)
        assert "# as agreed" in (folder / "bot.yaml").read_text()

        edits = review.lessons.teach(clash, Target("reception", "taxi")).edits
        preview = await asyncio.to_thread(review.preview, edits)
        assert preview.changes[0].breaks_a_test and preview.changes[0].before == "deposit"
        (path := next(iter(edits))).write_text(path.read_text() + "# an edit\n")
        with pytest.raises(SupportbotError, match="edited meanwhile"):
            review.save(preview)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ["b: c"]),
        ("# kept\ni:\n    e:\n    - a  # kept\n    # kept\n    s: >\n      folded\nz: 1", ["a", "b: c"]),
        ("i: {e: [a, ]}  # kept\n", ["a", "b: c"]),
        ("i:\n  e: a  # kept\n", ["a", "b: c"]),
        ("i:\n  e:\n  s: 1\n", ["b: c"]),
        ("i:\n  s:\n    - |\n      text\n\n# kept\nz: 1\n", ["b: c"]),
        ("i: {}\n", ["b: c"]),
        ("i:  # kept\n", ["b: c"]),
    ],
)
def test_a_list_is_added_to_however_it_is_written(before, after):
    text = with_value(before, ("i", "e"), ["b: c"])
    old, new = (YAML(typ="safe").load(each) or {} for each in (before, text))
    assert new == {**old, "i": {**(old.get("i") or {}), "e": after}} and text.count("kept") == before.count("kept")


def test_personal_values_are_taken_out_of_an_example():
    text = "My name is Inês Duarte, call +1 202 555 0143 or a@b.example: "
    text += "BK-1234, ref 99812, 18 Birch Road, Dayton, OH 45402"
    example = Scrubber(reader_of(HOTEL).flows).example(f"{text} has 2 broken lamps, says Kofi", ["Kofi Mensah"])
    assert "2 broken lamps" in example
    assert [it for it in ("Inês", "0143", "@", "1234", "99812", "Birch", "Kofi") if it in example] == []


def test_history_is_reviewed_before_there_is_a_bot(tmp_path, run):
    chats = [
        f"Customer: hi\nAgent: Hello\nCustomer: {text}\nAgent: Of course." for text in ["I was charged twice", *DOGS]
    ]
    (tmp_path / "chats.txt").write_text("\n---\n".join(chats))
    dogs, charge = map(json.loads, run("review", "chats.txt", "--json").stdout.splitlines())
    assert sorted(dogs["messages"]) == sorted(DOGS) and dogs["staff_replies"] == ["Of course."] and not charge["likely"]


async def test_stats_tell_solved_from_passed_on_and_abandoned(folder, clock):
    chats = [
        ["I want my deposit back", "BK-1234", "yes", "bye", "yes"],
        ["I want my deposit back"],
        [DEPOSIT, PERSON],
        ["Is there a sauna?", "no", "no"],
        ["Is there a sauna?", "yes"],
        ["who won the football"],
    ]
    async with Bot.open(folder, clock=clock) as bot:
        later, at_once = Stats(now=clock() + timedelta(hours=1)), Stats(now=clock())
        for number, messages in enumerate(chats):
            await Chat(bot, str(number)).say(*messages)
            for stats in (later, at_once):
                stats.add(await bot._store.events(str(number)))
    summary = later.summary()
    deposits = {"total": 3, "solved": 1, "to_a_person": 1, "abandoned": 1, "unsolved": 0, "open": 0}
    assert summary["by_intent"]["accounts.deposit"] == deposits | {"messages_per_solved": 3}
    assert [summary["by_intent"]["(article)"][ending] for ending in ("solved", "unsolved")] == [1, 1]
    assert summary["abandoned_at"] == {"accounts.deposit: booking": 1, "(not understood): not understood": 1}
    assert summary["feedback"] == {"article no": 1, "article yes": 1, "rating yes": 1}
    assert summary["without_a_person"] == 5 and at_once.summary()["requests"]["open"] == 2


def test_a_lesson_takes_along_the_nearest_message_that_was_served_well():
    served = [
        ReviewCase(text, "served", "accounts.deposit") for text in ("give back the cab deposit", "money back now")
    ]
    edits, own = Lessons(reader_of(HOTEL).flows, served).teach(
        [ReviewCase("get me a cab back", "missed")], Target("reception", "taxi")
    )
    assert "cab deposit" in edits[HOTEL / "accounts.yaml"] and "money back now" not in edits[HOTEL / "accounts.yaml"]
    assert [*own] == [HOTEL / "reception.yaml"]


def test_ruling_out_records_served_messages_too_and_each_only_once(folder):
    served = [ReviewCase(f"a cab to the {it}, I'm a@b.example", "served", "reception.taxi") for it in "ABCDEF"]
    for text, recorded in (("what is a taxi licence", 4), ("do cab drivers get tips", 6)):
        save(folder, Lessons(load_flows(folder), served).rule_out([ReviewCase(text, "missed")]).edits)
        reviewed = load_flows(folder).settings.reviewed
        assert reviewed["off_topic"][-1] == text and len(reviewed["reception.taxi"]) == recorded
    assert (
        "@" not in str(reviewed) and (folder / "reception.yaml").read_text() == (HOTEL / "reception.yaml").read_text()
    )


def test_the_owners_word_on_a_message_outweighs_its_customers_pick():
    picked = [ReviewCase("get me a cab back", "picked", "accounts.deposit")]
    lessons = Lessons(reader_of(HOTEL).flows, picked)
    for lesson in (lessons.teach(picked, Target("reception", "taxi")), lessons.rule_out(picked)):
        assert lesson.edits == lesson.own


def test_messages_are_grouped_by_what_their_customers_picked():
    picked = [ReviewCase(text, "picked", "reception.safe") for text in ("my dog's papers are shut in", "it's shut")]
    groups = grouped([*picked, *(ReviewCase(it, "missed") for it in DOGS)], reader_of(HOTEL).flows, None, quietly)
    assert [it.reasons for it in groups] == [{"missed": 3}, {"picked": 2}]
    assert groups[1].likely == Target("reception", "safe")


@pytest.mark.parametrize("is_sure_in_a_turn", [False, True])
def test_a_miss_is_left_out_only_if_a_turn_would_now_get_it_right(monkeypatch, is_sure_in_a_turn):
    reader, text = reader_of(HOTEL), "could you please book a taxi for me"
    route = reader.router.route(text)
    assert route.decision == "route"
    monkeypatch.setattr(reader, "route", lambda *_: route if is_sure_in_a_turn else route.less_sure())
    groups = grouped([ReviewCase(text, "picked", "reception.taxi")], reader.flows, reader, quietly)
    assert len(groups) == (0 if is_sure_in_a_turn else 1)


async def test_the_highlighted_message_is_shown_whole_and_a_preview_leads_with_the_lesson(folder):
    texts = [f"get me a cab back {when}, as the walk up the hill is too far with all of our bags" for when in "AB"]
    cases = [ReviewCase(text, "to a person", "reception.taxi") for text in texts]
    served = ReviewCase("give back the cab deposit for the walk with our bags", "served", "accounts.deposit")
    app = ReviewApp(Review(load_flows(folder), [*cases, served], [], quietly), can_save=True)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("tab", "down", "down", "end")
        message = app.query_one("#message")
        assert str(message.content) == app.groups[0].cases[1].text
        assert message.size.height > 1 and app.query_one("#whole").region.contains_region(message.region)
        await pilot.press("y")
        await until(lambda: isinstance(app.screen, PreviewScreen))
        shown = "\n".join(map(str, app.screen._lines()))
        assert shown.index("up the hill") < shown.index("other intents keep") < shown.index("cab deposit")


def test_of_too_many_messages_the_most_frequent_are_read_as_in_a_turn(monkeypatch):
    reader, rare, frequent = reader_of(HOTEL), "could you please book a taxi for me", "I need a taxi right now please"
    monkeypatch.setattr("supportbot.review.groups.MOST_REREAD", 1)
    monkeypatch.setattr(reader, "route", lambda text, _: reader.router.route(text).less_sure())
    [group] = grouped(
        [ReviewCase(text, "missed") for text in (rare, frequent, frequent)], reader.flows, reader, quietly
    )
    assert [case.text for case in group.cases] == [frequent, frequent]
