"""What the rules refuse, whichever agent proposes it."""

from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from supportbot import Context
from supportbot.config.flows import Target
from supportbot.config.loader import load_flows
from supportbot.conversation import moves as m
from supportbot.conversation.events import MessageReceived
from supportbot.conversation.fold import apply, fold
from supportbot.conversation.ownership import HandoffRefused
from supportbot.conversation.rules import decide
from tests.support.flows import HOTEL

FLOWS = load_flows(HOTEL)
DEPOSIT = m.Start(Target("accounts", "deposit"), "test")
TAXI = m.Start(Target("reception", "taxi"), "test")


def after(*moves):
    state = fold("c", [MessageReceived(id="1", text="…", at=datetime(2027, 1, 1, tzinfo=UTC), turns_seen=0)])
    for move in moves:
        for event in decide(move, state, FLOWS):
            apply(state, event)
    return state


@pytest.mark.parametrize(
    ("before", "move", "reason"),
    [
        ([DEPOSIT, m.Learn("booking", "BK-1234")], m.Ask("booking"), "given or declined already"),
        ([DEPOSIT, m.Decline("booking")], m.Ask("booking"), "given or declined already"),
        ([DEPOSIT], m.Ask("floor"), "no use for floor"),
        ([DEPOSIT, m.Ask("booking")], m.Ask("email"), "one question at a time"),
        ([], m.Learn("customer_id", "g1"), "unknown field"),
        ([], m.Learn("identity", True), "unknown field"),
        ([DEPOSIT], m.Run("points"), "needs a verified customer"),
        ([DEPOSIT], m.Run("book_taxi"), "unknown action"),
        ([DEPOSIT], m.Run("look_up"), "needs booking"),
        ([DEPOSIT, m.Learn("booking", "BK-1234", 0.7)], m.Run("look_up"), "is a guess"),
        ([DEPOSIT, m.Learn("booking", "BK-1234")], m.Run("return_deposit"), "needs a current result from look_up"),
        ([TAXI, m.Learn("day", "2027-05-04")], m.Run("book_taxi"), "has not confirmed"),
        ([TAXI, m.Learn("day", "2027-05-04"), m.Confirm("book_taxi")], m.Answer(True), "no yes-or-no question"),
        ([m.Escalate("test", "flow_step")], m.Say("Hello"), "a person owns"),
    ],
)
def test_a_move_is_refused_with_its_reason(before, move, reason):
    with pytest.raises(m.Refused, match=reason):
        decide(move, after(*before), FLOWS)


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        (Target("acounts"), "did you mean 'accounts'"),
        (Target("repairs", "taxi"), "unknown intent"),
        (DEPOSIT.target, "circle"),
    ],
)
def test_an_invalid_handoff_is_refused_and_can_be_logged(target, reason):
    with pytest.raises(HandoffRefused, match=reason) as refusal:
        decide(m.Start(target, "test"), after(DEPOSIT, TAXI), FLOWS)
    assert (refusal.value.handoff.status, refusal.value.handoff.sender) == ("refused", "reception")


def test_transfers_in_one_turn_are_bounded():
    state = after(*(m.Start(Target(agent), "test") for agent in ["accounts", "repairs"] * 2 + ["accounts"]))
    with pytest.raises(HandoffRefused, match="5 transfers"):
        decide(TAXI, state, FLOWS)


def test_a_context_cannot_both_list_a_field_as_asked_and_as_missing():
    with pytest.raises(ValidationError, match="asked for again"):
        Context(
            intent=None,
            customer_id=None,
            summary="…",
            facts={},
            already_asked=["day"],
            missing_fields=["day"],
            open_questions=[],
            constraints=[],
        )
