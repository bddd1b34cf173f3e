"""Tiny models with random weights, against sentence-transformers."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from benchmarks.speed.encoders import unit
from harness.commands import command
from tests.stages.encoder.test_stage import vectors_of
from tocsin.errors import TocsinError
from tocsin.stages.encoder import convert
from tocsin.stages.encoder.models import download, fetch
from tocsin.stages.encoder.presets import PRESETS
from tocsin.stages.encoder.settings import EncoderSettings
from tocsin.stages.encoder.stage import Encoder

TEXTS = ["Flood", "The bridge at Millford has gone", "Crue à Millford", "rain and more rain " * 60]
SIZES = {
    "vocab_size": 30522,
    "hidden_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.08,
}


def save_transformer(folder, model_type, auto=transformers.AutoModel, **config):
    torch.manual_seed(0)
    model = auto.from_config(transformers.AutoConfig.for_model(model_type, **SIZES, **config))
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):  # They start at zero, which would hide a mistake.
            parameter.data.normal_(std=0.1)
        elif name.endswith("relative_attention_bias.weight"):
            parameter.data.normal_(std=2)
    model.save_pretrained(folder)
    source = download(PRESETS["fast"].repository, PRESETS["fast"].revision)
    names = ["input_ids", "attention_mask"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        source, model_max_length=200, model_input_names=names
    )
    tokenizer.save_pretrained(folder)
    return folder


def converted(folder, tmp_path):
    return Encoder(fetch(EncoderSettings(model=str(folder), cache_dir=tmp_path / "cache")))


def assert_matches(folder, tmp_path, precision="int8"):
    encoder = converted(folder, tmp_path)
    reference = SentenceTransformer(str(folder), device="cpu").float().encode(TEXTS, batch_size=1)
    assert encoder.manifest.precision == precision
    assert (vectors_of(encoder, TEXTS) * unit(reference)).sum(axis=1).min() > 0.997
    assert encoder.embed(TEXTS * 3) == [encoder.embed([text])[0] for text in TEXTS * 3]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_transformer(tmp_path_factory.mktemp("bert"), "bert", intermediate_size=128)


@pytest.mark.parametrize(
    "family", ["bert", "mpnet", "distilbert", "roberta", "xlm-roberta", "camembert"]
)
def test_each_family_converts_directly(family, tmp_path, monkeypatch):
    monkeypatch.delattr(convert, "export")
    assert_matches(save_transformer(tmp_path / family, family), tmp_path)


@pytest.mark.parametrize("model_type", ["electra", "albert", "deberta-v2"])
def test_another_architecture_converts_through_transformers(model_type, tmp_path):
    assert_matches(
        save_transformer(tmp_path / "model", model_type, intermediate_size=128), tmp_path
    )


def test_weights_saved_with_a_task_head_in_bfloat16_convert(tmp_path):
    folder = save_transformer(tmp_path / "model", "roberta", transformers.AutoModelForMaskedLM)
    transformers.AutoModelForMaskedLM.from_pretrained(folder, dtype="bfloat16").save_pretrained(
        folder
    )
    assert_matches(folder, tmp_path)


@pytest.mark.parametrize(
    "pooling", ["cls", "max", "mean_sqrt_len_tokens", "weightedmean", "lasttoken", ("cls", "mean")]
)
def test_a_model_keeps_its_own_pooling_dense_layers_and_normalisation(bert, pooling, tmp_path):
    pool = modules.Pooling(64, pooling_mode=pooling)
    steps = [
        modules.Transformer(str(bert), max_seq_length=40),
        pool,
        modules.Normalize(),
        modules.Dense(pool.get_embedding_dimension(), 48),
        modules.LayerNorm(48),
        modules.Dense(48, 32, bias=False, activation_function=torch.nn.Identity()),
    ]
    SentenceTransformer(modules=steps, device="cpu").save(str(tmp_path / "model"))
    assert_matches(tmp_path / "model", tmp_path)


@pytest.mark.parametrize("include_prompt", [True, False])
def test_a_default_prompt_is_used(bert, include_prompt, tmp_path):
    steps = [modules.Transformer(str(bert)), modules.Pooling(64, include_prompt=include_prompt)]
    prompts = {"prompts": {"query": "find the topic: "}, "default_prompt_name": "query"}
    SentenceTransformer(modules=steps, device="cpu", **prompts).save(str(tmp_path / "model"))
    assert_matches(tmp_path / "model", tmp_path)


def test_a_model_that_int8_would_change_stays_float32(bert, tmp_path, monkeypatch):
    monkeypatch.setattr("tocsin.stages.encoder.layers.WEIGHT_LIMIT", 1)
    assert_matches(bert, tmp_path, "float32")


def test_a_model_that_gives_nan_is_refused_and_nothing_is_cached(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    weights["encoder.layer.1.output.dense.weight"][0, 0] = np.nan
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(TocsinError, match="NaN"):
        converted(folder, tmp_path)
    assert not [path for path in (tmp_path / "cache" / "models").iterdir() if path.is_dir()]


def test_the_fingerprint_follows_the_content_and_not_the_place(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "copy")
    original = converted(bert, tmp_path).manifest.fingerprint
    assert converted(folder, tmp_path).manifest.fingerprint == original
    save_transformer(folder, "bert", intermediate_size=96)
    assert converted(folder, tmp_path).manifest.fingerprint != original


@pytest.mark.parametrize("model", ["standard", "fast"])
def test_a_fetched_model_works_offline_and_from_a_copy_without_torch(model, tmp_path):
    fetched = command("models", "fetch", "--model", model).stdout.strip()
    folder = shutil.copytree(fetched, tmp_path / "copy")
    for name in ("torch", "transformers", "huggingface_hub"):
        (tmp_path / f"{name}.py").write_text("raise RuntimeError('imported at run time')")
    offline = {**os.environ, "PYTHONPATH": str(tmp_path)}
    assert (
        command("demo", "--model", model, env=offline, cwd=tmp_path).stdout
        == command("demo", "--model", folder, env=offline, cwd=tmp_path).stdout
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no transformer"),
        ({"config.json": json.dumps({"model_type": "bert"})}, "has no weights"),
        ({"config.json": json.dumps({"model_type": "bert"}), "model.safetensors": "x"}, "Cannot"),
        ({"config.json": "{"}, "config.json"),
        ({"tocsin-encoder.json": json.dumps({"format_version": 99})}, "format version 99"),
    ],
)
def test_a_folder_that_is_no_model_gets_a_message(files, message, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.raises(TocsinError, match=message):
        converted(folder, tmp_path)


def test_an_unknown_name_lists_the_presets(tmp_path):
    with pytest.raises(TocsinError, match="fast, accurate, multilingual"):
        converted("fastest", tmp_path)
