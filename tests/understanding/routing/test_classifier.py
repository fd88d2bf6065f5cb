import os
from unittest import mock
from unittest.mock import Mock

import numpy as np
import pytest

from supportbot.errors import SupportbotError
from supportbot.system import cache as disk_cache
from supportbot.system import paths
from supportbot.understanding.routing import ridge
from supportbot.understanding.routing.classifier import Classifier
from supportbot.understanding.routing.encoder import load_encoder

EXAMPLES = {
    "refund": ["I would like a refund", "refund my last payment", "can you refund this order"],
    "crash": ["the app crashes on start", "it crashes when I save", "the editor keeps crashing"],
    "password": ["I forgot the password", "send a password reset link", "the password is not accepted"],
}


@pytest.fixture(scope="module")
def encoder():
    return load_encoder() or pytest.skip("the encoder can't be downloaded")


@pytest.fixture(scope="module", params=["encoder", "words alone"])
def any_encoder(request):
    return request.getfixturevalue("encoder") if request.param == "encoder" else None


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "cache", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def best(classifier, text):
    return classifier.predict(text).ranked[0][0]


def test_labels_are_ranked_by_probabilities_that_add_up(any_encoder):
    labels, probabilities = zip(*Classifier.fit(EXAMPLES, any_encoder).predict("reset my pasword").ranked, strict=True)
    assert labels[0] == "password"
    assert sorted(labels) == sorted(EXAMPLES)
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1, abs=1e-5)


def test_the_encoder_recognises_a_request_in_other_words(encoder):
    assert best(Classifier.fit(EXAMPLES, encoder), "give me the money back") == "refund"


@pytest.mark.parametrize(
    "text", ["", " ?! ", "how tall do giraffes grow", "请问今天天气", "👍", "\ud83d", "z" * 8000], ids=range(7)
)
def test_a_strange_text_is_unfamiliar(any_encoder, text):
    classifier = Classifier.fit(EXAMPLES, any_encoder)
    assert 0 <= classifier.predict(text).familiarity < classifier.min_familiarity
    assert classifier.min_familiarity < classifier.predict("please refund my order").familiarity <= 1


def test_a_large_label_does_not_crowd_out_a_small_one(encoder):
    chat = [
        f"{opening} my {thing}"
        for opening in ("tell me about", "guess the name of", "write a poem on", "do you like", "I need to find")
        for thing in ("cat", "garden", "holiday", "sister", "bicycle", "lunch", "town", "shoes", "team", "piano")
    ]
    classifier = Classifier.fit({"chat": chat, "invoice": ["download an invoice"]}, encoder)
    assert best(classifier, "I need my invoice") == "invoice"
    assert best(classifier, "do you like my hat") == "chat"


def test_text_that_the_encoder_cannot_read_is_told_apart_by_its_wording(any_encoder):
    classifier = Classifier.fit({"yes": ["👍"], "no": ["👎"], "thai": ["ขอคืนเงิน"], **EXAMPLES}, any_encoder)
    assert [best(classifier, text) for text in ("👍", "👎👎", "ขอคืนเงินหน่อย")] == ["yes", "no", "thai"]
    assert classifier.predict("😡").familiarity < classifier.min_familiarity


def test_one_example_is_enough(any_encoder):
    classifier = Classifier.fit({"refund": ["refund me"], "unused": [" "]}, any_encoder)
    assert classifier.predict("refund me now").ranked == (("refund", 1),)
    assert classifier.predict("sunny weather").familiarity < classifier.min_familiarity


def test_no_examples_is_an_error():
    with pytest.raises(SupportbotError, match="0 examples"):
        Classifier.fit({"refund": [""]}, None)


def test_repeating_an_example_changes_nothing():
    repeated = EXAMPLES | {"crash": EXAMPLES["crash"] * 5}
    assert Classifier.fit(repeated, None).predict("it broke") == Classifier.fit(EXAMPLES, None).predict("it broke")


def test_an_example_of_two_labels_is_a_toss_up(any_encoder):
    classifier = Classifier.fit({"a": ["help me", "red"], "b": ["help me", "blue"]}, any_encoder)
    assert classifier.predict("help me").ranked[0][1] == pytest.approx(0.5, abs=0.1)


def test_a_fit_reports_progress_once_and_then_comes_from_the_cache(any_encoder):
    steps = []
    first = Classifier.fit(EXAMPLES, any_encoder, lambda *step: steps.append(step))
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]
    second = Classifier.fit(EXAMPLES, any_encoder, lambda *step: pytest.fail("fitted again"))
    assert second.predict("it crashed") == first.predict("it crashed")


def test_an_edit_embeds_only_the_label_that_changed(encoder):
    Classifier.fit(EXAMPLES, encoder)
    with mock.patch.object(encoder, "embed", wraps=encoder.embed) as embed:
        edited = Classifier.fit(EXAMPLES | {"crash": ["the screen froze"]}, encoder)
    assert {call.args[0] for call in embed.call_args_list} == {"", "the screen froze"}
    assert best(edited, "my screen is frozen") == "crash"


@pytest.mark.parametrize("kept_bytes", [0, 200])
def test_a_damaged_cache_is_harmless(cache, kept_bytes):
    expected = Classifier.fit(EXAMPLES, None).predict("it crashed")
    for file in cache.glob("computed/*"):
        file.write_bytes(file.read_bytes()[:kept_bytes])
    assert Classifier.fit(EXAMPLES, None).predict("it crashed") == expected


def test_an_unwritable_cache_is_harmless(cache):
    cache.write_text("a file where the folder should be")
    assert best(Classifier.fit(EXAMPLES, None), "it crashed") == "crash"


def test_a_read_only_cache_is_used(cache, monkeypatch):
    disk_cache.cached("key", lambda: 1)
    monkeypatch.setattr(os, "utime", Mock(side_effect=PermissionError))
    assert disk_cache.cached("key", lambda: 2) == 1


def test_pruning_takes_old_entries_and_leaves_those_in_use_however_many(cache, monkeypatch):
    Classifier.fit(EXAMPLES, None)
    old_files = set(cache.glob("computed/*"))
    for number in range(50):
        disk_cache.cached(number, lambda: "live")
    for file in cache.glob("computed/*"):
        os.utime(file, (0, 0))
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 0)
    assert {disk_cache.cached(number, lambda: "lost") for number in range(50)} == {"live"}
    disk_cache.prune(cache / "computed")
    assert len([*cache.glob("computed/*")]) == 50
    assert old_files and old_files.isdisjoint(cache.glob("computed/*"))


def test_solving_in_blocks_equals_the_textbook_solution(monkeypatch):
    monkeypatch.setattr(ridge, "BLOCK_ROWS", 4)
    random = np.random.default_rng(0)
    points, targets = random.random((11, 20), dtype=np.float32) - 0.5, random.random((11, 3), dtype=np.float32)
    kernel = points @ points.T
    solution = ridge.solve(lambda rows: kernel[rows], targets, 0.1)
    weights = np.linalg.solve(kernel + 0.1 * np.eye(11), targets)
    assert solution.weights == pytest.approx(weights, abs=1e-4)
    assert solution.norms == pytest.approx(np.linalg.norm(points.T @ weights, axis=0), abs=1e-4)
