"""Measures the fact extractors on facts.csv: python benchmarks/facts.py DATASETS_FOLDER"""

import argparse
import csv
import statistics
import time
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from supportbot import language
from supportbot.config.fields import Field
from supportbot.fields import Conventions
from supportbot.fields.vocabulary import Vocabulary
from supportbot.understanding.facts import Extractor

FIELDS = {
    "name": Field(type="name"),
    "account_number": Field(),
    "amount": Field(type="money"),
    # No row is about these, but a real bot has such fields to compete for the same characters.
    "email": Field(type="email"),
    "phone": Field(type="phone"),
    "date": Field(type="date"),
}
TARGETS = {
    "Asked names": "≥ 95%",
    "Asked account numbers": "≥ 95%",
    "Volunteered names": "≥ 90%",
    "Amounts": "≥ 90%",
    "A value invented where none was given": "≤ 2%",
    "A wrong value where one was given": "",
}


@dataclass(frozen=True)
class Outcome:
    row: dict[str, str]
    value: str | None
    seconds: float

    @property
    def is_right(self) -> bool:
        expected = self.row["value"]
        if not (self.value and expected):
            return not (self.value or expected)
        if self.row["field"] == "amount":
            return Decimal(self.value) == Decimal(expected)
        return self.value.casefold() == expected.casefold()

    def measures(self) -> dict[str, bool]:
        if not self.row["value"]:
            return {"A value invented where none was given": not self.is_right}
        names = "Asked names" if self.row["asked"] == "1" else "Volunteered names"
        measure = {"name": names, "account_number": "Asked account numbers", "amount": "Amounts"}[self.row["field"]]
        return {measure: self.is_right, "A wrong value where one was given": bool(self.value) and not self.is_right}


def attempt(extractor: Extractor, row: dict[str, str]) -> Outcome:
    started = time.perf_counter()
    extraction = extractor.extract(
        row["text"], today=date(2026, 1, 1), asked=row["field"] if row["asked"] == "1" else None
    )
    seconds = time.perf_counter() - started
    value = next((found.value for found in extraction.found if found.field == row["field"]), None)
    plain = value["amount"] if isinstance(value, dict) else value
    return Outcome(row, None if plain is None else str(plain), seconds)


def share(outcomes: list[Outcome], measure: str) -> str:
    results = [outcome.measures()[measure] for outcome in outcomes if measure in outcome.measures()]
    return f"{statistics.mean(results):.1%} ({sum(results)}/{len(results)})" if results else "no rows"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, help="the folder that holds facts.csv")
    parser.add_argument("--misses", action="store_true", help="list the misses among the even rows")
    arguments = parser.parse_args()

    extractor = Extractor(FIELDS, Conventions(Vocabulary(language.words())))
    with (arguments.datasets / "facts.csv").open(encoding="utf-8", newline="") as file:
        outcomes = [attempt(extractor, row) for row in csv.DictReader(file)]
    even, odd = outcomes[::2], outcomes[1::2]

    print("| Measure | Target | Even rows (development) | Odd rows (held out) | All |\n|---|---|---|---|---|")
    for measure, target in TARGETS.items():
        print(f"| {measure} | {target} | {share(even, measure)} | {share(odd, measure)} | {share(outcomes, measure)} |")
    print(f"\nMedian time for a message: {statistics.median(each.seconds for each in outcomes) * 1000:.2f} ms")
    for miss in (outcome for outcome in even if arguments.misses and not outcome.is_right):
        print(f"{miss.row['text']!r}: expected {miss.row['value']!r}, found {miss.value!r}")


if __name__ == "__main__":
    main()
