"""Measures the intent classifier on public datasets, beside semantic-router, and prints a Markdown table.

    python benchmarks/intents.py DATASETS

DATASETS/intents/ holds banking77, clinc150, hint3_sofmattress and hint3_curekart, as `text,intent` files.
Every system gets the same examples: the in-scope training rows, and each intent's name.

semantic-router is measured if it is installed. Give it a virtualenv of its own, and install it before supportbot:
one of its dependencies asks for an older tokenizers, in code that is not used here.
"""

import argparse
import importlib.metadata
import importlib.util
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from supportbot.config.flows import Target
from supportbot.config.settings import Thresholds
from supportbot.formats.tables import read_rows
from supportbot.system import paths
from supportbot.understanding.routing.encoder import Encoder, load_encoder
from supportbot.understanding.routing.encoder_files import DEFAULT_ENCODER
from supportbot.understanding.routing.router import Router

OUT_OF_SCOPE = "oos"
TRAINING_FILES = {
    "BANKING77": "banking77/train.csv",
    "BANKING77, ten examples": "banking77/train_10.csv",
    "CLINC150": "clinc150/train.csv",
    "CLINC150, ten examples": "clinc150/train_10.csv",
    "HINT3 SOFMattress": "hint3_sofmattress/train.csv",
    "HINT3 Curekart": "hint3_curekart/train.csv",
}
VALIDATION_ACCURACY = 0.925  # the aim is 92% on other rows, so this adds one standard error

Examples = dict[str, list[str]]
Predict = Callable[[str], tuple[str, float]]  # a text's best intent, and a score that is low if it is out of scope


class Outcome(NamedTuple):
    expected: str
    predicted: str
    score: float


def fit_supportbot(encoder: Encoder | None, examples: Examples) -> Predict:
    router = Router({Target(intent, intent): texts for intent, texts in examples.items()}, {}, encoder, Thresholds())

    def predict(text: str) -> tuple[str, float]:
        route = router.route(text)
        return route.best.agent, route.familiarity

    return predict


def fit_semantic_router(encoder: Encoder, examples: Examples) -> Predict:
    from semantic_router import IndexedRouter, Route
    from semantic_router.encoders import DenseEncoder

    class SameEncoder(DenseEncoder):
        def __call__(self, docs: list[str]) -> list[list[float]]:
            return [encoder.embed(text).tolist() for text in docs]

    routes = [Route(name=intent, utterances=texts) for intent, texts in examples.items()]
    router = IndexedRouter(SameEncoder(name=encoder.name), routes)

    def predict(text: str) -> tuple[str, float]:
        choice = router(text)
        return choice.name, choice.confidence

    return predict


def read_examples(file: Path) -> Examples:
    examples: Examples = {}
    for row in read_rows(file, ["text", "intent"]):
        if (intent := row["intent"]) != OUT_OF_SCOPE:
            examples.setdefault(intent, [intent.replace("_", " ").lower()]).append(row["text"])
    return examples


def run(predict: Predict, file: Path) -> list[Outcome]:
    return [Outcome(row["intent"], *predict(row["text"])) for row in read_rows(file, ["text", "intent"])]


def in_scope_accuracy(outcomes: list[Outcome], threshold: float = -1) -> float:
    in_scope = [outcome for outcome in outcomes if outcome.expected != OUT_OF_SCOPE]
    return sum(expected == predicted and score >= threshold for expected, predicted, score in in_scope) / len(in_scope)


def out_of_scope_recall(validation: list[Outcome], test: list[Outcome]) -> str:
    """Recall on the test rows, at the highest threshold that keeps the validation rows accurate enough."""
    thresholds = [step / 200 for step in range(200)]
    allowed = [threshold for threshold in thresholds if in_scope_accuracy(validation, threshold) >= VALIDATION_ACCURACY]
    if not allowed:
        return "never that accurate"
    refused = [outcome.score < max(allowed) for outcome in test if outcome.expected == OUT_OF_SCOPE]
    return f"{sum(refused) / len(refused):.1%} at {in_scope_accuracy(test, max(allowed)):.1%}"


def measure(system: str, fit: Callable[[Examples], Predict], folder: Path) -> dict[str, str]:
    figures = {}
    for dataset, training_file in TRAINING_FILES.items():
        print(f"{system}: {dataset}", file=sys.stderr)
        file = folder / training_file
        started = time.perf_counter()
        predict = fit(read_examples(file))
        fitted = time.perf_counter()
        test = run(predict, file.with_name("test.csv"))
        finished = time.perf_counter()
        figures[dataset] = f"{in_scope_accuracy(test):.2%}"
        if dataset == "CLINC150":
            validation = run(predict, file.with_name("val.csv"))
            figures["CLINC150, out-of-scope recall at about 92% accuracy"] = out_of_scope_recall(validation, test)
            figures["CLINC150, time to fit"] = f"{fitted - started:.0f} s"
        if dataset.startswith("CLINC150"):
            figures[f"{dataset}, time for a message"] = f"{1000 * (finished - fitted) / len(test):.1f} ms"
    return figures


def peak_megabytes() -> float:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("datasets", type=Path)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="a hub name or a folder")
    arguments = parser.parse_args()
    folder = arguments.datasets / "intents"
    encoder = load_encoder(arguments.encoder) or sys.exit("The benchmark needs an encoder.")

    systems = {"supportbot": partial(fit_supportbot, encoder), "supportbot, no encoder": partial(fit_supportbot, None)}
    # A cached fit would hide its time and memory.
    with tempfile.TemporaryDirectory() as empty, mock.patch.object(paths, "cache", return_value=Path(empty)):
        columns = {system: measure(system, fit, folder) for system, fit in systems.items()}
    peak = peak_megabytes()
    if importlib.util.find_spec("semantic_router"):
        system = f"semantic-router {importlib.metadata.version('semantic-router')}"
        columns[system] = measure(system, partial(fit_semantic_router, encoder), folder)

    print(f"| In-scope accuracy, unless stated | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name in columns["supportbot"]:
        print(f"| {name} | {' | '.join(figures[name] for figures in columns.values())} |")
    print(f"\nPeak memory over all of supportbot's fits: {peak:,.0f} MB.")


if __name__ == "__main__":
    main()
