"""The steps of an intent, and the graph that they form."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, ValidationInfo

from supportbot.config.base import FieldName, Model, Name, OneOrMore, declared, unknown
from supportbot.config.templates import (
    Condition,
    ItemTemplate,
    Template,
    names_beside_item,
    names_in,
    names_in_condition,
)


class _Step(Model):
    @property
    def branches(self) -> tuple["Steps", "Steps"]:
        """The steps that follow when this one goes well, and when it does not."""
        return (), ()

    @property
    def texts(self) -> tuple[str, ...]:
        return ()

    @property
    def reads(self) -> frozenset[str]:
        """The names in its texts or its condition."""
        return frozenset().union(*map(names_in, self.texts))


class VerifyStep(_Step):
    verify: Literal["identity"]
    """Verifies the customer, unless that is done."""


class CollectStep(_Step):
    collect: FieldName
    """Asks for a field, unless it is known."""
    among: Condition | None = None
    """A list from a result, from which the customer may pick by position or by anything in an item."""
    show: ItemTemplate | None = None
    """A template over `item`. With it, the question lists the items by these labels, which its buttons have too."""
    if_declined: "Steps | None" = None
    """What to do when the customer can't or won't say. Without it, a person takes over."""

    @property
    def branches(self) -> tuple["Steps", "Steps"]:
        return (), self.if_declined or ()

    @property
    def reads(self) -> frozenset[str]:
        return names_in_condition(self.among or "none") | names_beside_item(self.show or "")


class RunStep(_Step):
    run: Annotated[str, AfterValidator(declared("action"))]
    """Verifies, collects and confirms as the action needs, and runs it. A no, or a decline, ends the task."""


class SetStep(_Step):
    set: dict[FieldName, Template]
    """Sets facts from templates."""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(self.set.values())


class SayStep(_Step):
    say: Template
    """A template."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.say,)


class _Fork(_Step):
    then: "Steps" = ()
    """The steps for true, or for yes."""
    otherwise: "Steps" = Field((), alias="else")
    """The steps for false, or for no."""

    @property
    def branches(self) -> tuple["Steps", "Steps"]:
        return self.then, self.otherwise


class IfStep(_Fork):
    condition: Condition = Field(alias="if")
    """A Jinja expression."""

    @property
    def reads(self) -> frozenset[str]:
        return names_in_condition(self.condition)


class AskStep(_Fork):
    ask: Template
    """A yes-or-no question whose answer only chooses the branch, such as "Did that help?"."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.ask,)


class TransferStep(_Step):
    transfer: Annotated[str, AfterValidator(declared("destination"))]
    """Ends the task and starts `agent.intent`. With just the agent, that one asks which."""


class EscalateStep(_Step):
    escalate: Template
    """Hands over to a person, with this reason."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.escalate,)


def _own_if_bare(service: str, info: ValidationInfo) -> str:
    agents = (info.context or {}).get("agent", ())
    return service if "." in service else ".".join([*agents, service])


ServiceName = Annotated[str, AfterValidator(_own_if_bare), AfterValidator(declared("service"))]


class _Terms(Model):
    inputs: dict[str, Template] = Field({}, alias="with")
    """Inputs, as templates. One left out is the fact of that name, or comes from the latest result that has it."""
    known_as: Name | None = Field(None, alias="as")
    """The name under which later steps know the result. By default the service's."""
    optional: bool = False
    """If it fails, the task goes on without its result. Otherwise a person takes over."""


class Consult(_Terms):
    service: ServiceName
    """`specialist.service`, or just the name of one of this specialist's own."""

    @property
    def name(self) -> str:
        return self.known_as or self.service.partition(".")[2]


def _listed(consults: Any) -> Any:
    if not consults:
        raise ValueError("consult names no service; write it as specialist.service")
    each = consults if isinstance(consults, list | tuple) else [consults]
    return [{"service": consult} if isinstance(consult, str) else consult for consult in each]


class ConsultStep(_Step, _Terms):
    consult: Annotated[tuple[Consult, ...], BeforeValidator(_listed, str | Consult | list[str | Consult])]
    """A service, or a list of them to consult at once. The step's other keys hold for each that has none of its own."""

    @property
    def consults(self) -> list[Consult]:
        shared = {key: getattr(self, key) for key in _Terms.model_fields}
        own = [{key: getattr(each, key) for key in each.model_fields_set} for each in self.consult]
        return [each.model_copy(update=shared | keys) for each, keys in zip(self.consult, own, strict=True)]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(text for consult in self.consults for text in consult.inputs.values())


class ReturnStep(_Step):
    result: dict[str, Template] = Field(alias="return")
    """Ends a service with this result. A value that is left out is found by its name, as an input is."""
    open_questions: Annotated[tuple[Template, ...], OneOrMore] = ()
    """What the service is unsure of. One that comes out empty is dropped."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (*self.result.values(), *self.open_questions)


STEP_MODELS: dict[str, type[_Step]] = {
    "verify": VerifyStep,
    "collect": CollectStep,
    "run": RunStep,
    "set": SetStep,
    "say": SayStep,
    "if": IfStep,
    "ask": AskStep,
    "transfer": TransferStep,
    "escalate": EscalateStep,
    "consult": ConsultStep,
    "return": ReturnStep,
}


def _has_one_verb(step: Any) -> Any:
    if not isinstance(step, dict) or not step:
        raise ValueError(f"a step is a key and a value, such as 'say: Hello'; use one of: {', '.join(STEP_MODELS)}")
    verbs = [key for key in step if key in STEP_MODELS]
    if not verbs:
        raise ValueError(unknown("step", next(iter(step)), STEP_MODELS))
    if len(verbs) > 1:
        raise ValueError(f"'{verbs[0]}' and '{verbs[1]}' share one step; start each on a line of its own with '- '")
    return step


def _verb(step: Any) -> str:
    if isinstance(step, dict):
        return next(f"<{key}>" for key in step if key in STEP_MODELS)
    return next(f"<{key}>" for key, model in STEP_MODELS.items() if isinstance(step, model))


Step = Annotated[
    Annotated[VerifyStep, Tag("<verify>")]
    | Annotated[CollectStep, Tag("<collect>")]
    | Annotated[RunStep, Tag("<run>")]
    | Annotated[SetStep, Tag("<set>")]
    | Annotated[SayStep, Tag("<say>")]
    | Annotated[IfStep, Tag("<if>")]
    | Annotated[AskStep, Tag("<ask>")]
    | Annotated[TransferStep, Tag("<transfer>")]
    | Annotated[EscalateStep, Tag("<escalate>")]
    | Annotated[ConsultStep, Tag("<consult>")]
    | Annotated[ReturnStep, Tag("<return>")],
    Discriminator(_verb),
    BeforeValidator(_has_one_verb),
]
Steps = tuple[Step, ...]

Place = tuple[str | int, ...]
"""Where something stands in a YAML file: the keys and list positions that lead to it."""


@dataclass(frozen=True)
class Node:
    """A step and the positions that it can lead to. A position past the last node is the end."""

    step: Step
    place: Place
    then: int
    otherwise: int


def link(steps: Steps) -> tuple[Node, ...]:
    """Flattens nested steps in reading order, so that a task's progress is one number."""
    return tuple(_link(steps, ("steps",), start=0, after=_size(steps)))


def _link(steps: Steps, place: Place, start: int, after: int) -> list[Node]:
    nodes: list[Node] = []
    for index, step in enumerate(steps):
        good, bad = step.branches
        good_start = start + len(nodes) + 1
        bad_start = good_start + _size(good)
        following = after if index == len(steps) - 1 else bad_start + _size(bad)
        here = (*place, index)
        nodes.append(Node(step, here, good_start if good else following, bad_start if bad else following))
        nodes += _link(good, (*here, "then"), good_start, following)
        nodes += _link(bad, (*here, "if_declined" if isinstance(step, CollectStep) else "else"), bad_start, following)
    return nodes


def _size(steps: Steps) -> int:
    return sum(1 + sum(map(_size, step.branches)) for step in steps)
