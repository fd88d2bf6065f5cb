"""Reads `locales/`, which has a folder for each language, and makes the bot's flows in each."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from supportbot import language
from supportbot.config import catalogue
from supportbot.config.articles import FOLDER, HelpCentre, Passage, Section, read_articles
from supportbot.config.base import unknown
from supportbot.config.fields import Field, with_bound_kinds
from supportbot.config.flows import Flows
from supportbot.config.locale import Locale
from supportbot.config.source import read_text
from supportbot.config.syntax import names_in
from supportbot.errors import ConfigError, MissingExtra
from supportbot.fields import check_forms
from supportbot.formats.text import counted, one_line

LOCALES = "locales"
_LIBRARIES = ("py3langid", "opencc")


def with_languages(flows: Flows, centre: HelpCentre, uses_catalogues: bool) -> Flows:
    """Adds the help articles and the data in `locales/` to the flows, and returns them in their first language."""
    codes = dict.fromkeys(filter(None, [*flows.settings.languages, flows.added_language]))
    notices, by_language = centre.notices, dict[str, Flows]()
    if [*codes] != [language.ENGLISH] and not all(map(find_spec, _LIBRARIES)):
        raise MissingExtra("Serving other languages", "languages")
    first: Flows | None = None
    problems: list[str] = []
    for code in codes:
        folder = _LanguageFolder(flows.folder / LOCALES / code, first or flows, problems, notices)
        locale = Locale(code, flows.settings, folder.data(), passages=centre.passages)
        if first:
            locale = replace(locale, first=first.locale)
            translations = folder.translations(locale) if uses_catalogues else {}
            locale = replace(locale, translations=translations, passages=folder.passages(centre))
        if not locale.has_vetoes:
            notices.append(f"{folder.path / 'words.toml'}:1: with no vetoes here, only a fixed form counts as a yes")
        if not problems:
            own = {name: _translated(name, field, locale) for name, field in flows.fields.items()}
            fields = with_bound_kinds(own, locale.conventions)
            by_language[code] = replace(flows, locale=locale, fields=fields, by_language=by_language, notices=notices)
        first = first or by_language.get(code, flows)
    if problems:
        raise ConfigError(*problems)
    return by_language[next(iter(codes))]


def _translated(name: str, field: Field, locale: Locale) -> Field:
    """The field in the locale's language. A choice keeps its value, and its translation is one more word for it."""
    if not locale.translations:
        return field

    def also(words: tuple[str, ...]) -> tuple[str, ...]:
        translation = locale.translations.get(", ".join(words), "").replace("，", ",").replace("、", ",")
        return (*words, *filter(None, map(str.strip, translation.split(","))))

    label = locale.translations.get(field.label or name.replace("_", " "), field.label)
    texts = {key: locale.text(text) for key in ("ask", "why") if (text := getattr(field, key))}
    choices = {choice: (locale.text(choice), *also(others)) for choice, others in field.choices.items()}
    return field.model_copy(update={**texts, "label": label, "cues": also(field.cues), "choices": choices})


class _LanguageFolder:
    """Reads one language's folder in `locales/`, adding what is wrong to `problems` and `notices`."""

    def __init__(self, path: Path, flows: Flows, problems: list[str], notices: list[str]) -> None:
        self.path, self._flows, self._problems, self._notices = path, flows, problems, notices

    def data(self) -> dict[str, Mapping[str, Any]]:
        flows, files = self._flows, dict[str, Mapping[str, Any]]()
        names = {it: language.built_in(language.ENGLISH, it) for it in (*language.WORD_FILES, *language.EXAMPLE_FILES)}
        names |= {"phrases": dict(language.phrases())}
        names |= {"examples": dict.fromkeys([*flows.specialists, *map(str, flows.every_intent())])}
        for path in sorted(self.path.glob("*.toml")):
            try:
                data = _flattened(tomllib.loads(read_text(path, "shorten it")))
            except tomllib.TOMLDecodeError as error:
                self._problems.append(f"{path}:1: this is not valid TOML: {error}")
                continue
            if path.stem not in names:
                self._problems.append(f"{path}:1: {unknown('file', path.name, (f'{it}.toml' for it in names))}")
                continue
            known, is_of_intents = names[path.stem], path.stem == "examples"
            for key in sorted(data.keys() - known.keys()):  # An intent that is taken out must not stop the bot.
                (self._notices if is_of_intents else self._problems).append(f"{path}:1: {unknown('key', key, known)}")
            files[path.stem] = {key: value for key, value in data.items() if key in known}
            for key, value in files[path.stem].items():
                self._problems += [f"{path}:1: in {key}: {mistake}" for mistake in _mistakes(key, value, known[key])]
        return files

    def translations(self, locale: Locale) -> dict[str, str]:
        """The usable translations, by source text. One that is marked fuzzy awaits review, and is left out."""
        path, wanted = self.path / catalogue.FILE, catalogue.texts_of(self._flows, locale)
        entries = [each for each in catalogue.read_catalogue(path) if each.id] if path.exists() else []
        usable: dict[str, str] = {}
        left: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            source, translation = str(entry.id), str(entry.string or "")
            if source not in wanted:
                left["no longer in the flows"].append(source)
            elif translation.strip() and entry.fuzzy:
                left["marked fuzzy, for review"].append(source)
            elif translation.strip() and (mistake := wanted[source].mistake_in(translation)):
                self._problems.append(f"{path}:{entry.lineno}: the translation of '{one_line(source, 40)}': {mistake}")
            elif translation.strip():
                usable[source] = translation
        left["missing"] = [it for it in wanted if it not in usable and it not in left["marked fuzzy, for review"]]
        for state, sources in ((state, sources) for state, sources in left.items() if sources):
            advice = "remove the mark from each that is right" if "fuzzy" in state else "run `supportbot translate`"
            example = f"such as '{one_line(sources[0], 40)}'"
            self._notices.append(f"{path}:1: {counted(len(sources), 'text')} {state}, {example}; {advice}")
        return usable

    def passages(self, original: HelpCentre) -> list[Passage]:
        """A translated article has the same path as its original, and their sections are paired in order."""
        own = read_articles(self.path, self._flows.specialists)
        self._problems += own.problems
        self._notices += own.notices
        translated: dict[Section, list[Passage]] = defaultdict(list)
        for path, passages in own.by_file.items():
            source = self._flows.folder / path.relative_to(self.path)
            sections = [*dict.fromkeys(it.section for it in passages)]
            originals = [*dict.fromkeys(it.section for it in original.by_file.get(source, []))]
            if originals and len(sections) != len(originals):
                self._notices.append(f"{path}:1: it is left out, as {source} has another number of headings")
                continue
            stands_for = dict(zip(sections, originals or sections, strict=True))
            for it in passages:
                section = stands_for[it.section]
                names = {"article": section.article, "heading": section.heading, "translated": (it.article, it.heading)}
                translated[section].append(replace(it, **names))  # type: ignore[arg-type]
        if missing := {it.article for it in original.passages if it.section not in translated}:
            count = counted(len(missing), "article")
            self._notices.append(f"{self.path / FOLDER}:1: {count} not translated, such as '{min(missing)}'")
        for it in (each for each in original.passages if each.section in translated):  # Their examples count too.
            *others, last = translated[it.section]
            translated[it.section] = [*others, replace(last, examples=(*last.examples, it.heading, *it.examples))]
        kept = [each for each in original.passages if each.section not in translated]
        return [*kept, *(each for passages in translated.values() for each in passages)]


def _flattened(data: Mapping[str, Any]) -> dict[str, Any]:
    """Restores dotted keys, since TOML reads an unquoted `billing.refund` as a key within a table."""
    tables = {
        f"{name}.{key}": it for name, table in data.items() if isinstance(table, dict) for key, it in table.items()
    }
    return {name: value for name, value in data.items() if not isinstance(value, dict)} | tables


def _mistakes(key: str, value: object, built_in: object) -> Iterator[str]:
    if not isinstance(built_in, str):
        if not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
            yield 'give a list of texts, such as ["one", "another"]'
        elif mistake := check_forms(key, value):
            yield mistake
    elif not isinstance(value, str):
        yield "give a text"
    else:
        try:
            given = names_in(built_in) | {"company"}
            yield from (unknown("value", name, given) for name in sorted(names_in(value) - given))
        except jinja2.TemplateSyntaxError as error:
            yield f"it is not valid Jinja: {error.message}"
