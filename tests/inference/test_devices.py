"""No test here needs a GPU. The graphs for one run on the CPU."""

import operator
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from tokenizers import Tokenizer

from benchmarks.speed.encoders import unit
from harness.commands import command
from tests.stages.encoder.test_convert import TEXTS, save_transformer
from tests.stages.encoder.test_stage import vectors_of
from tocsin.errors import TocsinError
from tocsin.inference.floats import in_floats
from tocsin.inference.sessions import open_session, usable_cores
from tocsin.logs import log
from tocsin.pipeline import Pipeline, Settings
from tocsin.stages.classifier.understanding.manifest import FULL, SHIPPED
from tocsin.stages.classifier.understanding.understander import Understander
from tocsin.stages.encoder.loading import fetch_for_device, load_encoder
from tocsin.stages.encoder.manifest import GPU_GRAPH, TOKENIZER, Manifest
from tocsin.stages.encoder.models import FIREHOSE, fetch
from tocsin.stages.encoder.settings import EncoderSettings
from tocsin.text.cleaning import clean


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setattr("tocsin.inference.gpu.check_driver", lambda: None)


@pytest.fixture
def cpu_as_gpu(driver, monkeypatch):
    monkeypatch.setattr("tocsin.stages.encoder.stage.open_gpu_session", open_session)
    monkeypatch.setattr(f"{Understander.__module__}.open_gpu_session", open_session)


def test_float16_gives_the_vectors_of_int8_under_the_same_fingerprint(
    cpu_as_gpu, cache_dir, fast, demo_posts
):
    half = load_encoder(EncoderSettings(model="fast", cache_dir=cache_dir))
    texts = [clean(post.text) for post in demo_posts]
    assert (half.device, half.manifest) == ("cuda", fast.manifest)
    assert (vectors_of(half, texts) * vectors_of(fast, texts)).sum(axis=1).min() > 0.98


def test_nothing_overflows_when_every_step_really_is_in_float16(cache_dir, fast):
    """ONNX Runtime widens float16 on a CPU. The reference evaluator does not."""
    folder = fetch(EncoderSettings(model="fast", cache_dir=cache_dir, device="cuda"))
    model, text = onnx.load(folder / GPU_GRAPH), TEXTS[1]
    assert onnx.TensorProto.FLOAT16 in {weights.data_type for weights in model.graph.initializer}
    ids = np.array([Tokenizer.from_file(str(folder / TOKENIZER)).encode(text).ids])
    (vectors,) = ReferenceEvaluator(model).run(None, {"ids": ids})
    assert (unit(vectors) * vectors_of(fast, [text])).sum() > 0.99


@pytest.mark.parametrize("family", ["mpnet", "electra"])
def test_other_families_convert_to_float16(cpu_as_gpu, family, tmp_path, caplog):
    model = str(save_transformer(tmp_path / family, family, intermediate_size=128))
    half, whole = (
        load_encoder(EncoderSettings(model=model, cache_dir=tmp_path, device=device))
        for device in ("cuda", "cpu")
    )
    assert "using float32" not in caplog.text
    assert (vectors_of(half, TEXTS) * vectors_of(whole, TEXTS)).sum(axis=1).min() > 0.997


def test_cuda_without_a_gpu_is_an_error_and_auto_says_what_it_chose(tmp_path):
    refused = command("demo", "--device", "cuda", fails=True, cwd=tmp_path).stderr
    assert refused.startswith("Error: Cannot use --device cuda")
    assert refused.count("\n") == 1
    said = command("demo", "--model", "firehose", cwd=tmp_path).stderr
    assert said.count("Encoding on the CPU") == 1


def test_a_cuda_provider_that_does_not_start_is_no_silent_fallback(driver, cache_dir, capfd):
    with pytest.raises(TocsinError, match=r"Cannot use `device` cuda: .*CUDA"):
        load_encoder(EncoderSettings(model="fast", cache_dir=cache_dir, device="cuda"))
    assert load_encoder(EncoderSettings(model="fast", cache_dir=cache_dir)).device == "cpu"
    assert "onnxruntime" not in "".join(capfd.readouterr()).lower()


def test_a_model_with_no_gpu_graph_is_refused_on_cuda(cpu_as_gpu, defaults, tmp_path):
    copy = str(shutil.copytree(fetch(replace(defaults, model="fast")), tmp_path / "copy"))
    for model, reason in ((copy, "without `device` cuda"), ("firehose", "is a table")):
        with pytest.raises(TocsinError, match=reason):
            load_encoder(EncoderSettings(model=model, device="cuda"))
        assert load_encoder(EncoderSettings(model=model)).device == "cpu"


def test_the_full_network_understands_in_floats_as_it_does_in_int8(cpu_as_gpu, demo_posts):
    texts = [post.text for post in demo_posts[::4]]
    floats, int8 = Understander(device="auto"), Understander()
    assert (floats.device, int8.device) == ("cuda", "cpu")
    ours, theirs = floats(texts), int8(texts)
    differences = abs(ours.chances - theirs.chances)[theirs.by_full]
    assert 0 < differences.mean() < 0.005
    assert differences.max() < 0.15
    spans = ([[m[:2] for m in own] for own in found.mentions] for found in (ours, theirs))
    assert np.mean(list(map(operator.eq, *spans))) > 0.95


def test_the_float_graph_has_only_standard_operators_and_no_int8():
    graph = onnx.load_from_string(in_floats(SHIPPED / FULL)).graph
    assert {node.domain for node in graph.node} == {""}
    assert "QuantizeLinear" not in {node.op_type for node in graph.node}
    assert onnx.TensorProto.INT8 not in {weights.data_type for weights in graph.initializer}


def test_the_default_is_accepted_on_cuda_since_the_full_network_reads_its_posts(cpu_as_gpu):
    pipeline = Pipeline(Settings(device="cuda"), stateful=False)
    encoder, classifier = pipeline.stateless.values()
    assert (encoder.device, pipeline.about([])["device"]) == ("cpu", "cuda")
    assert classifier.device_for(Manifest.read(FIREHOSE).fingerprint) == "cpu"


def test_the_full_network_leaves_a_failing_gpu_only_on_auto(driver):
    with pytest.raises(TocsinError, match=r"Cannot use `device` cuda: .*CUDA"):
        Understander(device="cuda")
    assert Understander(device="auto")(["We are trapped, send a boat"]).by_full.all()


def test_a_classifier_with_no_gpu_may_share_the_encoders_settings(monkeypatch):
    monkeypatch.setattr(log, "warning", (warnings := []).append)
    assert Understander(device="cuda")(["We are trapped, send a boat"]).by_full.all()
    assert len(warnings) == 1


def test_what_was_fetched_works_offline_beside_a_gpu(cpu_as_gpu, defaults, tmp_path, monkeypatch):
    def offline(*_):
        raise TocsinError("Could not download.")

    settings = replace(defaults, model="fast")
    assert (fetch_for_device(settings) / GPU_GRAPH).exists()
    shutil.copytree(fetch(settings), tmp_path / "models" / fetch(settings).name)
    monkeypatch.setattr("tocsin.stages.encoder.models.download", offline)
    assert load_encoder(EncoderSettings(model="fast", cache_dir=tmp_path)).device == "cpu"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 4),
        ({"cpu.max": "max 100000"}, 4),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "800000 100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "20000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_cores_are_counted_as_a_container_limits_them(monkeypatch, tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr("tocsin.inference.sessions.CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1, 4, 5}, raising=False)
    assert usable_cores.__wrapped__() == cores
