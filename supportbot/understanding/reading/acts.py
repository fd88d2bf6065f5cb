"""Acts: the things that a message can do. The reader returns them, and the policy turns them into moves."""

from dataclasses import dataclass, field, fields
from typing import TypeVar

from pydantic import JsonValue

from supportbot.config.articles import Passage
from supportbot.config.flows import Target
from supportbot.conversation.events import Reading
from supportbot.conversation.questions import Selection
from supportbot.understanding.routing.router import Topic

WORDS_SHOWN = 80


@dataclass(frozen=True, kw_only=True)
class Act:
    span: tuple[int, int] = field(default=(0, 0), compare=False)
    """The characters of the message that the act was read from."""
    confidence: float = field(default=1.0, compare=False)
    scores: tuple[tuple[str, float], ...] = field(default=(), compare=False)
    """The best readings of that span, for the inspector."""

    @property
    def about(self) -> str | None:
        """What the act is about, for the log. By default that is its first attribute: the field, target or kind."""
        return str(next(getattr(self, each.name) for each in fields(self) if not each.kw_only))


@dataclass(frozen=True)
class ValueAct(Act):
    field: str
    value: JsonValue
    scope: str = ""
    """The pass of a loop that the value is for, if that is not the one under way."""


@dataclass(frozen=True)
class PickAct(Act):
    """Picks from one of the task's lists, or narrows it down."""

    field: str
    key: str
    selection: Selection
    is_missed: bool = False
    """The customer describes something that the list doesn't have."""
    typed: tuple[JsonValue, ...] = ()
    """Further values, which are not in the list."""


@dataclass(frozen=True)
class ListAnswerAct(Act):
    """A question about a list, with what the list says to it: a line for each item, or else which items fit."""

    field: str
    lines: tuple[str, ...]
    key: str = ""
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class InvalidAct(Act):
    """An attempt at a value that the field can't take."""

    field: str


@dataclass(frozen=True)
class WrongAct(Act):
    """Says that a known value is not the one, and gives no other."""

    field: str


@dataclass(frozen=True)
class DeclineAct(Act):
    """Can't or won't give a value."""

    field: str


@dataclass(frozen=True)
class AnswerAct(Act):
    """A yes or a no to the open question. After suggestions, a no means "none of these"."""

    yes: bool

    @property
    def about(self) -> str:
        return "yes" if self.yes else "no"


@dataclass(frozen=True)
class RequestAct(Act):
    target: Target
    values: tuple[ValueAct, ...] = ()
    """The per-task values that were given with this request."""
    guesses: tuple[Topic, ...] = ()
    """The topics that may be meant, when the target is only a specialist."""
    is_added: bool = False
    """The request is in addition to the task in hand."""
    follows_a_yes: bool = False
    """The request comes after "yes, and", so it waits its turn even if that yes is too unclear to act on."""
    is_correction: bool = False
    """The message only gives a new value for the task that has just ended."""
    replaces: bool = False
    """The request takes the place of the task in hand."""
    means_another: bool = False
    """The request is about a different order, invoice or the like from the one so far."""
    is_for_someone_else: bool = False
    said: tuple[str, ...] | None = field(default=None, compare=False)
    """The words that belong to this request, in a message that does other things too."""


@dataclass(frozen=True)
class DenialAct(Act):
    """Names a request only to rule it out."""

    target: Target
    values: tuple[ValueAct, ...] = ()


@dataclass(frozen=True)
class EnquiryAct(Act):
    """A question, with the passage that answers it if there is one."""

    passage: Passage | None

    @property
    def about(self) -> str | None:
        return str(self.passage.section) if self.passage else None


@dataclass(frozen=True)
class UnsureAct(Act):
    """Words whose meaning is not clear. With no guesses, the reader is lost."""

    guesses: tuple[Topic, ...] = ()

    @property
    def about(self) -> None:
        return None


@dataclass(frozen=True)
class TalkAct(Act):
    """Steers the conversation. The kinds are the names of the language's lists of examples."""

    kind: str


ActType = TypeVar("ActType", bound=Act)


class Acts(list[Act]):
    """All that one message does."""

    are_certain = True
    """Whether the acts account for the whole message, so surely that a larger model would add nothing."""

    def of(self, kind: type[ActType]) -> list[ActType]:
        return [act for act in self if isinstance(act, kind)]

    def says(self, *kinds: str) -> bool:
        return any(talk.kind in kinds for talk in self.of(TalkAct))

    @property
    def yes(self) -> bool | None:
        return next((answer.yes for answer in self.of(AnswerAct)), None)

    @property
    def passages(self) -> list[Passage]:
        return list(dict.fromkeys(enquiry.passage for enquiry in self.of(EnquiryAct) if enquiry.passage))


def readings_of(acts: Acts, text: str) -> list[Reading]:
    """The acts as they are logged, in the order of the message. A value's act is logged under its field's name."""

    def reading(act: Act) -> Reading:
        about = act.about
        rivals = {label: round(score, 2) for label, score in act.scores if label != about and score >= 0.005}
        words = " ".join(text[slice(*act.span)].split())[:WORDS_SHOWN]
        return Reading(
            act=type(act).__name__.removesuffix("Act").lower(),
            about=about,
            words=words,
            score=round(act.confidence, 2),
            rivals=rivals,
        )

    return [reading(act) for act in sorted(acts, key=lambda act: act.span)]
