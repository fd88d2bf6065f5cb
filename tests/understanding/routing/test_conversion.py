"""An encoder that is published only as safetensors runs without torch, with its own pooling, prefix and scale."""

import json
import math
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from supportbot import SupportbotError
from supportbot.system import paths
from supportbot.understanding.routing.encoder import load_encoder
from supportbot.understanding.routing.encoder_files import DEFAULT_ENCODER, locate

WIDTH, HEADS, WORDS = 32, 2, 30_522
LAYER = "encoder.layer.0"


@pytest.fixture
def tiny_bert(tmp_path, monkeypatch):
    """One layer of random weights, with the usual encoder's tokenizer."""
    usual = locate(DEFAULT_ENCODER) or pytest.skip("the encoder can't be downloaded")
    monkeypatch.setattr(paths, "cache", lambda: tmp_path / "cache")
    (folder := tmp_path / "bert").mkdir()
    shutil.copy(usual.tokenizer, folder)
    tables = {"word": WORDS, "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, WIDTH) for name, rows in tables.items()}
    own = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in (*own, "intermediate.dense", "output.dense"):
        shapes |= {f"{LAYER}.{name}.weight": (WIDTH, WIDTH), f"{LAYER}.{name}.bias": (WIDTH,)}
    for name in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        shapes |= {f"{name}.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.4, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12, "hidden_size": WIDTH}
    (folder / "config.json").write_text(json.dumps(config | {"num_attention_heads": HEADS, "num_hidden_layers": 1}))
    return folder, weights


def by_the_book(weights, ids):
    def dense(x, name):
        return x @ weights[f"{LAYER}.{name}.weight"].T + weights[f"{LAYER}.{name}.bias"]

    def norm(x, name):
        scaled = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (weights[f"embeddings.{it}_embeddings.weight"] for it in ("word", "position", "token_type"))
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    views = (dense(x, f"attention.self.{name}") for name in ("query", "key", "value"))
    query, key, value = (each.reshape(len(ids), HEADS, -1).swapaxes(0, 1) for each in views)
    odds = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
    context = (odds / odds.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
    x = norm(x + dense(context, "attention.output.dense"), f"{LAYER}.attention.output")
    wide = dense(x, "intermediate.dense")
    return norm(x + dense(wide * (1 + np.vectorize(math.erf)(wide / 2**0.5)) / 2, "output.dense"), f"{LAYER}.output")


@pytest.mark.slow
def test_a_converted_model_computes_what_the_weights_say_with_its_own_pooling_and_prefix(tiny_bert):
    folder, weights = tiny_bert
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "ask: "}}')
    encoder = load_encoder(str(folder))
    expected = by_the_book(weights, [*encoder._tokenizer.encode("ask: refund my order", padding=None).ids])[0]
    assert encoder._pooled("refund my order") @ expected / np.linalg.norm(expected) > 0.995


@pytest.mark.slow
def test_a_model_of_another_kind_is_refused_with_the_reason(tiny_bert):
    (tiny_bert[0] / "config.json").write_text('{"model_type": "t5"}')
    with pytest.raises(SupportbotError, match="no BERT"):
        load_encoder(str(tiny_bert[0]))


@pytest.mark.slow
@pytest.mark.slow
def test_a_model_that_puts_all_texts_close_together_gets_the_usual_scale():
    encoder = load_encoder("intfloat/e5-small-v2") or pytest.skip("the encoder can't be downloaded")
    refund = encoder.embed("I want my money back")
    assert refund @ encoder.embed("who won the football") < 0.3 < refund @ encoder.embed("please refund me")
