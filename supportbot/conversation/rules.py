"""The rules: from a state and a move to the events that follow, or a refusal with its reason."""

from typing import assert_never

from supportbot.config.base import HUMAN, unknown
from supportbot.config.fields import Field
from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE, EMAIL
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation import ownership, permission, prose
from supportbot.conversation.handoff import ADVICE, Fact
from supportbot.conversation.moves import Refused
from supportbot.conversation.options import labels_of, takes_yes_or_no
from supportbot.conversation.state import State


class WrongAccount(Refused):
    """The customer named an address other than the one that they are verified by."""


def decide(move: m.Move, state: State, flows: Flows) -> list[e.Event]:
    if state.owner == HUMAN and not isinstance(move, m.Learn | m.AskModel | m.Translate):
        raise Refused("a person owns the conversation")
    if state.serving and not isinstance(move, m.Learn | m.Pass | m.Run | m.Consult | m.AskModel):
        raise Refused("a service never turns to the customer or a person")
    match move:
        case m.Learn():
            return _learned(move, state, flows)
        case m.Decline(field):
            if state.at_hand.get(field):
                raise Refused(f"{field} is known")
            return [e.FieldDeclined(field=field, per_task=_field(field, flows).per == "task")]
        case m.Withdraw(field):
            _check_not_bound(field, state)
            return [e.FactWithdrawn(field=field)]
        case m.Start():
            return ownership.start(move, state, flows)
        case m.Queue(request):
            return ownership.queue(request, state, flows)
        case m.Resume(task_id):
            return ownership.resume(task_id, state, flows)
        case m.End(outcome, task_id):
            return ownership.end(task_id, outcome, state)
        case m.Escalate(reason):
            return ownership.escalate(reason, state, flows)
        case m.Pass(step):
            return [step]
        case m.Say(text, quotes):
            prose.check_quotes(text, state, flows)
            if quotes:
                return [
                    e.Said(agent=state.owner, text=text, article=quotes.article, heading=quotes.heading, url=quotes.url)
                ]
            return [e.Said(agent=state.owner, text=text)] if text else []
        case m.Ask() | m.CheckGuess() | m.AskYesNo() | m.Clarify() | m.Confirm():
            if state.question("asked"):
                raise Refused("one question at a time")
            question = _question(move, state, flows)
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
        case m.Run(action):
            return [permission.begin(action, state, flows)]
        case m.SendCode() | m.CheckCode():
            _check_verifiable(state, flows)
            return []  # only the engine's own check can record a verification
        case m.AskModel():
            return []
        case m.Consult():
            if not state.task:
                raise Refused("a consult is made only within a task")
            return []  # each request is checked as it is delegated, and logged even if it is turned down
        case m.Write(text, sources):
            return [prose.checked(text, sources, state, flows)]
        case m.NoteLanguage(language):
            return [e.LanguageNoticed(language=language)] if language != state.language else []
        case m.Translate(texts):
            return [prose.translated(texts, state)]
        case m.Invalid(reason):
            raise Refused(reason)
        case _:
            assert_never(move)


def _field(name: str, flows: Flows) -> Field:
    if name not in flows.fields:
        raise Refused(unknown("field", name, flows.fields))
    return flows.fields[name]


def _learned(move: m.Learn, state: State, flows: Flows) -> list[e.Event]:
    field = _field(move.field, flows)
    known = state.at_hand.get(move.field)
    if known and known.value == move.value and known.confidence >= move.confidence:
        return []
    if move.source == ADVICE and not field.kind.allows(move.value):
        raise Refused(f"Claude's advice is no valid {move.field}")
    if move.source in ("customer", ADVICE):
        _check_not_bound(move.field, state)
    fact = Fact(value=state.secret_mask if field.secret else move.value, source=move.source, confidence=move.confidence)
    return [e.FactLearned(field=move.field, fact=fact, per_task=field.per == "task")]


def _check_not_bound(field: str, state: State) -> None:
    # Actions may take the address as an input, so after verification a message must not be able to swap it.
    email, verification = state.known.get(EMAIL), state.verification
    if field == EMAIL and email and verification and (verification.by == "code" or email.source != "customer"):
        raise WrongAccount("the conversation belongs to the customer who was verified")


def _check_verifiable(state: State, flows: Flows) -> None:
    identity = flows.settings.identity
    if not identity:
        raise Refused("this bot has no way to verify a customer")
    if state.verified:
        raise Refused("the customer is verified")
    if not state.known.get(EMAIL):
        raise Refused("no email address is known")
    check_tries_left(state, flows)


def check_tries_left(state: State, flows: Flows) -> None:
    identity = flows.settings.identity
    if identity and state.wrong_codes >= identity.tries:
        raise Refused(f"{identity.tries} wrong codes end a verification")


def _question(
    move: m.Ask | m.CheckGuess | m.AskYesNo | m.Clarify | m.Confirm, state: State, flows: Flows
) -> e.Question:
    match move:
        case m.Ask(name, among):
            field = _field(name, flows)
            if name in state.answered or (name == CODE and state.verified and flows.settings.identity):
                raise Refused(f"{name} has been given or declined already")
            if state.owner not in flows.specialists or name not in flows.specialists[state.owner].visible:
                raise Refused(f"{state.owner} has no use for {name}")
            built_in = flows.phrase(f"ask_{name}") if name in (EMAIL, CODE) and flows.settings.identity else None
            text = field.ask or built_in or flows.phrase("ask", label=flows.label(name), choices=list(field.choices))
            if labels := [entry.label for entry in among if entry.label]:
                text = flows.phrase("pick", question=text, labels=labels)
            return e.Question(kind="field", text=text, subject=name, among=among)
        case m.CheckGuess(name):
            fact = state.at_hand.get(name)
            if not fact or not fact.is_guess:
                raise Refused(f"{name} is not a guess")
            text = flows.phrase("check_guess", label=flows.label(name), value=flows.fields[name].kind.show(fact.value))
            return e.Question(kind="guess", text=text, subject=name)
        case m.AskYesNo(kind, text, subject):
            return e.Question(kind=kind, text=text, subject=subject)
        case m.Clarify(options):
            text = flows.phrase("clarify", options=labels_of(options, flows))
            return e.Question(kind="clarify", text=text, options=options)
        case m.Confirm(action):
            return permission.confirmation(action, state, flows)
