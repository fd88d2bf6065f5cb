"""Gives each value in a message to the task that it is for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from supportbot.config.flows import Target
from supportbot.language.lexicon import alternation, plain
from supportbot.understanding.facts import GUESS, Extraction, FoundValue
from supportbot.understanding.reading import free_text
from supportbot.understanding.reading.acts import Act, DenialAct, InvalidAct, RequestAct, UnsureAct, ValueAct
from supportbot.understanding.reading.omissions import not_given
from supportbot.understanding.reading.utterance import Utterance


def added_to(acts: Sequence[Act], utterance: Utterance, extraction: Extraction | None = None) -> list[Act]:
    """Adds the message's values to the acts. With no `extraction`, they are found for the request that it makes."""
    requests, task = [act for act in acts if isinstance(act, RequestAct)], utterance.expected.task
    target = next((request.target for request in requests if request.target != task), task)
    extraction = extraction or (_for_the_task(utterance) if target == task else utterance.extract(target))
    if target and target != task:
        taken = {found.field for found in extraction.found}
        said = (found for found in free_text.volunteered(target, utterance) if found.field not in taken)
        extraction = replace(extraction, found=(*extraction.found, *said))
    if any(isinstance(act, RequestAct | UnsureAct) and act.guesses and not _names_an_intent(act) for act in acts):
        # Until it is clear what is wanted, another address may as well be the new one.
        settled = utterance.expected.settled
        extraction = replace(extraction, found=tuple(each for each in extraction.found if each.field not in settled))
    others = [
        _with_own_values(act, extraction) if isinstance(act, DenialAct) else act for act in acts if act not in requests
    ]
    denied = [value.span for act in others if isinstance(act, DenialAct) for value in act.values]
    extraction = replace(extraction, found=tuple(f for f in extraction.found if (f.start, f.end) not in denied))
    given = distribute(utterance, requests, extraction)
    return [*others, *given, *not_given(utterance, [*others, *given], extraction, target)]


def _names_an_intent(act: Act) -> bool:
    return isinstance(act, RequestAct) and act.target.intent is not None


def _for_the_task(utterance: Utterance) -> Extraction:
    """In "no, the 4th" the value is for whichever of the values to confirm it fits, as if that had been asked."""
    expected = utterance.expected
    may_correct = expected.asks("action") and not utterance.extraction.found
    if may_correct and utterance.says("yes"):  # After a yes it takes a value that is plain by itself.
        end = max(clause.end for clause in utterance.clauses if clause.talk == "yes")
        extraction = utterance.extract(expected.task, utterance.text[end:].rjust(len(utterance.text)))
        return extraction if extraction.found else utterance.extraction
    for name in expected.question.inputs if expected.question and may_correct else ():
        field = utterance.flows.fields.get(name)
        if field and (field.kind.is_ordered or field.pattern) and not field.secret:
            extraction = utterance.extract(expected.task, asked=name)
            if extraction.found or extraction.invalid:
                return extraction
    return utterance.extraction


def value_of(found: FoundValue) -> ValueAct:
    return ValueAct(found.field, found.value, span=(found.start, found.end), confidence=found.confidence)


def _with_own_values(denial: DenialAct, extraction: Extraction) -> DenialAct:
    """The values in "don't refund INV-1001" are for no task."""
    start, end = denial.span
    return replace(denial, values=tuple(value_of(found) for found in extraction.found if start <= found.start <= end))


def distribute(utterance: Utterance, requests: Sequence[RequestAct], extraction: Extraction) -> list[Act]:
    """The requests with their own values, and the values that are left for the task in hand or the conversation."""
    expected, fields = utterance.expected, utterance.flows.fields
    values = [value_of(found) for found in extraction.found if requests or not _is_only_asked_about(found, utterance)]
    values = [_for_its_pass(value, utterance) for value in _merged_into_lists(values, extraction, requests, utterance)]
    own = [value for value in values if fields[value.field].per == "task"]
    acts: list[Act] = [
        *map(InvalidAct, extraction.invalid),
        *_one_per_field([v for v in values if v not in own], utterance),
    ]
    if not requests and (again := _task_to_repeat(own, utterance)):
        requests = [again]

    # A value is for the request that it stands in. What comes before the first answers the task in hand, if it asked.
    first = min((request.span[0] for request in requests), default=len(utterance.text) + 1)
    answers = [
        value for value in own if value.span[1] < first and ((expected.question and expected.task) or not requests)
    ]
    own = [value for value in own if value not in answers]
    given, *further = _grouped_by_task(answers, expected.task, utterance) or [[]]
    acts += given
    acts += [RequestAct(expected.task, _values(each), is_added=True) for each in further if expected.task]
    for request in requests:
        end = min((other.span[0] for other in requests if other.span[0] > request.span[0]), default=len(utterance.text))
        start = 0 if request.span[0] == first else request.span[0]
        inside = [value for value in own if start <= value.span[1] and value.span[0] < end and value.span[1] <= end + 1]
        shared = [
            value for value in own if len({repr(other.value) for other in own if other.field == value.field}) == 1
        ]
        mine = inside + [value for value in shared if all(other.field != value.field for other in inside)]
        for number, each in enumerate(_grouped_by_task(mine, request.target, utterance) or [[]]):
            if request.target == expected.task and not (number or _is_additional(request, each, utterance)):
                acts += [*each, request]
            else:
                acts += [act for act in each if isinstance(act, InvalidAct)]
                acts.append(
                    replace(request, values=_values(each), is_added=request.is_added or request.target == expected.task)
                )
    return acts


def as_a_list(answer: ValueAct, utterance: Utterance) -> ValueAct:
    """Free text for a field with `many` is cut where a list would be."""
    if not utterance.flows.fields[answer.field].many:
        return answer
    parts = re.split(rf"(?i)[,;\n•]|{alternation(utterance.lexicon.words['joins'])}", str(answer.value))
    return replace(answer, value=[part.strip(" .") for part in parts if part.strip(" .")])


def _merged_into_lists(
    values: Sequence[ValueAct], extraction: Extraction, requests: Sequence[RequestAct], utterance: Utterance
) -> list[ValueAct]:
    """The values for a field with `many` become one. They change the list so far, or take its place."""
    fields, lexicon, expected = utterance.flows.fields, utterance.lexicon, utterance.expected
    single = [value for value in values if not fields[value.field].many]
    spoken_of = [*(value.field for value in values), *(found.field for found in extraction.denied)]
    is_same_task = all(request.target == expected.task for request in requests)
    for name in (name for name in dict.fromkeys(spoken_of) if fields[name].many):
        given, held = [value for value in values if value.field == name], expected.known.get(name)
        denied = [each.value for each in extraction.denied if each.field == name]
        denied += [
            it.value
            for it in given
            if lexicon.has(" ".join(plain(utterance.text[: it.span[0]]).split()[-2:]), "pick_removals")
        ]
        replaces = not denied and (
            lexicon.has(utterance.words, "pick_only", "pick_instead") or utterance.words.startswith("no ")
        )
        kept = held if isinstance(held, list) and is_same_task and not replaces else []
        listed = [each for each in [*kept, *(it.value for it in given if it.value not in kept)] if each not in denied]
        if listed:
            span = (given[0].span[0], given[-1].span[1]) if given else (0, 0)
            single.append(ValueAct(name, listed, span=span, confidence=min((it.confidence for it in given), default=1)))
    return sorted(single, key=lambda value: value.span)


def _for_its_pass(value: ValueAct, utterance: Utterance) -> ValueAct:
    """At the confirmation of a loop, a new answer is for the pass that the message names, or for the only one."""
    expected, said = utterance.expected, set(utterance.lexicon.substance(utterance.words).split())
    if value.field in expected.known or value.field == expected.field:
        return value
    names = {scope: set(plain(it.name).split()) for scope, (it, own) in expected.passes.items() if value.field in own}
    common = set.intersection(*names.values()) if len(names) > 1 else set()
    meant = [scope for scope, words in names.items() if (words - common) & said] or [*names]
    return replace(value, scope=meant[0]) if len(meant) == 1 else value


def _values(acts: Sequence[Act]) -> tuple[ValueAct, ...]:
    return tuple(act for act in acts if isinstance(act, ValueAct))


def _is_additional(request: RequestAct, acts: Sequence[Act], utterance: Utterance) -> bool:
    known = utterance.expected.known
    differs = any(known.get(value.field, value.value) != value.value for value in _values(acts))
    return request.is_added and (differs or request.means_another)


def _grouped_by_task(values: Sequence[ValueAct], target: Target | None, utterance: Utterance) -> list[list[Act]]:
    """Two ids are two tasks, and so are "yoga on Monday and spin on Friday". Two dates alone leave a doubt."""
    needs = utterance.flows.needs(target) if target else ()
    by_field = {
        name: list({repr(v.value): v for v in values if v.field == name}.values())
        for name in dict.fromkeys(v.field for v in values)
    }
    lists = [name for name, found in by_field.items() if found[1:] and name in needs]
    names_things = lists[1:] or any(_are_all_meant(by_field[name], utterance) for name in lists)
    if not names_things or utterance.lexicon.has(utterance.words, "alternatives"):
        return [_one_per_field(values, utterance)] if values else []
    same = _one_per_field([value for value in values if value.field not in lists], utterance)
    return [[*same, *filter(None, each)] for each in zip_longest(*(by_field[name] for name in lists))]


def _are_all_meant(values: Sequence[ValueAct], utterance: Utterance) -> bool:
    """In "the large is too big, send a small", the first choice only gives the reason for the second."""
    field, lexicon = utterance.flows.fields[values[0].field], utterance.lexicon
    first, last = (utterance.clause_at(value.span[0]) for value in (values[0], values[-1]))
    if not (field.choices and first and last) or first is last:
        return field.kind.names_a_thing
    is_added = lexicon.has(last.opener, "joins") or lexicon.has(last.words, "additions", "closing_additions")
    return is_added or not (first.kind != "request" and last.kind in ("request", "question"))


def _one_per_field(values: Sequence[ValueAct], utterance: Utterance) -> list[Act]:
    """Of several values for one field, guesses the one in the clause that asks: "I owe $45 but can pay $20"."""

    def asks(value: ValueAct) -> float:
        clause = utterance.clause_at(value.span[0])
        return clause.form.share("request", "correction", "condition") + clause.is_question if clause else 0

    acts: list[Act] = []
    for name in dict.fromkeys(value.field for value in values):
        first, *rivals = (value for value in values if value.field == name)
        if all(rival.value == first.value for rival in rivals):
            acts.append(first)
        elif utterance.flows.fields[name].choices and name == utterance.expected.field:
            acts.append(InvalidAct(name, span=first.span))
        else:
            acts.append(replace(max([first, *rivals], key=asks), confidence=GUESS))
    return acts


def _is_only_asked_about(found: FoundValue, utterance: Utterance) -> bool:
    """Whether the value differs from the known one but is only asked about, which makes it no correction."""
    if not utterance.corrects(found):
        return False
    clause = utterance.clause_at(found.start)
    return clause is not None and clause.is_question and utterance.lexicon.starts(clause.words, "asking_about")


def _task_to_repeat(values: Sequence[ValueAct], utterance: Utterance) -> RequestAct | None:
    """A new value, as in "and ORD-2?", asks for the task again, if nothing in it can happen unconfirmed."""
    expected, flows, lexicon = utterance.expected, utterance.flows, utterance.lexicon
    target = expected.task or (None if expected.waiting else expected.ended)
    if not target or not all(action.read_only or action.confirm for action in flows.actions_of(target)):
        return None
    last = expected.known if expected.task else expected.last_values
    new = [value for value in values if value.field in flows.needs(target) and value.value != last.get(value.field)]
    new = [value for value in new if not (expected.task and flows.fields[value.field].many)]
    span = 0, len(utterance.text)
    if not expected.task:
        return RequestAct(target, is_correction=True, span=span) if new or (values and expected.field) else None
    rest = lexicon.without(utterance.words, "answer_words")
    adds = lexicon.has(rest, "additions", "closing_additions") or lexicon.starts(rest, "joins")
    takes_back = lexicon.has(rest, "retractions", "instead") or utterance.says("no")
    is_additional = adds and not takes_back and new and all(value.field in last for value in new)
    return RequestAct(target, is_added=True, span=span) if is_additional else None
