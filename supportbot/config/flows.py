"""A whole bot: every file of a flows folder, put together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from supportbot.config.articles import Passage
from supportbot.config.base import HUMAN, OTHER_REQUEST, TRIAGE
from supportbot.config.calls import Call
from supportbot.config.fields import Field
from supportbot.config.functions import load_function
from supportbot.config.linking import StepNode
from supportbot.config.locale import Locale
from supportbot.config.settings import Settings, Triage
from supportbot.config.source import YamlFile
from supportbot.config.specialist import Action, Intent, Service, Specialist
from supportbot.config.steps import (
    AskStep,
    CollectStep,
    ConsultStep,
    ForEachStep,
    IfStep,
    Place,
    ReturnStep,
    RunStep,
    SayStep,
    TransferStep,
)
from supportbot.fields import Conventions
from supportbot.fields.vocabulary import Vocabulary
from supportbot.language import Words
from supportbot.language.lexicon import Lexicon, plain

_NO_STEPS = Intent()


class Target(NamedTuple):
    """Where a request goes: an agent, and one of its intents if that is known."""

    agent: str
    intent: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Target":
        agent, _, intent = text.partition(".")
        return cls(agent, intent or None)

    def __str__(self) -> str:
        return f"{self.agent}.{self.intent}" if self.intent else self.agent


@dataclass(frozen=True)
class Flows:
    """A loaded bot in one of its languages. `speaking` gives the same bot in another."""

    folder: Path
    settings: Settings
    triage: Triage
    specialists: Mapping[str, Specialist]
    fields: Mapping[str, Field]
    sources: Mapping[str, YamlFile]
    locale: Locale
    by_language: dict[str, "Flows"] = field(default_factory=dict, repr=False, compare=False)
    """The bot in each of its languages, starting with the one that the flows are written in."""
    added_language: str | None = None
    """A language that the command line asks for, whether or not `bot.yaml` lists it."""
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notices: Sequence[str] = ()
    """Remarks on the help articles and translations. There may be many, so only `check` and `doctor` show them."""

    def function(self, reference: str) -> Callable[..., Any]:
        """A function from a file is the one loaded with the flows, even if the file has changed since."""
        if not reference.partition(":")[0].endswith(".py"):
            return load_function(reference, self.folder)
        return self.functions[reference]

    def locate(self, file: str, place: Place) -> str:
        return f"{self.sources[file].path}:{self.sources[file].line_of(place)}"

    def intent(self, target: Target) -> Intent | None:
        specialist = self.specialists.get(target.agent)
        if specialist and target.intent == OTHER_REQUEST:
            return _NO_STEPS
        return specialist.intents.get(target.intent or "") if specialist else None

    def service(self, name: str) -> Service:
        agent, _, service = name.partition(".")
        return self.specialists[agent].services[service]

    def needs_claude(self, name: str, within: tuple[str, ...] = ()) -> bool:
        """Whether a service is sure to fail without a model, so that its lookups can be spared."""
        steps = self.service(name).steps
        certain = takewhile(lambda step: not isinstance(step, IfStep | ReturnStep), steps)
        required = {
            c.service for step in certain if isinstance(step, ConsultStep) for c in step.consults if not c.optional
        }
        return not steps or any(self.needs_claude(each, (*within, name)) for each in required - {name, *within})

    def has_steps(self, target: Target) -> bool:
        return bool((intent := self.intent(target)) and intent.steps)

    def model_of(self, agent: str) -> str:
        claude = self.settings.claude
        if agent in self.specialists:
            return self.specialists[agent].model or claude.specialist_model
        return self.triage.model or claude.triage_model

    def instructions_of(self, agent: str) -> str:
        return (self.specialists.get(agent) or self.triage).instructions

    def consults_of(self, agent: str) -> tuple[str, ...]:
        return self.specialists[agent].consults if agent in self.specialists else ()

    def intents_of(self, agent: str) -> tuple[Target, ...]:
        return tuple(Target(agent, name) for name in self.specialists[agent].intents)

    def needs(self, target: Target) -> tuple[str, ...]:
        return self.specialists[target.agent].needs(target.intent) if target.intent and self.has_steps(target) else ()

    def _nodes_of(self, target: Target) -> tuple[StepNode, ...]:
        return intent.nodes if (intent := self.intent(target)) else ()

    def action_names(self, target: Target) -> list[str]:
        """The names of the actions that an intent's steps run."""
        return [node.step.run for node in self._nodes_of(target) if isinstance(node.step, RunStep)]

    def actions_of(self, target: Target) -> list[Action]:
        return [self.specialists[target.agent].actions[name] for name in self.action_names(target)]

    def only_tells(self, target: Target) -> bool:
        """Whether an intent does nothing but say something, as an article does."""
        nodes = self._nodes_of(target)
        return bool(nodes) and all(isinstance(node.step, SayStep) for node in nodes)

    def writes_unasked(self, target: Target) -> bool:
        """Whether an intent makes a change with no question at which a customer could see that they were misread."""
        asks = any(isinstance(node.step, AskStep | CollectStep) for node in self._nodes_of(target))
        return not asks and any(not (action.read_only or action.confirm) for action in self.actions_of(target))

    def picked_by(self, target: Target | None) -> set[str]:
        """The fields whose values an intent has the customer pick from a list."""
        intent = self.intent(target) if target else None
        return {step.collect for step in intent.collects if step.among} if intent else set()

    def verbs_of(self, target: Target, unlike: Target) -> set[str]:
        """The first words of an intent's name and description, without any that the intent `unlike` uses too."""
        own, other = self.intent(target), self.intent(unlike)
        if not (own and other):
            return set()
        verbs = {word for text in (target.intent or "", own.description) for word in plain(text).split()[:1]}
        return verbs - set(plain(" ".join([unlike.intent or "", other.description, *other.examples])).split())

    def per_pass_fields(self, specialist: Specialist, intent: Intent, position: int) -> list[str]:
        """The fields that have a separate value in each pass of the loop at `position`."""
        loop = intent.nodes[position]
        assert isinstance(loop.step, ForEachStep)
        given = [name for inner in loop.inside for name in specialist.fields_given_by(intent.nodes[inner].step)]
        gathered = loop.step.gather.values()
        own = [name for name in given if name in gathered or (name in self.fields and self.fields[name].per == "task")]
        return list(dict.fromkeys([loop.step.for_each, *own]))

    def every_intent(self) -> list[Target]:
        return [target for agent in self.specialists for target in self.intents_of(agent)]

    @property
    def reviewed(self) -> dict[str, tuple[str, ...]]:
        """The reviewed messages of bot.yaml, less those whose label means nothing to this bot."""
        labels = {"off_topic", *map(str, self.every_intent())}
        return {label: texts for label, texts in self.settings.reviewed.items() if label in labels}

    def can_transfer_between(self, one: Target, other: Target) -> bool:
        """Whether the steps of either intent can transfer to the other."""

        def destinations(target: Target) -> set[Target]:
            nodes = self._nodes_of(target)
            return {Target.parse(node.step.transfer) for node in nodes if isinstance(node.step, TransferStep)}

        return other in destinations(one) or one in destinations(other)

    def goes_after(self, one: Target, other: Target) -> bool:
        intent = self.intent(one)
        return intent is not None and one.agent == other.agent and other.intent in intent.after

    def describe(self, target: Target) -> str:
        """What a request is about, in words fit for the customer."""
        if target.intent and target.intent != OTHER_REQUEST:
            intent = self.intent(target)
            return (intent and intent.description) or target.intent.replace("_", " ").capitalize()
        specialist = self.specialists.get(target.agent)
        return specialist.description if specialist else self.triage.description

    def visible_to(self, agent: str) -> frozenset[str]:
        """The facts that an agent may see. Nobody sees a secret."""
        if agent == HUMAN:
            names = frozenset({*self.fields, "customer_id"})
        elif agent == TRIAGE:
            names = frozenset(self.triage.sees)
        else:
            names = self.specialists[agent].visible if agent in self.specialists else frozenset()
        return names - self.secrets

    @cached_property
    def secrets(self) -> frozenset[str]:
        return frozenset(name for name, field in self.fields.items() if field.secret)

    @cached_property
    def open_to_models(self) -> dict[str, Field]:
        """The fields that a model may report a value for."""
        return {name: field for name, field in self.fields.items() if not (field.secret or field.source == "steps")}

    @property
    def calls(self) -> dict[str, Call]:
        """Every call that the bot can make to the company's systems, by where it is declared."""
        identity, specialists = self.settings.identity, self.specialists.items()
        own = {"on_escalation": self.settings.on_escalation, "on_unread": self.settings.on_unread}
        own |= {"identity.find": identity.find, "identity.send_code": identity.send_code} if identity else {}
        actions = {
            f"{agent}.{name}": action
            for agent, specialist in specialists
            for name, action in specialist.actions.items()
        }
        return {name: call for name, call in (own | actions).items() if call}

    def arguments_of(self, agent: str, action: str) -> dict[str, Field]:
        """The inputs that a model may give an action and its lookups. None of them identifies the customer."""
        inputs = (name for each in self.specialists[agent].with_lookups(action) for name in each.inputs)
        return {name: self.fields[name] for name in inputs if name in self.open_to_models and not self.identifies(name)}

    def identifies(self, name: str) -> bool:
        return self.settings.identity is not None and name in self.settings.identifying

    def label(self, name: str) -> str:
        field = self.fields.get(name)
        return (field and field.label) or name.replace("_", " ")

    def phrase(self, key: str, /, **values: Any) -> str:
        return self.locale.phrase(key, **values)

    def speaking(self, code: str | None) -> "Flows":
        """The same bot in another of its languages. An unknown code gives the bot in its first language."""
        return self.by_language.get(code or "") or next(iter(self.by_language.values()), self)

    @property
    def original(self) -> "Flows":
        """The bot in the language that the flows are written in, which is also the one that staff read."""
        return self.speaking(None)

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [each.conventions.vocabulary for each in self.by_language.values() or [self]]

    @property
    def words(self) -> Words:
        return self.locale.words

    @property
    def examples(self) -> Words:
        return self.locale.examples

    @property
    def conventions(self) -> Conventions:
        return self.locale.conventions

    @property
    def lexicon(self) -> Lexicon:
        return self.locale.lexicon

    @property
    def passages(self) -> Sequence[Passage]:
        return self.locale.passages
