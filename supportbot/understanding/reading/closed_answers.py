"""Reads a message that follows a question with a definite answer: a value, a yes or no, or one of some options."""

from collections.abc import Sequence

from supportbot.config.flows import Target
from supportbot.conversation.events import SECRET
from supportbot.conversation.rules import takes_yes_or_no
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import Found
from supportbot.understanding.reading import amendments, answers
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.incoming import Incoming
from supportbot.understanding.reading.requests import Request
from supportbot.understanding.routing.router import VERY_SURE

_WORDS_IN_A_FRAGMENT = 3


def read_whole(message: Incoming) -> bool:
    """Takes a yes or a pick that is the whole message. That needs no routing, and "yes, cancel it" must get none."""
    reading, question, lexicon = message.reading, message.question, message.lexicon
    if question and question.kind == "clarify":
        picked = answers.picked(message.clauses, len(question.options), lexicon)
        reading.choice = None if picked is None else tuple(question.options[position] for position in picked)
    elif message.asks("action") and _is_clear_yes(message, message.clauses):
        reading.yes = True
    elif question and not message.gives_a_value:
        # At a confirmation, "no, the $12 one" still picks from what was on offer.
        names = question.inputs if message.asks("action") else [question.subject] if message.asks("field") else []
        reading.facts += filter(None, (_pick(message, name) for name in names if name and name in message.flows.fields))
    return bool(reading.yes or reading.facts) or reading.choice is not None


def _pick(message: Incoming, name: str) -> Found | None:
    """The item of a list, or the choice, that is picked without being named."""
    task, lexicon = message.state.task, message.lexicon
    if task and (among := task.listed.get(name)):
        rows = answers.picked(message.clauses, len(among), lexicon) or answers.described(
            message.text, [entry.words for entry in among], lexicon
        )
        value = among[rows[0]].value if len(rows) == 1 else None
    else:
        value = answers.by_its_figure(message.text, message.flows.fields[name], lexicon)
    known = message.state.at_hand.get(name)
    return None if value in (None, known and known.value) else Found(name, value, 0, 0, 0)


def is_bare_value(message: Incoming, clauses: Sequence[Clause]) -> bool:
    """Whether the clauses only hand over the value asked for, as "the code is ..." does, and so need no routing."""
    asked, lexicon = message.asked, message.lexicon
    if not (asked and message.current):
        return False
    values = [message.text[fact.start : fact.end] for fact in message.extraction.found if fact.field == asked]
    if not (values or (asked in message.flows.secrets and SECRET in message.text)):
        return False
    own = set(plain(" ".join([asked, message.flows.label(asked), *values])).split())
    return all(
        own.issuperset(lexicon.substance(lexicon.without(clause.words, "using", "labelling")).split())
        and not (clause.is_question or lexicon.opens(clause.words, "request_openers"))
        for clause in clauses
    )


def read(message: Incoming) -> None:
    """Where the message answers the question, only what is clearly a further request stays one."""
    reading, question = message.reading, message.question
    if question and question.kind == "clarify":
        first = reading.requests[0] if reading.requests else reading.unclear
        if first and len(reading.requests) < 2 and (option := answers.paraphrased(first.route, question.options)):
            reading.choice, reading.requests = (option,), []
        return

    if message.asks("action") and answers.yes_or_no(message.clauses[:1], message.lexicon):
        amendments.read_after_yes(message)
    others = [request for request in reading.requests if request.target != message.current]
    apart = [request for request in others if _is_apart(request, message)]
    own = [clause for clause in message.clauses if not any(clause in request.clauses for request in apart)]
    reading.yes = _yes_or_no(message, own, apart) if own else None
    if message.asks("action") and not reading.yes and not reading.requests:
        amendments.read_correction(message)

    tries_to_answer = message.asked and ("decline" in reading.talk or message.asked in message.extraction.invalid)
    answers_a_field = message.current and (message.gives_a_value or tries_to_answer)
    if answers_a_field:
        apart = [request for request in apart if message.is_explicit(request) or _stands_alone(request, message)]
    if answers_a_field or (reading.yes is not None and takes_yes_or_no(question, message.flows)):
        reading.requests = [request for request in reading.requests if request in apart or request not in others]
        reading.candidates = ()
        reading.talk -= {"off_topic", "help"}
    if message.current:
        if about_the_task := [request for request in reading.requests if _asks_about_the_task(request, message)]:
            reading.talk, reading.unexplained = {"question"}, True
        reading.requests = [
            request
            for request in reading.requests
            if request not in about_the_task
            and (request not in others or _interrupts(request, request in apart, message))
        ]


def _is_apart(request: Request, message: Incoming) -> bool:
    """Whether it is a matter of its own, and not part of the answer."""
    before = message.clauses[: message.clauses.index(request.clauses[0])]
    if message.asks("action") and answers.yes_or_no(before, message.lexicon) is False:
        # "No, stop billing me" turns the action down for another. With "no, keep my plan" nothing more is wanted.
        if message.lexicon.has(request.words, "keeping"):
            return False
        if request.route.decision == "route":
            return True
    if message.reading.adds_to_yes and request.route.decision == "route":
        return True
    return not message.current or message.is_explicit(request) or message.is_elsewhere(request)


def _asks_about_the_task(request: Request, message: Incoming) -> bool:
    """A question such as "can it go to my bank?" resembles a request, but doubts what is to be confirmed."""
    first, lexicon = request.clauses[0], message.lexicon
    is_question = first.is_question or lexicon.opens(first.words, "asking_back")
    refers_back = lexicon.has(first.words, "pronouns") or len(first.words.split()) <= _WORDS_IN_A_FRAGMENT
    is_here = request.route.desk == message.state.owner and not message.is_added(request)
    return message.asks("action") and is_here and is_question and refers_back and not message.extraction.found


def _interrupts(request: Request, is_apart: bool, message: Incoming) -> bool:
    """It takes more to leave a task than to begin one: a request that is worded as one, or a sure match."""
    if request.target == Target(message.state.owner):
        return is_apart and request.route.best != message.current
    return is_apart or (request.route.decision == "route" and request.route.confidence >= VERY_SURE)


def _stands_alone(request: Request, message: Incoming) -> bool:
    """Whether it is a sentence of its own, and not the tail of an answer."""
    first = request.clauses[0]
    holds_the_value = any(first.start <= fact.start <= first.end for fact in message.extraction.found)
    return (first.starts_sentence or message.lexicon.has(first.opener, "joins")) and not holds_the_value


def _yes_or_no(message: Incoming, own: Sequence[Clause], apart: Sequence[Request]) -> bool | None:
    lexicon = message.lexicon
    if _asks_if_it_helped(message):
        if lexicon.says_only(message.words, "assent"):
            message.reading.talk.add("wait")  # they are off to try it
        return answers.did_it_help(own, lexicon)
    answer = answers.yes_or_no(own, lexicon)
    if answer and message.asks("action"):
        # What follows a yes may be its condition, so it has to be plainly about something else.
        separate = all(
            message.is_added(request) or (_is_for_another_desk(request, message) and lexicon.has(message.words, "yes"))
            for request in apart
        )
        hedged = lexicon.has(lexicon.without(message.words, "afterthoughts"), "hedges")
        return (separate and not hedged and _is_clear_yes(message, own)) or None
    return None if answer is False and message.reading.talk & {"wait", "why", "repeat"} else answer


def _is_for_another_desk(request: Request, message: Incoming) -> bool:
    is_sure = request.route.desk != message.state.owner and request.route.confidence >= VERY_SURE
    stands_alone = message.reading.adds_to_yes and not message.lexicon.has(request.words, "pronouns")
    return message.is_elsewhere(request) or (is_sure and stands_alone)


def _asks_if_it_helped(message: Incoming) -> bool:
    if message.asks("action") or not takes_yes_or_no(message.question, message.flows):
        return False
    lexicon, asks = message.lexicon, message.question_words
    return lexicon.has(asks, "outcome_questions") and not lexicon.has(asks, "persisting", "offers")


def _is_clear_yes(message: Incoming, clauses: Sequence[Clause]) -> bool:
    assert message.question and message.state.answering
    names = [message.question.subject or "", (message.current and message.current.intent) or ""]
    echo = {*message.question_words.split(), *plain(" ".join(names)).split()}
    # When the question comes again after a remark of the bot's, "ok" may only acknowledge the remark.
    if message.state.answering.repeated and message.lexicon.says_only(message.words, "acknowledgements"):
        return False
    specialist = message.flows.specialists.get(message.state.owner)
    action = specialist.actions.get(message.question.subject or "") if specialist else None
    if action and action.irreversible and not message.lexicon.has(message.words, "yes"):
        return False
    return answers.clear_yes(clauses, message.lexicon, echo)
