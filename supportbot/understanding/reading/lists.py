"""Reads a message against the task's lists: as a pick, as a change to a pick, or as a question about the items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from supportbot.config.flows import Target
from supportbot.conversation.questions import Listing, Question, Selection
from supportbot.language.lexicon import plain
from supportbot.understanding.picker import PickResult, picker_for, request_words, showing, text_for_list
from supportbot.understanding.reading import relevance
from supportbot.understanding.reading.acts import (
    Act,
    DeclineAct,
    ListAnswerAct,
    PickAct,
    RequestAct,
    TalkAct,
    ValueAct,
    WrongAct,
)
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.expectation import OfferedList
from supportbot.understanding.reading.matters import Matter
from supportbot.understanding.reading.utterance import Utterance

Span = tuple[int, int]
_CHANGE_WORD_LISTS = ("pick_only", "pick_instead", "pick_removals", "pick_exceptions", "additions", "closing_additions")


def acts_in(utterance: Utterance, matters: Sequence[Matter]) -> tuple[list[Act], list[Matter]]:
    """What the message does with the lists, and the matters that it raises beside that."""
    if not utterance.expected.lists or utterance.takes_any_text:
        return [], []
    further = [matter for matter in matters if _is_another_request(matter, utterance)]
    if further and utterance.expected.asks("action") and utterance.says("no"):
        return [], []
    text = _blanked(utterance.restored, [*(matter.span for matter in further), *_spans_of_other_values(utterance)])
    questions = [
        clause
        for clause in utterance.clauses
        if _asks_about_items(clause, utterance) and text[slice(*clause.span)].strip()
    ]
    asked = [_sentence(clause, utterance) for clause in questions]
    asides = [_sentence(it, utterance) for it in utterance.clauses if _asks(it, utterance, "pick_other_questions")]
    picks = list(_picks(_blanked(text, [*asked, *asides]), utterance))
    if any(pick.selection.open for pick in picks) and any(_is_a_complaint(it, utterance) for it in matters):
        return [], []
    answers = [answer for span in dict.fromkeys(asked) if (answer := _answer(span, utterance, has_picked=bool(picks)))]
    return [*(picks or _none_of_them(text, utterance)), *answers], further


def _none_of_them(text: str, utterance: Utterance) -> list[Act]:
    """A customer who wants none of the items declines the field, if its step has an `if_declined` branch."""
    expected, words = utterance.expected, plain(text)
    intent = utterance.flows.intent(expected.task) if expected.task else None
    asked = next((each.listing for each in expected.lists if each.is_asked), None)
    if not (intent and asked and utterance.lexicon.has(words, "pick_skips")):
        return []
    has_if_declined = any(step.collect == asked.field and step.if_declined is not None for step in intent.collects)
    return [DeclineAct(asked.field)] if has_if_declined else []


def pressed(question: Question, button: int, utterance: Utterance) -> Iterator[PickAct]:
    for listing in (each.listing for each in utterance.expected.lists if each.is_asked):
        so_far, span = listing.selection, (0, len(utterance.text))
        rows = [*question.groups.values()][button] if question.groups else (listing.shown[button],)
        settled, group = (rows, ()) if len(rows) == 1 else ((), (rows,))
        selection = Selection(rows=(*so_far.rows, *settled), open=(*group, *so_far.open[1:]))
        yield PickAct(listing.field, listing.key, selection, span=span)


def merged(listed: Sequence[Act], others: Sequence[Act], utterance: Utterance) -> list[Act]:
    """A typed value that the list has is part of the pick. One that it lacks goes beside the pick, or in its place."""
    acts, lists = list(listed), {each.listing.key: each.listing for each in utterance.expected.lists}
    for act in others:
        pick = next((it for it in acts if isinstance(it, PickAct) and it.field == getattr(act, "field", None)), None)
        is_repeated = isinstance(act, RequestAct) and act.target == utterance.expected.task
        if pick and isinstance(act, ValueAct):
            field, listing = utterance.flows.fields[act.field], lists[pick.key]
            unlisted = tuple(it for it in listing.lacks(field.each(act.value)) if not field.kind.lacking(it))
            if unlisted and field.many and not listing.only:
                acts[acts.index(pick)] = replace(pick, typed=unlisted)
            elif unlisted:
                acts = [*(each for each in acts if field.many or each is not pick), act]
        elif not (pick or is_repeated or isinstance(act, DeclineAct | WrongAct) or act == TalkAct("correction")):
            acts.append(act)
    return acts


def _is_another_request(matter: Matter, utterance: Utterance) -> bool:
    """An answer can sound like a request, as "put it on my card" does, so a request that speaks of an item
    takes an "also", or its own verb.
    """
    target, task = matter.route.best, utterance.expected.task
    if not (relevance.stands_apart(matter, utterance) and isinstance(target, Target) and task) or target == task:
        return False
    has_its_verb = not utterance.flows.verbs_of(target, unlike=task).isdisjoint(matter.words.split())
    if has_its_verb or (matter.is_added and matter.route.is_very_sure):
        return True
    text = utterance.text[slice(*matter.span)]
    return not any(
        picker_for(it.listing, utterance.flows).pick(text, "after", Selection(rows=it.listing.rows_of(it.values)))
        for it in utterance.expected.lists
    ) and not any(_asks_about_items(clause, utterance) for clause in matter.clauses)


def _is_a_complaint(matter: Matter, utterance: Utterance) -> bool:
    """Words that settle on no item give way to a plain report of another problem, as in "you billed me twice"."""
    route = matter.route
    is_another = route.decision == "route" and route.is_very_sure and route.best != utterance.expected.task
    return is_another and matter.reads_as("problem") and relevance.is_raised(matter, utterance, is_answered=False)


def _spans_of_other_values(utterance: Utterance) -> list[Span]:
    """The words of a typed address, or of another field's answer, describe no item."""
    asked = utterance.expected.field
    listed = {each.listing.field for each in utterance.expected.lists}
    return [
        (found.start, found.end)
        for found in utterance.extraction.found
        if (found.field == asked and asked not in listed)
        or (isinstance(found.value, dict) and found.value.get("line1"))
    ]


def _picks(text: str, utterance: Utterance) -> Iterator[PickAct]:
    """The list that was asked about comes first, then the others, the latest first. Words serve only one field."""
    expected, taken = utterance.expected, dict[str, list[Span]]()
    is_answered = utterance.gives_the_value and expected.asks("field")
    may_change = utterance.lexicon.has(plain(text), *_CHANGE_WORD_LISTS)
    is_any_asked = any(each.is_asked for each in expected.lists)
    latest_first = expected.lists[::-1]
    for offered in sorted(latest_first, key=lambda each: not each.is_asked):
        field = offered.listing.field
        own = _blanked(text, [span for other, spans in taken.items() if other != field for span in spans])
        # Each item to be exchanged has a list of its own, and one message may change several of them.
        is_alike = field in taken and offered.listing.like is not None and not is_any_asked
        is_open = offered.is_asked or (offered.values and (may_change or is_alike or not is_answered))
        choice = _choice(offered, own, utterance) if is_open else None
        # While another list is asked about, words that settle nothing in this one were meant for that.
        if choice and (offered.is_asked or may_change or not (choice.selection.open and is_any_asked)):
            is_answered |= offered.is_asked or offered.listing.like is not None
            taken.setdefault(field, []).extend(choice.spans)
            span = (choice.spans[0][0], choice.spans[-1][1]) if choice.spans else (0, len(text))
            # A list that takes nothing else refuses by name what is typed beside a pick.
            typed = choice.unlisted if offered.listing.only and not choice.is_missed else ()
            is_missed = choice.is_missed or bool(choice.unlisted and not typed)
            pick = PickAct(field, offered.listing.key, choice.selection, is_missed, span=span)
            yield replace(pick, typed=typed)


def _choice(offered: OfferedList, text: str, utterance: Utterance) -> PickResult | None:
    listing, lists = offered.listing, utterance.expected.lists
    if listing.like is not None or (listing.scope and not offered.is_asked):
        share = text_for_list(text, listing, [each.listing for each in lists], utterance.flows)
        is_another_asked = any(it.is_asked and it is not offered and it.listing.field == listing.field for it in lists)
        text = share.named if is_another_asked else share.possible
    if offered.is_asked:
        return _answer_to(listing, text, utterance)
    # While several writes are being confirmed, "the first one" is one of those.
    question = utterance.expected.question
    is_numbered = offered.was_shown_last and not (question and question.parts[1:])
    listing = listing if is_numbered else listing.model_copy(update={"shown": ()})
    return picker_for(listing, utterance.flows).pick(text, "after", Selection(rows=listing.rows_of(offered.values)))


def _answer_to(listing: Listing, text: str, utterance: Utterance) -> PickResult | None:
    flows, task = utterance.flows, utterance.expected.task
    picker = picker_for(listing, flows)
    choice = picker.pick(text, "asked", listing.selection)
    if choice is None:
        # The classifier takes a lone word that it has never seen, such as a pet's name, for a greeting.
        is_a_name = utterance.says("greeting") and picker.is_an_unlisted_name(text)
        return PickResult(listing.selection, is_missed=True) if is_a_name else None
    # Unknown names are looked for only beside a pick. Without one, the message may be about anything.
    return picker.pick(text, "asked", listing.selection, request_words(task, listing, flows)) if task else choice


def _asks_about_items(clause: Clause, utterance: Utterance) -> bool:
    return _asks(clause, utterance, "pick_enquiries") and not _asks(clause, utterance, "pick_other_questions")


def _asks(clause: Clause, utterance: Utterance, openers: str) -> bool:
    """Whether the clause is a question that starts with a phrase of the word list `openers`."""
    lexicon = utterance.lexicon
    words = lexicon.without(clause.words, "courtesies", "before_a_question")
    is_asked = clause.is_question or " " in lexicon.without(words, openers)
    is_first_word = clause.starts_sentence or clause.is_question
    return is_asked and is_first_word and lexicon.starts(words, openers) and not lexicon.starts(words, "pick_proposals")


def _sentence(clause: Clause, utterance: Utterance) -> Span:
    """The span from the start of the clause to the end of its sentence."""
    later = (each.start for each in utterance.clauses if each.start > clause.start and each.starts_sentence)
    return clause.start, next(later, len(utterance.text))


def _answer(span: Span, utterance: Utterance, has_picked: bool) -> ListAnswerAct | None:
    """Answers a question about the list that is on offer or, failing that, about what has been picked."""
    question, lists, flows = utterance.text[slice(*span)], utterance.expected.lists, utterance.flows
    asked = next((each.listing for each in lists if each.is_asked and not has_picked), None)
    if asked:
        own = (
            text_for_list(question, asked, [each.listing for each in lists], flows).possible if asked.like else question
        )
        if found := showing.enquiry(picker_for(asked, flows), own, asked.on_offer):
            return ListAnswerAct(asked.field, found.lines if found.is_news else (), asked.key, found.rows, span=span)
    if utterance.route(utterance.clauses).decision == "article":
        return None
    for field in dict.fromkeys(each.listing.field for each in reversed(lists) if each.values):
        picked = [(each.listing, each.listing.rows_of(each.values)) for each in lists if each.listing.field == field]
        answers = [showing.enquiry(picker_for(listing, flows), question, rows) for listing, rows in picked]
        if lines := tuple(line for each in answers if each and each.is_particular for line in each.lines):
            return ListAnswerAct(field, tuple(dict.fromkeys(lines)), span=span)
    return None


def _blanked(text: str, spans: Sequence[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
