"""The actions that Claude calls in one reply. A lookup runs at once, and the writes wait for one confirmation."""

from collections.abc import Generator, Mapping

from pydantic import JsonValue

from supportbot.agents.base import AgentPart, Moves
from supportbot.agents.claude.evidence import Evidence
from supportbot.agents.claude.lookups import call_of, failure_of
from supportbot.agents.claude.tools import Unfounded
from supportbot.agents.steps import StepFollower
from supportbot.agents.verification import Verification
from supportbot.config.base import OTHER_REQUEST
from supportbot.config.flows import Flows, Target
from supportbot.conversation import moves as m
from supportbot.conversation.arguments import with_arguments
from supportbot.conversation.permission import NotCurrent, OverLimit, confirmation, unconfirmed_guess
from supportbot.conversation.questions import Question
from supportbot.conversation.references import as_json, capped
from supportbot.conversation.state import State

MOST_WRITES_AT_ONCE = 20


class ActionCalls(AgentPart):
    def __init__(self, state: State, flows: Flows, evidence: Evidence) -> None:
        super().__init__(state, flows)
        self.evidence, self.failed, self.looked_up = evidence, False, False
        self.waiting: list[str] = []
        """The ids of the calls that wait for the customer to be verified or to confirm."""
        self._confirmations: list[Question] = []
        self._guess: str | None = None
        self._needs_verifying = False

    def run(self, call_id: str, name: str, given: Mapping[str, JsonValue]) -> Generator[m.Move, None, str]:
        state, specialist = self.state, self.flows.specialists[self.state.owner]
        action, actions = specialist.actions[name], specialist.with_lookups(name)
        is_a_lookup = action.read_only and not action.confirm
        if (question := state.question("yes")) and name in (each.subject for each in question.parts or [question]):
            return "The customer has confirmed, and the engine is about to run it."
        if state.question("asked") or (state.question("yes") and not is_a_lookup):
            raise Unfounded("the engine has to deal with the customer's answer first; call proceed")
        if not state.task:
            yield from self.lead_a_task()
        if not all(state.meets(each.requires) for each in actions):
            yield from self._verify_without_asking(name, is_a_lookup)
        if not all(state.meets(each.requires) for each in actions):
            self._needs_verifying = True
            return self._wait(call_id)
        arguments = self.evidence.arguments(name, given)
        if guess := unconfirmed_guess(actions, with_arguments(arguments, state, self.flows)):
            self._guess = guess
            return self._wait(call_id)
        if len(self._confirmations) >= MOST_WRITES_AT_ONCE:
            raise Unfounded(f"one confirmation covers at most {MOST_WRITES_AT_ONCE} changes; do the rest afterwards")
        try:
            if not is_a_lookup:
                yield from self.lead_a_task(keeping=[field for each in actions for field in each.inputs])
            yield m.Run(name, arguments) if is_a_lookup else m.Propose(name, arguments)
        except OverLimit as refusal:
            yield from StepFollower(state, self.flows).over_limit(action, refusal)
            return "A person has taken over."
        except NotCurrent:
            pass  # A lookup that it rests on has failed, and that is its result.
        else:
            if not is_a_lookup:
                question = confirmation(name, state, self.flows, arguments)
                if all(it.text != question.text for it in self._confirmations):
                    self._confirmations.append(question)
                return self._wait(call_id)
        run = state.kept[-1].run
        self.looked_up, self.failed = True, self.failed or run.status != "done"
        return failure_of(run) or as_json(capped({call_of(run): run.result})[call_of(run)])

    def ask_what_the_actions_need(self) -> Moves:
        if self.finished:
            return
        if self._needs_verifying:
            yield from self.lead_a_task()
            yield from Verification(self.state, self.flows).moves()
        elif self._guess:
            yield from self.lead_a_task(keeping=[self._guess])
            yield m.CheckGuess(self._guess)
        elif self._confirmations:
            yield m.ConfirmAll(tuple(self._confirmations))

    def lead_a_task(self, keeping: list[str] | None = None) -> Moves:
        """Puts a task without steps in hand, since what Claude does by itself must not disturb one that has them."""
        task = self.state.task
        if not task or self.flows.has_steps(task.target):
            own = {name: fact for name, fact in task.known.items() if fact and name in (keeping or ())} if task else {}
            facts = {name: fact for name, fact in own.items() if name in self.flows.open_to_models}
            start = m.Start(Target(self.state.owner, OTHER_REQUEST), "no steps cover it", facts)
            yield from self.resume_or_start(start)

    def _verify_without_asking(self, name: str, is_a_lookup: bool) -> Moves:
        task, verification = self.state.task, Verification(self.state, self.flows)
        if is_a_lookup and task and self.flows.has_steps(task.target):
            raise Unfounded(f"{name} needs a verified customer; call verify, or proceed if the steps are to do that")
        if verification.needs_no_question:
            yield from verification.moves()

    def _wait(self, call_id: str) -> str:
        self.waiting.append(call_id)
        return "Not run yet: the engine is asking the customer."
