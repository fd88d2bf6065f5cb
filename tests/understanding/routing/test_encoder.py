import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import numpy as np
import pytest

from supportbot import Bot, demo
from supportbot.errors import SupportbotError
from supportbot.system import paths
from supportbot.understanding.routing.encoder import Encoder, load_encoder
from supportbot.understanding.routing.encoder_files import DEFAULT_ENCODER, PINNED_REVISIONS
from tests.support.chatting import Chat
from tests.support.flows import HOTEL


@pytest.fixture(scope="module")
def encoder():
    return load_encoder() or pytest.skip("the encoder can't be downloaded")


@pytest.fixture
def refusing_hub():
    class Refuse(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def load_in_new_process(cache, **environment):
    """The hub's client reads its settings on import, so each case needs a process."""
    script = f"""
import pathlib, sys
from unittest import mock

from supportbot import Bot, demo
from supportbot.system import paths
paths.cache = lambda: pathlib.Path({str(cache)!r})
from supportbot.understanding.routing.encoder import load_encoder
print("loaded" if load_encoder() else "none", "with hub" if "huggingface_hub" in sys.modules else "without hub")
"""
    return subprocess.run(
        [sys.executable, "-c", script], env=os.environ | environment, capture_output=True, text=True, check=True
    )


def test_a_paraphrase_is_closer_than_a_text_with_the_same_words(encoder):
    text = encoder.embed("I want my money back")
    assert text @ encoder.embed("please refund me") > text @ encoder.embed("I want my back massaged") + 0.1


@pytest.mark.parametrize("text", ["", "hello", "请退款", "👍", "\ud83d\0", "word " * 1600], ids=range(6))
def test_any_text_gives_a_unit_vector(encoder, text):
    vector = encoder.embed(text)
    assert vector.dtype == np.float32
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_threads_get_the_same_vectors(encoder):
    texts = [f"order {number} is late" for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(encoder.embed, texts)), [encoder.embed(text) for text in texts])


def test_a_downloaded_encoder_loads_without_the_hub(encoder):
    result = load_in_new_process(paths.cache())
    assert (result.stdout, result.stderr) == ("loaded without hub\n", "")


def test_a_folder_can_hold_the_encoder(encoder):
    folder = next(paths.cache().glob(f"encoders/*/{PINNED_REVISIONS[DEFAULT_ENCODER]}"))
    assert np.array_equal(load_encoder(str(folder)).embed("hello"), encoder.embed("hello"))


def test_none_is_silent(caplog):
    assert load_encoder("none") is None
    assert not caplog.records


@pytest.mark.parametrize(("offline", "cause"), [("0", "403 Forbidden"), ("1", "offline mode")])
@pytest.mark.slow
def test_a_failed_download_gives_one_warning(tmp_path, refusing_hub, offline, cause):
    result = load_in_new_process(tmp_path, HF_ENDPOINT=refusing_hub, HF_HUB_OFFLINE=offline, NO_PROXY="127.0.0.1")
    assert result.stdout.startswith("none")
    [warning] = result.stderr.splitlines()
    assert cause in warning
    assert "words alone" in warning


@pytest.mark.parametrize("name", ["", "absent"])
def test_a_folder_without_the_files_is_an_error(tmp_path, name):
    with pytest.raises(SupportbotError, match=r"no encoder is there.*tokenizer\.json"):
        load_encoder(str(tmp_path / name))


def test_damaged_files_are_an_error(tmp_path):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(SupportbotError, match="can't be loaded"):
        load_encoder(str(tmp_path))


@pytest.fixture
def passes(encoder):
    with mock.patch.object(Encoder, "embed", autospec=True, side_effect=Encoder.embed) as embed:
        yield embed


async def test_an_answer_that_is_only_the_value_is_not_encoded(passes):
    async with Bot.open(paths.DEMO_FLOWS) as bot:
        chat, mailbox = Chat(bot), demo.Mailbox()
        await chat.say("I want a refund")
        passes.reset_mock()
        await chat.say("you can use dana@example.com")
        turn = await chat.say(f"the code is {mailbox.new_mail()[0].body.split()[-1]}", "the invoice is INV-1004")
    assert turn.asking == "confirm" and passes.call_count == 0


async def test_a_request_beside_the_value_is_still_heard(encoder):
    async with Bot.open(paths.DEMO_FLOWS) as bot:
        chat = Chat(bot, customer="8841")
        await chat.say("I want a refund", "INV-1004. Also, the app keeps crashing")
        assert (await chat.say("yes")).owner == "tech"


@pytest.mark.parametrize(
    ("flows", "text"),
    [(paths.DEMO_FLOWS, "How do I export my notes?"), (HOTEL, "please get me a cab")],
    ids=["with articles to search", "with a secret field to conceal"],
)
async def test_a_clause_is_encoded_once(passes, flows, text):
    async with Bot.open(flows) as bot:
        passes.reset_mock()
        await bot.send(text)
    assert passes.call_count == 1
