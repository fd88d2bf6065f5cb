"""Examples that an intent takes from a CSV file."""

from functools import cache

from supportbot.config.source import Source
from supportbot.config.specialist import Specialist
from supportbot.errors import SupportbotError
from supportbot.tables import read_rows


def same_label(label: str) -> str:
    """A label as typed in a spreadsheet, in the form that an intent's name has."""
    return "_".join(label.casefold().replace("-", " ").split())


def with_examples_from_files(agent: str, specialist: Specialist, source: Source) -> Specialist:
    @cache
    def texts_by_label(file: str) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for row in read_rows(source.path.parent / file, ["text"], ["intent"]):
            if row["text"]:
                texts.setdefault(same_label(row.get("intent") or ""), []).append(row["text"])
        return texts

    intents = dict(specialist.intents)
    for name, intent in specialist.intents.items():
        if not intent.examples_from:
            continue
        place = ("intents", name, "examples_from")
        try:
            texts = texts_by_label(intent.examples_from)
        except SupportbotError as error:
            source.report(place, str(error))
            continue
        labels = [same_label(name), same_label(f"{agent}.{name}")] if any(texts) else [""]
        found = [text for label in labels for text in texts.get(label, [])]
        if not found:
            source.report(place, f"{intent.examples_from} has no row for '{name}'; put that name in its intent column")
        intents[name] = intent.model_copy(update={"examples": (*intent.examples, *found)})
    return specialist.model_copy(update={"intents": intents})
