"""What a message says of the fields for which it has no value: that one is wrong, withheld, or was given before."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from pydantic import JsonValue

from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import GUESS, Extraction
from supportbot.understanding.reading.acts import Act, DeclineAct, RequestAct, TalkAct, ValueAct, WrongAct
from supportbot.understanding.reading.utterance import Utterance

_SURELY_A_CORRECTION, _SURELY_A_DECLINE = 0.6, 0.9
_TYPO_LIKENESS = 0.75  # A word this similar to one in a known value is taken as a new try at spelling it.


def not_given(utterance: Utterance, given: Sequence[Act], extraction: Extraction, target: Target | None) -> list[Act]:
    """The acts for fields with no new value. `target` is the message's request, or else the task in hand."""
    expected, wanted = utterance.expected, utterance.flows.needs(target) if target else ()
    values = [value for act in given for value in (act.values if isinstance(act, RequestAct) else [act])]
    filled = {value.field for value in values if isinstance(value, ValueAct)}
    wrong = [found.field for found in extraction.denied if expected.known.get(found.field) == found.value]
    acts: list[Act] = []
    if target == expected.task and not filled:
        wrong += _called_wrong(utterance, [name for name in wanted if name in expected.known])
        corrects = any(clause.form.share("correction") >= _SURELY_A_CORRECTION for clause in utterance.content)
        adds = utterance.lexicon.has(utterance.words, "additions")
        acts += [TalkAct("correction")] if corrects and expected.asks("action") and not (wrong or adds) else []

    is_open = expected.asks("field") and expected.field not in filled and not utterance.takes_yes_or_no
    asked = expected.field if is_open else None
    if asked and utterance.says("already_told") and not any(each.is_asked for each in expected.lists):
        acts += _given_before(utterance, asked)
    elif target != expected.task or not any(each.is_question and each.talk != "decline" for each in utterance.clauses):
        acts += [DeclineAct(name) for name in _declined(utterance, wanted, asked) if name not in filled]
    return [*(WrongAct(name) for name in wrong if name not in filled), *acts]


def _declined(utterance: Utterance, wanted: Sequence[str], asked: str | None) -> list[str]:
    words = " ".join(clause.words for clause in utterance.clauses if clause.talk == "decline")
    named = [name for name in _named_in(words, utterance) if name in wanted]
    may_say_no = utterance.lexicon.starts(utterance.question_words, "yes_no_openers")  # "Do you have the number?"
    says_no = may_say_no and {clause.talk for clause in utterance.clauses} == {"no"}
    # With its choices on the screen, a field can hardly be lacking: "I forgot that I had one" gives a reason.
    least = _SURELY_A_DECLINE if asked and utterance.flows.fields[asked].choices else 0
    declines = any(it.talk in ("decline", "no_mailbox") and it.form.share(it.talk) >= least for it in utterance.clauses)
    return named or ([asked] if asked and (says_no or declines) else [])


def _called_wrong(utterance: Utterance, known: Sequence[str]) -> list[str]:
    """The values to ask for again, after "wrong email", "the other one" or a half-mended "oops, Jones"."""
    expected, lexicon = utterance.expected, utterance.lexicon
    to_confirm = [name for name in known if expected.question and name in expected.question.inputs]
    if respelt := [
        name
        for name in to_confirm
        if name not in utterance.flows.picked_by(expected.task)
        and not (utterance.flows.fields[name].choices and utterance.says("no"))
        and _is_respelt(name, utterance)
    ]:
        return respelt
    objections = [
        clause.words
        for clause in utterance.clauses
        if (lexicon.has(clause.words, "wrong", "another") and not clause.words.startswith("no other "))
        or (to_confirm and clause.kind == "correction")
    ]
    if named := [name for words in objections for name in _named_in(words, utterance) if name in known]:
        return named
    is_plain = any(lexicon.says_only(words, "wrong", "another") for words in objections)
    has_one_value = len(to_confirm) == 1 and utterance.flows.fields[to_confirm[0]].per == "task"
    return to_confirm if has_one_value and (is_plain or lexicon.has(utterance.words, "slips")) else []


def _is_respelt(name: str, utterance: Utterance) -> bool:
    typed = plain(str(utterance.expected.known[name])).split()
    said = utterance.lexicon.substance(" ".join(clause.words for clause in utterance.content)).split()
    return any(
        len(word) > 2 and word not in typed and get_close_matches(word, typed, 1, _TYPO_LIKENESS) for word in said
    )


def _named_in(words: str, utterance: Utterance) -> list[str]:
    labels = utterance.tools.finder.labels
    return [name for name in labels if any(f" {label} " in f" {words} " for label in labels[name])]


def _given_before(utterance: Utterance, asked: str) -> Iterator[ValueAct]:
    """A value from an earlier message, read again as if it had been the answer. That makes it a guess."""
    for text in reversed(utterance.expected.history):
        values: list[JsonValue] = [
            each.value for each in utterance.extract(None, text, asked).found if each.field == asked
        ]
        if utterance.flows.fields[asked].kind.takes_any_text and " " in utterance.lexicon.substance(plain(text)):
            values = [text]
        if values and values[-1] not in utterance.expected.known.values():
            yield ValueAct(asked, values[-1], confidence=GUESS)
            return
