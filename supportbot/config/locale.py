"""A bot in one language: the words that it reads by, and how it words and shows things."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from supportbot import language
from supportbot.config.articles import Passage, Section
from supportbot.config.printing import Printer
from supportbot.config.settings import Settings
from supportbot.config.templates import render
from supportbot.fields import Conventions
from supportbot.fields.vocabulary import Vocabulary
from supportbot.formats.text import unaccented
from supportbot.language import ENGLISH, Words
from supportbot.language.lexicon import Lexicon, Phrasebook
from supportbot.language.restoring import AccentRestorer, simplified
from supportbot.language.spacing import spaced

KEEP_BUILT_IN = "..."
VETOES = ("negations", "conditions", "hedges")
_FOREIGN_LISTS = ("foreign", "yes_abroad", "courtesies_abroad")
_SHOWN_LISTS = re.compile("sample_|date_requirements|address_terms|desk_examples")
_FIELD_NAME_LISTS = re.compile("field_|identifier_|date_birth_words")  # Fields have English names in any language.


@dataclass(frozen=True, eq=False)
class Locale:
    code: str
    settings: Settings
    data: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The bot's own TOML files for the language, by name."""
    translations: Mapping[str, str] = field(default_factory=dict)
    passages: Sequence[Passage] = ()
    first: "Locale | None" = None
    """The locale of the language that the flows are written in, or None if this is that locale."""

    def text(self, source: str) -> str:
        return self.translations.get(source, source)

    def render(self, template: str, values: Mapping[str, Any]) -> str:
        return render(self.text(template), values, self.printer.sandbox)

    def phrase(self, key: str, /, **values: Any) -> str:
        return render(self.phrases[key], {"company": self.settings.company, **values})

    def heading(self, section: Section) -> str:
        return self._headings.get(section, section.heading)

    @cached_property
    def own_phrases(self) -> dict[str, str]:
        """The phrases that need no translation from the catalogue. Any that `bot.yaml` rewords do need one."""
        shipped = language.built_in(self.code, "phrases")
        kept = {key: text for key, text in shipped.items() if key not in self.settings.phrases}
        return kept | dict(self.data.get("phrases", {})) | ({} if self.first else self.settings.phrases)

    @cached_property
    def phrases(self) -> dict[str, str]:
        fallback = self.first.phrases if self.first else language.phrases()
        return {key: self.text(text) for key, text in fallback.items()} | self.own_phrases

    @cached_property
    def words(self) -> Words:
        lists = self._layered(language.WORD_FILES, self.settings.words)
        if self.code == ENGLISH and not self.settings.words:
            return lists
        lists = {
            **lists,
            **{name: [*lists[name], *it] for name, it in language.words().items() if _FIELD_NAME_LISTS.match(name)},
        }
        return {
            name: it if _SHOWN_LISTS.match(name) else [spaced(each).text for each in it] for name, it in lists.items()
        }

    @cached_property
    def examples(self) -> Words:
        lists = self._layered(language.EXAMPLE_FILES, self.settings.examples)
        buttons = {kind: [*lists[kind], self.phrase(f"option_{kind}")] for kind in ("yes", "no", "person")}
        return lists if self.code == ENGLISH else {**lists, **buttons}

    @property
    def intent_examples(self) -> Words:
        return self.data.get("examples", {})

    @cached_property
    def has_vetoes(self) -> bool:
        """Whether the language lists the words that undo a yes. If not, only a set phrase confirms an action."""
        own = {*language.built_in(self.code, "words"), *self.data.get("words", ())}
        return own.issuperset(VETOES) or (not self.first and set(self.settings.words).issuperset(VETOES))

    @cached_property
    def conventions(self) -> Conventions:
        settings, vocabulary = self.settings, Vocabulary(self.words, self.restore)
        yes_no = {"yes": "option_yes", "no": "option_no"} if self.code != ENGLISH else {}
        terms = {word: self.phrase(key).lower() for word, key in yes_no.items()} | dict(self.translations)
        order = None if self.first else settings.date_order
        return Conventions(vocabulary, settings.region.upper(), order, self.code, terms)

    @cached_property
    def printer(self) -> Printer:
        return Printer(self.conventions, self.settings.backend_texts)

    @cached_property
    def restore(self) -> Callable[[str], str]:
        """A function that gives a message its standard spelling without changing its length."""
        return str if self.code == ENGLISH else simplified if self.code == "zh" else AccentRestorer(self.own_texts())

    def own_texts(self) -> Iterator[str]:
        """Every text that the bot has in this language, from which the accents of its words are learnt."""
        for name in (*language.WORD_FILES, *language.EXAMPLE_FILES, "examples"):
            for lists in (language.built_in(self.code, name), self.data.get(name, {})):
                yield from (text for key, texts in lists.items() if key not in _FOREIGN_LISTS for text in texts)
        yield from (
            re.sub(r"\{[{%].*?[%}]\}", ".", it) for it in (*self.own_phrases.values(), *self.translations.values())
        )
        theirs = {text for it in self.first.passages for text in (it.heading, *it.examples)} if self.first else ()
        for passage in (each for each in self.passages if each.translated or not self.first):
            yield from (passage.shown_heading, passage.text, *(it for it in passage.examples if it not in theirs))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.words)

    @cached_property
    def unaccented_vetoes(self) -> Lexicon:
        """Typed without accents, "đúng" (right) looks like "đừng" (don't), so such a word has to veto a yes."""
        return Lexicon({"vetoes": [unaccented(each) for name in VETOES for each in self.words[name]]})

    @cached_property
    def phrasebook(self) -> Phrasebook:
        return self._phrasebook(winning=())

    @cached_property
    def answer_phrasebook(self) -> Phrasebook:
        """Reads the answer to a yes-or-no question, where "that's it" agrees and does not end the conversation."""
        return self._phrasebook(winning=("yes", "no"))

    @cached_property
    def outcome_phrasebook(self) -> Phrasebook:
        return Phrasebook({kind: self.examples[kind] for kind in language.outcomes()})

    def _phrasebook(self, winning: tuple[str, ...]) -> Phrasebook:
        kinds = [kind for kind in (*language.forms(), *language.talk()) if kind not in ("off_topic", *winning)]
        return Phrasebook({kind: self.examples[kind] for kind in (*kinds, *winning)}, self.words["courtesies"])

    @cached_property
    def _headings(self) -> dict[Section, str]:
        return {passage.section: passage.shown_heading for passage in self.passages}

    def _layered(self, files: Sequence[str], from_settings: Words) -> Words:
        """Later layers win: English, the built-in language, the bot's `locales/`, and (first language) `bot.yaml`."""
        lists = language.built_in(ENGLISH, *files)
        own = {name: entries for file in files for name, entries in self.data.get(file, {}).items()}
        for layer in (language.built_in(self.code, *files), own, {} if self.first else from_settings):
            lists = lists | {name: _expanded(it, lists[name]) for name, it in layer.items() if name in lists}
        for name, entries in {} if self.first else self.settings.words.items():
            if (successor := language.retired("words").get(name, "")) in lists:  # It replaced a retired list.
                lists[successor] = [*lists[successor], *(each for each in entries if each != KEEP_BUILT_IN)]
        return lists


def _expanded(entries: Sequence[str], underneath: Sequence[str]) -> list[str]:
    return [each for entry in entries for each in (underneath if entry == KEEP_BUILT_IN else [entry])]
