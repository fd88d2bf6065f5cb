"""One specialist's file: its fields, actions and intents."""

import hashlib
import json
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, PositiveFloat, PositiveInt, field_validator, model_validator

from supportbot.config.base import ConfigModel, FieldName, Name, OneOrMore, declared
from supportbot.config.calls import Call
from supportbot.config.fields import Field
from supportbot.config.linking import Routines, StepNode, link
from supportbot.config.steps import (
    CallStep,
    CollectStep,
    Consult,
    ConsultStep,
    ForEachStep,
    Place,
    RunStep,
    ServiceName,
    SetStep,
    Step,
    Steps,
    VerifyStep,
)
from supportbot.config.syntax import names_in, names_in_condition
from supportbot.config.templates import Condition, Template
from supportbot.config.values import Values, model_of

_WORDING = {"say", "refuse", "escalate", "show"}

EMAIL = "email"
CODE = "code"
_FalseIsEmpty = BeforeValidator(lambda text: "" if str(text).lower() in ("false", "no") else text, str | Literal[False])


def _by_parameter(inputs: Any) -> Any:
    names = [inputs] if isinstance(inputs, str) else inputs
    return {str(name): name for name in names} if isinstance(names, list | tuple) else names


_Parameters = Annotated[dict[str, FieldName], BeforeValidator(_by_parameter, list[str] | dict[str, str] | str)]


class Action(Call):
    description: str = ""
    """Tells Claude what the action does and what it returns."""
    parameters: _Parameters = pydantic.Field({}, alias="inputs")
    """The fields that the action takes. A mapping renames them: `{number: order_id}` passes one as `number`."""
    requires: Literal["identity", "code"] | None = None
    """The customer is verified first, and `customer_id` is passed. `code` insists on a mailed code or a sign-in."""
    read_only: bool = False
    """Whether the action only looks something up. Any other action is a write, which changes something."""
    idempotent: bool = False
    """Whether repeating the action with the same idempotency key is safe, so that it may be retried."""
    repeatable: bool = False
    """Whether a customer may confirm and run the action again, in one conversation and with the same inputs."""
    irreversible: bool = False
    """Whether only an outright yes confirms the action, and not "ok" or "sure"."""
    allow_if: Condition | None = None
    """A Jinja condition, such as `amount <= 100`. Unless it is true, the request goes to a person."""
    limit: str | None = None
    """What the customer is told when `allow_if` fails, as a sentence: "Refunds over $100 need a person"."""
    confirm: Annotated[Template, _FalseIsEmpty] | None = None
    """The question that the customer must say yes to first. `false` marks a write that is meant to need none."""

    @field_validator("confirm")
    @classmethod
    def _is_a_question(cls, confirm: str | None) -> str | None:
        if confirm and confirm.lower() in ("true", "yes"):
            raise ValueError('confirm is the question itself, such as "Shall I go ahead?"')
        return confirm

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.parameters.values()))

    @property
    def safe_to_retry(self) -> bool:
        return self.read_only or self.idempotent

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names that `allow_if` and `confirm` use."""
        return names_in_condition(self.allow_if or "true") | names_in(self.confirm or "")

    def shows(self, field: str) -> bool:
        """Whether confirming it also confirms a field's value."""
        return field in names_in(self.confirm or "")


class Procedure(ConfigModel):
    """What an intent and a service share."""

    steps: Steps = ()
    _place: Place = ()
    _routines: Routines = {}

    @cached_property
    def nodes(self) -> tuple[StepNode, ...]:
        return link(self.steps, (*self._place, "steps"), self._routines)

    @cached_property
    def filled(self) -> frozenset[str]:
        """The fields that the steps give a value without asking the customer."""
        steps = [node.step for node in self.nodes]
        return self.looped | {name for step in steps if isinstance(step, SetStep) for name in step.set}

    @cached_property
    def looped(self) -> frozenset[str]:
        """The fields that its loops fill."""
        loops = [node.step for node in self.nodes if isinstance(node.step, ForEachStep)]
        return frozenset(name for loop in loops for name in (loop.for_each, *loop.gather))

    @cached_property
    def collects(self) -> list[CollectStep]:
        return [node.step for node in self.nodes if isinstance(node.step, CollectStep)]

    @cached_property
    def consulted(self) -> list[Consult]:
        return [each for node in self.nodes if isinstance(node.step, ConsultStep) for each in node.step.consults]


class ExamplesFrom(ConfigModel):
    file: str
    """The path of the file of examples, from the flows folder."""
    text: str = "text"
    """The CSV column that holds the example messages."""
    intent: str = "intent"
    """The CSV column that holds each example's label."""
    labels: Annotated[tuple[str, ...], OneOrMore] = ()
    """The labels that the file uses for this intent. By default, the intent's name."""


class Intent(Procedure):
    description: str = ""
    """The request in a few words. Customers see it when the bot asks which request they mean."""
    examples: Annotated[tuple[str, ...], OneOrMore] = ()
    """Messages that make this request, in customers' words. The bot learns from them to recognise it."""
    examples_from: str | ExamplesFrom | None = None
    """A file of more examples: Rasa's `nlu.yml`, or a CSV with `text` and, for several intents, `intent`."""
    steps: Steps = ()
    """What the bot does, in order. With no steps Claude leads, or a person takes over if Claude is not set up."""
    after: Annotated[tuple[str, ...], OneOrMore] = ()
    """This specialist's intents that go first if the customer asks for both, as when this one locks an order."""

    @cached_property
    def version(self) -> str:
        """Two hashes of the steps and their routines, joined by a dot. The second hash leaves out the wording."""
        called = [node.step.call for node in self.nodes if isinstance(node.step, CallStep)]
        parts = [self, *(Procedure.model_construct(steps=self._routines[name]) for name in called)]
        dumps = [part.model_dump_json(include={"steps"}, exclude_defaults=True) for part in parts]
        unworded = [
            json.loads(dump, object_hook=lambda step: step | dict.fromkeys(step.keys() & _WORDING)) for dump in dumps
        ]
        return ".".join(hashlib.sha256(it.encode()).hexdigest()[:12] for it in ("".join(dumps), json.dumps(unworded)))

    def has_the_steps_of(self, version: str | None) -> bool:
        """A prefix is enough, since databases of format 1 stored only the first hash."""
        return version is not None and self.version.startswith(version)

    def can_resume_from(self, version: str | None) -> bool:
        """Whether a task that began under that version can keep its place."""
        return self.has_the_steps_of(version) or self.version.partition(".")[2] == str(version).partition(".")[2]


class Service(Procedure):
    description: str = pydantic.Field(min_length=1)
    """What the service finds out or does."""
    inputs: Values = {}
    """All that the service sees, apart from who the verified customer is. In a plain list of names, each is text."""
    result: Values = pydantic.Field(min_length=1)
    """The values that the service returns. It may always add `open_questions`."""
    steps: Steps = ()
    """Only `run`, `set`, `if`, `call`, `consult` and `return` are allowed. With no steps, Claude does the work."""
    instructions: str = ""
    """Tells Claude how to do the work of a service that has no steps."""
    model: str | None = None
    """The Claude model for this service. By default, the specialist's."""
    consults: Annotated[tuple[ServiceName, ...], OneOrMore] = ()
    """The other services that Claude may consult while it does this one."""
    max_steps: PositiveInt = 5
    """How many decisions Claude may take, counting its result as one. With 1 it has no tools."""
    timeout: PositiveFloat | None = None
    """The seconds that one try may take. By default, `limits.consult_seconds`."""

    @cached_property
    def inputs_model(self) -> type[pydantic.BaseModel]:
        return model_of(self.inputs)

    @cached_property
    def result_model(self) -> type[pydantic.BaseModel]:
        return model_of(self.result)


class Specialist(ConfigModel):
    description: str = pydantic.Field(min_length=1)
    """What the specialist helps with. Customers see it when the bot says what it can do."""
    instructions: str = ""
    """Tells Claude how to act as this specialist."""
    model: str | None = None
    """The Claude model for this specialist. By default, `claude.specialist_model`."""
    examples: Annotated[tuple[str, ...], OneOrMore] = ()
    """Messages that are for this specialist but name none of its intents, such as "a question about my bill"."""
    sees: Annotated[tuple[Annotated[str, AfterValidator(declared("fact"))], ...], OneOrMore] = ()
    """Fields that the specialist may see, beyond those that it collects, sets or gives to its actions."""
    fields: dict[Name, Field] = {}
    """The things that the bot may need to know, by name. Names are global, so any specialist may collect one."""
    actions: dict[Name, Action] = {}
    """Calls to your systems, by name. After a `run` step, templates find the result under that name."""
    routines: dict[Name, Steps] = {}
    """Named lists of steps that a `call` step reuses. They may ask questions and call each other."""
    intents: dict[Name, Intent] = {}
    """The requests that the specialist serves, by name."""
    services: dict[Name, Service] = {}
    """Work that other agents can ask of this specialist with `consult`, while they keep the customer."""
    consults: Annotated[tuple[ServiceName, ...], OneOrMore] = ()
    """The services that Claude may consult while this specialist has the conversation."""
    _identifying: tuple[str, ...] = (EMAIL, CODE)

    @model_validator(mode="after")
    def _attach_context(self, info: pydantic.ValidationInfo) -> Self:
        self._identifying = tuple((info.context or {}).get("identifying", self._identifying))
        for place, procedure in self.procedures.items():
            procedure._place, procedure._routines = place, self.routines
        return self

    @property
    def procedures(self) -> dict[Place, Procedure]:
        sections = {"intents": self.intents.items(), "services": self.services.items()}
        return {(section, name): each for section, named in sections.items() for name, each in named}

    def needs(self, intent: str) -> tuple[str, ...]:
        """The fields that an intent may ask for, in order."""
        return self._needs[intent]

    @cached_property
    def _needs(self) -> dict[str, tuple[str, ...]]:
        return {name: self._asked_by(intent) for name, intent in self.intents.items()}

    def _asked_by(self, intent: Intent) -> tuple[str, ...]:
        names: list[str] = []
        for node in intent.nodes:
            match node.step:
                case VerifyStep():
                    names += self._identifying
                case CollectStep(collect=name):
                    names.append(name)
                case RunStep(run=name):
                    for action in self.with_lookups(name):
                        names += self._identifying if action.requires else ()
                        names += [name for name in action.inputs if name not in intent.looped]
        return tuple(dict.fromkeys(names))

    def fields_given_by(self, step: Step) -> list[str]:
        """The fields that have a value once a step has been passed."""
        match step:
            case CollectStep():
                return [step.collect]
            case SetStep():
                return list(step.set)
            case ForEachStep():
                return list(step.gather)
            case RunStep():
                return [name for action in self.with_lookups(step.run) for name in action.inputs]
        return []

    def lookups(self, action: str) -> list[str]:
        """The read-only actions whose results an action's `allow_if` and `confirm` use."""
        names = sorted(self.actions[action].reads - {action})
        return [name for name in names if name in self.actions and self.actions[name].read_only]

    def with_lookups(self, action: str) -> list[Action]:
        return [self.actions[name] for name in (*self.lookups(action), action)]

    @cached_property
    def visible(self) -> frozenset[str]:
        """The facts that this specialist may see."""
        steps = [node.step for intent in self.intents.values() for node in intent.nodes]
        names = {*self.sees, *(name for intent in self.intents for name in self.needs(intent))}
        names.update(name for intent in self.intents.values() for name in intent.filled)
        names.update(name for action in self.actions.values() for name in action.inputs)
        if any(isinstance(step, VerifyStep) for step in steps) or any(a.requires for a in self.actions.values()):
            names.update(["customer_id", *self._identifying])
        return frozenset(names)
