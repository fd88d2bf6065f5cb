"""What a request already says is not asked for again."""

import json

import pytest

from supportbot import Bot
from tests.support.chatting import Chat, said

FIELDS = {
    "start": {"type": "date", "per": "task", "cues": ["from"], "ask": "From which day?"},
    "end": {"type": "date", "per": "task", "cues": ["until"], "ask": "Until which day?"},
    "note": {"per": "task", "ask": "What should the note say?"},
    "fault": {"per": "task", "ask": "What is wrong with it?"},
}
INTENTS = {
    "pause": (["pause my milk", "stop the milk while I'm away", "suspend deliveries"], ["start", "end"]),
    "note": (["leave a note for the milkman", "tell the milkman something", "add delivery instructions"], ["note"]),
    "fault": (["my fridge is broken", "the fridge stopped working", "report a fault with my fridge"], ["fault"]),
}


@pytest.fixture
async def dairy(tmp_path, clock):
    intents = {
        name: {"examples": examples, "steps": [*({"collect": field} for field in fields), {"say": "Done."}]}
        for name, (examples, fields) in INTENTS.items()
    }
    (tmp_path / "dairy.yaml").write_text(json.dumps({"description": "Milk.", "fields": FIELDS, "intents": intents}))
    async with Bot.open(tmp_path, clock=clock) as bot:
        yield Chat(bot)


@pytest.mark.parametrize(
    "messages", [["pause my milk from 8 March for two weeks"], ["pause my milk", "8 March", "a fortnight after that"]]
)
async def test_a_length_of_time_ends_a_period(dairy, messages):
    turn = await dairy.say(*messages)
    assert (turn.facts["start"], turn.facts["end"]) == ("2027-03-08", "2027-03-22")


async def test_words_to_pass_on_are_taken_from_the_request(dairy):
    turn = await dairy.say("Please tell the milkman to use the blue crate. Thanks!")
    assert turn.facts["note"] == "use the blue crate" and "Done." in said(turn)


async def test_an_account_of_the_trouble_is_taken_from_the_request(dairy):
    text = "My fridge is broken, water keeps dripping from the bottom shelf"
    assert (await dairy.say(text)).facts["fault"] == text


@pytest.mark.parametrize(
    ("text", "field"), [("Help, my fridge has broken", "fault"), ("a note for the milkman", "note")]
)
async def test_a_request_that_says_no_more_is_asked_about(dairy, text, field):
    assert (await dairy.say(text)).asking == field


@pytest.mark.parametrize("text", ["Please refund the $12 payment", "I want a refund for the extra storage"])
async def test_an_item_is_picked_by_what_the_request_said(demo_bot, text):
    turn = await demo_bot.send(text, customer="8841")
    assert (turn.asking, turn.facts["invoice_id"]) == ("confirm", "INV-1004")


async def test_of_two_items_that_fit_the_customer_is_asked_which(demo_bot):
    turn = await demo_bot.send("Please refund the $49 payment", customer="8841")
    assert [option.text for option in turn.options] == ["INV-1001", "INV-1002"]


async def test_an_item_is_not_picked_by_chance(demo_bot):
    turn = await demo_bot.send("I want a refund, and have for 12 days", customer="8841")
    assert turn.asking == "invoice_id" and "4. INV-1004: $12.00, Extra storage" in said(turn)
    assert turn.options[3].label.startswith("INV-1004: $12.00") and turn.options[3].text == "INV-1004"


async def test_an_item_that_was_called_wrong_is_not_picked_again(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("Please refund the $12 payment", "that's the wrong invoice")
    assert turn.asking == "invoice_id"


async def test_another_address_in_an_unclear_request_is_not_taken_for_another_account(demo_bot):
    chat = Chat(demo_bot, customer="8841")
    turn = await chat.say("I'm changing jobs, so could you switch me over to dana@elsewhere.example?")
    if turn.asking == "clarify":
        turn = await chat.say("Change your email address")
    assert said(turn) == "Shall I change your email address to dana@elsewhere.example?"


async def test_with_nothing_to_call_off_cancel_it_is_a_request(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("What plan am I on?", "Forget it, cancel it")
    assert said(turn).endswith("Shall I cancel your subscription?")


async def test_an_account_in_several_sentences_is_taken_whole(dairy):
    text = "My fridge is broken. It hummed loudly all night and this morning the milk was warm."
    assert (await dairy.say(text)).facts["fault"] == text


async def test_a_new_name_is_taken_from_what_the_account_is_to_say(demo_bot):
    turn = await demo_bot.send("I want the name on my account to say Dana Okafor", customer="8841")
    assert said(turn) == "Shall I change the name on your account to Dana Okafor?"


async def test_a_choice_that_only_gives_the_reason_is_no_request(demo_bot):
    turn = await demo_bot.send("Pro costs too much for us. Could we have the Starter plan?", customer="8841")
    assert turn.facts["plan"] == "Starter" and "other request" not in said(turn)


async def test_a_closing_offer_is_not_made_again_once_something_else_was_preferred(demo_bot):
    turn = await Chat(demo_bot, customer="7310").say("What do I owe?", "I need more time to pay", "yes")
    assert "is now due on" in said(turn) and turn.asking is None


async def test_a_report_that_only_opens_like_a_question_gets_no_answer(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("The app crashes on my iPad", "yes, is working good now")
    assert "sorted" in said(turn) and "your question" not in said(turn)


async def test_a_complaint_with_a_figure_is_heard_at_a_list(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("I want a refund", "you billed me twice, 49 each time")
    assert "INV-1002 repeats INV-1001" in said(turn)


async def test_a_list_starts_on_a_line_of_its_own(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("I want a refund", "blorp")
    assert "\n1. INV-1001" in said(turn)


async def test_a_code_in_the_request_answers_the_question_for_it(demo_bot):
    turn = await demo_bot.send("I get error 502 whenever I save on my iPad", customer="8841")
    assert turn.facts["error_message"] == "error 502"


async def test_what_the_trouble_was_is_no_new_request(demo_bot):
    turn = await Chat(demo_bot, customer="8841").say("My Mac won't sync", "Thanks, I had been signed out. It works now")
    assert turn.owner == "tech" and "sorted" in said(turn)


async def test_an_id_with_a_question_mark_gets_what_can_be_done_with_it(demo_bot):
    turn = await demo_bot.send("INV-1004?", customer="8841")
    assert "billing.refund" in [option.leads_to for option in turn.options]


async def test_only_the_invoice_that_was_named_is_mailed(demo_bot):
    turn = await demo_bot.send("Please email me a copy of invoice INV-1003", customer="8841")
    assert [(each.name, each.inputs) for each in turn.actions] == [("mail_invoice", {"invoice_id": "INV-1003"})]


async def test_the_sender_of_a_forwarded_mail_is_not_the_customer(demo_bot):
    text = "--- Forwarded message ---\nFrom: Bills <bills@larkspur.example>\nSubject: Overdue\n\nI want to pay my bill"
    assert (await demo_bot.send(text, customer="7310")).intent == "pay"
