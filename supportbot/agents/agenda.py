"""Works through the tasks, the one in hand and then those that wait, until the customer has to answer."""

from supportbot.agents.base import Attempt, Moves
from supportbot.agents.proposals import Proposals
from supportbot.agents.steps import StepFollower
from supportbot.agents.verification import Verification
from supportbot.config.steps import AskStep, CallStep, ForEachStep, IfStep, SayStep, SetStep
from supportbot.conversation import moves as m
from supportbot.conversation.options import labels_of
from supportbot.conversation.task import Task


class Agenda(StepFollower):
    def moves(self, let_claude: Attempt | None = None) -> Moves:
        state = self.state
        while not self.finished:
            if self._has_confirmed_proposals:
                yield from Proposals(state, self.flows).carry_out()
            elif state.task and (run := state.task.just_ran) and run.status != "done":
                yield from self._after_failure(run)
            elif state.task and not self.flows.has_steps(state.task.target):
                if state.prose_turn == state.turns:
                    return  # Claude has asked something.
                yield from self._without_steps(state.task, let_claude)
            elif state.task:
                yield from self._advance(state.task)
            elif state.waiting and state.prose_turn != state.turns:
                yield from self._next_task(state.waiting[0])
            else:
                ended = state.ended[-1] if state.ended else None
                just_ended = ended and ended.turn == state.turns and ended.outcome in ("done", "declined", "failed")
                if just_ended and state.prose_turn != state.turns:
                    yield self.anything_else()
                return

    def report(self) -> Moves:
        """Acts on a yes and says what came of it, but stops short of any step that may ask something new."""
        state, task = self.state, self.state.task
        while task and task is state.task and not self.finished and (intent := self.flows.intent(task.target)):
            node = intent.nodes[task.position] if task.position < len(intent.nodes) else None
            only_tells = node is None or isinstance(node.step, SayStep | SetStep | IfStep | CallStep | ForEachStep)
            if task.just_ran and task.just_ran.status != "done":
                yield from self._after_failure(task.just_ran)
            elif intent.steps and (state.answer or task.just_ran or only_tells):
                yield from self._advance(task)
            else:
                return

    def _next_task(self, task: Task) -> Moves:
        if not self.flows.intent(task.target) or self._was_overtaken(task):
            yield m.End("dropped", task.id)
        elif task.version is None or task.active_turn == self.state.turns:
            yield m.Resume(task.id)
            yield self.say("resuming" if task.started_turn < self.state.turns else "next_request")
        else:
            yield from self.offer(task)

    def offer(self, task: Task) -> Moves:
        request, phrase = labels_of([task.target], self.flows)[0], "offer_resume" if task.version else "offer_next"
        yield m.AskYesNo("resume", self.flows.phrase(phrase, request=request[:1].lower() + request[1:]))

    def _was_overtaken(self, task: Task) -> bool:
        """Whether the task that just ended is where this one was leading, or was preferred to its closing offer."""
        last, intent = self.state.ended[-1] if self.state.ended else None, self.flows.intent(task.target)
        if not (last and last.outcome == "done" and intent and intent.can_resume_from(task.version)):
            return False
        node = intent.nodes[task.position] if task.position < len(intent.nodes) else None
        only_offers = node and isinstance(node.step, AskStep) and node.otherwise == len(intent.nodes)
        if only_offers and last.wrote and last.target.agent == task.target.agent:
            return True
        if not self.flows.can_transfer_between(task.target, last.target):
            return False
        return task.wrote or all(action.read_only for action in self.flows.actions_of(task.target))

    @property
    def _has_confirmed_proposals(self) -> bool:
        """`just_ran` counts too, since a crash can fall between a write and its step, after the yes is used up."""
        task, question = self.state.task, self.state.pending and self.state.pending.question
        if not (task and question and question.kind == "action") or self.flows.has_steps(task.target):
            return False
        return bool(self.state.answer or task.just_ran)

    def _without_steps(self, task: Task, let_claude: Attempt | None) -> Moves:
        """Claude leads such a task, but a verification that has its answer goes on without it."""
        state, verification = self.state, Verification(self.state, self.flows)
        if verification.is_half_done:
            yield from verification.moves()
        if self.finished or (let_claude and (yield from let_claude())):
            return
        if state.answer is False:
            yield self.say("not_confirmed")
            yield m.End("declined")
        elif state.question("settled") and task.trail and (task.trail[-1].wrote or state.turn.replies):
            if task.trail[-1].wrote:
                yield self.say("action_done")
            yield m.End("done" if task.wrote else "failed")
        else:
            yield m.Escalate(f"there are no steps for {task.target}", "no_steps")

    def _advance(self, task: Task) -> Moves:
        intent = self.flows.intent(task.target)
        assert intent
        if not intent.can_resume_from(task.version) and task.wrote:
            yield m.Escalate(f"the steps of {task.target} were edited after it had made a change", "flows_edited")
        elif not intent.can_resume_from(task.version):
            yield m.Resume(task.id)
        elif task.position == len(intent.nodes):
            yield m.End("done")
        else:
            yield from self._follow(intent.nodes[task.position], task)
