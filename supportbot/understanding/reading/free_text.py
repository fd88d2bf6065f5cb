"""Reads a message that follows a question which any words could answer."""

from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import Extraction, Found
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.incoming import Incoming
from supportbot.understanding.reading.requests import Request
from supportbot.understanding.reading.small_talk import exact_kind
from supportbot.understanding.routing.router import VERY_SURE


def read(message: Incoming) -> None:
    """It is the answer, up to any further request, unless there is clear evidence that it is something else."""
    assert message.asked
    reading, text = message.reading, message.text
    reading.requests, reading.candidates = [request for request in reading.requests if _is_new(message, request)], ()
    end = reading.requests[0].clauses[0].start if reading.requests else len(text)
    own = [clause for clause in message.clauses if clause.start < end]
    if not _is_answer(message, own):
        return
    value = text[: own[-1].end] if reading.requests else text
    if message.question and message.asked != message.question.subject:
        value = message.finder.after_correction(value)
    reading.facts.append(Found(message.asked, value.strip(), 0, len(text), 0))
    reading.talk.clear()
    # What an answer quotes is no correction of what is known.
    new = [fact for fact in message.extraction.found if fact.start >= end or fact.field not in message.state.answered]
    message.extraction = Extraction(tuple(new), (), ())


def _is_quoted(message: Incoming) -> bool:
    opens_quote = message.text.lstrip().startswith(('"', "“", "'"))
    return opens_quote or message.lexicon.starts(message.words, "answer_openers")


def _is_new(message: Incoming, request: Request) -> bool:
    if message.is_added(request):
        return True
    if _is_quoted(message) or request.target in (message.current, Target(message.state.owner)):
        return False
    if message.lexicon.has(message.question_words, "story_questions"):
        return message.is_explicit(request) and request.route.confidence >= VERY_SURE
    return message.is_explicit(request) or message.is_elsewhere(request)


def _is_answer(message: Incoming, own: list[Clause]) -> bool:
    reading, lexicon, extraction = message.reading, message.lexicon, message.extraction
    telling = [clause for clause in own if not _only_steers(message, clause)]
    introduced = lexicon.has(message.words, "corrections") or any(fact.lead < fact.start for fact in extraction.found)
    if extraction.denied or (extraction.found and introduced and not telling) or not message.text.strip(" ?.!"):
        return False
    if own and _is_quoted(message) and not reading.talk & {"already_told", "wrong_route", "decline"}:
        return True
    if "person" in reading.talk:
        return False
    # A question back is no answer, unless a question was wanted or the customer insists.
    asks_back = telling and all(clause.is_question and lexicon.opens(clause.words, "asking_back") for clause in telling)
    if asks_back and not message.state.misses and not lexicon.has(message.question_words, "wants_a_question"):
        reading.talk, reading.unexplained = {"question"}, True
        return False
    return bool(telling) or not (reading.requests or reading.talk or lexicon.says_only(message.words, "yes", "assent"))


def _only_steers(message: Incoming, clause: Clause) -> bool:
    lexicon = message.lexicon
    choices = {plain(message.text[fact.start : fact.end]) for fact in message.extraction.found}
    rest = lexicon.substance(lexicon.without(clause.words, "yes", "assent", "no", "corrections", "using"))
    if not rest or rest in choices or exact_kind(message, clause):
        return True
    route = message.route_of([clause])
    personal = clause.is_question or lexicon.starts(clause.words, "self_openers", "question_openers")
    steers = route.talk in message.reading.talk - {"off_topic", "help"} and route.confidence >= VERY_SURE
    wants_story = lexicon.has(message.question_words, "story_questions")
    return (
        steers and not wants_story
        if route.talk == "frustration"
        else bool(steers and (personal or route.talk == "cancel"))
    )
