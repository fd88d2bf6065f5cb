"""What the reader's acts lead to: suggestions, buttons, mail, and what is assumed after a silence."""

import shutil
from datetime import date

import pytest

from supportbot import Bot
from supportbot.understanding.reading.acts import RequestAct, ValueAct
from supportbot.understanding.reading.expectation import Expectation
from tests.support.chatting import Chat, said
from tests.support.flows import BISTRO, reader_of

VAGUE = "It's about my bill"


def test_reading_needs_no_conversation_and_tells_where_each_act_stands():
    text = "Hello. Where is my order TK-1234?"
    acts = reader_of(BISTRO).read(text, Expectation(today=date(2027, 3, 1)))
    [request] = acts.of(RequestAct)
    assert (
        acts.says("greeting") and request.target.intent == "track" and request.values == (ValueAct("order", "TK-1234"),)
    )
    assert text[slice(*request.values[0].span)] == "TK-1234" and 0.6 < request.confidence <= 1


async def test_three_guesses_are_offered_and_the_reply_names_them_too(demo_bot):
    turn = await demo_bot.send(VAGUE)
    *guesses, none = turn.options
    assert (turn.asking, len(guesses), none.leads_to) == ("clarify", 3, None)
    assert all(guess.leads_to and guess.label in said(turn) for guess in guesses)


@pytest.mark.parametrize("row", range(3))
async def test_an_options_text_picks_it(demo_bot, row):
    chat = Chat(demo_bot)
    option = (await chat.say(VAGUE)).options[row]
    turn = await chat.say(option.text)
    assert option.leads_to in (f"{turn.owner}.{turn.intent}", *(f"article:{each.heading}" for each in turn.articles))


async def test_a_pick_keeps_what_the_earlier_message_said(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    assert (await chat.say(f"{VAGUE}, INV-1004")).asking == "clarify"
    assert "Shall I refund $12.00 for INV-1004" in said(await chat.say("a refund"))


async def test_guesses_that_were_turned_down_are_not_offered_again(demo_bot):
    chat = Chat(demo_bot)
    first = await chat.say(VAGUE)
    assert "person" in said(await chat.say(first.options[-1].text))
    assert not {each.leads_to for each in (await chat.say(VAGUE)).options} & {
        each.leads_to for each in first.options[:3]
    }


async def test_closed_questions_carry_their_options(chat):
    assert [each.label for each in (await chat.say("The TV is broken")).options] == ["Ground", "Mezzanine", "Penthouse"]
    assert (await chat.say("Ground")).options == []
    assert [(each.text, each.leads_to) for each in (await chat.say("No signal")).options] == [
        ("Yes", None),
        ("No", None),
    ]


async def test_when_lost_it_offers_a_person(chat):
    [option] = (await chat.say("zxqv")).options
    assert (await chat.say(option.text)).owner == "human"


async def test_a_thought_in_several_messages_is_read_together(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("hello", "so my phone number", "needs changing")
    assert turn.intent == "change_phone"


@pytest.mark.parametrize(
    "rest",
    [
        "\n\nOn Tue, 2 Mar 2027 at 18:40, Bistro <hello@example.org> wrote:\n> Shall we refund your order TK-9999?",
        "\n\n-----Original Message-----\nFrom: Bistro\nPlease book a table for TK-9999",
        "\n\nKind regards,\nMarta Lind\nTable Bookings Manager | ref TK-9999",
        " Sent from my phone. This email and any attachments are confidential, refund TK-9999",
    ],
)
async def test_quotes_signatures_and_footers_are_left_out(bistro, rest):
    assert said(await bistro.say(f"Where is my order TK-1234?{rest}")).startswith("TK-1234 is on its way. Is there")


async def test_a_numbered_list_is_one_request_an_item(bistro):
    turn = await bistro.say("Two things:\n1. Where is my order TK-1111?\n2. Refund TK-2222")
    assert "TK-1111 is on its way" in said(turn) and "for TK-2222" in said(turn) and "people" not in turn.facts


async def test_not_this_but_that_ends_the_first_for_good(bistro):
    turn = await bistro.say("refund my order", "I don't want a refund, I want to know where my order is", "TK-1234")
    assert "on its way" in said(turn) and turn.asking is None


async def test_a_question_after_a_yes_is_answered_after_the_action(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("refund INV-1004", "Yes. Which payment methods do you accept?")
    assert said(turn).startswith("Done. $12.00") and turn.articles[0].heading == "Which payment methods do you accept?"


async def test_a_question_comes_before_what_cannot_be_undone(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("close my account", "Yes. How do I export all my notes?")
    assert (turn.asking, turn.actions, len(turn.articles)) == ("confirm", [], 1)


async def test_a_rejected_value_is_not_inherited(bistro):
    assert (await bistro.say("refund TK-1111", "no", "I want my money back")).asking == "order"


async def test_a_value_just_after_a_no_takes_the_task_up_again(bistro):
    assert "for TK-2222" in said(await bistro.say("refund TK-1111", "no", "TK-2222"))


async def test_a_count_of_one_person_asks_for_no_person(bistro):
    turn = await bistro.say("book a table for 4 people on 20 April at 7pm", "no, one person")
    assert (turn.owner, turn.asking, turn.facts["people"]) == ("bistro", "confirm", 1)


async def test_after_a_day_a_message_is_no_free_text_and_the_task_is_offered_again(bistro, clock):
    await bistro.say("I have a message for the chef")
    clock.advance(hours=25)
    turn = await bistro.say("Hello, the soup was lovely last week")
    assert "message" not in turn.facts and "go back" in said(turn)
    assert (await bistro.say("yes")).asking == "message"


@pytest.mark.parametrize(("hours", "asking"), [(2, "confirm"), (25, "order")])
async def test_a_finished_tasks_value_is_inherited_only_within_a_day(bistro, clock, hours, asking):
    await bistro.say("where is my order TK-1234")
    clock.advance(hours=hours)
    assert (await bistro.say("I want my money back")).asking == asking


async def test_a_yes_after_a_day_authorises_nothing(bistro, clock):
    await bistro.say("refund TK-1234")
    clock.advance(days=3)
    assert (await bistro.say("yes")).actions == []


@pytest.fixture
def flows(tmp_path):
    return shutil.copytree(BISTRO, tmp_path / "flows")


async def test_a_retired_word_list_feeds_its_successor_or_gets_a_warning(flows, run):
    (flows / "bot.yaml").write_text('words: {assent: ["...", wilco], pleas: [prithee]}\nphrases: {taking_up: Right.}')
    checked = run("check", "--flows", flows)
    assert checked.returncode == 0 and all(name in checked.stdout + checked.stderr for name in ("pleas", "taking_up"))
    async with Bot.open(flows) as bot:
        assert "Refunded" in said(await Chat(bot).say("refund TK-1234", "wilco"))


@pytest.mark.parametrize("most_examples", [3_000, 2], ids=["learned by section", "found by search"])
async def test_an_article_is_found_by_its_own_examples_and_gives_its_link(flows, monkeypatch, most_examples):
    monkeypatch.setattr("supportbot.understanding.routing.router.MAX_SECTION_EXAMPLES", most_examples * 2)
    (flows / "knowledge").mkdir()
    (flows / "knowledge/visiting.md").write_text(
        "---\nurl: https://example.org/visiting\n---\n# Visiting\n\n"
        "## Companions\n<!-- examples\ncan I bring my dog\nare pets allowed\n-->\nAll are welcome on the terrace.\n\n"
        "## Parking\nThere is a car park behind the church.\n"
    )
    async with Bot.open(flows) as bot:
        turn = await bot.send("may we bring our dog along?")
    assert [each.model_dump() for each in turn.articles] == [
        {"title": "Visiting", "heading": "Companions", "url": "https://example.org/visiting"}
    ]
    assert said(turn).count("terrace") == 1 and "pets" not in said(turn)


async def test_a_question_about_what_was_just_done_does_not_do_it_again(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    turn = await chat.say("I have a new card to pay with", "will the new card be used for next month?")
    assert not turn.actions and "as much as I know: I've sent a secure link" in said(turn)
    turn = await Chat(demo_bot, "other", "8841").say("I have a new card to pay with", "could you send it again")
    assert [action.name for action in turn.actions] == ["mail_card_link"]


async def test_thanks_with_a_remark_is_no_request(chat):
    turn = await chat.say("Please return the deposit for BK-1234", "yes", "thanks, that's a weight off my mind")
    assert said(turn) == "You're welcome!"


async def test_an_intent_that_only_tells_answers_a_question_at_a_confirmation(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    turn = await chat.say("switch me to Starter", "how much storage does it come with?")
    if turn.asking == "clarify":
        turn = await chat.say("See the plans and prices")
    assert "5 GB" in said(turn) and said(turn).endswith("Shall I switch you to Starter?")


async def test_a_person_is_offered_once_guesses_and_an_explanation_have_failed(demo_bot):
    chat = Chat(demo_bot)
    assert (await chat.say("money")).asking == "clarify"
    assert "pass you to a person?" in said(await chat.say("No, I want to know if you sponsor football teams"))
    assert (await chat.say("yes")).owner == "human"


async def test_what_a_mail_only_quotes_is_offered_and_not_acted_on(chat):
    turn = await chat.say("Please see below.\n\nOn 3 Nov 2026, Jo wrote:\n> Please return my deposit")
    assert turn.asking == "clarify" and turn.options[0].leads_to == "accounts.deposit" and not turn.handoffs


async def test_a_further_request_that_is_unclear_is_not_passed_over_in_silence(chat):
    turn = await chat.say("I need a taxi, and can you polish my zebra as well?")
    assert turn.intent == "taxi" and "didn't follow your other request" in said(turn)


@pytest.mark.parametrize(("text", "field", "value"), [("yes, 7 people", "people", 7), ("great, 4 pm", "time", "16:00")])
async def test_a_figure_of_the_question_in_another_place_is_a_correction(bistro, text, field, value):
    turn = await bistro.say("book a table for 4 people on 20 April at 7pm", text)
    assert (turn.facts[field], turn.asking, turn.actions) == (value, "confirm", [])
