"""Gives each value in a message to the task that it is for, and notes the fields that it declines or disowns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import zip_longest

from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import GUESS, Extraction, Found
from supportbot.understanding.reading.acts import Act, Decline, Denial, Invalid, Request, Talk, Value, Wrong
from supportbot.understanding.reading.utterance import Utterance


def value_of(found: Found) -> Value:
    return Value(found.field, found.value, span=(found.start, found.end), confidence=found.confidence)


def claimed_by(denial: Denial, extraction: Extraction) -> Denial:
    """The values in "don't refund INV-1001" are for no task."""
    start, end = denial.span
    return replace(denial, values=tuple(value_of(found) for found in extraction.found if start <= found.start <= end))


def distributed(utterance: Utterance, requests: Sequence[Request], extraction: Extraction) -> list[Act]:
    """The requests with their own values, and the values that are left for the task in hand or the conversation."""
    expected, fields = utterance.expected, utterance.flows.fields
    values = [value_of(found) for found in extraction.found if requests or not _is_only_asked_about(found, utterance)]
    own = [value for value in values if fields[value.field].per == "task"]
    acts: list[Act] = [*map(Invalid, extraction.invalid), *_one_each([v for v in values if v not in own], utterance)]
    if not requests and (again := _task_to_repeat(own, utterance)):
        requests = [again]

    # A value is for the request that it stands in. What comes before the first answers the task in hand, if it asked.
    first = min((request.span[0] for request in requests), default=len(utterance.text) + 1)
    answers = [
        value for value in own if value.span[1] < first and ((expected.question and expected.task) or not requests)
    ]
    own = [value for value in own if value not in answers]
    given, *further = _in_sets(answers, expected.task, utterance) or [[]]
    acts += given
    acts += [Request(expected.task, _values(each), is_added=True) for each in further if expected.task]
    for request in requests:
        end = min((other.span[0] for other in requests if other.span[0] > request.span[0]), default=len(utterance.text))
        start = 0 if request.span[0] == first else request.span[0]
        inside = [value for value in own if start <= value.span[1] and value.span[0] < end and value.span[1] <= end + 1]
        shared = [value for value in own if len({other.value for other in own if other.field == value.field}) == 1]
        mine = inside + [value for value in shared if all(other.field != value.field for other in inside)]
        for number, each in enumerate(_in_sets(mine, request.target, utterance) or [[]]):
            if request.target == expected.task and not (number or _is_on_top(request, each, utterance)):
                acts += [*each, request]
            else:
                acts += [act for act in each if isinstance(act, Invalid)]
                acts.append(
                    replace(request, values=_values(each), is_added=request.is_added or request.target == expected.task)
                )
    return acts


def _values(acts: Sequence[Act]) -> tuple[Value, ...]:
    return tuple(act for act in acts if isinstance(act, Value))


def _is_on_top(request: Request, acts: Sequence[Act], utterance: Utterance) -> bool:
    known = utterance.expected.known
    differs = any(known.get(value.field, value.value) != value.value for value in _values(acts))
    return request.is_added and (differs or request.means_another)


def _in_sets(values: Sequence[Value], target: Target | None, utterance: Utterance) -> list[list[Act]]:
    """Two ids are two tasks, and so are "yoga on Monday and spin on Friday". Two dates alone leave a doubt."""
    fields, needs = utterance.flows.fields, utterance.flows.needs(target) if target else ()
    by_field = {
        name: list({repr(v.value): v for v in values if v.field == name}.values())
        for name in dict.fromkeys(v.field for v in values)
    }
    lists = [name for name, found in by_field.items() if found[1:] and name in needs]
    names_things = lists[1:] or any(fields[name].kind.names_a_thing for name in lists)
    if not names_things or utterance.lexicon.has(utterance.words, "alternatives"):
        return [_one_each(values, utterance)] if values else []
    same = _one_each([value for value in values if value.field not in lists], utterance)
    return [[*same, *filter(None, each)] for each in zip_longest(*(by_field[name] for name in lists))]


def _one_each(values: Sequence[Value], utterance: Utterance) -> list[Act]:
    """Of several for one field, the one in the clause that asks is a guess: "I owe $45 but can pay $20"."""

    def asks(value: Value) -> float:
        part = utterance.part_at(value.span[0])
        return part.form.share("request", "correction", "condition") if part else 0

    acts: list[Act] = []
    for name in dict.fromkeys(value.field for value in values):
        first, *rivals = (value for value in values if value.field == name)
        if all(rival.value == first.value for rival in rivals):
            acts.append(first)
        elif utterance.flows.fields[name].choices and name == utterance.expected.field:
            acts.append(Invalid(name, span=first.span))
        else:
            acts.append(replace(max([first, *rivals], key=asks), confidence=GUESS))
    return acts


def _is_only_asked_about(found: Found, utterance: Utterance) -> bool:
    """Whether a value other than the task's stands in a question about it, which is then no correction."""
    if utterance.expected.known.get(found.field, found.value) == found.value:
        return False
    part = utterance.part_at(found.start)
    return part is not None and part.is_question and utterance.lexicon.starts(part.words, "asking_about")


def _task_to_repeat(values: Sequence[Value], utterance: Utterance) -> Request | None:
    """A new value, as in "and ORD-2?", asks for the task again, if nothing in it can happen unconfirmed."""
    expected, flows, lexicon = utterance.expected, utterance.flows, utterance.lexicon
    target = expected.task or (None if expected.waiting else expected.ended)
    if not target or not all(action.read_only or action.confirm for action in flows.actions_of(target)):
        return None
    last = expected.known if expected.task else expected.last_values
    new = [value for value in values if value.field in flows.needs(target) and value.value != last.get(value.field)]
    if not expected.task:
        return (
            Request(target, is_correction=True, span=(0, len(utterance.text)))
            if new or (values and expected.field)
            else None
        )
    rest = lexicon.without(utterance.words, "answer_words")
    is_on_top = (
        lexicon.has(rest, "additions", "closing_additions") or lexicon.starts(rest, "joins")
    ) and not lexicon.has(rest, "retractions", "instead")
    has_others = new and all(value.field in last for value in new) and not utterance.says("no")
    return Request(target, is_added=True, span=(0, len(utterance.text))) if is_on_top and has_others else None


def not_given(utterance: Utterance, given: Sequence[Act], extraction: Extraction, target: Target | None) -> list[Act]:
    """What the message says of the fields for which it has no value."""
    expected, lexicon = utterance.expected, utterance.lexicon
    wanted = utterance.flows.needs(target) if target else ()
    filled = {value.field for act in given for value in (act.values if isinstance(act, Request) else _values([act]))}
    acts: list[Act] = [
        Wrong(found.field) for found in extraction.denied if expected.known.get(found.field) == found.value
    ]
    if target == expected.task and not filled:
        acts += map(Wrong, _called_wrong(utterance, [name for name in wanted if name in expected.known]))
        if (
            not acts
            and expected.asks("action")
            and any(part.form.share("correction") >= 0.6 for part in utterance.content)
        ):
            acts += (
                [Talk("correction")]
                if not any(isinstance(act, Request) and act.target != target for act in given)
                else []
            )

    declines = [part for part in utterance.parts if part.talk in ("decline", "no_mailbox")]
    declined = [name for part in declines for name in utterance.fields_named_in(part.words) if name in wanted]
    if expected.field and expected.asks("field") and expected.field not in filled and not utterance.takes_yes_or_no:
        is_refused = all(part.talk == "no" for part in utterance.parts) and lexicon.starts(
            utterance.question_words, "yes_no_openers"
        )
        if utterance.says("already_told"):
            acts += _look_back(utterance, expected.field)
        elif (declines and not declined) or (utterance.parts and is_refused):
            declined.append(expected.field)
    asks_back = any(part.is_question and part.talk != "decline" for part in utterance.parts) and target == expected.task
    acts += [] if asks_back else map(Decline, dict.fromkeys(declined))
    return [act for act in acts if not (isinstance(act, Wrong | Decline) and act.field in filled)]


def _called_wrong(utterance: Utterance, known: Sequence[str]) -> list[str]:
    """The values to ask for again, after "wrong email", "the other one" or a half-mended "oops, Jones"."""
    expected, lexicon = utterance.expected, utterance.lexicon
    to_confirm = [name for name in known if expected.question and name in expected.question.inputs]
    typed = {name: plain(str(expected.known[name])).split() for name in to_confirm if name not in expected.lists}
    said = [word for part in utterance.content for word in lexicon.substance(part.words).split() if len(word) > 2]
    if respelled := [
        name
        for name, words in typed.items()
        if any(w not in words and get_close_matches(w, words, 1, 0.75) for w in said)
    ]:
        return respelled
    objections = [
        part.words
        for part in utterance.parts
        if lexicon.has(part.words, "wrong", "another") or (to_confirm and part.kind == "correction")
    ]
    named = [name for words in objections for name in utterance.fields_named_in(words) if name in known]
    is_plain = any(lexicon.has(words, "slips") or lexicon.says_only(words, "wrong", "another") for words in objections)
    return named or (
        to_confirm if is_plain and len(to_confirm) == 1 and utterance.flows.fields[to_confirm[0]].per == "task" else []
    )


def _look_back(utterance: Utterance, asked: str) -> Iterator[Value]:
    """A value from an earlier message, read again as if it had been the answer. That makes it a guess."""
    expected = utterance.expected
    for text in reversed(expected.history):
        if utterance.flows.fields[asked].kind.takes_any_text:
            values = [text] if len(utterance.lexicon.substance(plain(text)).split()) > 1 else []
        else:
            values = [found.value for found in utterance.extract(None, text, asked).found if found.field == asked]  # type: ignore[misc]
        if values and values[-1] not in expected.known.values():
            yield Value(asked, values[-1], confidence=GUESS)
            return
