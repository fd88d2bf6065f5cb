"""Reads a message as a question that a help article may answer."""

from supportbot.config.articles import Passage
from supportbot.understanding.knowledge import Knowledge
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.incoming import Incoming
from supportbot.understanding.routing.router import OFF_TOPIC

MAX_QUESTIONS = 3
_WORDS_IN_A_QUESTION = 3
_LEAVES_ROOM = {"greeting", "thanks", "help", "question", "frustration", OFF_TOPIC}
_ONLY_ABOUT_A_FIELD = {"where", "why", "decline", "already_told", "wait"}
_WEIGHT = {"route": 1.0, "desk": 0.7}


def read(message: Incoming, knowledge: Knowledge) -> None:
    """An article answers unless an intent fits the question better: the bot would rather do than describe."""
    reading = message.reading
    leaves_room = _LEAVES_ROOM if message.asked else _LEAVES_ROOM | _ONLY_ABOUT_A_FIELD
    if not message.flows.passages or reading.facts or reading.choice or reading.talk - leaves_room:
        return
    asking = [clause for clause in message.clauses if _is_question(clause, message)]
    if not (asking or (reading.unexplained and not reading.requests and not message.question)):
        return
    refers_back = any(message.lexicon.has(clause.words, "pronouns") for clause in asking)
    rivals = [request for request in reading.requests if refers_back or set(request.clauses) & set(asking)]
    elsewhere = {clause for request in reading.requests if request not in rivals for clause in request.clauses}
    bar = max((request.route.familiarity * _WEIGHT[request.route.decision] for request in rivals), default=0)

    def answer(clauses: list[Clause]) -> list[Passage]:
        hits = knowledge.search(message.without_pleasantries(clauses), message.embedded)
        return [hit.passage for hit in hits[:1] if hit.score > bar]

    # Questions that stand by themselves get an answer each.
    apart = asking[:MAX_QUESTIONS] if len(asking) > 1 and not refers_back else []
    passages = [passage for clause in apart for passage in answer([clause])]
    if passages := passages or answer([clause for clause in message.clauses if clause not in elsewhere]):
        reading.passages, reading.candidates, reading.unexplained = list(dict.fromkeys(passages)), (), False
        reading.requests = [request for request in reading.requests if request not in rivals]
        reading.talk &= {"greeting", "frustration"}
    elif asking and reading.unexplained and not (reading.requests or reading.candidates or OFF_TOPIC in reading.talk):
        reading.talk.add("question")


def _is_question(clause: Clause, message: Incoming) -> bool:
    lexicon = message.lexicon
    is_worded_so = clause.is_question or lexicon.opens(clause.words, "asking_back")
    return is_worded_so and len(clause.words.split()) >= _WORDS_IN_A_QUESTION and bool(lexicon.substance(clause.words))
