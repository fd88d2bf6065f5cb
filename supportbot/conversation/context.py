"""Least privilege: what an agent is shown of the state, in a handoff and in its templates."""

from collections.abc import Sequence

from pydantic import JsonValue

from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows, Target
from supportbot.config.templates import TemplateText, with_record
from supportbot.conversation.events import SECRET
from supportbot.conversation.handoff import Context
from supportbot.conversation.references import as_json, reference
from supportbot.conversation.state import State, values_of
from supportbot.language import name_of

MAX_CONTEXT_CHARACTERS = 8_000  # about 2,000 tokens


def template_values(state: State, flows: Flows) -> dict[str, JsonValue]:
    """What the owner's wording and conditions may use: the facts that it may see and its task's results."""
    values = values_of(state.at_hand) | ({"customer_id": state.customer_id} if state.verified else {})
    visible = flows.visible_to(state.owner) | (state.at_hand.keys() if state.serving else set())
    results = state.task.findings() if state.task else {}
    values |= {name: _for_templates(name, values[name], state, flows) for name in values.keys() & flows.fields}
    return {name: value for name, value in values.items() if name in visible} | results


def _for_templates(name: str, value: JsonValue, state: State, flows: Flows) -> JsonValue:
    """A fact prints as people write it and, if it was picked, has its record's keys and its `label`."""
    if flows.fields[name].many and isinstance(value, list):
        return [_for_templates(name, each, state, flows) for each in value]
    readable = TemplateText.of(value, flows.fields[name].kind.show)
    entry = state.task.entry_of(name, value) if state.task else None
    printable: JsonValue = with_record(readable, {"label": entry.name, **(entry.record or {})}) if entry else readable
    return printable


def context_for(target: Target, state: State, flows: Flows, open_questions: Sequence[str] = ()) -> Context:
    """The context that `target` gets, where `state` already has its task in hand."""
    visible = flows.visible_to(target.agent)
    facts = {name: fact for name, fact in state.answered.items() if fact and name in visible}
    guesses = [f"The {flows.original.label(name)} is a guess." for name, fact in facts.items() if fact.is_guess]
    guesses += [f"Claude inferred the {flows.original.label(name)}." for name, fact in facts.items() if fact.inferred]
    escalated = state.task if target.agent == HUMAN else None
    work = escalated.target if escalated else target
    settled = {*state.already_asked, *state.settled_by_verification(flows)}
    actions = flows.actions_of(work)
    context = Context(
        intent=work.intent,
        customer_id=state.customer_id if state.verified and "customer_id" in visible else None,
        summary=_summary(work, state, flows, for_person=target.agent == HUMAN),
        facts=facts,
        already_asked=state.already_asked,
        missing_fields=[name for name in flows.needs(work) if name not in settled],
        open_questions=list(dict.fromkeys([*open_questions, *guesses, *(escalated.doubts if escalated else ())])),
        constraints=[a.limit or f"A person decides unless {a.allow_if}." for a in actions if a.allow_if],
        advice={name: each.result for name, each in escalated.consulted.items() if each.result} if escalated else {},
        lookups=_lookups(state) if target.agent == HUMAN else {},
    )
    return within_cap(context)


def _lookups(state: State) -> dict[str, JsonValue]:
    own = {name: run.result for name, run in state.task.results.items() if run.result} if state.task else {}
    return {**(own or state.last_results)}


def _summary(work: Target, state: State, flows: Flows, *, for_person: bool) -> str:
    def sentence(text: str) -> str:
        return text if text.endswith((".", "?", "!")) else f"{text}."

    parts = [sentence(flows.describe(work)) if work.intent else "The request is not known yet."]
    if for_person and (flows.locale.first or state.foreign_language):
        parts.append(f"The customer writes in {state.foreign_language or name_of(flows.locale.code)}.")
    if state.ended:
        parts.append("Earlier: " + ", ".join(f"{task.target} ({task.outcome})" for task in state.ended) + ".")
    if state.waiting:
        parts.append("Waiting: " + ", ".join(str(task.target) for task in state.waiting) + ".")
    # Quotes can hold any value, so only a person gets one.
    if for_person and (quotes := [heard.text for heard in state.heard if heard.text != SECRET]):
        parts.append(f"Last message: “{quotes[-1]}”")
    return " ".join(parts)


def within_cap(context: Context) -> Context:
    """Swaps the largest values for references until the context fits."""
    values = {("facts", name): fact.value for name, fact in context.facts.items()}
    values |= {(part, name): it for part in ("advice", "lookups") for name, it in getattr(context, part).items()}
    for (part, name), value in sorted(values.items(), key=lambda item: -len(as_json(item[1]))):
        short = reference(f"{'facts' if part == 'facts' else 'results'}/{name}", value)
        if len(context.model_dump_json()) <= MAX_CONTEXT_CHARACTERS or len(as_json(short)) > len(as_json(value)):
            break
        entry = context.facts[name].model_copy(update={"value": short}) if part == "facts" else short
        context = context.model_copy(update={part: getattr(context, part) | {name: entry}})
    return context
