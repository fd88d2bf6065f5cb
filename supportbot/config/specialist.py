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
    """What it does and returns, for Claude."""
    parameters: _Parameters = pydantic.Field({}, alias="inputs")
    """The fields that it takes. As a mapping, `{number: order_id}`, it gets them under its own names."""
    requires: Literal["identity", "code"] | None = None
    """It runs only for a verified customer, and gets `customer_id`. `code` takes a mailed code or a sign-in."""
    read_only: bool = False
    """Otherwise it is taken to write."""
    idempotent: bool = False
    """Repeating it with the same idempotency key is safe, so it may be retried."""
    repeatable: bool = False
    """One conversation may confirm and run it again with the same inputs."""
    irreversible: bool = False
    """Only an outright yes confirms it, and not "ok" or "sure"."""
    allow_if: Condition | None = None
    """Unless this holds, a person decides."""
    limit: str | None = None
    """What the customer is told when `allow_if` fails, as a sentence: "Refunds over $100 need a person"."""
    confirm: Annotated[Template, _FalseIsEmpty] | None = None
    """The question that needs a yes first. `false` says that a write is meant to go without."""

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
        """The names in its condition and its confirmation."""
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
        """The fields that its steps give a value, with no question."""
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
    """In the flows folder."""
    text: str = "text"
    """The column of the examples."""
    intent: str = "intent"
    """The column of their labels."""
    labels: Annotated[tuple[str, ...], OneOrMore] = ()
    """The file's names for this intent, if not its own."""


class Intent(Procedure):
    description: str = ""
    """Customers see this when the bot asks which request they mean."""
    examples: Annotated[tuple[str, ...], OneOrMore] = ()
    """Messages that ask for it, in customers' words."""
    examples_from: str | ExamplesFrom | None = None
    """A file in the flows folder: Rasa's `nlu.yml`, or a CSV with `text` and, for several intents, `intent`."""
    steps: Steps = ()
    """Without any, Claude leads; with no key, a person takes over."""
    after: Annotated[tuple[str, ...], OneOrMore] = ()
    """This specialist's intents that go first if the customer asks for both, as when this one locks an order."""

    @cached_property
    def version(self) -> str:
        """A hash of the steps and the routines that they call, a dot, and a hash of them without their wording."""
        called = [node.step.call for node in self.nodes if isinstance(node.step, CallStep)]
        parts = [self, *(Procedure.model_construct(steps=self._routines[name]) for name in called)]
        dumps = [part.model_dump_json(include={"steps"}, exclude_defaults=True) for part in parts]
        unworded = [
            json.loads(dump, object_hook=lambda step: step | dict.fromkeys(step.keys() & _WORDING)) for dump in dumps
        ]
        return ".".join(hashlib.sha256(it.encode()).hexdigest()[:12] for it in ("".join(dumps), json.dumps(unworded)))

    def has_the_steps_of(self, version: str | None) -> bool:
        """Format 1 stored the first hash alone."""
        return version is not None and self.version.startswith(version)

    def goes_on_from(self, version: str | None) -> bool:
        """Whether a task that began under that version can keep its place."""
        return self.has_the_steps_of(version) or self.version.partition(".")[2] == str(version).partition(".")[2]


class Service(Procedure):
    description: str = pydantic.Field(min_length=1)
    """What it finds out or does."""
    inputs: Values = {}
    """All that it gets to see, apart from who the verified customer is. A list of names makes them all text."""
    result: Values = pydantic.Field(min_length=1)
    """What it returns. It may always add `open_questions`."""
    steps: Steps = ()
    """Of `run`, `set`, `if`, `call`, `consult` and `return`. Without any, Claude does it."""
    instructions: str = ""
    """For Claude."""
    model: str | None = None
    """In place of the specialist's."""
    consults: Annotated[tuple[ServiceName, ...], OneOrMore] = ()
    """The services that Claude may consult, which makes this a supervisor."""
    max_steps: PositiveInt = 5
    """The decisions that Claude may take, its result included. With 1 it has no tools."""
    timeout: PositiveFloat | None = None
    """Seconds for one try, in place of `limits.consult_seconds`."""

    @cached_property
    def inputs_model(self) -> type[pydantic.BaseModel]:
        return model_of(self.inputs)

    @cached_property
    def result_model(self) -> type[pydantic.BaseModel]:
        return model_of(self.result)


class Specialist(ConfigModel):
    description: str = pydantic.Field(min_length=1)
    """What the desk does. Customers see it when the bot says what it can help with."""
    instructions: str = ""
    """For Claude."""
    model: str | None = None
    """In place of `claude.specialist_model`."""
    examples: Annotated[tuple[str, ...], OneOrMore] = ()
    """Messages that are for this desk without saying which of its intents, such as "a question about my bill"."""
    sees: Annotated[tuple[Annotated[str, AfterValidator(declared("fact"))], ...], OneOrMore] = ()
    """Fields that it may see beyond those it collects or gives to its actions."""
    fields: dict[Name, Field] = {}
    """Their names are global: any specialist may collect one."""
    actions: dict[Name, Action] = {}
    """By name, under which later steps know the result."""
    routines: dict[Name, Steps] = {}
    """Named lists of steps, for `call`. They may ask questions and call each other."""
    intents: dict[Name, Intent] = {}
    """The requests that it serves."""
    services: dict[Name, Service] = {}
    """What other agents can consult it for."""
    consults: Annotated[tuple[ServiceName, ...], OneOrMore] = ()
    """The services that Claude may consult while this specialist is the owner."""
    _identifying: tuple[str, ...] = (EMAIL, CODE)

    @model_validator(mode="after")
    def _in_its_bot(self, info: pydantic.ValidationInfo) -> Self:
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

    def given_by(self, step: Step) -> list[str]:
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
        """The read-only actions that an action's limit and confirmation rest on."""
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
