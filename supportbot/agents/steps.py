"""What each kind of step comes to, in moves."""

from typing import assert_never

from supportbot.agents.base import Moves, Part
from supportbot.agents.verification import Verification
from supportbot.config import steps as s
from supportbot.config.base import HUMAN
from supportbot.config.flows import Target
from supportbot.config.specialist import Action
from supportbot.config.templates import Values, evaluate, holds, items, render
from supportbot.conversation import advice
from supportbot.conversation import moves as m
from supportbot.conversation.context import template_values
from supportbot.conversation.events import ActionFinished, Entry, StepPassed
from supportbot.conversation.handoff import ADVICE
from supportbot.conversation.permission import (
    AlreadyDone,
    InDoubt,
    NotConfirmed,
    NotCurrent,
    OverLimit,
    SecretLost,
    needs_confirming,
    unconfirmed_guess,
)
from supportbot.conversation.state import Task
from supportbot.language.lexicon import plain
from supportbot.understanding import picker


class StepFollower(Part):
    def _follow(self, node: s.Node, task: Task) -> Moves:
        state, step = self.state, node.step
        values = template_values(state, self.flows)

        def passed(went_well: bool = True, made: tuple[str, ...] = ()) -> m.Pass:
            used = tuple(sorted(step.reads))
            return m.Pass(StepPassed(next=node.then if went_well else node.otherwise, used=used, made=made))

        match step:
            case s.VerifyStep():
                yield from [passed()] if state.verified else Verification(state, self.flows).moves()
            case s.CollectStep(collect=field):
                if field not in state.at_hand or (state.at_hand[field] is None and step.if_declined is None):
                    entries = _entries(step, values)
                    meant = self._already_described(field, entries, task)
                    yield from [m.Learn(field, meant.value)] if meant else self.obtain(field, entries)
                elif state.at_hand[field]:
                    yield passed()
                else:
                    yield m.Pass(StepPassed(next=node.otherwise, used=(field,)))
            case s.RunStep(run=name):
                if task.just_ran and task.just_ran.name == name:
                    action = self.flows.specialists[state.owner].actions[name]
                    yield m.Pass(
                        StepPassed(next=node.then, used=action.inputs, made=(name,), wrote=not action.read_only)
                    )
                else:
                    yield from self._run(name)
            case s.SetStep():
                is_advised = task.advised or step.reads & advice.names(state)
                results = {field: evaluate(template, values) for field, template in step.set.items()}
                yield from (
                    m.Learn(field, value, source=ADVICE if is_advised else "action")
                    for field, value in results.items()
                    if value not in (None, "")
                )
                yield passed(made=tuple(step.set))
            case s.SayStep():
                yield m.Say(render(step.say, values))
                yield passed()
            case s.IfStep():
                yield passed(holds(step.condition, values))
            case s.AskStep():
                answered = (question := state.question("yes", "no")) and question.kind == "step"
                yield passed(bool(state.answer)) if answered else m.AskYesNo("step", render(step.ask, values))
            case s.TransferStep():
                yield from self._transfer(Target.parse(step.transfer), task)
            case s.EscalateStep():
                yield m.Escalate(render(step.escalate, values))
            case s.ConsultStep():
                yield from self._consult(step, node, task)
            case s.ReturnStep():
                raise m.Refused("only a service can return")
            case _:
                assert_never(step)

    def _already_described(self, field: str, entries: tuple[Entry, ...], task: Task) -> Entry | None:
        """The one item that the request spoke of or, once a value has been called wrong, that this message does."""
        lexicon, descriptions = self.flows.lexicon, [entry.words for entry in entries]
        if field in self.state.at_hand or field in task.listed:
            return None
        if field not in task.withdrawn:
            rows = picker.mentioned("\n".join(task.requested_with), descriptions, lexicon)
        else:
            words = plain(self.state.heard[-1].text)
            said = [] if lexicon.has(words, "negations", "wrong", "another") else lexicon.substance(words).split()
            rows = picker.described(said, descriptions)
        return entries[rows[0]] if len(rows) == 1 else None

    def _consult(self, step: s.ConsultStep, node: s.Node, task: Task) -> Moves:
        values, requests = template_values(self.state, self.flows), []
        for each in step.consults:
            taken = {
                name: text for name, text in each.inputs.items() if name in self.flows.service(each.service).inputs
            }
            inputs = {name: evaluate(text, values, strict=False) for name, text in taken.items()}
            requests.append(m.Request(each.service, each.name, inputs, f"a step of {task.target}", each.optional))
        yield m.Consult(tuple(requests))

        handoffs = {request.name: task.consulted[request.name] for request in requests}
        if task.just_ran:
            return  # a service's write has an unknown outcome
        if failed := next((handoff for handoff in handoffs.values() if handoff.status == "failed"), None):
            yield from self._stop(failed.declined, "consult_failed", f"{failed.service} failed: {failed.error}")
        else:
            used = tuple(sorted(step.reads.union(*(handoff.context.facts for handoff in handoffs.values()))))
            yield m.Pass(StepPassed(next=node.then, used=used, made=tuple(handoffs), wrote=bool(task.service_writes)))

    def _run(self, name: str) -> Moves:
        state, specialist = self.state, self.flows.specialists[self.state.owner]
        for needed in specialist.with_lookups(name):
            if needed.requires and not state.verified:
                return (yield from Verification(state, self.flows).moves())
            for field in needed.inputs:
                if state.at_hand.get(field) is None and not self._may_go_without(field):
                    return (yield from self.obtain(field))
        if guess := unconfirmed_guess(specialist.with_lookups(name), state):
            return (yield m.CheckGuess(guess))

        action = specialist.actions[name]
        try:
            try:
                yield (
                    m.Run(name) if state.answer or not needs_confirming(action, state, self.flows) else m.Confirm(name)
                )
            except NotConfirmed:
                yield m.Confirm(name)
        except NotCurrent:
            if not (state.task and state.task.just_ran and state.task.just_ran.status != "done"):
                raise
        except SecretLost as lost:
            yield self.say("secret_lost", label=self.flows.label(lost.field))
            yield m.Withdraw(lost.field)
        except OverLimit as refusal:
            yield from self.over_limit(action, refusal)
        except InDoubt as refusal:
            yield self.say("action_unknown")
            yield m.Escalate(str(refusal))
        except AlreadyDone:
            yield self.say("already_done")
            yield m.End("failed")

    def over_limit(self, action: Action, refusal: OverLimit) -> Moves:
        yield m.Say(action.limit) if action.limit else self.say("over_limit")
        yield m.Escalate(str(refusal))

    def _may_go_without(self, field: str) -> bool:
        """Whether the customer declined it, and the steps have a way round that."""
        assert self.state.task
        intent = self.flows.intent(self.state.task.target)
        collects = [node.step for node in intent.nodes if isinstance(node.step, s.CollectStep)] if intent else []
        return field in self.state.at_hand and any(c.collect == field and c.if_declined is not None for c in collects)

    def _after_failure(self, run: ActionFinished) -> Moves:
        if run.status == "unknown":
            yield self.say("action_unknown")
            yield m.Escalate(f"the outcome of {run.name} is unknown")
        else:
            yield from self._stop(run.declined, "action_failed", f"{run.name} failed: {run.error}")

    def _stop(self, declined: str | None, phrase: str, reason: str) -> Moves:
        """A decline is the customer's to hear, and any other failure a person's."""
        yield m.Say(declined) if declined else self.say(phrase)
        yield m.End("failed") if declined else m.Escalate(reason)

    def _transfer(self, target: Target, task: Task) -> Moves:
        if target.agent == HUMAN:
            yield m.Escalate(f"a step of {task.target}")
            return
        facts = {name: fact for name, fact in task.known.items() if fact and not self.state.latest[name].spent}
        yield m.End("transferred")
        yield from self.take_up(m.Start(target, f"a step of {task.target}", facts, advised=task.advised))


def _entries(step: s.CollectStep, values: Values) -> tuple[Entry, ...]:
    """An item is the value itself, or holds it under the field's name or under `id`."""
    field, entries = step.collect, []
    for item in items(step.among, values) if step.among else ():
        record = item if isinstance(item, dict) else {field: item}
        if field in record or "id" in record:
            label = " ".join(render(step.show, {**values, "item": item}).split()) if step.show else None
            words = " ".join(map(str, record.values()))
            entries.append(Entry(value=record.get(field, record.get("id")), words=words, label=label))
    return tuple(entries)
