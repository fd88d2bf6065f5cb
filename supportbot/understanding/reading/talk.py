"""Says what each clause does, and whether it is mere talk. The open question shifts the odds."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from supportbot import language
from supportbot.config.specialist import CODE
from supportbot.language.lexicon import alternation, plain
from supportbot.understanding.reading.clauses import Clause, opens_a_question
from supportbot.understanding.reading.forms import FILLER, LIKELY, ClauseForm
from supportbot.understanding.routing.router import VERY_SURE

if TYPE_CHECKING:
    from supportbot.understanding.reading.utterance import Utterance

_LEAST_FAMILIARITY, _PLAINLY_BUSINESS = 0.35, 0.75
_ABOUT_A_FIELD = ("decline", "where", "why", "already_told", "wait")
_ENDING_TALK = ("person", "cancel", "bye", "wrong_route", "undo", "no_mailbox")
_CERTAIN = 0.9
# By how much a clause has to be more like a topic's examples than like the talk's, to be about that topic.
_LEAD_OVER_AN_ASIDE, _LEAD_OVER_CERTAIN_TALK = -0.1, 0.15


def labelled(clause: Clause, utterance: "Utterance") -> Iterator[Clause]:
    """The clause with its form. One that runs several fixed forms together, as "ok thanks" does, becomes several."""
    flows, expected = utterance.flows, utterance.expected
    is_an_example = clause.words in utterance.router.examples and not expected.question
    phrasebook = flows.locale.answer_phrasebook if utterance.takes_yes_or_no else flows.locale.phrasebook
    phrases = None if is_an_example else phrasebook.cover(clause.words)
    if phrases and (len(phrases) == 1 or all(applies(kind, utterance) for _, kind in phrases)):
        is_asked = utterance.text[clause.end :].lstrip(" .!").startswith("?")
        for text, kind in phrases:
            talk = kind if applies(kind, utterance) else None
            yield replace(clause, text=text, is_question=is_asked, form=ClauseForm.exactly(kind), talk=talk)
    elif phrases == [] or _only_introduces_a_value(clause, utterance):
        yield replace(clause, talk=FILLER)
    elif utterance.takes_yes_or_no and _runs_on_from_an_answer(clause, utterance):
        answer = flows.lexicon.find(clause.words, "answer_words")
        assert answer
        length = len(f"{answer.before} {answer.phrase}".split())
        *opening, rest = re.split(r"\W+", re.sub(r"^\W+", "", clause.text), maxsplit=length)
        first = " ".join(opening)
        cut, is_question = clause.start + len(first), clause.is_question or opens_a_question(plain(rest), flows.lexicon)
        yield from labelled(replace(clause, text=first, end=cut, is_question=False), utterance)
        yield from labelled(Clause(rest, cut, clause.end, starts_sentence=False, is_question=is_question), utterance)
    else:
        yield _about_a_field(clause, utterance) or _classified(clause, utterance)


def applies(kind: str, utterance: "Utterance") -> bool:
    """Whether that kind of talk makes sense at this point."""
    expected = utterance.expected
    match kind:
        case "why" | "already_told" | "decline":
            return expected.question is not None
        case "where":
            return expected.field is not None
        case "resend" | "no_mailbox":
            return expected.field == CODE and expected.awaits_code
        case "none_of_these":
            return bool(expected.options) and not utterance.takes_yes_or_no
        case "undo":
            return expected.just_made_a_change
        case "status":
            return expected.ended is not None or expected.asks("action")
        case "cancel" | "wrong_route":
            return bool(expected.history)
    return kind in language.talk()


def _classified(clause: Clause, utterance: "Utterance") -> Clause:
    """Talk that makes no sense here gives way to the next best reading, and any talk to a topic that fits better."""
    form = utterance.tools.forms.form(clause.text, utterance.embedded)
    is_marked = "?" in utterance.text[clause.end :]  # With no mark, "is good" only opens as a question does.
    is_statement = not is_marked and form.share("yes") >= VERY_SURE
    clause = replace(clause, form=form, is_question=clause.is_question and not is_statement)
    possible = {
        kind: share for kind, share in form.shares.items() if kind in language.forms() or applies(kind, utterance)
    }
    kind = next(iter(possible))
    share = possible[kind] / max(sum(possible.values()), LIKELY)
    is_unexpected = kind in ("bot", "greeting") or (kind in ("yes", "ok") and clause.is_question)
    is_likely = (
        share >= (VERY_SURE if kind in _ENDING_TALK or is_unexpected else LIKELY)
        and form.familiarity >= _LEAST_FAMILIARITY
    )
    is_a_detail = kind in ("bot", "help") and not clause.is_question and (utterance.gives_the_value or clause.opener)
    if kind in language.forms() or not is_likely or is_a_detail:
        return clause
    lead = _LEAD_OVER_AN_ASIDE if kind == "aside" else _LEAD_OVER_CERTAIN_TALK if share >= _CERTAIN else 0
    return clause if _is_business(clause, form.familiarity + lead, utterance) else replace(clause, talk=kind)


def _is_business(clause: Clause, familiarity: float, utterance: "Utterance") -> bool:
    route = utterance.route([clause])
    return route.topic is not None and route.familiarity > familiarity


def _only_introduces_a_value(clause: Clause, utterance: "Utterance") -> bool:
    """Whether the clause, with its value blanked, only says what the value is called: "my order number is"."""
    asked, fields = utterance.expected.field, utterance.flows.fields
    given = [found.field for found in utterance.extraction.found] + [asked or ""] * ("[" in utterance.text)
    named = [name for name in given if name and (name == asked or fields[name].pattern)]
    labels = {word for name in named for label in utterance.tools.finder.labels[name] for word in label.split()}
    words = utterance.lexicon.without(clause.words, "closing_additions")
    return bool(given) and labels.issuperset(utterance.lexicon.substance(words).split())


def _about_a_field(clause: Clause, utterance: "Utterance") -> Clause | None:
    """The examples speak of "it", so "I can't find my order number" is read as "I can't find it"."""
    flows, asked, pattern = utterance.flows, utterance.expected.field, utterance.lexicon.pattern
    labels = [
        label
        for name, field in flows.fields.items()
        for label in utterance.tools.finder.labels[name]
        if label in clause.words and (name == asked or (field.pattern and " " in label))
    ]
    if not labels:
        return None
    text = re.sub(
        rf"(?:{pattern('noun_openers')} )?{alternation(labels)}(?: {pattern('labelling')})?", "it", clause.words
    )
    kind = flows.locale.phrasebook.kind_of(text)
    form = ClauseForm.exactly(kind) if kind else utterance.tools.forms.form(text, utterance.embedded)
    is_about_it = form.kind in (_ABOUT_A_FIELD if asked else ("decline",)) and form.share(form.kind) >= VERY_SURE
    if is_about_it and not _is_business(clause, max(form.familiarity, _PLAINLY_BUSINESS), utterance):
        return replace(clause, form=form, talk=form.kind)
    return None


def _runs_on_from_an_answer(clause: Clause, utterance: "Utterance") -> bool:
    """Without punctuation, as in "yes how long will it take", the answer is a clause of its own all the same."""
    lexicon = utterance.lexicon
    is_first = not lexicon.without(plain(utterance.text[: clause.start]), "answer_words", "courtesies")
    answer = lexicon.find(clause.words, "answer_words")
    opens_so = answer is not None and not lexicon.without(answer.before, "courtesies") and bool(answer.after)
    opens_so = opens_so and not lexicon.starts(clause.words, "conditions")  # "Si me llega" has an if, and no yes.
    return is_first and opens_so and not (clause.start and lexicon.starts(clause.words, "negations"))
