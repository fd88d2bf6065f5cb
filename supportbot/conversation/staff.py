"""What follows from a staff member's act. Who may act is settled by the store, where one claim wins."""

from supportbot.config.base import HUMAN, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.conversation import events as e
from supportbot.conversation.ownership import handed_to, to_a_person
from supportbot.conversation.state import State
from supportbot.conversation.waiting import about_the_wait


def acted(act: e.StaffActed, state: State, flows: Flows) -> list[e.Event]:
    if act.did in ("close", "hand_back"):
        agent, closes = act.to or TRIAGE, act.did == "close"
        dropped = [e.TaskEnded(task_id=task.id, outcome="escalated") for task in state.waiting if closes]
        handed = handed_to(
            Target(agent), "resume", f"{'closed' if closes else 'handed back'} by {act.staff}", state, flows
        )
        phrase = "closed" if closes else "back_with_bot" if state.waiting else "handed_back"
        return [act, *dropped, *handed, e.Said(agent=agent, text=flows.phrase(phrase))]
    joined = _joined(act.staff, state, flows) if state.staff != act.staff else []
    return [act, *joined, *([e.Said(agent=HUMAN, text=act.text)] if act.text else [])]


def in_the_queue(wants_to_leave: bool, state: State, flows: Flows) -> list[e.Event]:
    """The bot's answer to a customer who asks about the wait, or wants to end it."""
    if wants_to_leave and state.may_leave_the_queue:
        handed = handed_to(Target(TRIAGE), "resume", "the customer left the queue", state, flows)
        return [*handed, e.Said(agent=TRIAGE, text=flows.phrase("left_queue"))]
    texts = [
        flows.phrase("stays_in_queue") if wants_to_leave else "",
        about_the_wait(state, flows, is_asked=not wants_to_leave),
        flows.phrase("may_leave_queue") if state.may_leave_the_queue else "",
    ]
    return [e.Said(agent=TRIAGE, text=text) for text in texts if text]


def interrupted(staff: str, state: State, flows: Flows) -> list[e.Event]:
    return [e.Interrupted(staff=staff), *_joined(staff, state, flows)]


def _joined(staff: str, state: State, flows: Flows) -> list[e.Event]:
    taken = to_a_person(f"taken over by {staff}", "taken_over", state, flows) if state.owner != HUMAN else []
    return [*taken, e.Said(agent=HUMAN, text=flows.phrase("joined"))]
