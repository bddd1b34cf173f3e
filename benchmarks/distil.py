"""Fit the table of `standard` and `firehose`, and write it into the package.

It reads texts and no labels, and none of the posts that any figure is reported on.
"""

from benchmarks.corpora import corpora_arguments
from benchmarks.harness import read_posts
from benchmarks.vectors import KEPT
from tocsin.stages.encoder.models import FIREHOSE
from tocsin.text.cleaning import clean
from tocsin.text.words import gist
from tocsin.training.distil import distil, write_standard
from tocsin.training.settings import CategorySettings


def real_texts(corpora):
    tests = read_posts(corpora.track("2018-test", "2019b"))
    held = {key for post in tests for key in (post.id, gist(post.text))}
    files = [
        *corpora.track("2018-train", "2019a"),
        *corpora.crisislex(26)[::2],
        *corpora.crisislex(6)[:3],
    ]
    posts = (post for file in files for post in read_posts([file]))
    kept = (clean(p.text) for p in posts if p.id not in held and gist(p.text) not in held)
    return list(dict.fromkeys(kept))


if __name__ == "__main__":
    _, corpora = corpora_arguments(__doc__)
    real, made = distil(real_texts(corpora), FIREHOSE, CategorySettings(vectors=KEPT))
    write_standard(FIREHOSE)
    print(f"Fitted on {real:,} real posts and {made:,} made from them.")
