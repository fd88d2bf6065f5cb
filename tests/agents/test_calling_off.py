"""At a confirmation, a task is called off only by words that can't mean a yes, and the customer is told so."""

import pytest

from tests.support.chatting import Chat, said

REFUND, CANCEL = "Please refund INV-1004", "I'd like to end my subscription"


@pytest.fixture
def dana(demo_bot):
    return Chat(demo_bot, customer="8841")


def wrote(turn):
    return [action.name for action in turn.actions if action.name in ("refund_invoice", "cancel_plan", "erase_account")]


@pytest.mark.parametrize(("request_", "reply"), [(CANCEL, "hmm yep cancel it"), (REFUND, "That's all, yes")])
async def test_a_yes_beside_words_of_ending_is_a_yes(dana, request_, reply):
    assert wrote(await dana.say(request_, reply))


@pytest.mark.parametrize(
    ("request_", "reply"), [(CANCEL, "I told you to cancel it"), (REFUND, "forget it, just go ahead")]
)
async def test_what_may_mean_either_is_asked_again(dana, request_, reply):
    turn = await dana.say(request_, reply)
    assert (turn.asking, wrote(turn)) == ("confirm", [])


@pytest.mark.parametrize("reply", ["goodbye", "yes, no wait, never mind", "I've changed my mind"])
async def test_whoever_calls_it_off_hears_that_it_is_not_done(dana, reply):
    turn = await dana.say(REFUND, reply)
    assert said(turn).startswith("Okay, I won't do that.") and (turn.asking, wrote(turn)) == (None, [])


async def test_a_question_about_the_action_starts_no_other(dana):
    turn = await dana.say("Erase my account", "Does that also end my subscription?")
    assert (turn.intent, turn.asking) == ("close_account", "confirm")


async def test_a_request_that_is_made_again_is_served_once(dana):
    turn = await dana.say("Erase my account", "and also close my account", "yes")
    assert (wrote(turn), turn.asking) == (["erase_account"], None)


async def test_a_denied_task_gives_way_to_the_one_named_beside_it(dana):
    turn = await dana.say(REFUND, "It should be a copy of the invoice, not a refund")
    assert not wrote(turn) and [action.name for action in turn.actions][-1].startswith("mail_invoice")


async def test_a_request_that_is_dropped_by_name_gives_way_to_the_next(dana):
    turn = await dana.say("I want a refund", "scrap the refund and just email me my invoices")
    assert ([action.name for action in turn.actions], turn.asking) == (["mail_invoices"], None)
