from supportbot import Bot
from tests.support.chatting import Chat, said
from tests.support.flows import HOTEL


def route(turn):
    return [(handoff.kind, handoff.sender, handoff.receiver, handoff.status) for handoff in turn.handoffs]


async def test_triage_transfers_and_the_specialist_answers_in_the_same_turn(chat):
    turn = await chat.say("Good evening, could you order me a taxi?")
    assert route(turn) == [("transfer", "triage", "reception", "accepted")]
    assert turn.handoffs[0].context.intent == "taxi"
    assert turn.handoffs[0].context.missing_fields == ["name", "day"]
    assert (turn.owner, turn.asking, turn.replies[-1].agent) == ("reception", "name", "reception")


async def test_the_next_desk_inherits_what_was_given(chat):
    await chat.say("Which room have I got?", "bk-1234")
    turn = await chat.say("I'd like the deposit returned")
    context = turn.handoffs[0].context
    assert (context.already_asked, context.missing_fields) == (["booking"], [])
    assert (context.facts["booking"].value, context.facts["booking"].source) == ("BK-1234", "customer")
    assert context.constraints == ["A person decides unless look_up.deposit <= 200."]
    assert turn.asking == "confirm"


async def test_a_desk_learns_that_a_field_was_given_but_not_its_value(chat):
    await chat.say("My name is Kofi Mensah. Which room is BK-1234?")
    context = (await chat.say("The TV for BK-1234 won't switch on")).handoffs[0].context
    assert {"name", "booking"} <= set(context.already_asked)
    assert "Kofi" not in context.model_dump_json() and "BK-1234" not in context.model_dump_json()


async def test_a_specialist_stays_the_owner_and_starts_its_next_task_without_a_handoff(chat):
    await chat.say("When is breakfast?")
    turn = await chat.say("I need a taxi")
    assert (turn.owner, turn.handoffs) == ("reception", [])


async def test_the_same_intent_again_asks_for_its_own_fields_only(chat):
    await chat.say("The TV is broken", "Penthouse", "No signal", "no")
    assert (await chat.say("The television won't turn on now")).asking == "display"


async def test_a_value_that_a_write_used_is_not_inherited(chat):
    await chat.say("Return the deposit for BK-1234", "yes")
    turn = await chat.say("Which room do I have?")
    assert turn.asking == "booking" and "booking" not in turn.handoffs[0].context.already_asked


async def test_a_new_value_repeats_the_last_task(chat):
    await chat.say("Which room is BK-1234?")
    assert "BK-5678 is the Garden room" in said(await chat.say("And BK-5678?"))


async def test_a_conversation_resumes_in_another_bot(backend):
    async with Bot.open(HOTEL) as first:
        await Chat(first).say("I need a taxi", "Kofi Mensah")
    async with Bot.open(HOTEL) as second:
        turn = await Chat(second).say("2027-05-04")
        assert (turn.asking, turn.facts) == ("confirm", {"name": "Kofi Mensah", "day": "2027-05-04"})
        assert [earlier.text for earlier in await second.history("chat")] == ["I need a taxi", "Kofi Mensah", turn.text]


async def test_conversations_share_nothing(bot):
    await Chat(bot, "one").say("I need a taxi", "Kofi Mensah")
    assert (await Chat(bot, "two").say("I need a taxi")).asking == "name"


async def test_a_circle_of_transfers_is_refused_logged_and_sent_to_a_person(edited_hotel, backend):
    edited_hotel("reception.yaml", "say: Breakfast is from seven to ten.", "transfer: repairs.television")
    folder = edited_hotel("repairs.yaml", "- collect: floor", "- transfer: reception.breakfast\n      - collect: floor")
    async with Bot.open(folder) as bot:
        turn = await Chat(bot).say("When is breakfast?")
    assert route(turn)[1:] == [
        ("transfer", "reception", "repairs", "accepted"),
        ("transfer", "repairs", "reception", "refused"),
        ("escalation", "repairs", "human", "accepted"),
    ]
    assert "circle" in turn.handoffs[2].reason and turn.replies


async def test_a_transfer_to_a_desk_lets_it_ask_which_request(edited_hotel, backend):
    folder = edited_hotel("reception.yaml", "say: Breakfast is from seven to ten.", "transfer: accounts")
    async with Bot.open(folder) as bot:
        chat = Chat(bot)
        turn = await chat.say("When is breakfast?")
        assert (turn.owner, turn.asking) == ("accounts", "clarify") and turn.handoffs[-1].context.open_questions
        assert (await chat.say("the first one")).asking == "booking"


async def test_a_value_too_large_for_a_context_travels_as_a_reference(chat):
    await chat.say("The TV is broken", "Ground", "It shows " + "static " * 1120)
    context = (await chat.say("I want a human")).handoffs[0].context
    assert context.facts["display"].value["ref"] == "facts/display"
    assert context.facts["display"].value["summary"].startswith('"It shows static')
    assert context.facts["floor"].value == "Ground"


async def test_a_person_gets_everything_and_can_hand_back(chat):
    await chat.say("I need a taxi", "Kofi Mensah")
    turn = await chat.say("Could I speak with one of your staff?")
    assert route(turn) == [("escalation", "reception", "human", "accepted")]
    assert turn.handoffs[0].context.facts["name"].value == "Kofi Mensah"
    assert (await chat.say("I need a taxi")).replies == []
    assert (await chat.bot.desk("Ana").hand_back("chat")).owner == "triage"
    assert (await chat.say("I need a taxi")).asking == "day"


async def test_a_task_whose_steps_were_edited_starts_again_and_makes_its_new_checks(edited_hotel, backend):
    async with Bot.open(HOTEL) as bot:
        await Chat(bot).say("Return the deposit for BK-1234")
    folder = edited_hotel(
        "accounts.yaml", "- collect: booking", "- ask: Have you checked out?\n      - collect: booking"
    )
    async with Bot.open(folder) as bot:
        turn = await Chat(bot).say("yes")
    assert said(turn) == "Have you checked out?" and backend.made("return_deposit") == []


async def test_a_specialist_with_only_a_description_passes_its_requests_to_a_person(edited_hotel, backend):
    folder = edited_hotel("bot.yaml", "Marisol", "Marisol")
    (folder / "spa.yaml").write_text("description: Massages, sauna and spa treatments.\n")
    async with Bot.open(folder) as bot:
        turn = await Chat(bot).say("I'd like a massage at the spa")
    assert [handoff.receiver for handoff in turn.handoffs] == ["spa", "human"]


async def test_a_task_that_starts_again_takes_the_value_that_comes_with_it(chat):
    await chat.say("I'm Kofi Mensah and I need a taxi tomorrow", "yes")
    assert "for Friday, March 5, 2027?" in said(await chat.say("book a taxi on Friday"))
