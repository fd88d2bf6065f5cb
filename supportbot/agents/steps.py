"""What each kind of step comes to, in moves."""

from typing import assert_never

from supportbot.agents.base import AgentPart, Moves
from supportbot.agents.collecting import Collector
from supportbot.agents.loops import LoopRunner
from supportbot.agents.verification import Verification
from supportbot.config import steps as s
from supportbot.config.base import HUMAN
from supportbot.config.flows import Target
from supportbot.config.linking import StepNode
from supportbot.config.specialist import Action
from supportbot.config.templates import Values, evaluate, holds, render
from supportbot.conversation import advice
from supportbot.conversation import moves as m
from supportbot.conversation.codes import Code
from supportbot.conversation.context import template_values
from supportbot.conversation.events import ActionFinished, LoopMark, StepPassed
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
from supportbot.conversation.task import Task


class StepFollower(AgentPart):
    def _follow(self, node: StepNode, task: Task) -> Moves:
        state, step = self.state, node.step
        values = template_values(state, self.flows)

        def passed(went_well: bool = True, made: tuple[str, ...] = ()) -> m.PassStep:
            used = tuple(sorted(step.reads))
            return m.PassStep(StepPassed(next=node.then if went_well else node.otherwise, used=used, made=made))

        match step:
            case s.VerifyStep():
                if state.meets(step.verify):
                    yield passed()
                else:
                    yield from Verification(state, self.flows).moves()
            case s.CollectStep():
                yield from self._collect(step, node, values, task)
            case s.ForEachStep():
                yield from LoopRunner(state, self.flows).follow(step, node, values, task)
            case s.CallStep():
                yield passed()
            case s.RefuseStep():
                yield from self._refuse(self.flows.locale.render(step.refuse, values), step.choose_again)
            case s.RunStep(run=name):
                if task.just_ran and task.just_ran.name == name:
                    action = self.flows.specialists[state.owner].actions[name]
                    yield m.PassStep(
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
                yield m.Say(self.flows.locale.render(step.say, values))
                yield passed()
            case s.IfStep():
                yield passed(holds(step.condition, values))
            case s.AskStep():
                answered, text = state.question("yes", "no"), self.flows.locale.render(step.ask, values)
                is_carried = bool(state.pending and state.pending.is_carried)
                if answered and answered.kind == "step" and (answered.text == text or not is_carried):
                    yield passed(bool(state.answer))
                    if is_carried:
                        yield m.SpendAnswer()
                else:
                    yield m.AskYesNo("step", text)
            case s.TransferStep():
                yield from self._transfer(Target.parse(step.transfer), task)
            case s.EscalateStep():
                yield from self._hand_over(m.Say(""), render(step.escalate, values), "flow_step")
            case s.ConsultStep():
                yield from self._consult(step, node, task)
            case s.ReturnStep():
                raise m.Refused("only a service can return")
            case _:
                assert_never(step)

    def _collect(self, step: s.CollectStep, node: StepNode, values: Values, task: Task) -> Moves:
        field, collector, at = step.collect, Collector(self.state, self.flows), len(task.trail)
        if step.among:
            yield from collector.offer(step, values, task)
        fact, listing = self.state.at_hand.get(field), task.listing(field) if step.among else None
        if len(task.trail) != at:
            return  # A value that the list lacks has sent the task back.
        if fact:
            rows = listing.rows_of(self.flows.fields[field].each(fact.value)) if listing else ()
            picked = {field: tuple(listing.entries[row] for row in rows)} if listing else {}
            used = tuple(sorted({*step.reads, *picked}))
            yield m.PassStep(StepPassed(next=node.then, used=used, collected=field, picked=picked))
        elif field in self.state.at_hand and step.if_declined is not None:
            yield m.PassStep(StepPassed(next=node.otherwise, used=(field,)))
        elif field in self.state.at_hand or not listing:
            yield from self.ask_or_escalate(field)
        elif listing.entries:
            yield from collector.ask(listing, task)
        else:
            yield from self._refuse(self.flows.phrase("nothing_listed", label=self.flows.label(field)))

    def _refuse(self, reason: str, choose_again: str | None = None) -> Moves:
        """The customer hears why. Then they choose again, or a loop goes on without this pass, or the task ends."""
        task = self.state.task
        assert task
        yield m.Say(reason)
        if choose_again:
            trail = task.trail[:]
            yield m.Withdraw(choose_again)
            if task.trail != trail:
                return
        if LoopRunner(self.state, self.flows).can_go_on_without_this_pass(task):
            at = task.open_loops[-1].at
            yield m.PassStep(StepPassed(next=at, loop=LoopMark(does="drop", at=at)))
        else:
            yield from self.account_for_loops()
            yield m.End("failed")

    def _consult(self, step: s.ConsultStep, node: StepNode, task: Task) -> Moves:
        values, requests = template_values(self.state, self.flows), []
        for each in step.consults:
            taken = {
                name: text for name, text in each.inputs.items() if name in self.flows.service(each.service).inputs
            }
            inputs = {name: evaluate(text, values, strict=False) for name, text in taken.items()}
            requests.append(
                m.ServiceRequest(each.service, each.name, inputs, f"a step of {task.target}", each.optional)
            )
        yield m.ConsultServices(tuple(requests))

        handoffs = {request.name: task.consulted[request.name] for request in requests}
        if task.just_ran:
            return  # A service's write has an unknown outcome.
        if failed := next((handoff for handoff in handoffs.values() if handoff.status == "failed"), None):
            yield from self._stop(failed.declined, "consult_failed", f"{failed.service} failed: {failed.error}")
        else:
            used = tuple(sorted(step.reads.union(*(handoff.context.facts for handoff in handoffs.values()))))
            yield m.PassStep(
                StepPassed(next=node.then, used=used, made=tuple(handoffs), wrote=bool(task.service_writes))
            )

    def _run(self, name: str) -> Moves:
        state, specialist = self.state, self.flows.specialists[self.state.owner]
        for needed in specialist.with_lookups(name):
            if not state.meets(needed.requires):
                return (yield from Verification(state, self.flows).moves())
            for field in needed.inputs:
                if state.at_hand.get(field) is None and not self._may_go_without(field):
                    return (yield from self.ask_or_escalate(field))
        if guess := unconfirmed_guess(specialist.with_lookups(name), state):
            return (yield m.CheckGuess(guess))

        action, task = specialist.actions[name], state.task
        needs_a_yes = needs_confirming(action, state, self.flows)
        waits = needs_a_yes and task and task.scope and task.passes[task.scope].status == "begun"
        try:
            try:
                if waits:
                    yield m.Defer(name)
                else:
                    yield m.Run(name) if state.answer or not needs_a_yes else m.Confirm(name)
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
            yield from self._hand_over(self.say("action_unknown"), str(refusal), "outcome_unknown")
        except AlreadyDone:
            yield from self._refuse(self.flows.phrase("already_done"))

    def over_limit(self, action: Action, refusal: OverLimit) -> Moves:
        yield from self._hand_over(
            m.Say(self.flows.locale.text(action.limit)) if action.limit else self.say("over_limit"),
            str(refusal),
            "over_limit",
        )

    def _hand_over(self, explanation: m.Say, reason: str, code: Code) -> Moves:
        yield explanation
        yield from self.account_for_loops()
        yield m.Escalate(reason, code)

    def _may_go_without(self, field: str) -> bool:
        """Whether the customer declined it, and the steps have a way round that."""
        assert self.state.task
        intent = self.flows.intent(self.state.task.target)
        collects = intent.collects if intent else []
        return field in self.state.at_hand and any(c.collect == field and c.if_declined is not None for c in collects)

    def _after_failure(self, run: ActionFinished) -> Moves:
        if run.status == "unknown":
            yield from self._hand_over(
                self.say("action_unknown"), f"the outcome of {run.name} is unknown", "outcome_unknown"
            )
        else:
            yield from self._stop(run.declined, "action_failed", f"{run.name} failed: {run.error}")

    def _stop(self, declined: str | None, phrase: str, reason: str) -> Moves:
        """Tells the customer why an action declined. Any other failure goes to a person."""
        task = self.state.task
        intent = self.flows.intent(task.target) if task else None
        step = intent.nodes[task.position].step if task and intent and task.position < len(intent.nodes) else None
        if declined:
            is_unexplained = declined == self.flows.original.phrase("action_declined")
            printer = self.flows.locale.printer
            declined = self.flows.phrase("action_declined") if is_unexplained else printer.translated(declined)
            yield from self._refuse(declined, step.choose_again if isinstance(step, s.RunStep) else None)
        else:
            yield from self._hand_over(self.say(phrase), reason, "action_failed")

    def _transfer(self, target: Target, task: Task) -> Moves:
        if target.agent == HUMAN:
            yield m.Escalate(f"a step of {task.target}", "flow_step")
            return
        unspent = [name for name, latest in self.state.latest.items() if not latest.spent]
        facts = {name: fact for name, fact in task.known.items() if fact and name in unspent}
        yield m.End("transferred")
        yield from self.start_request(
            m.Start(target, f"a step of {task.target}", facts, advised=task.advised, said=(*task.said,))
        )
