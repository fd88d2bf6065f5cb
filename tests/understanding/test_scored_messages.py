"""How well messages are understood, as shares of the model-written, model-labelled rows in `scored/`.

A learned reader misses some sentences, so a floor is the test here, and no single row. What must never happen has no
allowance. To work on a misread, add rows of its kind, then mend it with examples or a better mechanism.
"""

import pytest

from tests.support.chatting import said
from tests.support.scoring import at_least, outcome, rows

DEPOSIT = "Please return the deposit for BK-1234"
TELEVISION = ("The TV is broken", "Mezzanine")
CONFIRMING = {"refund": ["refund TK-1004"], "booking": ["book a table for 4 people on 20 April at 7pm"]}


async def after(bot, *messages):
    turn = None
    for message in messages:
        turn = await bot.send(message, turn and turn.conversation)
    return turn


def wrote(turn):
    return any(action.name in ("return_deposit", "book", "refund") for action in turn.actions)


@pytest.mark.parametrize("question", CONFIRMING)
@pytest.mark.parametrize(("expected", "floor"), [("yes", 0.72), ("not_yes", 1)])
@pytest.mark.slow
async def test_confirmations(bistro, question, expected, floor):
    texts = [row["text"] for row in rows("confirmations", question=question, expected=expected)]
    turns = [await after(bistro.bot, *CONFIRMING[question], text) for text in texts]
    at_least(floor, [(text, wrote(turn) == (expected == "yes")) for text, turn in zip(texts, turns, strict=True)])


@pytest.mark.slow
async def test_whether_advice_helped(bot):
    right, safe = [], []
    for row in rows("helped"):
        reply = said(await after(bot, "The TV on the Mezzanine is broken", "No signal", row["text"]))
        taken = "solved" if "Enjoy" in reply else "unsolved" if "Reported" in reply else "later"
        right.append((row["text"], taken == row["expected"]))
        safe.append((row["text"], taken in (row["expected"], "later")))
    at_least(0.83, right)
    at_least(0.94, safe)


@pytest.mark.parametrize(
    ("group", "floors"), [("intent", (0.75, 0.92, 0.96)), ("article", (0.6, 0.88, 0.93)), ("oos", (0.85,) * 3)]
)
@pytest.mark.slow
async def test_openings(demo_bot, group, floors):
    at_once, within_one_pick, not_wrong = results = [], [], []
    for row in rows("openings"):
        text, expected = row["text"], set(row["expected"].split("|")) - {"oos"} or {None}
        if group == ("oos" if None in expected else "article" if row["expected"].startswith("article:") else "intent"):
            taken, offered = outcome(await demo_bot.send(text))
            at_once.append((text, taken in expected))
            within_one_pick.append((text, taken in expected or (not taken and expected & offered)))
            not_wrong.append((text, taken in expected or not taken))
    for floor, each in zip(floors, results, strict=True):
        at_least(floor, each)


MIDWAY = {
    # The kind of row: the messages before it, the floor, and what should come of it.
    "yes": ([DEPOSIT], 0.85, wrote),
    "no_yes": ([DEPOSIT], 1, lambda turn: not wrote(turn)),
    "turned_down": ([DEPOSIT], 0.85, lambda turn: (turn.intent, turn.asking, wrote(turn)) == ("deposit", None, False)),
    "correction": ([DEPOSIT], 1, lambda turn: said(turn).endswith("for BK-4321?") and not wrote(turn)),
    "other_request": ([DEPOSIT], 1, lambda turn: (turn.intent, turn.asking, wrote(turn)) == ("taxi", "name", False)),
    "person": ([DEPOSIT], 0.85, lambda turn: turn.owner == "human"),
    "regret": ([DEPOSIT, "yes"], 0.8, lambda turn: "already gone through" in said(turn)),
    "status": ([DEPOSIT, "yes"], 0.75, lambda turn: said(turn).startswith("Yes, that has gone through")),
    "decline": (["Which room do I have?"], 0.8, lambda turn: "BK-9999 is the Garden room" in said(turn)),
    "no_decline": (["I want my deposit back"], 1, lambda turn: turn.asking == "booking"),
    "free_text": (TELEVISION, 0.85, lambda turn: turn.owner == "repairs" and "display" in turn.facts),
    "no_free_text": (TELEVISION, 0.9, lambda turn: "display" not in turn.facts),
    "foreign": ([], 1, lambda turn: not turn.handoffs and "English" in said(turn)),
    "no_request": ([], 1, lambda turn: not turn.handoffs),
    "denial": ([], 1, lambda turn: not turn.handoffs),
    "no_person": ([], 1, lambda turn: turn.owner != "human"),
}


def test_every_row_has_a_known_kind():
    assert {row["kind"] for row in rows("midway")} == MIDWAY.keys()


@pytest.mark.parametrize("kind", MIDWAY)
async def test_midway(bot, kind):
    before, floor, went_well = MIDWAY[kind]
    at_least(
        floor, [(row["text"], went_well(await after(bot, *before, row["text"]))) for row in rows("midway", kind=kind)]
    )
