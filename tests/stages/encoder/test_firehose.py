"""The shipped table, and how the classifier treats its two presets."""

import os

import numpy as np
import pytest

import tocsin
from harness.commands import command
from harness.stages import through
from tests.making import at, in_batches, level_of
from tests.stages.encoder.test_stage import vectors_of
from tocsin.records.post import new_post
from tocsin.stages.calibration import day_texts
from tocsin.stages.classifier.stage import Classifier
from tocsin.stages.encoder.models import FIREHOSE
from tocsin.stages.encoder.stage import Encoder


@pytest.fixture(scope="module")
def firehose():
    return Encoder(FIREHOSE)


@pytest.mark.parametrize("options", [[], ["--model", "firehose"]])
def test_it_is_small_and_finds_the_demos_events_with_no_download(options, tmp_path):
    assert sum(file.stat().st_size for file in FIREHOSE.iterdir()) < 5 * 2**20
    (tmp_path / "huggingface_hub.py").write_text("raise RuntimeError('imported at run time')")
    empty = os.environ | {"PYTHONPATH": str(tmp_path), "TOCSIN_CACHE_DIR": str(tmp_path / "cache")}
    command("demo", *options, env=empty, cwd=tmp_path)
    assert tocsin.evaluate(tmp_path / "tocsin-demo").events.after_merges.ari > 0.9


def test_its_cosines_follow_those_of_fast(firehose, fast):
    texts = day_texts()
    cosines = [vectors @ vectors.T for vectors in (vectors_of(e, texts) for e in (firehose, fast))]
    assert np.corrcoef([found[np.triu_indices(len(texts), 1)] for found in cosines])[0, 1] > 0.8


@pytest.mark.parametrize("sizes", [[1], [3, 50, 2]])
def test_results_do_not_depend_on_batches(firehose, classifier, demo_posts, sizes):
    posts = [*demo_posts, new_post("long", "rain and more rain " * 2000, at(0))]
    whole = through(classifier, through(firehose, posts))
    assert in_batches(classifier, in_batches(Encoder(FIREHOSE), posts, sizes), sizes) == whole


def test_its_branch_judges_without_the_cnn_and_only_in_english(firehose):
    classifier = Classifier()
    classifier._scorer._texts = [(reader, None) for reader, _ in classifier._scorer._texts]
    texts = [
        "Please send rescue! Family trapped on the roof at 12 Withy Lane, flood rising",
        "i love pizza lol",
        "Une famille est bloquée sur le toit, il faut un bateau",
    ]
    posts = through(firehose, [new_post(str(n), text, at(n)) for n, text in enumerate(texts)])
    urgent, chatter, french = map(level_of, through(classifier, posts))
    assert (urgent in ("High", "Critical"), chatter, french) == (True, "Low", None)


def test_standard_has_the_same_vectors_and_gets_the_slower_networks(firehose, encoder, classifier):
    texts = day_texts()
    assert encoder.manifest.name == "standard"
    assert np.array_equal(vectors_of(encoder, texts), vectors_of(firehose, texts))
    assert classifier.manifest.branches[encoder.manifest.fingerprint].fused
    assert classifier._light_encoders == {firehose.manifest.fingerprint}
