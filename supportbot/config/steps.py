"""The steps of an intent."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, ValidationInfo, model_validator

from supportbot.config.base import ConfigModel, FieldName, Name, OneOrMore, declared, unknown
from supportbot.config.syntax import names_beside_item, names_in, names_in_condition
from supportbot.config.templates import Condition, ItemTemplate, Template

Branch = tuple[str, "Steps"]
"""The key under which a step nests other steps, and those steps."""
_NO_BRANCH: Branch = ("", ())


class _Step(ConfigModel):
    @property
    def branches(self) -> tuple["Branch", "Branch"]:
        """The steps that follow when this one goes well, and when it does not."""
        return _NO_BRANCH, _NO_BRANCH

    @property
    def texts(self) -> tuple[str, ...]:
        return ()

    @property
    def expressions(self) -> tuple[str, ...]:
        return ()

    @property
    def reads(self) -> frozenset[str]:
        """The names in its texts and its expressions."""
        return frozenset().union(*map(names_in, self.texts), *map(names_in_condition, self.expressions))


class VerifyStep(_Step):
    verify: Literal["identity", "code"]
    """Verifies the customer, unless that is done. `code` insists on a mailed code even where details are enough."""


class CollectStep(_Step):
    collect: FieldName
    """Asks the customer for this field, unless its value is known."""
    among: Condition | None = None
    """A list to pick from, such as `orders.recent`. Customers pick by position or by anything in an item."""
    key: str | None = None
    """The key, in each item of `among`, that holds the field's value. By default the field's name, or else `id`."""
    show: ItemTemplate | None = None
    """A template that labels each `item` in the list and on its button, such as `{{ item.name }}`."""
    only: bool = False
    """Whether the value must be in the list. Otherwise the customer may also type one that is not."""
    like: Condition | None = None
    """The item that "the same but in black" and "a cheaper one" compare with, such as a field that was picked."""
    if_declined: "Steps | None" = None
    """The steps to follow if the customer can't or won't say. Without them, a person takes over."""

    @model_validator(mode="after")
    def _has_a_list(self) -> Self:
        if not self.among and (key := next((key for key in ("key", "only", "like") if getattr(self, key)), None)):
            raise ValueError(f"'{key}' is about a list; add among, which names the list")
        return self

    @property
    def branches(self) -> tuple[Branch, Branch]:
        return _NO_BRANCH, ("if_declined", self.if_declined or ())

    @property
    def expressions(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.among, self.like]))

    @property
    def reads(self) -> frozenset[str]:
        return super().reads | names_beside_item(self.show or "")


class RunStep(_Step):
    run: Annotated[str, AfterValidator(declared("action"))]
    """Runs an action, first verifying, collecting and confirming as needed. A no or a declined call ends the task."""
    choose_again: FieldName | None = None
    """If the action declines, the task goes back to where this field was collected, instead of ending."""


class RefuseStep(_Step):
    refuse: Template
    """Tells the customer why the request is against policy, and ends the task."""
    choose_again: FieldName | None = None
    """The task goes back to where this field was collected, instead of ending."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.refuse,)


class ForEachStep(_Step):
    for_each: FieldName
    """Runs the steps once for each value, with that value in this field. One confirmation covers their writes."""
    over: Condition = Field(alias="in")
    """The list to loop over: a field with `many`, or any other list."""
    key: str | None = None
    """In a list of records, the key that holds the value. By default the field's name, or else `id`."""
    steps: "Steps" = Field(min_length=1)
    """The steps to repeat. Each pass asks afresh for a `per: task` field, unless it was known before the loop."""
    gather: dict[FieldName, FieldName] = {}
    """`{new_skus: new_sku}` fills a field that has `many` with one value from each pass."""

    @property
    def branches(self) -> tuple[Branch, Branch]:
        return ("steps", self.steps), _NO_BRANCH

    @property
    def expressions(self) -> tuple[str, ...]:
        return (self.over,)


class CallStep(_Step):
    call: Annotated[str, AfterValidator(declared("routine"))]
    """Follows one of the specialist's routines, and then goes on."""


class SetStep(_Step):
    set: dict[FieldName, Template]
    """Gives each of these fields the value of its template, without asking the customer."""

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(self.set.values())


class SayStep(_Step):
    say: Template
    """Says this to the customer. It is a template, so `{{ order_id }}` shows that field's value."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.say,)


class _Fork(_Step):
    then: "Steps" = ()
    """The steps to follow if the condition is true, or the answer is yes."""
    otherwise: "Steps" = Field((), alias="else")
    """The steps to follow if the condition is false, or the answer is no."""

    @property
    def branches(self) -> tuple[Branch, Branch]:
        return ("then", self.then), ("else", self.otherwise)


class IfStep(_Fork):
    condition: Condition = Field(alias="if")
    """A Jinja condition, such as `order.total > 100`, that chooses between `then` and `else`."""

    @property
    def expressions(self) -> tuple[str, ...]:
        return (self.condition,)


class AskStep(_Fork):
    ask: Template
    """A yes-or-no question whose answer only chooses the branch, such as "Did that help?"."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.ask,)


class TransferStep(_Step):
    transfer: Annotated[str, AfterValidator(declared("destination"))]
    """Ends the task and starts `specialist.intent`. A specialist that is named alone asks what is wanted."""


class EscalateStep(_Step):
    escalate: Template
    """Hands the conversation to a person, with this as the reason."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.escalate,)


def _with_specialist(service: str, info: ValidationInfo) -> str:
    agents = (info.context or {}).get("agent", ())
    return service if "." in service else ".".join([*agents, service])


ServiceName = Annotated[str, AfterValidator(_with_specialist), AfterValidator(declared("service"))]


class _ConsultOptions(ConfigModel):
    inputs: dict[str, Template] = Field({}, alias="with")
    """The service's inputs, as templates. One left out comes from the field, or latest result, with that name."""
    known_as: Name | None = Field(None, alias="as")
    """The name under which later steps find the result. By default, the service's name."""
    optional: bool = False
    """Whether the task goes on without the result if the service fails. Otherwise a person takes over."""


class Consult(_ConsultOptions):
    service: ServiceName
    """The service, as `specialist.service`. For one of this specialist's own, its name is enough."""

    @property
    def name(self) -> str:
        return self.known_as or self.service.partition(".")[2]


def _as_consult_list(consults: Any) -> Any:
    if not consults:
        raise ValueError("consult names no service; write it as specialist.service")
    each = consults if isinstance(consults, list | tuple) else [consults]
    return [{"service": consult} if isinstance(consult, str) else consult for consult in each]


class ConsultStep(_Step, _ConsultOptions):
    consult: Annotated[tuple[Consult, ...], BeforeValidator(_as_consult_list, str | Consult | list[str | Consult])]
    """Consults a service, or a list of them at once. The step's other keys are defaults for each in the list."""

    @property
    def consults(self) -> list[Consult]:
        shared = {key: getattr(self, key) for key in _ConsultOptions.model_fields}
        own = [{key: getattr(each, key) for key in each.model_fields_set} for each in self.consult]
        return [each.model_copy(update=shared | keys) for each, keys in zip(self.consult, own, strict=True)]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(text for consult in self.consults for text in consult.inputs.values())


class ReturnStep(_Step):
    result: dict[str, Template] = Field(alias="return")
    """Ends a service with this result. A value that is left out is found by its name, as an input is."""
    open_questions: Annotated[tuple[Template, ...], OneOrMore] = ()
    """Templates for what the service is unsure of. One that comes out empty is dropped."""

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
    "for_each": ForEachStep,
    "call": CallStep,
    "refuse": RefuseStep,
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
    | Annotated[ForEachStep, Tag("<for_each>")]
    | Annotated[CallStep, Tag("<call>")]
    | Annotated[RefuseStep, Tag("<refuse>")]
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
