"""Reads a flows folder, and reports all of its mistakes at once."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from supportbot import language
from supportbot.config import checks
from supportbot.config.articles import read_articles, with_examples
from supportbot.config.base import HUMAN, RESERVED, TRIAGE
from supportbot.config.delegation import check_delegation
from supportbot.config.examples import with_examples_from_files
from supportbot.config.fields import Field, with_bound_kinds
from supportbot.config.flows import Flows
from supportbot.config.linking import LinkError, link
from supportbot.config.locale import Locale
from supportbot.config.settings import Settings, Triage
from supportbot.config.source import YamlFile
from supportbot.config.specialist import CODE, EMAIL, Specialist
from supportbot.config.steps import Place, Steps
from supportbot.config.translations import with_languages
from supportbot.config.validation import validate
from supportbot.config.warnings import review
from supportbot.errors import ConfigError
from supportbot.system import paths

BOT = "bot"
_IDENTITY_FIELDS = {
    EMAIL: Field(type="email", label="email address"),
    CODE: Field(pattern=r"\d{6}", secret=True, example="123456"),
}


def load_flows(
    given: Flows | paths.PathLike | None,
    *,
    may_be_blank: bool = False,
    also_in: str | None = None,
    uses_catalogues: bool = True,
) -> Flows:
    """Loads a folder, by default ./flows or else the demo's. Flows that are loaded already are returned unchanged."""
    if isinstance(given, Flows):
        return given
    folder = paths.flows(given)
    if not folder.is_dir():
        raise ConfigError(f"{folder}: there is no such folder; give --flows a folder of YAML files")
    sources, unreadable = _read_files(folder)
    flows = _assemble(folder, sources, complete=not unreadable)
    found = [f"{s.path}:{line}: {problem}" for s in sources.values() for line, problem in sorted(set(s.problems))]
    centre = read_articles(folder, sources.keys() - {BOT, TRIAGE})
    if unreadable or found or centre.problems:
        raise ConfigError(*unreadable, *found, *centre.problems)
    if not (flows.specialists or may_be_blank):
        raise ConfigError(f"{folder}: there is no specialist here; add one with `supportbot new NAME`")
    taught, sections = flows.settings.article_examples, {(it.article, it.heading) for it in centre.passages}
    for article, heading in sorted({(name, heading) for name, own in taught.items() for heading in own} - sections):
        where = flows.locate(BOT, ("article_examples", article, heading))
        flows.warnings.append(f"{where}: no article '{article}' has the heading '{heading}'; rename or remove this")
    for label in sorted(flows.settings.reviewed.keys() - flows.reviewed.keys()):
        where = flows.locate(BOT, ("reviewed", label))
        flows.warnings.append(f"{where}: '{label}' is no specialist.intent, nor off_topic; rename or remove this")
    return with_languages(
        replace(flows, added_language=also_in),
        replace(centre, passages=with_examples(centre.passages, taught)),
        uses_catalogues,
    )


def _read_files(folder: Path) -> tuple[dict[str, YamlFile], list[str]]:
    sources: dict[str, YamlFile] = {}
    unreadable: list[str] = []
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in (".yaml", ".yml") or path.name.startswith(("_", ".")):
            continue
        name = path.stem.lower()
        if name == "nlu" and re.search(rb"(?m)^nlu:", path.read_bytes()):
            continue  # Rasa's training data is no specialist.
        if name in sources:
            unreadable.append(f"{path}:1: {sources[name].path.name} has the same name; remove or rename one")
        elif name in RESERVED - {TRIAGE} or not re.fullmatch(r"\w[\w-]*", name):
            unreadable.append(f"{path}:1: '{name}' can't name a specialist; rename the file, as in shipping.yaml")
        else:
            try:
                sources[name] = YamlFile(path, _is_request_body)
            except ConfigError as error:
                unreadable += error.problems
    return sources, unreadable


def _assemble(folder: Path, sources: dict[str, YamlFile], *, complete: bool) -> Flows:
    """Builds the flows from the files that are valid, and reports each mistake to the file that has it."""
    files = {name: source for name, source in sources.items() if name not in (BOT, TRIAGE)}
    declared = {*_IDENTITY_FIELDS, *(name for source in sources.values() for name in _keys(source.data, "fields"))}
    destinations = [f"{name}.{intent}" for name, source in files.items() for intent in _keys(source.data, "intents")]
    services = [f"{name}.{service}" for name, source in files.items() for service in _keys(source.data, "services")]
    names: dict[str, Collection[str]] = {
        "word list": [*language.words(), *language.retired("words")],
        "small talk": language.examples(),
        "phrase": [*language.phrases(), *language.retired("phrases")],
    }
    if complete:  # An unreadable file may declare any name, so references can't be checked.
        names |= {
            "field": declared,
            "fact": {*declared, "customer_id"},
            "destination": {*files, *destinations, TRIAGE, HUMAN},
            "service": services,
        }

    settings = (BOT in sources and validate(Settings, sources[BOT], names)) or Settings()
    triage = (TRIAGE in sources and validate(Triage, sources[TRIAGE], names)) or Triage()
    specialists: dict[str, Specialist] = {}
    for name, source in files.items():
        actions = _keys(source.data, "actions")
        results = [*actions, *(service.partition(".")[2] for service in services), *_local_names(source.data)]
        own: dict[str, Collection[str]] = {"agent": [name], "action": actions, "identifying": settings.identifying}
        own |= {"routine": _keys(source.data, "routines")} | ({"value": {*names["fact"], *results}} if complete else {})
        if (specialist := validate(Specialist, source, names | own)) and _is_linkable(specialist, source):
            specialists[name] = with_examples_from_files(name, specialist, source)

    fields = _merge_fields({BOT: settings, **specialists}, sources)
    flows = Flows(folder, settings, triage, specialists, fields, sources, Locale(settings.languages[0], settings))
    fields |= with_bound_kinds(fields, flows.conventions)
    findings = {BOT: list(checks.check_settings(flows))}
    for name, specialist in specialists.items():
        findings[name] = list(checks.check_specialist(specialist, flows, declared))
        findings[name] += check_delegation(specialist, flows)
        findings[name] += review(specialist, flows)
    for name, found in findings.items():
        for place, text, is_error in dict.fromkeys(found):  # A routine is looked at wherever it is called.
            if is_error:
                sources[name].report(place, text)
            else:
                flows.warnings.append(f"{flows.locate(name, place)}: {text}")
    return flows


def _is_linkable(specialist: Specialist, source: YamlFile) -> bool:
    """Whether all of the specialist's steps can be linked. If not, the reason is reported to `source`."""
    written: list[tuple[Steps, Place]] = [(steps, ("routines", name)) for name, steps in specialist.routines.items()]
    written += [(procedure.steps, (*place, "steps")) for place, procedure in specialist.procedures.items()]
    try:
        for steps, place in written:
            link(steps, place, specialist.routines)
    except LinkError as problem:
        source.report(problem.place, str(problem))
        return False
    return True


def _merge_fields(files: dict[str, Settings | Specialist], sources: dict[str, YamlFile]) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for file, model in files.items():
        for name, field in model.fields.items():
            if fields.setdefault(name, field) != field:
                first = next(sources[other].path.name for other in files if name in files[other].fields)
                advice = "declare it once; any specialist may collect it"
                sources[file].report(("fields", name), f"{first} declares '{name}' differently; {advice}")

    # The engine does the verifying, so a bot may reword its two fields but not change what they hold.
    settings = files[BOT]
    verifies = isinstance(settings, Settings) and settings.identity is not None
    used = {name for model in files.values() if isinstance(model, Specialist) for name in model.visible}
    for name, built_in in _IDENTITY_FIELDS.items():
        if verifies and name in fields:
            wording = fields[name].model_dump(include={"ask", "label", "why"}, exclude_none=True)
            fields[name] = built_in.model_copy(update=wording)
        elif verifies or name in used:
            fields.setdefault(name, built_in)
    return fields


def _is_request_body(place: Place) -> bool:
    call = place[1:] if place[:1] in (("on_escalation",), ("on_unread",)) else place[2:]
    return call[:2] in (("http", "json"), ("mcp", "arguments"))


def _local_names(data: Any) -> Iterator[str]:
    """The names that a file gives to its services' inputs and its consults' results."""
    if isinstance(data, dict):
        inputs = data.get("inputs")
        named = [*(inputs if isinstance(inputs, dict | list) else ()), data.get("as")]
        yield from (name for name in named if isinstance(name, str))
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _local_names(inner)


def _keys(data: Any, section: str) -> list[str]:
    """The names declared in a section of a file that may not be valid."""
    found = data.get(section) if isinstance(data, dict) else None
    return list(found) if isinstance(found, dict) else []
