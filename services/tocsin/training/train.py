"""From labelled files to a classifier's folder."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from tokenizers import Tokenizer

from tocsin.arrays import Array
from tocsin.classifier.importance import importance, informativeness
from tocsin.classifier.manifest import (
    GRAPH,
    MANIFEST,
    TOKENIZER,
    Manifest,
    choose_types,
    weigh_types,
)
from tocsin.encoder.models import download
from tocsin.encoder.source import read_source, read_tokenizer, read_weights
from tocsin.folders import publishing
from tocsin.graphs import Graph
from tocsin.presets import PRESETS
from tocsin.training import calibration
from tocsin.training.card import model_card
from tocsin.training.fitting import GRADING, TYPING, Fitter
from tocsin.training.labels import TYPES, read_labels
from tocsin.training.scores import Score, score

CARD = "README.md"


def train(
    files: Sequence[Path], out: Path, test_files: Sequence[Path], seed: int, overwrite: bool
) -> list[Score]:
    """Write a classifier's folder, and return its scores on the test files."""
    with publishing(out, [GRAPH, TOKENIZER, CARD, MANIFEST], overwrite) as folder:
        test = read_labels(test_files)
        labels = read_labels(files).without(test)
        weights = calibration.type_importance(labels.typed)
        tokenizer, embeddings = _word_pieces(seed)
        fitter = Fitter(tokenizer, embeddings, seed)
        grader = fitter.fit(GRADING, labels.graded, labels.topical)
        typer = fitter.fit(TYPING, labels.typed, [])

        graph = Graph()
        types = graph("Sigmoid", typer.network.add_to(graph))
        grades = graph("Softmax", grader.network.add_to(graph))
        model = graph.model(scores=graph("Concat", types, grades, axis=1)).SerializeToString()
        (folder / GRAPH).write_bytes(model)
        tokenizer.save(str(folder / TOKENIZER), pretty=False)

        graded = GRADING.probabilities(grader.network, fitter.ids(labels.typed))
        weighed = weigh_types(typer.held_out, graded, TYPES)
        priors, thresholds = (
            calibration.priors(labels.typed),
            calibration.thresholds(labels.typed, weighed),
        )
        best = choose_types(weighed, TYPES, priors, thresholds)[0]
        priorities = importance(informativeness(graded), np.array(weights)[best]).tolist()
        manifest = Manifest(
            fingerprint=f"kim-{hashlib.sha256(model).hexdigest()[:12]}",
            types=TYPES,
            thresholds=thresholds,
            priors=priors,
            importance=weights,
            cutoffs=calibration.cutoffs(labels.typed, priorities),
        )
        manifest.write(folder)

        scores = score(folder, test)
        card = model_card(
            manifest,
            seed=seed,
            epochs=(typer.epochs, grader.epochs),
            files=files,
            train=labels,
            test_files=test_files,
            test=test,
            scores=scores,
        )
        (folder / CARD).write_text(card, encoding="utf-8")
    return scores


def _word_pieces(seed: int) -> tuple[Tokenizer, Array]:
    """The `fast` encoder's vocabulary, and its embeddings with the strongest directions first."""
    source = read_source(download(PRESETS["fast"].repository, PRESETS["fast"].revision))
    pieces = read_weights(source.folder)["embeddings.word_embeddings.weight"]
    reduced = PCA(TYPING.dimensions, random_state=seed).fit_transform(pieces)
    return read_tokenizer(source), (0.3 * reduced / reduced.std()).astype(np.float32)
