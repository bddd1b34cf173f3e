"""The model card that `tocsin train` writes beside its model."""

from collections.abc import Sequence
from pathlib import Path

from tocsin.classifier.manifest import Manifest
from tocsin.training.labels import Labels
from tocsin.training.scores import Score

_CARD = """\
# Classifier {fingerprint}

Two CNNs of Kim (2014), each with widths 3, 4 and 5 and 100 filters a width, in one ONNX graph.
One gives a probability for each of the 25 TREC Incident Streams types (ontology v4). The other
grades a post as informative, only related, or unrelated. Their embeddings start from the word
pieces of sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0), reduced by PCA, and are stored in
int8.

## Training

Written by `tocsin train` with seed {seed}. Cross-validation over whole events of the training
posts chose the epochs ({type_epochs} and {grade_epochs}), the thresholds and the cut-offs. Both
networks were then trained on all the training posts.

| Labels | Training posts | Test posts |
|---|--:|--:|
| Types and priority | {train.typed:,} | {test.typed:,} |
| Informativeness | {train.graded:,} | {test.graded:,} |
| On or off topic, for informativeness | {train.topical:,} | {test.topical:,} |

Training files: {files}.

## Test

{results}

## Types

Other-Irrelevant means "about no crisis": its probability is multiplied by that of the grade
unrelated, and every other type's by the rest. The best type has the highest probability over the
root of its prior. Further types apply from their thresholds up, unless the post is irrelevant.
A type's importance is the share of its training posts that are High or Critical. Medium, High and
Critical begin at priorities of {cutoffs}.

| Type | Threshold | Importance |
|---|--:|--:|
{types}

## Limits

It has learned its training posts' language and kinds of event. The TREC-IS posts are English
tweets about disasters and attacks; other languages in Latin script get an answer, but an unreliable
one. Priority orders posts for a person to read. It misses urgent ones, and must not be the only way
that a call for help is seen.

## Credit

TREC-IS labels are the work of the track (McCreadie, Buntain and Soboroff) and its assessors.
CrisisLexT26 (Olteanu, Vieweg and Castillo 2015) and CrisisLexT6 (Olteanu et al. 2014) were labelled
by crowd workers, and are under the MIT licence. The model holds no post.
"""


class _Counts:
    def __init__(self, labels: Labels) -> None:
        self.typed, self.graded = len(labels.typed), len(labels.graded)
        self.topical = len(labels.topical)


def model_card(
    manifest: Manifest,
    *,
    seed: int,
    epochs: tuple[int, int],
    files: Sequence[Path],
    train: Labels,
    test_files: Sequence[Path],
    test: Labels,
    scores: Sequence[Score],
) -> str:
    results = "None was given. `--test FILE` scores the model on posts that it has not seen."
    if scores:
        rows = (
            f"| {name} | {value:.3f} | {'' if constant is None else f'{constant:.3f}'} |"
            for name, value, constant in scores
        )
        results = (
            "Test posts were removed from the training posts by id and by text.\n\n"
            "| Measure | This model | Best constant answer |\n|---|--:|--:|\n"
            + "\n".join(rows)
            + f"\n\nTest files: {_names(test_files)}."
        )
    types = zip(manifest.types, manifest.thresholds, manifest.importance, strict=True)
    return _CARD.format(
        fingerprint=manifest.fingerprint,
        seed=seed,
        type_epochs=epochs[0],
        grade_epochs=epochs[1],
        train=_Counts(train),
        test=_Counts(test),
        files=_names(files),
        results=results,
        cutoffs="{}, {} and {}".format(*manifest.cutoffs),
        types="\n".join(f"| {name} | {at:.3f} | {weight:.3f} |" for name, at, weight in types),
    )


def _names(files: Sequence[Path]) -> str:
    return ", ".join(f"`{file.name}`" for file in files)
