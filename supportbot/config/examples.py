"""Labelled examples from a CSV file or from Rasa's `nlu.yml`."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from supportbot.config.source import YamlFile
from supportbot.config.specialist import ExamplesFrom, Specialist
from supportbot.errors import SupportbotError
from supportbot.formats.tables import Row, read_lines, read_rows

OUT_OF_SCOPE = "oos"
_RASAS_OUT_OF_SCOPE = ("out_of_scope", "nlu_fallback")
_ADVICE = "To name other columns, use --text-column and --intent-column, or text and intent under examples_from."
_ENTITY = re.compile(r"\[([^][]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\s*\{[^][]*\])")


def normalised_label(label: str) -> str:
    """A label as typed in a spreadsheet, in the form that an intent's name has."""
    return "_".join(re.sub("[-/]", " ", label.casefold()).split())


def read_examples(
    path: Path, text: str = "text", intent: str = "intent", *, needs_labels: bool = False
) -> Iterator[Row]:
    """Rows with `text`, `intent` and `agent`, whatever the file calls the first two."""
    if path.suffix.lower() in (".yml", ".yaml"):
        return _from_rasa(path)
    required = [text, intent] if needs_labels or intent != "intent" else [text]
    rows = read_rows(path, required, [name for name in (intent, "agent") if name not in required], _ADVICE)
    return (Row(row.line, {"text": row[text], "intent": row[intent], "agent": row["agent"]}) for row in rows)


def _from_rasa(path: Path) -> Iterator[Row]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        document = YAML().load("".join(read_lines(path)))
    except (YAMLError, RecursionError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        raise SupportbotError(f"{path}:{line}: not valid YAML ({getattr(error, 'problem', 'too deep')}).") from None
    if not (isinstance(document, dict) and isinstance(document.get("nlu"), list)):
        raise SupportbotError(f"{path}: there is no list under 'nlu', as Rasa's training data has.")
    for entry in (each for each in document["nlu"] if isinstance(each, dict) and "intent" in each):
        line, label, given = entry.lc.line + 1, str(entry["intent"]), entry.get("examples")  # type: ignore[attr-defined]
        if not isinstance(given, str | list):
            raise SupportbotError(f"{path}:{line}: the intent {label} has no examples.")
        listed = [it.get("text", "") if isinstance(it, dict) else it for it in given] if isinstance(given, list) else []
        for example in listed or re.findall(r"^\s*- ?(.+)", str(given), re.MULTILINE):
            text = " ".join(_ENTITY.sub(r"\1", str(example)).split())
            yield Row(
                line, {"text": text, "intent": OUT_OF_SCOPE if label in _RASAS_OUT_OF_SCOPE else label, "agent": ""}
            )


def with_examples_from_files(agent: str, specialist: Specialist, source: YamlFile) -> Specialist:
    @cache
    def texts_by_label(file: str, text: str, intent: str) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for row in read_examples(source.path.parent / file, text, intent):
            if row["text"]:
                texts.setdefault(normalised_label(row["intent"]), []).append(row["text"])
        return texts

    intents = dict(specialist.intents)
    for name, intent in specialist.intents.items():
        if not intent.examples_from:
            continue
        given = (
            ExamplesFrom(file=intent.examples_from) if isinstance(intent.examples_from, str) else intent.examples_from
        )
        place = ("intents", name, "examples_from")
        try:
            texts = texts_by_label(given.file, given.text, given.intent)
        except SupportbotError as error:
            source.report(place, str(error))
            continue
        labels = (given.labels or (name, f"{agent}.{name}")) if any(texts) else ("",)
        found = [text for label in labels for text in texts.get(normalised_label(label), [])]
        if not found:
            source.report(place, f"{given.file} has no row for '{labels[0]}'; put that name in its intent column")
        intents[name] = intent.model_copy(update={"examples": (*intent.examples, *found)})
    return specialist.model_copy(update={"intents": intents})
