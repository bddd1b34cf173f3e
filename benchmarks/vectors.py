"""Real posts with their vectors, which are kept between runs: the larger models take minutes."""

import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path

from tocsin.encoder.models import fetch
from tocsin.encoder.stage import Encoder
from tocsin.records import unpack_vectors
from tocsin.settings import EncoderSettings
from tocsin.text import clean

FOLDER = Path("~/.cache/tocsin/benchmarks").expanduser()


@cache
def load_encoder(model):
    return Encoder(fetch(EncoderSettings(model=model)))


def vectors_of(posts):
    return unpack_vectors([post.embedding.vector for post in posts])


def embedded(model, posts):
    """The posts that have a vector."""
    encoder = load_encoder(model)
    file = FOLDER / f"{encoder.manifest.fingerprint}.pickle"
    known = pickle.loads(file.read_bytes()) if file.exists() else {}
    texts = [clean(post.text) for post in posts]
    if new := list(dict.fromkeys(text for text in texts if text not in known)):
        for start in range(0, len(new), 4096):
            batch = new[start : start + 4096]
            known.update(zip(batch, encoder.embed(batch), strict=True))
        FOLDER.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".partial").write_bytes(pickle.dumps(known))
        file.with_suffix(".partial").replace(file)
    pairs = zip(posts, texts, strict=True)
    return [replace(post, embedding=known[text]) for post, text in pairs if known[text]]
