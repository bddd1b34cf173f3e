"""Fitting a CNN for the number of epochs that does best on events it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold
from tokenizers import Tokenizer
from torch.nn import functional

from tocsin.arrays import Array
from tocsin.classifier.manifest import IRRELEVANT
from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.training.kim import KimCNN, Loss
from tocsin.training.labels import TYPES, Example, unseen
from tocsin.training.scores import asked, truth

FOLDS = 3
MOST_EPOCHS, PATIENCE = 15, 2


@dataclass(frozen=True)
class Task:
    name: str
    dimensions: int
    truth: Callable[[Sequence[Example]], Array]
    exclusive: bool
    """Whether a post is in exactly one class."""

    def loss(self, examples: Sequence[Example]) -> Loss:
        true = torch.tensor(self.truth(examples))
        if self.exclusive:  # Cross entropy, where the true class may be any of several.
            return lambda logits, rows: (
                -(
                    logits.log_softmax(dim=1)
                    .masked_fill(~true[rows], -torch.inf)
                    .logsumexp(dim=1)
                    .mean()
                )
            )
        # Assessors looked no further at an irrelevant post, so it says nothing of the other types.
        irrelevant = torch.tensor([name == IRRELEVANT for name in TYPES])
        counted = torch.tensor(asked(examples)) & (irrelevant | (true & ~irrelevant).any(1, True))
        entropy = functional.binary_cross_entropy_with_logits
        return lambda logits, rows: entropy(logits, true[rows].float(), counted[rows].float())

    def probabilities(self, network: KimCNN, posts: Sequence[list[int]]) -> Array:
        logits = network.logits(posts)
        return (logits.softmax(dim=1) if self.exclusive else logits.sigmoid()).numpy()


def _grades(examples: Sequence[Example]) -> Array:
    return np.array([[grade in example.grades for grade in range(3)] for example in examples])


TYPING = Task("types", 64, truth, exclusive=False)
GRADING = Task("informativeness", 32, _grades, exclusive=True)


@dataclass(frozen=True)
class Fitted:
    network: KimCNN
    epochs: int
    held_out: Array
    """For each example, the probabilities from a network that had not seen its event."""


class Fitter:
    def __init__(self, tokenizer: Tokenizer, embeddings: Array, seed: int) -> None:
        self._tokenizer, self._embeddings, self._seed = tokenizer, embeddings, seed

    def ids(self, examples: Sequence[Example]) -> list[list[int]]:
        return [found.ids for found in self._tokenizer.encode_batch([e.text for e in examples])]

    def fit(self, task: Task, examples: list[Example], extra: list[Example]) -> Fitted:
        """`extra` examples are learned from, but never scored."""
        torch.manual_seed(self._seed)
        epochs, held_out = self._cross_validate(task, examples, extra)
        network, examples = self._new_network(task, examples), examples + extra
        for epoch in islice(network.epochs(self.ids(examples), task.loss(examples)), epochs):
            log.info(f"Training {task.name}", epoch=epoch, of=epochs)
        return Fitted(network, epochs, held_out)

    def _cross_validate(
        self, task: Task, examples: list[Example], extra: list[Example]
    ) -> tuple[int, Array]:
        """Assessors differ so much between events that no single held-out set can be trusted."""
        events = [example.event for example in examples]
        if len(set(events)) < 2:
            raise TocsinError(
                f"Training needs posts labelled with {task.name} from at least two events, and has "
                f"{len(set(events))}. An event is a file, or a value in the column 'event'."
            )
        folds = []
        for kept, held in GroupKFold(min(FOLDS, len(set(events)))).split(events, groups=events):
            tuning = [examples[row] for row in held]
            if not (fitting := unseen([examples[row] for row in kept] + extra, tuning)):
                raise TocsinError("Every event holds the same posts, so none can be held out.")
            network = self._new_network(task, examples)
            training = network.epochs(self.ids(fitting), task.loss(fitting))
            folds.append((network, training, held, self.ids(tuning)))

        true = task.truth(examples)
        top = -1.0
        best: tuple[int, Array] = (0, true)
        for epoch in range(1, MOST_EPOCHS + 1):
            predicted = np.zeros(true.shape, np.float32)
            for network, training, held, posts in folds:
                next(training)
                predicted[held] = task.probabilities(network, posts)
            # Within a fold: each network has its own priors, which would blur a pooled ranking.
            precision = np.mean(
                [_precision(true[held], predicted[held]) for _, _, held, _ in folds]
            )
            log.info(
                f"Tuning {task.name}", epoch=epoch, average_precision=round(float(precision), 4)
            )
            if precision > top:
                top, best = float(precision), (epoch, predicted)
            elif epoch >= best[0] + PATIENCE:
                break
        return best

    def _new_network(self, task: Task, examples: Sequence[Example]) -> KimCNN:
        return KimCNN(self._embeddings[:, : task.dimensions], task.truth(examples[:1]).shape[1])


def _precision(true: Array, predicted: Array) -> float:
    used = true.any(axis=0)
    return float(average_precision_score(true[:, used], predicted[:, used]))
