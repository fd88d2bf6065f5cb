"""Mistakes in services, and in the steps that consult them."""

from collections.abc import Iterator

from supportbot.config import steps as s
from supportbot.config.base import TRIAGE, unknown
from supportbot.config.flows import Flows
from supportbot.config.specialist import Procedure, Service, Specialist
from supportbot.config.syntax import as_template, keys_in, printed_in
from supportbot.config.values import OPEN_QUESTIONS
from supportbot.config.warnings import Finding

Problems = Iterator[tuple[s.Place, str]]
_SERVICE_STEPS = (s.RunStep, s.SetStep, s.IfStep, s.CallStep, s.ConsultStep, s.ReturnStep)


def check_delegation(specialist: Specialist, flows: Flows) -> Iterator[Finding]:
    for at, procedure in specialist.procedures.items():
        problems = [*_check_consults(procedure, specialist, flows)]
        if isinstance(procedure, Service):
            problems += _check_service(procedure, at, specialist, flows)
        else:
            returns = (node.place for node in procedure.nodes if isinstance(node.step, s.ReturnStep))
            problems += [(place, "only a service can return; an intent ends with its steps") for place in returns]
        yield from (Finding(place, text, is_error=True) for place, text in problems)
        if not problems and _is_complete(flows):
            yield from (Finding(place, text) for place, text in _warnings(procedure, specialist, flows))


def _is_complete(flows: Flows) -> bool:
    """Whether every specialist's file has loaded, so that any service can be looked up."""
    return flows.sources.keys() - {"bot", TRIAGE} == flows.specialists.keys()


def _warnings(procedure: Procedure, specialist: Specialist, flows: Flows) -> Problems:
    steps = [node.step for node in procedure.nodes]
    tested = {name for step in steps if isinstance(step, s.IfStep) for name in step.reads}
    untested = {each.name for each in procedure.consulted if each.optional} - tested
    is_service, verifies = isinstance(procedure, Service), False
    for node in procedure.nodes:
        step = node.step
        verifies |= isinstance(step, s.VerifyStep) or "customer_id" in step.reads
        verifies |= isinstance(step, s.RunStep) and bool(specialist.actions[step.run].requires)
        if isinstance(step, s.SayStep | s.AskStep):
            for name in sorted(untested & printed_in(step.texts[0])):
                yield node.place, f"'{name}' is optional, so it may be missing here; put this under 'if: {name}'"
        for each in step.consults if isinstance(step, s.ConsultStep) else ():
            reached = _reachable_services(each.service, flows)
            if is_service and any(flows.service(name) is procedure for name in reached):
                yield node.place, f"{each.service} can lead back here, and a consult that goes round in a circle fails"
            if not (is_service or verifies or each.optional) and any(_needs_identity(name, flows) for name in reached):
                yield node.place, f"{each.service} needs a verified customer; add '- verify: identity' above"


def _reachable_services(service: str, flows: Flows) -> list[str]:
    """A service, and every service that its steps consult, directly or through others."""
    found = [service]
    for name in found:
        found += sorted({each.service for each in flows.service(name).consulted} - set(found))
    return found


def _needs_identity(service: str, flows: Flows) -> bool:
    actions = flows.specialists[service.partition(".")[0]].actions
    return any(isinstance(n.step, s.RunStep) and actions[n.step.run].requires for n in flows.service(service).nodes)


def _check_consults(procedure: Procedure, specialist: Specialist, flows: Flows) -> Problems:
    if not _is_complete(flows):
        return
    keys: dict[str, set[str]] = {}
    for each in procedure.consulted:
        keys.setdefault(each.name, {OPEN_QUESTIONS}).update(flows.service(each.service).result)
    for node in procedure.nodes:
        step = node.step
        texts = (*step.texts, *map(as_template, step.expressions))
        for name, key in sorted({pair for text in texts for pair in keys_in(text)}):
            if name in keys and key not in keys[name]:
                yield node.place, f"in the result of {name}: {unknown('value', key, keys[name])}"
        if not isinstance(step, s.ConsultStep):
            continue
        names = [each.name for each in step.consults]
        for name in dict.fromkeys(names):
            if names.count(name) > 1 or name in (*flows.fields, *specialist.actions):
                yield node.place, f"something else is called '{name}' too; give this result another name with 'as'"
        for given, takers in [(step.inputs, step.consult), *((each.inputs, (each,)) for each in step.consult)]:
            inputs = {name for each in takers for name in flows.service(each.service).inputs}
            yield from ((node.place, unknown("input", name, inputs)) for name in sorted(given.keys() - inputs))


def _check_service(service: Service, at: s.Place, specialist: Specialist, flows: Flows) -> Problems:
    for name in sorted(service.inputs.keys() & flows.secrets):
        yield (*at, "inputs", name), f"'{name}' is secret, so only an action of the owner can take it"
    if OPEN_QUESTIONS in service.result:
        yield (*at, "result", OPEN_QUESTIONS), f"every result has {OPEN_QUESTIONS}; leave it out here"
    if service.steps and (
        key := min({"instructions", "model", "consults", "max_steps"} & service.model_fields_set, default="")
    ):
        yield (*at, key), f"'{key}' is for a service that Claude does; remove it or the steps"
    facts = {*service.inputs, *service.filled}
    known = {*facts, "customer_id", *specialist.actions, *(each.name for each in service.consulted)}
    for node in service.nodes:
        step, needed = node.step, set(node.step.reads - known)
        if isinstance(step, s.ForEachStep):
            yield node.place, "a service can't loop; put the loop in the intent, and consult the service inside it"
        elif not isinstance(step, _SERVICE_STEPS) or getattr(step, "choose_again", None):
            yield node.place, "a service never turns to the customer or a person; use run, set, if, consult or return"
        elif isinstance(step, s.RunStep):
            needed |= {name for action in specialist.with_lookups(step.run) for name in action.inputs} - facts
            if specialist.actions[step.run].confirm:
                yield node.place, f"'{step.run}' needs the customer's confirmation, so only an intent can run it"
        elif isinstance(step, s.ReturnStep):
            strays = sorted(step.result.keys() - service.result.keys())
            yield from ((node.place, unknown("result value", name, service.result)) for name in strays)
        yield from (
            (node.place, f"this service does not get '{name}'; list it under inputs") for name in sorted(needed)
        )
