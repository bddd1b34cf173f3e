import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from tocsin.records.vectors import unpack_vectors
from tocsin.stages.calibration import calibrate
from tocsin.stages.encoder.models import download, fetch
from tocsin.stages.encoder.presets import PRESETS
from tocsin.stages.encoder.settings import EncoderSettings
from tocsin.stages.encoder.stage import Encoder
from tocsin.text.cleaning import clean


def unit(vectors):
    vectors = np.asarray(vectors, np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def vectors_of(encoder, texts):
    return unit(unpack_vectors([embedding.vector for embedding in encoder.embed(texts)]))


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_matches_sentence_transformers_in_any_batch(name, cache_dir, demo_posts):
    encoder = Encoder(fetch(EncoderSettings(model=name, cache_dir=cache_dir)))
    texts = [clean(post.text) for post in demo_posts[::16]]
    texts.append(" ".join(texts * 4))
    preset = PRESETS[name]
    reference = SentenceTransformer(str(download(preset.repository, preset.revision)), device="cpu")

    cosines = (vectors_of(encoder, texts) * unit(reference.encode(texts, batch_size=1))).sum(axis=1)
    assert cosines.mean() >= 0.99
    assert cosines.min() >= 0.95
    assert (encoder.manifest.precision, encoder.manifest.revision) == ("int8", preset.revision)
    assert encoder.embed(texts) == [encoder.embed([text])[0] for text in texts]


def test_calibration_without_labels_finds_a_presets_settings_however_cosines_are_squeezed(fast):
    preset, found = PRESETS["fast"], calibrate(lambda texts: vectors_of(fast, texts))
    assert (found.gain, found.threshold) == pytest.approx((preset.gain, preset.threshold), abs=0.03)

    # With a constant part that holds 80% of its length squared, every distance is a fifth.
    squeezed = calibrate(lambda t: np.column_stack([vectors_of(fast, t), np.full(len(t), 2)]))
    assert (squeezed.gain, squeezed.threshold) == pytest.approx(
        (found.gain, found.threshold / 5), abs=0.005
    )
    weights = np.array(found.news)
    news, routine = (
        vectors_of(fast, ["Dam bursts, town evacuated", "morning all, need my tea"]) @ weights[:-1]
        + weights[-1]
    )
    assert news > 0 > routine


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Bridge down http://t.co/abc and https://example.org/a?b=c", "Bridge down and"),
        ("#MillfordFlood #BBCNews #storm", "Millford Flood BBC News storm"),
        ("food &amp; water   &lt;now&gt;\n", "food & water <now>"),
        ("&#" + "9" * 5000 + ";", "&" + "9" * 5000 + ";"),
        ("Wow RT @county: help🙏now @crew", "Wow help 🙏 now @crew"),
        ("https://example.org/a", ""),
    ],
)
def test_cleaning(text, cleaned):
    assert clean(text) == cleaned
