"""The rules: from a state and a move to the events that follow, or a refusal with its reason."""

from typing import assert_never

from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows
from supportbot.config.templates import TemplateFault
from supportbot.conversation import asking, facts, ownership, permission, prose
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation.moves import Refused
from supportbot.conversation.options import takes_yes_or_no
from supportbot.conversation.state import State


def decide(move: m.Move, state: State, flows: Flows) -> list[e.Event]:
    if state.owner == HUMAN and not isinstance(move, m.Learn | m.AskModel | m.Translate):
        raise Refused("a person owns the conversation")
    if state.serving and not isinstance(move, m.Learn | m.PassStep | m.Run | m.ConsultServices | m.AskModel):
        raise Refused("a service never turns to the customer or a person")
    match move:
        case m.Learn():
            return facts.learned(move, state, flows)
        case m.Decline(field):
            if state.at_hand.get(field):
                raise Refused(f"{field} is known")
            return [e.FieldDeclined(field=field, per_task=facts.field_named(field, flows).per == "task")]
        case m.Withdraw():
            return facts.withdrawn(move, state, flows)
        case m.NoteListing(listing):
            return [e.Listed(listing=listing)]
        case m.Narrow(key, selection):
            return [e.Narrowed(key=key, selection=selection)]
        case m.Defer(action):
            return [permission.deferred(action, state, flows)]
        case m.Start():
            return ownership.start(move, state, flows)
        case m.QueueRequest(request):
            return ownership.queue(request, state, flows)
        case m.Resume(task_id):
            return ownership.resume(task_id, state, flows)
        case m.End(outcome, task_id):
            return ownership.end(task_id, outcome, state)
        case m.Escalate(reason, code):
            return ownership.escalate(reason, code, state, flows)
        case m.PassStep(step):
            return [step]
        case m.Say(text, quotes):
            prose.check_quotes(text, state, flows)
            if quotes:
                names = {"article": quotes.article, "heading": quotes.heading, "url": quotes.url}
                title = quotes.shown_title if quotes.translated else None
                return [e.Said.model_validate({"agent": state.owner, "text": text, "shown_title": title, **names})]
            return [e.Said(agent=state.owner, text=text)] if text else []
        case m.Ask() | m.CheckGuess() | m.AskYesNo() | m.Clarify() | m.Confirm() | m.ConfirmAll():
            if state.question("asked"):
                raise Refused("one question at a time")
            question = asking.question(move, state, flows)
            prose.check_quotes(question.text, state, flows)
            return [e.Asked(agent=state.owner, question=question)]
        case m.Answer(yes):
            open_question = state.question("open")
            if not (takes_yes_or_no(open_question, flows) or (open_question and open_question.options and not yes)):
                raise Refused("no yes-or-no question is open")
            if yes:
                permission.check_yes(state, flows)
            return [e.Answered(yes=yes)]
        case m.Miss(counts):
            return [e.MessageMissed(counts=counts)]
        case m.Run(action, arguments):
            return [permission.begin(action, state, flows, arguments)]
        case m.Propose(action, arguments):
            try:
                permission.confirmation(action, state, flows, arguments)
            except TemplateFault:
                advice = f"first run the lookups whose results hold {', '.join(arguments or ()) or 'its inputs'}"
                raise Refused(f"the confirmation shows the records behind its arguments, so {advice}") from None
            return []
        case m.SpendAnswer():
            return [e.AnswerSpent()]
        case m.Identify() | m.SendCode() | m.CheckCode():
            _check_verifiable(state, flows, "identity" if isinstance(move, m.Identify) else "code")
            return []  # Only the engine's own check can record a verification.
        case m.AskModel():
            return []
        case m.ConsultServices():
            if not state.task:
                raise Refused("a consult is made only within a task")
            return []  # Each request is checked as it is delegated, and logged even if it is turned down.
        case m.SayProse(text, sources):
            return [prose.checked(text, sources, state, flows.original)]
        case m.NoteLanguage(language):
            return [e.LanguageNoticed(language=language)] if language != state.foreign_language else []
        case m.Translate(texts):
            return [prose.translated(texts, state)]
        case m.InvalidMove(reason):
            raise Refused(reason)
        case _:
            assert_never(move)


def _check_verifiable(state: State, flows: Flows, requirement: str) -> None:
    if not flows.settings.identity:
        raise Refused("this bot has no way to verify a customer")
    if state.meets(requirement):
        raise Refused("the customer is verified")
    check_tries_left(state, flows)


def check_tries_left(state: State, flows: Flows) -> None:
    identity = flows.settings.identity
    if identity and state.wrong_codes >= identity.tries:
        raise Refused(f"{identity.tries} wrong {'codes' if identity.code else 'tries'} end a verification")
