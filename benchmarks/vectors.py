"""Real posts with their vectors, which are kept between runs: the larger models take minutes."""

from functools import cache
from pathlib import Path

from tocsin.encoder.models import fetch
from tocsin.encoder.stage import Encoder
from tocsin.records import unpack_vectors
from tocsin.settings import EncoderSettings

FOLDER = Path("~/.cache/tocsin/benchmarks").expanduser()
KEPT = FOLDER / "vectors.sqlite"


@cache
def load_encoder(model):
    return Encoder(fetch(EncoderSettings(model=model)), vectors=KEPT)


def vectors_of(posts):
    return unpack_vectors([post.embedding.vector for post in posts])


def embedded(model, posts):
    """The posts that have a vector."""
    batches = (posts[start : start + 4096] for start in range(0, len(posts), 4096))
    return [p for batch in batches for p in load_encoder(model).process(batch) if p.embedding]
