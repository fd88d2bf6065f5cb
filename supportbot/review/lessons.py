"""The lessons that a group can teach the bot. Each returns the new text of every file that it would change."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from supportbot.config.articles import FOLDER, Section
from supportbot.config.editing import as_block, file_of, text_of, with_value
from supportbot.config.flows import Flows, Target
from supportbot.config.loader import BOT
from supportbot.errors import SupportbotError
from supportbot.language.lexicon import plain
from supportbot.review.cases import ReviewCase
from supportbot.review.groups import Vectors, vector_of
from supportbot.review.scrubbing import Scrubber
from supportbot.understanding.routing.encoder import encoder_for
from supportbot.understanding.routing.router import OFF_TOPIC, Topic

MOST_EXAMPLES = 25
LONGEST_EXAMPLE = 300
MOST_SERVED = 500
SERVED_FOR_EACH_RULED_OUT = 4
MIN_SERVED_SIMILARITY = 0.3
DEFAULT_SPECIALIST = "support"
_NEW_SPECIALIST_YAML = "description: General questions.\n"
Edits = dict[Path, str]


class Lesson(NamedTuple):
    edits: Edits
    own: Edits
    """The edits without the served messages that balance them."""


class Lessons:
    def __init__(self, flows: Flows, served: Sequence[ReviewCase] = ()) -> None:
        """`served` are messages whose intent is known, since their customers picked it or went on with it."""
        self._flows, self._scrubber = flows, Scrubber(flows)
        self._served = [case for case in served if flows.intent(Target.parse(case.meant or ""))][:MOST_SERVED]

    def teach(self, cases: Sequence[ReviewCase], topic: Topic) -> Lesson:
        """Adds the messages as examples of a topic, except those whose customer rejected that topic.

        New examples draw similar messages away from other intents, so those intents get the nearest that they served.
        """
        examples = self._examples([case for case in cases if case.rejected != str(topic)])
        edits = own = self._with_examples({}, *_place_of_examples(topic), examples)
        rivals = (target for target in self._flows.every_intent() if target != topic)
        others = {str(target): intent.examples for target in rivals if (intent := self._flows.intent(target))}
        for name, texts in self._nearest_served(examples, others, 1, MIN_SERVED_SIMILARITY).items():
            edits = self._with_examples(edits, *_place_of_examples(Target.parse(name)), texts)
        return Lesson(edits, own)

    def rule_out(self, cases: Sequence[ReviewCase]) -> Lesson:
        """Records the messages as out of scope, and some served ones too: mistakes alone would make the bot timid."""
        examples, reviewed = self._examples(cases), self._flows.settings.reviewed
        edits = own = self._with_examples({}, BOT, ("reviewed", OFF_TOPIC), examples)
        known = {name: reviewed.get(name, ()) for name in map(str, self._flows.every_intent())}
        for name, texts in self._nearest_served(examples, known, SERVED_FOR_EACH_RULED_OUT).items():
            edits = self._with_examples(edits, BOT, ("reviewed", name), texts)
        return Lesson(edits, own)

    def _nearest_served(
        self, examples: Sequence[str], known: Mapping[str, Sequence[str]], for_each: int, least: float = -1
    ) -> dict[str, list[str]]:
        """Messages like the examples that the intents in `known` served well, less those that they have already."""
        if not self._served:
            return {}
        vectors = np.array([vector_of(text, encoder_for(self._flows)) for text in examples])
        nearness = (self._served_vectors @ vectors.T).max(axis=1)
        # The owner's word on a message outweighs its customer's pick.
        settled = (examples, self._flows.settings.reviewed.get(OFF_TOPIC, ()), *known.values())
        seen, wanted = {plain(text) for texts in settled for text in texts}, for_each * len(examples)
        found: dict[str, list[str]] = defaultdict(list)
        for row in np.argsort(-nearness):
            if not wanted or nearness[row] < least:
                break
            case = self._served[row]
            for text in self._scrubbed([case]) if case.meant in known else ():
                if plain(text) not in seen:
                    found[case.meant or ""].append(text)
                    seen.add(plain(text))
                    wanted -= 1
        return found

    @cached_property
    def _served_vectors(self) -> Vectors:
        return np.array([vector_of(case.text, encoder_for(self._flows)) for case in self._served])

    def draft_intent(self, cases: Sequence[ReviewCase], likely: Topic | None) -> str:
        """Returns a new intent as YAML under its specialist's name, for the owner to edit."""
        examples, reply = self._examples(cases), self._reply(cases)
        specialist = (likely and likely.agent) or next(iter(self._flows.specialists), DEFAULT_SPECIALIST)
        step = {"say": re.sub(r"\{(?=[{%#])", "{ ", reply)} if reply else {"transfer": "human"}
        intent = {"description": examples[0][:80], "steps": [step], "examples": examples}
        return as_block({specialist: {self._slug(examples[0], "_"): intent}}, 0)  # type: ignore[dict-item]

    def add_intent(self, draft: str) -> Edits:
        try:
            [(specialist, intents)] = YAML(typ="base").load(draft).items()
            [(name, intent)] = intents.items()
        except (YAMLError, AttributeError, ValueError):
            raise SupportbotError("Keep the draft's shape: a specialist's name, and one intent under it.") from None
        if not re.fullmatch(r"\w[\w-]*", specialist) or self._flows.intent(Target(specialist, name)):
            raise SupportbotError(f"{specialist}.{name} exists already, or is no name. Choose another.")
        path = file_of(self._flows.folder, specialist)
        return {path: with_value(text_of(path) or _NEW_SPECIALIST_YAML, ("intents", name), intent)}

    def draft_article(self, cases: Sequence[ReviewCase]) -> str:
        examples = [example.replace("-->", "") for example in self._examples(cases)]
        listed = "".join(f"- {example}\n" for example in examples)
        return f"# {examples[0][:1].upper()}{examples[0][1:80]}\n\n{self._reply(cases)}\n\n<!-- examples\n{listed}-->\n"

    def add_article(self, draft: str) -> Edits:
        title, _, body = draft.strip().partition("\n")
        if not body.partition("<!--")[0].strip():
            raise SupportbotError("Write the answer under the title first.")
        path = self._flows.folder / FOLDER / f"{self._slug(title, '-')}.md"
        if path.exists():
            raise SupportbotError(f"{path} exists already. Change the title.")
        if self._flows.specialists:
            return {path: draft}
        return {path: draft, file_of(self._flows.folder, DEFAULT_SPECIALIST): _NEW_SPECIALIST_YAML}

    def _with_examples(self, edits: Edits, name: str, place: Sequence[str], examples: list[str]) -> Edits:
        path = file_of(self._flows.folder, name)
        return edits | {path: with_value(edits.get(path) or text_of(path), place, [*examples])}

    def _examples(self, cases: Sequence[ReviewCase]) -> list[str]:
        if not (examples := self._scrubbed(cases)):
            raise SupportbotError("No message is left to learn from.")
        return examples

    def _scrubbed(self, cases: Sequence[ReviewCase]) -> list[str]:
        """Returns distinct examples with no personal values. A large group is sampled evenly."""
        distinct = [*{plain(case.text): case for case in cases}.values()]
        chosen = distinct[:: math.ceil(len(distinct) / MOST_EXAMPLES) or 1]
        scrubbed = (self._scrubber.example(case.text, case.personal)[:LONGEST_EXAMPLE] for case in chosen)
        return [*{plain(text): text for text in scrubbed if plain(text)}.values()]

    def _reply(self, cases: Sequence[ReviewCase]) -> str:
        case = next((each for each in cases if each.staff_reply), None)
        return self._scrubber.reply(case.staff_reply or "", case.personal) if case else ""

    def _slug(self, text: str, joiner: str) -> str:
        meaningful = self._flows.lexicon.without(plain(text), "courtesies", "fillers", "common", "question_openers")
        return joiner.join([word for word in meaningful.split() if word.isalpha()][:3]) or "question"


def _place_of_examples(topic: Topic) -> tuple[str, Sequence[str]]:
    if isinstance(topic, Section):
        return BOT, ("article_examples", topic.article, topic.heading)
    return topic.agent, ("intents", topic.intent or "", "examples")
