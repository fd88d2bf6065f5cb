"""What follows from a staff member's act. Who may act is settled by the store, where one claim wins."""

from supportbot.config.base import HUMAN, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.conversation import events as e
from supportbot.conversation.ownership import handed_to, to_a_person
from supportbot.conversation.state import State


def acted(act: e.StaffActed, state: State, flows: Flows) -> list[e.Event]:
    if act.did in ("close", "hand_back"):
        agent, what = act.to or TRIAGE, "closed" if act.did == "close" else "handed_back"
        handed = handed_to(Target(agent), "resume", f"{what.replace('_', ' ')} by {act.staff}", state, flows)
        return [act, *handed, e.Said(agent=agent, text=flows.phrase(what))]
    joined = _joined(act.staff, state, flows) if state.staff != act.staff else []
    return [act, *joined, *([e.Said(agent=HUMAN, text=act.text)] if act.text else [])]


def interrupted(staff: str, state: State, flows: Flows) -> list[e.Event]:
    return [e.Interrupted(staff=staff), *_joined(staff, state, flows)]


def _joined(staff: str, state: State, flows: Flows) -> list[e.Event]:
    taken = to_a_person(f"taken over by {staff}", "taken_over", state, flows) if state.owner != HUMAN else []
    return [*taken, e.Said(agent=HUMAN, text=flows.phrase("joined"))]
