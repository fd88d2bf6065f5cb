"""How the values of one field in a message bear on each other: as rivals, a range, a list or a correction."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from supportbot.fields import GUESS, FieldKind
from supportbot.fields.kind import EvidenceNeeded
from supportbot.fields.vocabulary import keys
from supportbot.understanding.facts.assignment import Assigned
from supportbot.understanding.facts.surroundings import Surroundings

_NEAR_TOKENS = 5


def link_neighbours(one: Surroundings, other: Surroundings, kind: FieldKind) -> None:
    """Notes on two neighbouring candidates of a field what the words between them make of the pair."""
    text, lists, units = one.text, kind.vocabulary, kind.vocabulary["number_units"]
    first, second = one.candidates[kind], other.candidates[kind]
    gap = keys(text.typed[one.end : other.start])  # The dash of "Monday-Friday" is within a token of the message.
    one.precedes_another |= len(gap) < min(len(one.after), _NEAR_TOKENS)
    words = lists["value_articles"].strip_end(units.strip_start(tuple(word for word in gap if word != ",")))
    is_compound = words in ((), ("and",)) and units.opening(gap) and units.opening(other.after)  # "1 year 3 months"
    is_spelled = text.typed[one.start].isalpha() and text.typed[other.start].isalpha()
    is_run_on = not gap and kind.is_ordered and (is_spelled or first.needs < EvidenceNeeded.ANSWERING)  # "five twenty"
    is_either = words and lists["value_rival_links"].closing(words) == len(words) and not one.is_denied
    is_between = words == ("and",) and text.word_before(one.start) == "between"
    if (is_compound or is_run_on or is_either) and first.value != second.value:
        for around, each in ((one, first), (other, second)):
            doubted = each._replace(confidence=GUESS) if kind.is_literal else each._replace(value=None)
            around.candidates[kind] = doubted._replace(needs=min(first.needs, second.needs))
        one.is_listed = other.is_listed = True
    elif (is_between or " ".join(words) in lists["value_range_links"]) and not (kind.is_literal or one.is_old):
        for place, (around, each) in enumerate(((one, first), (other, second))):
            around.range_place, around.candidates[kind] = place, each._replace(needs=min(first.needs, second.needs))
    elif gap and words in ((), ("and",), ("&",)):
        one.is_listed = other.is_listed = True


def without_superseded(given: Sequence[Assigned], known: Mapping[str, JsonValue]) -> list[Assigned]:
    """Leaves out each value that the message repeats, takes back, replaces or only mentions beside another."""
    by_field: dict[FieldKind, list[Assigned]] = {}
    for each in given:
        (around, kind, candidate), own = each, by_field.setdefault(each.kind, [])
        if own and own[-1].around.range_place == 0 and around.range_place == 1:
            # One field can't hold a range, but "from 4 to 6" changes a 4 that it holds.
            if own.pop().candidate.value != known.get(kind.name) and kind.is_ordered:
                candidate = candidate._replace(value=None)
        elif (
            own and around.is_correction and (candidate.value is not None or candidate.needs < EvidenceNeeded.ANSWERING)
        ):
            own.pop()
        if all(candidate.value != other.candidate.value for other in own):
            own.append(Assigned(around, kind, candidate))
    kept = (each for kind, own in by_field.items() for each in (_preferred(own, kind) if own[1:] else own))
    return sorted(kept, key=lambda each: each.candidate.start)


def _preferred(own: list[Assigned], kind: FieldKind) -> list[Assigned]:
    own = [each for each in own if each.candidate.value is not None] or own
    own = [each for each in own if each.around.is_new or each.around.after[:1] == ("instead",)] or own
    own = [each for each in own if kind.is_personal or not each.around.is_old] or own
    if not kind.is_ordered or all(each.around.is_listed for each in own):
        return own
    # Dates and figures come up in passing, so several that are no list are in doubt.
    own = [each for each in own if each.around.is_wished] or own
    return [each._replace(candidate=each.candidate._replace(confidence=GUESS)) for each in own] if own[1:] else own
