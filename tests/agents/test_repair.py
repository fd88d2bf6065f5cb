"""Customers who do not follow the script."""

from datetime import date

import pytest

from supportbot import Bot
from supportbot.system import paths
from supportbot.understanding.reading.acts import RequestAct
from supportbot.understanding.reading.expectation import Expectation
from tests.support.chatting import Chat, said
from tests.support.flows import reader_of

DEPOSIT = "Please return the deposit for BK-1234"
TELEVISION = ("The TV is broken", "Mezzanine")
TILL = """
description: The bill.
fields: {amount: {type: money, currency: eur, per: task, ask: "How much?"}}
intents:
  owed:
    examples: [what do I owe, how much is due, my balance]
    steps: [say: Ninety euros.]
  pay:
    examples: [pay my bill, I want to make a payment, let me pay]
    steps: [collect: amount, ask: "Charge {{ amount }}?"]
"""


@pytest.fixture
async def till(tmp_path):
    (tmp_path / "till").mkdir()
    (tmp_path / "till" / "till.yaml").write_text(TILL)
    async with Bot.open(tmp_path / "till") as bot:
        yield Chat(bot)


async def test_an_answer_stays_with_the_desk_that_asked(chat):
    turn = await chat.say("The TV is broken", "penthouse, the one I paid a deposit for")
    assert (turn.owner, turn.facts["floor"], turn.asking) == ("repairs", "Penthouse", "display")


async def test_requests_in_one_message_are_served_in_order(chat, backend):
    turn = await chat.say("I want my deposit back, and the TV is broken. Also I need a taxi")
    assert (turn.owner, turn.asking) == ("accounts", "booking")
    turn = await chat.say("BK-1234", "yes")
    assert (turn.owner, turn.asking, len(backend.made("return_deposit"))) == ("repairs", "floor", 1)
    assert (await chat.say("Ground", "Nothing but snow", "that fixed it")).asking == "name"


async def test_each_request_keeps_its_own_value(chat, backend):
    await chat.say("Return the deposit for BK-1111 and tell me which room BK-2222 is")
    assert "BK-2222 is the Garden room" in said(await chat.say("yes"))
    assert [call["booking"] for call in backend.made("return_deposit")] == ["BK-1111"]


async def test_two_values_for_one_request_are_two_tasks(chat, backend):
    await chat.say("Return the deposits for BK-1111 and BK-2222", "yes", "yes")
    assert [call["booking"] for call in backend.made("return_deposit")] == ["BK-1111", "BK-2222"]


async def test_a_side_question_is_answered_and_the_task_resumes(chat):
    turn = await chat.say("I want my deposit back", "what time is breakfast?")
    assert "seven to ten" in said(turn) and (turn.owner, turn.asking) == ("accounts", "booking")
    assert [handoff.kind for handoff in turn.handoffs] == ["transfer", "resume"]


async def test_a_side_question_about_another_value_leaves_the_task_alone(chat, backend):
    assert "BK-7777 is" in said(await chat.say(DEPOSIT, "Before that, which room is BK-7777?"))
    await chat.say("yes")
    assert [call["booking"] for call in backend.made("return_deposit")] == ["BK-1234"]


@pytest.mark.parametrize(("answer", "asking"), [("yes", "booking"), ("no", None), ("when is breakfast?", None)])
async def test_after_a_detour_going_back_is_offered_once(chat, answer, asking):
    turn = await chat.say("I want my deposit back", "Actually, I need a taxi", "Kofi Mensah", "tomorrow", "yes")
    assert "go back" in said(turn)
    assert (await chat.say(answer)).asking == asking


async def test_an_invalid_correction_keeps_the_good_value(chat):
    turn = await chat.say(DEPOSIT, "sorry, it's BK-12")
    assert turn.facts["booking"] == "BK-1234" and "kept" in said(turn)


async def test_a_value_denied_without_another_is_asked_for(chat):
    assert (await chat.say(DEPOSIT, "it's not BK-1234")).asking == "booking"


async def test_a_task_that_was_turned_down_stays_ended(chat, backend):
    assert (await chat.say(DEPOSIT, "no thanks")).asking is None
    assert (await chat.say("yes")).owner == "accounts" and backend.made("return_deposit") == []


async def test_a_yes_can_bring_a_further_request(chat, backend):
    turn = await chat.say(DEPOSIT, "Yes. Also, the television won't turn on")
    assert len(backend.made("return_deposit")) == 1 and turn.asking == "floor"


async def test_a_bots_own_cancel_intent_is_not_taken_for_never_mind(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    assert (await chat.say("I want to upgrade", "no, cancel my plan")).intent == "cancel_plan"
    assert (await chat.say("cancel")).asking == "confirm"
    assert (await chat.say("yes, cancel it")).actions[-1].name == "cancel_plan"


async def test_a_declined_field_with_no_other_way_goes_to_a_person(chat):
    turn = await chat.say("I want my deposit back", "I'd rather not say")
    assert turn.owner == "human" and turn.handoffs[0].context.already_asked == ["booking"]


async def test_a_field_declined_up_front_is_not_asked_for(chat):
    assert "BK-9999" in said(await chat.say("I've lost my booking number. Which room do I have?"))


async def test_already_told_looks_back_and_checks_the_guess(chat, backend):
    await chat.say("4417", "I want my deposit back")
    turn = await chat.say("I already told you!")
    assert turn.asking == "confirm" and "BK-4417" in said(turn) and backend.calls == []
    assert "return 80 euros for BK-4417" in said(await chat.say("yes"))


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("why do you need that?", "to deal with your request"),
        ("where can I find it?", "BK-1234"),
        ("am I chatting with a robot?", "automated"),
        ("one sec", "Take your time"),
        ("could you say that again?", "booking number?"),
        ("this is infuriating", "sorry"),
        ("I already told you", "can't find it"),
    ],
)
async def test_a_remark_gets_its_answer_and_the_question_again(chat, text, reply):
    turn = await chat.say("I want my deposit back", text)
    assert reply in said(turn) and (turn.owner, turn.asking, turn.facts) == ("accounts", "booking", {})


async def test_a_free_text_question_does_not_swallow_a_correction(chat):
    turn = await chat.say(*TELEVISION, "sorry, I meant Ground")
    assert (turn.facts, turn.asking) == ({"floor": "Ground"}, "display")


@pytest.mark.parametrize("text", ["2", "the second one", "the last", "number two please", "my username"])
async def test_an_option_is_picked_by_number_position_or_paraphrase(demo_bot, text):
    chat = Chat(demo_bot, customer="8841")
    turn = await chat.say("There's a problem with my account")
    assert (turn.owner, turn.asking) == ("account", "clarify")
    meant = "account.username" if text == "my username" else turn.options[2 if text == "the last" else 1].leads_to
    assert f"account.{(await chat.say(text)).intent}" == meant


async def test_a_wrong_route_is_undone(chat):
    turn = await chat.say("I want my deposit back", "No, that's not what I meant")
    assert (turn.owner, turn.asking) == ("triage", None)
    assert (await chat.say("how many points have I got?")).intent == "points"


async def test_the_third_miss_in_a_row_offers_a_person(chat):
    assert "Rooms, breakfast and taxis" in said(await chat.say("wibble"))
    assert (await chat.say("frob the wibble")).asking is None
    assert (await chat.say("wibble frobbing")).asking == "confirm"
    assert (await chat.say("yes")).owner == "human"


async def test_the_answer_still_counts_when_a_person_was_offered_instead(chat):
    turn = await chat.say("I want my deposit back", "wibble", "wobble", "wubble", "BK-1234")
    assert "return 80 euros" in said(turn)


async def test_word_lists_and_phrases_can_be_overridden(edited_hotel, backend):
    overrides = 'words: {yes: ["...", aloha]}\nphrases: {bye: "Adeus from {{ company }}!"}\nfields:'
    async with Bot.open(edited_hotel("bot.yaml", "fields:", overrides)) as bot:
        assert said(await Chat(bot).say(DEPOSIT, "aloha", "bye")) == "Adeus from Hotel Marisol!"
    assert len(backend.made("return_deposit")) == 1


async def test_the_bot_runs_on_words_alone(edited_hotel, backend):
    async with Bot.open(edited_hotel("bot.yaml", "fields:", "encoder: none\nfields:")) as bot:
        await Chat(bot).say("hello", "I would like my deposit back please", "BK-1234", "yes")
    assert len(backend.made("return_deposit")) == 1


async def test_a_question_about_another_value_is_no_correction(chat):
    assert "for BK-1234?" in said(await chat.say(DEPOSIT, "what was BK-7777 again?"))


@pytest.mark.parametrize(
    "messages",
    [
        ["what happens if I close my account?", "ok thanks"],
        ["close my account", "sure"],
        ["please don't close my account", "yes"],
        ["refund INV-1004", "could it go to a different card?"],
        ["thanks for resetting my password"],
        ["refund INV-1004", "alright, how much is Pro?"],
        ["refund INV-1004", "hang on", "ok"],
    ],
)
async def test_nothing_is_changed_on_a_mention_a_doubt_or_a_nod(demo_bot, messages):
    chat = Chat(demo_bot, customer="8841")
    await chat.say(*messages)
    assert {action.name for turn in chat.turns for action in turn.actions} <= {"get_invoice", "statement"}


@pytest.mark.parametrize("text", ["the $12 one", "the last one", "extra storage"])
async def test_a_listed_item_is_picked_by_anything_in_it(demo_bot, text):
    assert "INV-1004" in said(await Chat(demo_bot, customer="8841").say("I'd like a refund", text))


async def test_a_misspelling_of_the_bots_own_word_is_mended(chat):
    assert (await chat.say("my depsoit pls")).intent == "deposit"


async def test_after_an_id_is_turned_down_another_may_follow(chat):
    assert "BK-1234 is" in said(await chat.say("Which room is BK-0000?", "oops, 1234"))


async def test_a_detail_given_by_its_label_is_no_request(chat):
    assert (await chat.say("I need a taxi", "Loyalty number: 55123")).owner == "reception"


@pytest.mark.parametrize(
    ("text", "owner", "waiting"),
    [
        ("my phone and my tablet are out of sync", "tech", False),
        ("Email and password aren't accepted", "account", False),
        ("refund and I have a sync problem", "billing", True),
    ],
)
async def test_an_and_within_a_subject_makes_no_second_request(demo_bot, text, owner, waiting):
    turn = await demo_bot.send(text, customer="8841")
    assert (turn.owner, "your other request" in said(turn)) == (owner, waiting)


async def test_what_has_gone_through_can_be_taken_to_a_person(chat, backend):
    turn = await chat.say(DEPOSIT, "yes", "undo that", "yes")
    assert (turn.owner, turn.handoffs[-1].reason) == ("human", "the customer wants a change undone (return_deposit)")
    assert len(backend.made("return_deposit")) == 1


@pytest.mark.parametrize("text", ["don't refund INV-1001", "don't close my account"])
async def test_ruling_out_something_else_after_a_write_is_no_regret(demo_bot, text):
    turn = await Chat(demo_bot, customer="8841").say("refund INV-1004", "yes", text)
    assert "gone through" not in said(turn) and not (turn.asking or turn.actions)


@pytest.mark.parametrize(
    "terms",
    ["yes, provided it goes to my new card", "ok but only if you use my new card", "yes and use my other card"],
)
async def test_the_terms_of_a_yes_are_no_request(demo_bot, terms):
    turn = await Chat(demo_bot, customer="8841").say("refund INV-1004", terms)
    assert (turn.asking, [action.name for action in turn.actions]) == ("confirm", ["get_invoice"])


@pytest.mark.parametrize(
    "answers", [("yes, and delete my account",), ("yes and update my card",), ("yes and another refund",)]
)
async def test_what_is_added_to_a_yes_comes_after_it(demo_bot, answers):
    turn = await Chat(demo_bot, customer="8841").say("refund INV-1004", *answers)
    assert said(turn).startswith("Done. $12.00") and "your other request" in said(turn)


async def test_a_respelling_at_a_confirmation_asks_for_the_value_again(demo_bot):
    assert (
        await Chat(demo_bot, customer="8841").say("change my name to Dana Jnoes", "oops, Jones")
    ).asking == "new_name"


async def test_a_request_for_another_account_is_not_started_on_this_one(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("delete the account of sam@example.com")
    assert "only help with the account" in said(turn) and not (turn.intent or turn.asking)


async def test_the_warning_about_someone_elses_account_outlasts_a_menu(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    assert (await chat.say("It's about my husband's subscription")).asking == "clarify"
    assert "your own account" in said(await chat.say("cancel it"))


async def test_an_undo_leaves_the_next_request_in_hand(chat):
    await chat.say(f"{DEPOSIT}. Also the TV is broken", "yes")
    assert "already gone through" in said(await chat.say("undo that"))
    assert (await chat.say("no")).asking == "floor"


async def test_there_is_nothing_to_undo_after_a_lookup(chat):
    assert "gone through" not in said(await chat.say("which room is BK-1234?", "never mind"))


async def test_two_choices_are_an_attempt_at_the_answer(chat):
    turn = await chat.say("The TV is broken", "Ground and Penthouse")
    assert (turn.intent, turn.asking) == ("television", "floor") and "just one floor" in said(turn)


@pytest.mark.parametrize(
    ("ask", "answer", "floor"),
    [
        ("Ground (€80), Mezzanine (€95) or Penthouse (€240)?", "the 95 euro one", "Mezzanine"),
        ("Ground (€80), Mezzanine (€95) or Penthouse (€240)?", "€240", "Penthouse"),
        ("Ground (€80), Mezzanine (€80) or Penthouse (€240)?", "the €80 one", None),
        ("The €80 Ground, the €95 Mezzanine or the €240 Penthouse?", "the €95 one", None),
    ],
)
async def test_a_choice_is_picked_by_the_figure_that_the_question_gives_it(edited_hotel, ask, answer, floor):
    async with Bot.open(edited_hotel("repairs.yaml", "Which floor are you on?", ask)) as bot:
        assert (await Chat(bot).say("The TV is broken", answer)).facts.get("floor") == floor


async def test_ok_thanks_is_thanks(chat):
    assert said(await chat.say("when is breakfast?", "ok thanks")) == "You're welcome!"


async def test_anger_beside_a_request_is_acknowledged(chat):
    turn = await chat.say("This is ridiculous. The TV is broken")
    assert "sorry for the trouble" in said(turn) and turn.asking == "floor"


@pytest.mark.parametrize(
    ("text", "yeses"), [("yes and BK-2222 too", 1), ("Yes, and BK-2222", 1), ("also booking BK-2222 please", 2)]
)
async def test_a_value_on_top_of_the_one_to_confirm_is_a_further_task(chat, backend, text, yeses):
    await chat.say(DEPOSIT, text, *["yes"] * yeses)
    assert [call["booking"] for call in backend.made("return_deposit")] == ["BK-1234", "BK-2222"]


@pytest.mark.parametrize("text", ["oops, hotmail not hotmial", "no there's a typo", "I spelled it wrong"])
async def test_a_value_that_is_only_half_mended_is_asked_for(demo_bot, text):
    assert (await Chat(demo_bot, customer="8841").say("change my email to d@hotmial.com", text)).asking == "new_email"


@pytest.mark.parametrize(
    ("messages", "fact"),
    [
        (["I'd like a refund", "the first", "no sorry, the $12 one"], ("invoice_id", "INV-1004")),
        (["I'd like a refund", "INV-1001", "no, the last one"], ("invoice_id", "INV-1004")),
        (["I want to upgrade", "Business", "no the 12 dollar one"], ("plan", "Starter")),
    ],
)
async def test_what_was_on_offer_can_still_be_picked_at_the_confirmation(demo_bot, messages, fact):
    turn = await Chat(demo_bot, customer="8841").say(*messages)
    assert turn.asking == "confirm" and fact in turn.facts.items()


@pytest.mark.parametrize(
    ("text", "intents"),
    [
        ("change my email to d@example.org and my phone to 415 555 0132", ["change_email", "change_phone"]),
        ("update my phone to 415 555 0132, email to d@example.org", ["change_phone", "change_email"]),
        ("I need to change my name and email", ["change_name", "change_email"]),
        ("please cancel my plan and refund me", ["cancel_plan", "refund"]),
        ("the app crashes on my phone and my laptop", ["crash"]),
        ("send me my invoices and receipts", ["invoice_copy"]),
    ],
)
def test_two_things_may_share_a_verb(text, intents):
    acts = reader_of(paths.DEMO_FLOWS).read(text, Expectation(today=date(2027, 3, 1)))
    assert [request.target.intent for request in acts.of(RequestAct)] == intents


@pytest.mark.parametrize(
    ("text", "is_warned"),
    [
        ("cancel my husband's subscription", True),
        ("close the account on behalf of my father", True),
        ("cancel the subscription for my mother", True),
        ("my wife wants me to cancel my subscription", False),
        ("my daughters tablet keeps crashing", False),
    ],
)
async def test_a_change_meant_for_someone_else_comes_with_a_warning(demo_bot, text, is_warned):
    assert ("your own account" in said(await demo_bot.send(text, customer="8841"))) == is_warned


async def test_a_success_that_is_denied_calls_nothing_off(chat):
    assert (await chat.say(DEPOSIT, "nobody has fixed it")).asking == "confirm"


@pytest.mark.parametrize("text", ["It says 90 euros but I can only pay €20", "I want to pay €20, though I owe €90"])
async def test_of_two_amounts_the_one_in_the_request_is_put_to_the_customer(till, text):
    assert "Charge €20.00?" in said(await till.say(text))


async def test_an_amount_in_another_currency_is_asked_for_again(till):
    assert "look like €20.00" in said(await till.say("let me pay", "£190"))
    assert "Charge €190.00?" in said(await till.say("190"))


async def test_a_request_beside_a_no_to_a_person_is_served(chat):
    turn = await chat.say("I need a taxi", "Ida Berg", "wibble", "wobble", "wubble")
    assert "pass you to a person" in said(turn)
    assert "seven to ten" in said(await chat.say("no, when is breakfast?"))


async def test_an_article_that_was_turned_down_is_not_quoted_again(demo_bot):
    chat = Chat(demo_bot)
    assert (await chat.say("Will I lose my notes if I cancel?")).articles
    turn = await chat.say("No. Will I lose my notes if I cancel?")
    assert not turn.articles and "A person may" in said(turn)


async def test_another_specialists_problem_in_place_of_an_answer_is_not_lost(demo_bot):
    turn = await Chat(demo_bot).say("The app keeps crashing", "you locked me out over a bill that is overdue")
    assert turn.owner != "tech" or turn.asking == "clarify"


def test_a_typo_that_a_built_in_example_has_too_is_mended():
    assert reader_of(paths.DEMO_FLOWS).router.mend("cancle the subscripton") == "cancel the subscription"


async def test_whoever_cant_find_the_code_is_told_where_to_look_before_a_person_is_called(demo_bot):
    chat = Chat(demo_bot)
    turn = await chat.say("I was charged twice", "dana@example.com", "I can't find it")
    assert turn.asking == "code" and "spam folder" in said(turn)
    assert (await chat.say("I can't find it")).owner == "human"


async def test_a_plea_for_help_above_a_forwarded_mail_gets_guesses_from_the_mail(demo_bot):
    mail = "Can you help?\n\n---------- Forwarded message ---------\nFrom: Al <al@example.org>\n\nWe were billed twice."
    turn = await Chat(demo_bot).say(mail)
    assert "billing.duplicate_charge" in [option.leads_to for option in turn.options]


async def test_a_no_to_going_back_stands_though_it_names_the_request(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    assert "go back" in said(await chat.say("The app keeps crashing", "I want a refund of INV-1004", "yes"))
    assert (await chat.say("no, the app never crashed")).asking is None


async def test_an_exclamation_beside_thanks_is_no_frustration(demo_bot):
    assert "frustrating" not in said(await Chat(demo_bot).say("Are my notes encrypted?", "omg, thank you"))
