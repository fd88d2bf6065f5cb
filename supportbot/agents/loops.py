"""A `for_each` step.

Each pass runs as far as its first write that needs a yes, and waits there. One question then names all those writes,
and after a yes the passes go on, in the list's order.
"""

from collections import Counter

from supportbot.agents.base import AgentPart, Moves
from supportbot.agents.collecting import entries_of
from supportbot.config.fields import MAX_VALUES
from supportbot.config.linking import StepNode
from supportbot.config.steps import ForEachStep, RunStep
from supportbot.config.templates import Values
from supportbot.conversation import advice
from supportbot.conversation import moves as m
from supportbot.conversation.events import LoopMark, StepPassed
from supportbot.conversation.handoff import ADVICE
from supportbot.conversation.questions import Entry
from supportbot.conversation.task import Loop, Task, value_key


class LoopRunner(AgentPart):
    def follow(self, step: ForEachStep, node: StepNode, values: Values, task: Task) -> Moves:
        at, used = task.position, tuple(sorted(step.reads))
        loop = next((each for each in task.open_loops[-1:] if each.at == at), None)
        if loop and loop.current:
            return (yield m.PassStep(StepPassed(next=at, loop=LoopMark(does="finish", at=at))))
        passes, begun = self._passes(step, values, task), loop.scopes if loop else []
        if len({*passes, *begun}) > MAX_VALUES:
            yield self.say("too_many", most=MAX_VALUES)
            yield from self.account_for_loops()
            return (yield m.Escalate(f"'{step.over}' has over {MAX_VALUES} values", "over_limit"))
        waiting = {it: question for it in passes if it in begun and (question := task.passes[it].waits_for)}

        if scope := next((each for each in passes if each not in begun), None):
            entry, is_advice = passes[scope], step.reads & advice.names(self.state)
            mark = LoopMark(does="begin", at=at, scope=scope, entry=entry, own=self._per_pass_fields(step, loop, task))
            yield m.PassStep(StepPassed(next=node.then, used=used, loop=mark, picked={step.for_each: (entry,)}))
            yield m.Learn(step.for_each, entry.value, source=ADVICE if is_advice else "action")
        elif waiting and self.state.has_confirmed(waiting[first := next(iter(waiting))]):
            yield m.PassStep(
                StepPassed(next=task.passes[first].waits_at, loop=LoopMark(does="resume", at=at, scope=first))
            )
        elif waiting:
            yield m.ConfirmAll(tuple(waiting.values()))
        elif any(task.passes[scope].status == "dropped" for scope in begun):
            yield from self.account_for_loops()
            yield m.End("failed")
        else:
            yield from self._leave(step, node, [scope for scope in passes if scope in begun], task)

    def can_go_on_without_this_pass(self, task: Task) -> bool:
        """A loop that writes can skip a pass. One that only gathers can't, as its list would come out short."""
        intent = self.flows.intent(task.target)
        if not (intent and task.open_loops and task.open_loops[-1].current):
            return False
        node, actions = intent.nodes[task.open_loops[-1].at], self.flows.specialists[task.target.agent].actions
        steps = [intent.nodes[inner].step for inner in node.inside]
        return any(isinstance(step, RunStep) and not actions[step.run].read_only for step in steps)

    def _passes(self, step: ForEachStep, values: Values, task: Task) -> dict[str, Entry]:
        """Each pass's entry, by scope. The list is read afresh each time, since the customer may have changed it."""
        passes, seen = {}, Counter[str]()
        for entry in entries_of(step.over, step.for_each, step.key, values, self.flows.fields[step.for_each]):
            key, record = value_key(entry.value), entry.record or {}
            seen[key] += 1
            label = entry.label or record.get("label") or record.get("name")
            passes[f"{task.scope}{task.position}={key}#{seen[key]}/"] = entry.model_copy(
                update={"label": label and str(label)}
            )
        return passes

    def _per_pass_fields(self, step: ForEachStep, loop: Loop | None, task: Task) -> tuple[str, ...]:
        """The fields that each pass has to itself. What was known before the loop is shared, unless it is gathered."""
        if loop and loop.scopes:
            return task.passes[loop.scopes[0]].own
        specialist, intent = self.flows.specialists[task.target.agent], self.flows.intent(task.target)
        assert intent
        always = {step.for_each, *step.gather.values(), *intent.filled}
        enclosing = {task.passes[each.current].own[0] for each in task.open_loops if each.current}
        own = self.flows.per_pass_fields(specialist, intent, task.position)
        known = {name for name in self.state.at_hand if name not in always or self._was_set_before(name, step, task)}
        return tuple(name for name in own if name not in known | enclosing)

    def _was_set_before(self, name: str, step: ForEachStep, task: Task) -> bool:
        return name not in (step.for_each, *step.gather.values()) and any(name in each.made for each in task.trail)

    def _leave(self, step: ForEachStep, node: StepNode, scopes: list[str], task: Task) -> Moves:
        """Ends the loop and gathers its lists. A pass that lacks one value adds none, so the lists stay in step."""
        known = [task.passes[scope].known for scope in scopes]
        whole = [each for each in known if all(each.get(name) for name in step.gather.values())]
        facts = {name: [fact for it in whole if (fact := it[each])] for name, each in step.gather.items()}
        picked = {
            name: tuple(entry for fact in facts[name] if (entry := task.entry_of(each, fact.value)))
            for name, each in step.gather.items()
        }
        used, mark = tuple(sorted({*step.reads, *step.gather})), LoopMark(does="leave", at=task.position)
        yield m.PassStep(StepPassed(next=node.otherwise, used=used, made=tuple(step.gather), picked=picked, loop=mark))
        for name, gathered in facts.items():
            is_advice = any(fact.source == ADVICE for fact in gathered)
            confidence = min((fact.confidence for fact in gathered), default=1)
            yield m.Learn(name, [fact.value for fact in gathered], confidence, ADVICE if is_advice else "action")
