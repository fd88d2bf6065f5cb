"""Whether a reading is certain enough to go without Claude, in a bot that has it."""

from supportbot.language.lexicon import plain
from supportbot.understanding.reading import acts as a
from supportbot.understanding.reading.utterance import Utterance

_SURE_REQUEST = 0.85
_WORDS_IN_A_PLAIN_REQUEST = 20
_MOST_UNREAD_WORDS = 1
_TALK_FOR_CLAUDE = ("off_topic", "more", "correction", "wrong_route", "undo")


def are_certain(acts: a.Acts, utterance: Utterance) -> bool:
    expected, requests = utterance.expected, acts.of(a.RequestAct)
    if any(isinstance(act, a.UnsureAct | a.EnquiryAct | a.DenialAct | a.ListAnswerAct) for act in acts):
        return False
    if acts.says(*_TALK_FOR_CLAUDE) or any(pick.is_missed for pick in acts.of(a.PickAct)):
        return False
    if requests:
        return all(_is_plain(request, utterance) for request in requests) and len(requests) == 1
    has_moved_on = acts.yes is not None or any(isinstance(act, a.ValueAct | a.PickAct | a.InvalidAct) for act in acts)
    if expected.asks("action") and not (has_moved_on or acts.says("person", "cancel", "wait", "repeat", "bye")):
        return False
    return len(_unread_words(acts, utterance)) <= _MOST_UNREAD_WORDS


def _is_plain(request: a.RequestAct, utterance: Utterance) -> bool:
    flows, words = utterance.flows, [word for clause in utterance.content for word in clause.words.split()]
    is_named = request.target.intent is not None or not flows.intents_of(request.target.agent)
    is_short = len(words) <= _WORDS_IN_A_PLAIN_REQUEST and len(utterance.content) <= 2
    may_set_terms = utterance.lexicon.has(" ".join(words), "conditions") or utterance.expected.asks("action")
    return is_named and is_short and request.confidence >= _SURE_REQUEST and not may_set_terms


def _unread_words(acts: a.Acts, utterance: Utterance) -> list[str]:
    """The content words that no act accounts for."""
    spans = [act.span for act in acts if isinstance(act, a.ValueAct | a.PickAct | a.InvalidAct | a.AnswerAct)]
    known = {word for start, end in spans for word in plain(utterance.text[start:end]).split()}
    known |= {*utterance.question_words.split()}
    said = " ".join(clause.words for clause in utterance.content)
    return [
        word for word in utterance.lexicon.without(said, "courtesies", "fillers", "common").split() if word not in known
    ]
