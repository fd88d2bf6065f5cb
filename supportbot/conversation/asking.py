"""The rules for questions, and their wording: nothing is asked twice, or by an agent that has no use for it."""

from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import moves as m
from supportbot.conversation import permission
from supportbot.conversation.facts import field_named
from supportbot.conversation.moves import Refused
from supportbot.conversation.options import labels_of
from supportbot.conversation.questions import Entry, Question
from supportbot.conversation.state import State

Asking = m.Ask | m.CheckGuess | m.AskYesNo | m.Clarify | m.Confirm | m.ConfirmAll


def question(move: Asking, state: State, flows: Flows) -> Question:
    match move:
        case m.Ask():
            return _for_a_field(move, state, flows)
        case m.CheckGuess(name):
            fact = state.at_hand.get(name)
            if not fact or not fact.is_guess:
                raise Refused(f"{name} is not a guess")
            text = flows.phrase("check_guess", label=flows.label(name), value=flows.fields[name].show(fact.value))
            return Question(kind="guess", text=text, subject=name)
        case m.AskYesNo(kind, text, subject):
            return Question(kind=kind, text=text, subject=subject)
        case m.Clarify(options):
            text = flows.phrase("clarify", options=labels_of(options, flows))
            return Question(kind="clarify", text=text, options=options)
        case m.Confirm(action):
            return permission.confirmation(action, state, flows)
        case m.ConfirmAll(confirmations=(first, *others)):
            text = flows.phrase("confirm_all", questions=[each.text for each in move.confirmations])
            inputs = {name: it for name, it in first.inputs.items() if all(o.inputs.get(name) == it for o in others)}
            together = Question(
                kind="action", text=text, subject=first.subject, inputs=inputs, parts=move.confirmations
            )
            return together if others else first
    raise Refused("there is nothing to confirm")


def _for_a_field(move: m.Ask, state: State, flows: Flows) -> Question:
    name, field, task = move.field, field_named(move.field, flows), state.task
    if name in state.answered or (name == CODE and state.meets("code") and flows.settings.identity):
        raise Refused(f"{name} has been given or declined already")
    if state.owner not in flows.specialists or name not in flows.specialists[state.owner].visible:
        raise Refused(f"{state.owner} has no use for {name}")
    if field.source == "steps":
        raise Refused(f"only steps give {name} a value, and none has")

    built_in = flows.phrase(f"ask_{name}") if name in (EMAIL, CODE) and flows.settings.identity else None
    text = move.wording or field.ask or built_in
    text = text or flows.phrase("ask", label=flows.label(name), choices=field.kind.option_labels)
    if task and name in task.drafts:
        parts = flows.conventions.joined_as_list(field.kind.lacking(task.drafts[name]))
        text = flows.phrase("ask_parts", so_far=field.show(task.drafts[name]), parts=parts)
    listing = task.listing(name) if task else None
    among = (
        tuple(Entry(value=(it := listing.entries[row]).value, label=it.name) for row in move.rows) if listing else ()
    )
    if among and move.is_listed:
        text = flows.phrase("pick", question=text, labels=[entry.name for entry in among])
    if task and task.scope and name in task.passes[task.scope].own:
        text = flows.phrase("for_this", label=task.passes[task.scope].entry.name, question=text)
    groups, others = dict(move.groups or {}), move.alternatives
    return Question(
        kind="field", text=text, subject=name, among=among, rows=move.rows, groups=groups, alternatives=others
    )
