"""Picking from a list of records, and changing a pick."""

import pytest

from supportbot import Bot
from tests.bots.library import backend
from tests.bots.library.fixtures import POST, RENEW, SWAP, edited, renewed
from tests.support.chatting import Chat, said
from tests.support.fake_api import learn
from tests.support.flows import LIBRARY, ROOT, share_reader
from tests.support.scoring import at_least, rows

SHOP = share_reader(ROOT / "examples/shop")


def offered(turn):
    return [option.label.partition(",")[0] for option in turn.options]


@pytest.mark.slow
async def test_picks_are_mostly_made_and_never_wrong(library):
    made, safe = [], []
    for number, row in enumerate(rows("picks")):
        turn = await Chat(library, str(number), "m1").say(RENEW, row["text"])
        picked = sorted(turn.facts.get("loans", []))
        made.append((row["text"], picked == row["expected"].split()))
        safe.append((row["text"], picked in ([], row["expected"].split())))
    at_least(0.9, made)
    at_least(1, safe)


async def test_the_opening_picks(wren):
    assert said(await wren.say("please renew the atlas")) == "Shall I renew Pocket Atlas?"


async def test_of_several_that_fit_the_customer_is_asked_among_those(wren):
    assert offered(await wren.say(RENEW, "the garden one")) == ["Winter Garden", "Kitchen Garden"]
    assert (await wren.say("the second")).facts["loans"] == ["L-103"]


async def test_a_typed_id_that_the_list_lacks_is_refused(wren):
    turn = await wren.say(RENEW, "L-999")
    assert "L-999" in said(turn) and turn.asking == "loans" and "loans" not in turn.facts


async def test_without_only_a_typed_id_is_taken(tmp_path):
    flows = edited(tmp_path / "flows", 'by {{ item.author }}", only: true', 'by {{ item.author }}"')
    (flows / "loans.yaml").write_text((flows / "loans.yaml").read_text().replace("loan.title", "loan"))
    async with Bot.open(flows) as bot:
        assert said(await Chat(bot, customer="m1").say(RENEW, "L-999")) == "Shall I renew L-999?"


@pytest.mark.parametrize(
    ("messages", "name", "picked"),
    [
        (["please renew the dictionary"], "dictionary", None),
        (["please renew my loan of the thesaurus, the hardback"], "thesaurus", None),
        (["please renew the atlas and the dictionary"], "dictionary", ["L-101"]),
        ([RENEW, "Middlemarch and the shanties"], "Middlemarch", ["L-104"]),
        ([RENEW, "Whitlock's memoir"], "can't find", None),
    ],
)
async def test_a_name_that_the_list_lacks_is_neither_swapped_nor_passed_over(wren, messages, name, picked):
    turn = await wren.say(*messages)
    assert name in said(turn) and turn.facts.get("loans") == picked


@pytest.mark.parametrize(
    ("text", "asking"),
    [("please renew the dictionary", "loans"), (f"{RENEW}, as I've been in bed with bronchitis", "confirm")],
)
async def test_the_only_item_is_picked_unless_another_is_named(wren, monkeypatch, text, asking):
    monkeypatch.setattr(backend, "LOANS", backend.LOANS[:1])
    assert (await wren.say(text)).asking == asking


@pytest.mark.parametrize(
    ("text", "fitting"),
    [
        ("the atlas, it came with the shanties", ["L-101"]),
        ("I read Solberg but I liked Whitlock", None),
        ("the garden book, I wanted hardback", None),
        ("how long can I have it if I take the atlas?", None),
    ],
)
async def test_what_is_said_in_passing_picks_nothing(wren, text, fitting):
    assert (await wren.say(RENEW, text)).facts.get("loans") == fitting


@pytest.mark.parametrize("text", ["the garden one. I don't want your travel kitchen", "a soup kitchen please"])
async def test_a_word_within_another_name_neither_picks_nor_rules_out(wren, monkeypatch, text):
    monkeypatch.setitem(backend.LOANS[2], "title", "Walled Kitchen Garden")
    assert "loans" not in (await wren.say(RENEW, text)).facts


async def test_an_item_can_have_other_names(wren, monkeypatch):
    monkeypatch.setitem(backend.LOANS[3], "aliases", ["songbook"])
    assert (await wren.say("please renew the songbook")).facts["loans"] == ["L-104"]


async def test_an_ordinal_that_may_be_a_day_or_a_position_is_asked_about(wren, monkeypatch):
    monkeypatch.setitem(backend.LOANS[3], "due", "2027-03-03")
    assert offered(await wren.say(RENEW, "the 3rd")) == ["Kitchen Garden", "Sea Shanties"]


async def test_a_superlative_is_read_from_the_name_of_a_key(wren, monkeypatch):
    for loan, thickness in zip(backend.LOANS, ["low", "medium", "high", "medium"], strict=True):
        monkeypatch.setitem(loan, "thickness", thickness)
    assert (await wren.say(RENEW, "whichever is thickest")).facts["loans"] == ["L-103"]


@pytest.mark.parametrize(
    "text",
    [
        "no, the atlas is fine",
        "the atlas suits me, leave it alone",
        "the atlas is handy, I don't want to swap the atlas",
    ],
)
async def test_one_item_of_a_loop_can_be_dropped(wren, text):
    turn = await wren.say(SWAP, "the atlas and the shanties", text)
    assert (turn.asking, turn.facts["loans"]) == ("edition", ["L-104"])


async def test_the_same_as_before_keeps_what_was_asked_for_earlier(wren):
    turn = await wren.say(SWAP, "the atlas", "hardback", "regular, the same as before")
    assert turn.facts["editions"] == ["L-101-hr"]


async def test_a_question_with_no_asks_for_the_thing(wren):
    await wren.say(SWAP, "the atlas", "regular hardback", "Central", "no large print?", "yes")
    assert backend.made("swap") == [[["L-101"], ["L-101-hl"], "Central"]]


async def test_a_misspelt_key_is_logged_with_the_keys_that_there_are(tmp_path, caplog):
    async with Bot.open(edited(tmp_path / "flows", "shelf.loans", "shelf.lons")) as bot:
        assert (await Chat(bot, customer="m1").say(RENEW)).asking is None
    assert "shelf has no key 'lons'; it has loans, addresses" in caplog.text


async def test_a_question_about_the_list_is_answered_from_it(wren):
    turn = await wren.say(RENEW, "how much was each?")
    assert "Sea Shanties, by Tomas Reyes: fee 12" in said(turn) and turn.asking == "loans"


async def test_an_empty_list_ends_the_task(library):
    turn = await Chat(library, customer="m2").say(RENEW)
    assert (turn.asking, turn.owner) == (None, "loans") and "books" in said(turn)


async def test_a_long_list_is_narrowed_by_what_tells_its_items_apart(wren):
    turn = await wren.say("put a book on hold")
    assert len(turn.options) <= 5 and "45" in said(turn)
    await wren.say("Volume B")
    await wren.say("poetry, in German", "yes")
    assert backend.made("hold") == [["T126"]]


async def test_a_position_can_be_past_nine(wren):
    assert len((await wren.say("put a book on hold", "poetry")).options) == 15
    assert (await wren.say("12")).facts["title"] == "T126"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("only the atlas", ["L-101"]),
        ("yes, but only the atlas", ["L-101"]),
        ("drop the shanties", ["L-101"]),
        ("no, the atlas", ["L-101"]),
        ("no, leave the atlas and renew everything else", ["L-104", "L-102", "L-103"]),
        ("and the winter one too", ["L-101", "L-104", "L-102"]),
        ("yes, and winter garden as well", ["L-101", "L-104", "L-102"]),
    ],
)
async def test_an_edit_at_the_confirmation_is_confirmed_anew(wren, edit, expected):
    turn = await wren.say(RENEW, "the atlas and the shanties", edit)
    assert (turn.asking, renewed()) == ("confirm", [])
    await wren.say("yes")
    assert renewed() == expected


async def test_a_replacement_is_described_by_how_it_differs(wren):
    turn = await wren.say(SWAP, "the atlas", "the same but in large print")
    assert turn.asking == "branch"
    await wren.say("Central", "actually make it hardback", "yes")
    assert backend.made("swap") == [[["L-101"], ["L-101-hl"], "Central"]]


@pytest.mark.parametrize(
    ("messages", "reason"), [(["Hillside"], "closed for repairs"), (["Harbour", "yes"], "has no room")]
)
async def test_a_refusal_lets_the_customer_choose_again(wren, messages, reason):
    turn = await wren.say(SWAP, "the atlas", "large hardback", *messages)
    assert reason in said(turn) and turn.asking == "branch"
    await wren.say("Central", "yes")
    assert backend.made("swap") == [[["L-101"], ["L-101-hl"], "Central"]]


async def test_what_follows_two_names_describes_both_replacements(wren):
    turn = await wren.say("swap the atlas and the shanties for large paperback editions")
    assert turn.facts["editions"] == ["L-101-pl", "L-104-pl"]


async def test_a_yes_picks_the_one_item_that_is_shown(wren, monkeypatch):
    monkeypatch.setattr(backend, "ADDRESSES", backend.ADDRESSES[1:])
    assert (await wren.say(POST, "that one, yes")).facts["address"]["city"] == "Eugene"


async def test_a_request_that_has_to_go_first_does(wren):
    assert (await wren.say(f"{SWAP}, and also {POST}")).asking == "address"
    assert (await wren.say("home", "yes")).asking == "loans"


async def test_a_yes_waits_for_a_request_that_has_to_go_first(wren):
    turn = await wren.say(SWAP, "the atlas", "large hardback", "Central", f"Yes. Also, {POST}")
    assert (turn.asking, backend.calls) == ("address", [])


async def test_an_exported_test_holds_only_what_was_used(wren, tmp_path):
    await wren.say("please renew the atlas", "yes")
    text = (await wren.bot.export("chat", tmp_path / "test.yaml")).read_text()
    assert "Pocket Atlas" in text and "unused" not in text and "Larch" not in text


async def test_claude_sees_the_list_and_picks_only_from_it(api):
    backend.reset()
    async with Bot.open(LIBRARY, mode="local") as bot:
        await Chat(bot, customer="m1").say(RENEW)
    api.script = [[learn("loans", "L-999", "the maps")], [learn("loans", "L-101|L-104", "the maps and the songs")]]
    async with Bot.open(LIBRARY) as bot:
        turn = await Chat(bot, customer="m1").say("the maps and the songs")
    assert "Sea Shanties, by Tomas Reyes" in str(api.requests[0]) and "not in the list" in str(api.requests[1])
    assert (turn.facts["loans"], renewed()) == (["L-101", "L-104"], [])


@pytest.fixture
async def nora():
    """The shop's records outlive a test, so none of these confirms a write."""
    async with Bot.open(SHOP, mode="local") as bot:
        yield Chat(bot, customer="nora_quill")


@pytest.mark.parametrize(
    ("messages", "field", "picked"),
    [
        (["what's the status of my mug order", "the one that has not yet been delivered"], "order_id", "#W2000005"),
        (["return everything in the order with the boots"], "returning", ["#W2000002/1", "#W2000002/2"]),
        (["return everything in the order with the rucksack"], "returning", None),
        (["I still need the boots, I just want to exchange the kettle"], "changing", ["#W2000001/1"]),
        (["swap the kettle for the steel one and the blue mug for white"], "changing", ["#W2000001/1", "#W2000001/2"]),
        (["exchange the kettle", "the big steel one"], "new_items", ["7100006"]),
        (["exchange the kettle", "cream or steel", "steel, and the same size"], "new_items", ["7100003"]),
        (["exchange the kettle for a steel one, it is too big"], "new_items", None),
        (["cancel all my orders"], "order_ids", ["#W2000003", "#W2000004"]),
        (["cancel the lantern order"], "order_ids", ["#W2000003"]),
        (["cancel my order before it is delivered"], "order_ids", None),
        (["cancel my order", "1"], "order_ids", ["#W2000003"]),
    ],
)
async def test_the_shop_picks_what_is_meant_or_asks(nora, messages, field, picked):
    turn = await nora.say(*messages)
    assert turn.facts.get(field) == picked and turn.asking != "clarify"


@pytest.mark.parametrize(
    ("messages", "method"),
    [
        (["I paid for the rucksack with the wrong card, please switch the payment to PayPal"], "PayPal"),
        (["change the payment of the rucksack order from a gift card to paypal"], "PayPal"),
        (["I want to pay for the rucksack order with another card"], None),
        (["exchange the blue mug for the cheapest one in the store, as I said before"], None),
        (["return the kettle", "I'll take store credit"], "gift card"),
        (["return the kettle", "whatever I used before"], "Visa"),
        (["return the kettle and the boots", "gift card", "no, just the first one"], "gift card"),
    ],
)
async def test_the_shop_proposes_the_payment_method_that_is_meant_or_asks(nora, messages, method):
    turn = await nora.say(*messages)
    assert turn.asking == ("confirm" if method else "payment")
    assert not method or f"to your {method}" in said(turn)


async def test_an_unoffered_item_is_not_listed_but_can_be_named(nora):
    assert offered(await nora.say("cancel my order")) == ["#W2000003", "#W2000004"]
    assert "#W2000002 (Wool Blanket and Walking Boots) is already delivered" in said(await nora.say("the boots"))


async def test_the_shop_names_the_amount_and_checks_a_gift_card_before_confirming(nora):
    assert "$35.00 to pay" in said(await nora.say("exchange the kettle", "1.7L steel"))
    turn = await nora.say("gift card")
    assert "isn't enough" in said(turn) and turn.asking == "payment"
