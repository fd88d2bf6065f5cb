"""The rules for a delegation: a valid request, a state that holds only that request, and a valid result."""

from collections.abc import Iterable

from pydantic import JsonValue

from supportbot.config import values
from supportbot.config.flows import Flows, Target
from supportbot.conversation import advice
from supportbot.conversation.context import template_values, within_cap
from supportbot.conversation.handoff import ADVICE, Context, Fact, Handoff
from supportbot.conversation.moves import Refused, ServiceRequest
from supportbot.conversation.permission import may_write_unasked
from supportbot.conversation.references import as_json
from supportbot.conversation.state import ServiceScope, State, values_of
from supportbot.conversation.task import Task

MAX_RESULT_CHARACTERS = 100_000


class InvalidResult(Refused):
    """A service's result is missing, too large or not what it declares. Another try may do better."""


def values_by_name(names: Iterable[str], state: State, flows: Flows) -> dict[str, JsonValue]:
    """Finds each value that nobody spelt out. It is the fact of that name, or else comes from the latest result."""
    found = template_values(state, flows)
    for result in state.task.findings().values() if state.task else ():
        found |= {name: value for name, value in result.items() if value is not None}
    found |= {name: value for name, value in values_of(state.at_hand).items() if name in flows.fields}
    return {name: found.get(name) for name in names}


def inputs_for(request: ServiceRequest, state: State, flows: Flows) -> dict[str, Fact]:
    service = flows.service(request.service)
    chain = [*(state.serving.chain if state.serving else ()), request.service]
    if request.service in chain[:-1]:
        raise Refused(f"this would go round in a circle: {' → '.join(chain)}")
    if len(chain) > flows.settings.limits.depth:
        raise Refused(f"consults may be nested {flows.settings.limits.depth} deep")
    try:
        inputs = values.checked(service.inputs_model, values_by_name(service.inputs, state, flows) | request.inputs)
    except ValueError as problem:
        raise Refused(f"the request is not valid: {problem}") from None
    return {name: _input(name, value, request, state, flows) for name, value in inputs.items() if value is not None}


def _input(name: str, value: JsonValue, request: ServiceRequest, state: State, flows: Flows) -> Fact:
    if (fact := state.at_hand.get(name)) and fact.value == value:
        return fact  # It keeps its source, and stays a guess if it was one.
    is_on_record = advice.on_record(value, state, flows)
    if name in flows.fields and not flows.fields[name].kind.allows(value):
        raise Refused(f"the request is not valid: '{value}' is no {name}")
    if name in flows.fields and request.by_model and not is_on_record:
        raise Refused(f"the request is not valid: '{value}' is not the known {name}, and no result holds it")
    # A value from the records is advice too if a model may have picked it.
    is_advice = request.by_model or (advice.names(state) and not is_on_record) or str(value) in advice.texts(state)
    return Fact(value=value, source=ADVICE if is_advice else "action")


def handoff_for(request: ServiceRequest, number: int, inputs: dict[str, Fact], state: State, flows: Flows) -> Handoff:
    """The handoff as it is logged if the service gives no result. `number` counts the sender's handoffs."""
    target, serving = Target.parse(request.service), state.serving
    sees_customer = state.verified and "customer_id" in flows.visible_to(target.agent)
    context = Context(
        intent=target.intent,
        customer_id=state.customer_id if sees_customer else None,
        summary=flows.service(request.service).description,
        facts=inputs,
        already_asked=list(dict.fromkeys([*state.already_asked, *inputs])),
        missing_fields=[],
        open_questions=[f"The {flows.label(name)} is a guess." for name, fact in inputs.items() if fact.is_guess],
        constraints=["The customer can't be asked or told anything."],
    )
    return Handoff(
        id=f"{serving.id}.{number}" if serving else f"h{number}",
        parent_id=serving.id if serving else None,
        task_id=state.task.id if state.task else None,
        at=state.now,
        kind="delegation",
        status="degraded" if request.optional else "failed",
        sender=state.owner,
        receiver=target.agent,
        reason=request.reason,
        context=within_cap(context),
        service=request.service,
    )


def state_for(handoff: Handoff, inputs: dict[str, Fact], sender: State, flows: Flows) -> State:
    """A service works on a state of its own, so it can neither read nor change the conversation's."""
    assert handoff.service
    chain = (*(sender.serving.chain if sender.serving else ()), handoff.service)
    # With any advice at hand, even an input that is on record may be the one that a model picked.
    may_write = flows.service(handoff.service).steps and may_write_unasked(sender, flows) and not advice.names(sender)
    return State(
        conversation=sender.conversation,
        now=sender.now,
        owner=handoff.receiver,
        known=dict(inputs),
        verification=sender.verification,
        task=Task(id=handoff.task_id or "", target=Target.parse(handoff.service), reason=handoff.reason),
        serving=ServiceScope(id=handoff.id, chain=chain, may_write=bool(may_write)),
    )


def completed(handoff: Handoff, answer: dict[str, JsonValue], flows: Flows) -> Handoff:
    assert handoff.service
    if len(as_json(answer)) > MAX_RESULT_CHARACTERS:
        raise InvalidResult(f"the result is over {MAX_RESULT_CHARACTERS:,} characters")
    unsure = answer.get(values.OPEN_QUESTIONS) or []
    given = {name: value for name, value in answer.items() if name != values.OPEN_QUESTIONS}
    try:
        result = values.checked(flows.service(handoff.service).result_model, given)
    except ValueError as problem:
        raise InvalidResult(f"the result is not valid: {problem}") from None
    questions = [str(question) for question in (unsure if isinstance(unsure, list) else [unsure]) if question]
    return handoff.model_copy(update={"status": "completed", "result": result, "open_questions": questions})
