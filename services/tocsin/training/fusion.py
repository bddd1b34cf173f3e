"""The default design: a CNN over the text, fused with a network over each encoder's vector."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn import functional

from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.records.arrays import Array
from tocsin.records.ontology import TYPES
from tocsin.stages.classifier import manifest
from tocsin.stages.classifier.deciding import decide
from tocsin.stages.classifier.inputs import VOCABULARIES, TokenIds, marks
from tocsin.stages.classifier.manifest import GRADE_OUTPUTS, Decision, Manifest
from tocsin.stages.classifier.scorer import triages
from tocsin.training.calibration import calibrate, plain_decision, type_importance
from tocsin.training.embeddings import word_pieces
from tocsin.training.fitting import Rows, fit, predict
from tocsin.training.networks import Branch, Convolutions
from tocsin.training.targets import Targets
from tocsin.training.trained import HeldOut, Trained
from tocsin.training.vectors import Vectors

FOLDS = 3
WIDTHS, DIMENSIONS = (1, 2, 3), 96


def train_fusion(data: Targets, encoders: Sequence[Vectors], seed: int) -> Trained:
    tokenizer, table = word_pieces()
    ids, marked = TokenIds(tokenizer).ids(data.examples), marks(data.examples)
    folds, by_event = _folds(data)

    def branch(name: str, features: Array, words: bool) -> tuple[bytes, Array]:
        def fitted(rows: Array) -> tuple[Branch, Callable[[Rows], Tensor]]:
            torch.manual_seed(seed)
            return _fit(data, rows, ids, features, table if words else None)

        held_out = np.zeros((len(folds), data.outputs), np.float32)
        for fold in range(FOLDS):
            log.info(f"Training on {name}", step=f"{fold + 1} of {FOLDS + 1}")
            held = np.flatnonzero(folds == fold)
            # Reshares and translations of a held-out post may be in other folds.
            copies = {key for n in held for key in (data.examples[n].id, data.examples[n].gist)}
            rows = np.flatnonzero(
                [e.id not in copies and e.gist not in copies for e in data.examples]
            )
            if not (rows < data.typed).any():
                raise TocsinError("Every event holds the same posts, so none can be held out.")
            held_out[held] = predict(fitted(rows)[1], held.tolist())[:, : data.outputs]
        log.info(f"Training on {name}", step=f"{FOLDS + 1} of {FOLDS + 1}")
        return fitted(np.arange(len(folds)))[0].graph(data.outputs), held_out

    text_graph, of_text = branch("the text", marked, words=True)
    files = {"text.onnx": text_graph, VOCABULARIES["pieces"]: tokenizer.to_str().encode()}
    typed = data.examples[: data.typed]
    grades = of_text[: data.typed, -len(GRADE_OUTPUTS) :]
    model = Manifest(
        fingerprint="",
        design="fusion",
        types=data.types,
        exclusive=all(len(example.types) == 1 and not example.asked for example in typed),
        has_levels=data.has_levels,
        has_grades=data.has_grades,
        graphs={"pieces": "text.onnx"},
        languages=data.languages,
        importance=type_importance(typed, data.types, grades) if data.has_grades else {},
        decision=plain_decision(len(data.types), data.outputs),
    )
    branches, reported = {}, of_text
    for number, vectors in enumerate(encoders):
        features = np.hstack([vectors([example.cleaned for example in data.examples]), marked])
        name = f"{vectors.manifest.fingerprint}.onnx"
        files[name], of_vector = branch(vectors.manifest.name, features, words=False)
        light = vectors.manifest.name == "firehose"
        fused = of_vector if light else (of_text + of_vector) / 2
        branches[vectors.manifest.fingerprint] = manifest.Branch(
            encoder=vectors.manifest.name,
            dimension=vectors.manifest.dimension,
            graph=name,
            fused=None if light else _decision(data, model, fused, folds >= 0),
            alone=_decision(data, model, of_vector, folds >= 0),
            languages=[found for found in vectors.languages if found not in data.languages]
            if len(vectors.languages) > 1
            else [],
        )
        reported = reported if number else fused

    answers: dict[int, tuple[Any, ...]] = {}
    for fold in range(FOLDS):
        decision = _decision(data, model, reported, (folds >= 0) & (folds != fold))
        rows = np.flatnonzero(folds[: data.typed] == fold)
        found = triages(decide(reported[rows], model, decision), model.types)
        answers.update(
            zip(rows.tolist(), zip(found["types"], found["ratings"], strict=True), strict=True)
        )
    return Trained(
        replace(model, decision=_decision(data, model, of_text, folds >= 0), branches=branches),
        files,
        HeldOut(typed, [answers[row] for row in range(data.typed)], by_event),
        _notes(data),
    )


def _notes(data: Targets) -> list[str]:
    notes = []
    if added := len(data.examples) - data.typed:
        chosen = sum(example.model_labelled for example in data.examples)
        notes.append(f"Further posts used: {added:,}. Model-labelled with a type: {chosen:,}.")
    if not (data.has_levels or data.has_grades):
        notes.append("It has learned no priorities, so the shipped model's will be used.")
    return notes


def _folds(data: Targets) -> tuple[Array, bool]:
    """Folds of whole events, if the rest can teach every category. Added types stay in."""
    typed = data.examples[: data.typed]
    of_typed = _split([example.event for example in typed])
    spread = sum(data.truth[: data.typed][of_typed == fold].any(axis=0) for fold in range(FOLDS))
    own = [number for number, name in enumerate(data.types) if name not in TYPES]
    if not (by_event := bool(of_typed.min() >= 0 and (np.asarray(spread)[own] > 1).all())):
        of_typed = _split([example.gist for example in typed])
    if of_typed.min() < 0:
        raise TocsinError(f"Training needs at least {FOLDS} different texts.")
    folds = np.r_[of_typed, np.full(len(data.examples) - data.typed, -1)]
    others = [row for row, example in enumerate(data.examples) if not example.types]
    folds[others] = _split([data.examples[row].gist for row in others])
    return folds, by_event


def _split(groups: Sequence[str]) -> Array:
    """Each row's fold, or -1 if there are too few groups."""
    folds = np.full(len(groups), -1)
    if len(set(groups)) >= FOLDS:
        for fold, (_, held) in enumerate(GroupKFold(FOLDS).split(groups, groups=groups)):
            folds[held] = fold
    return folds


def _fit(
    data: Targets, rows: Array, ids: Sequence[list[int]], features: Array, table: Array | None
) -> tuple[Branch, Callable[[Rows], Tensor]]:
    truth, weights = data.truth[rows], data.weights[rows]
    priors = ((truth * weights).sum(axis=0) + 1) / (weights.sum(axis=0) + 2)
    words = None if table is None else Convolutions(table, WIDTHS, DIMENSIONS, dropout=0.1)
    network = Branch(features[rows], 16 if words else 256, priors, words)
    given = torch.as_tensor(features)

    def logits(batch: Rows) -> Tensor:
        found: Tensor = network([ids[row] for row in batch], given[batch])
        return found

    # The track's assessors each judged whole events, and differ widely. An offset for each event
    # takes that up, so that its words do not. Offsets average to zero, and are not kept.
    names = [e.event if row < data.typed and e.asked else "" for row, e in enumerate(data.examples)]
    _, events = np.unique(["", *(names[row] for row in rows)], return_inverse=True)
    member = functional.one_hot(torch.as_tensor(events[1:]), int(events.max()) + 1)[:, 1:].float()
    member -= member.any(dim=1, keepdim=True) * member.sum(dim=0) / member.sum().clamp(min=1)
    offsets = torch.zeros(member.shape[1], truth.shape[1], requires_grad=True)
    rarity = priors**-0.5
    true, counts = torch.as_tensor(truth), torch.as_tensor(weights * rarity / rarity.mean())

    def loss(batch: Rows) -> Tensor:
        found = logits(rows[batch].tolist()) + member[batch] @ offsets
        return functional.binary_cross_entropy_with_logits(found, true[batch], counts[batch])

    if words:
        lengths = [len(ids[row]) for row in rows]
        fit(network, loss, lengths, epochs=4, least_steps=250, decay=0.5, offsets=[offsets])
    else:
        fit(
            network,
            loss,
            [0] * len(rows),
            epochs=8,
            batch=128,
            least_steps=200,
            decay=1,
            offsets=[offsets],
        )
    return network, logits


def _decision(data: Targets, model: Manifest, logits: Array, rows: Array) -> Decision:
    truth, known = data.truth[:, : data.outputs], data.weights[:, : data.outputs] > 0
    typed = np.arange(len(rows)) < data.typed
    return calibrate(logits[rows], truth[rows], known[rows], typed[rows], model)
