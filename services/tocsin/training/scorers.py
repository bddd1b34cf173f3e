"""Fitting the tracker's scorers.

The tracker runs over labelled streams, every question that it asks is answered from the labels,
and the scorers are fitted to the answers. That is repeated with the new scorers, so that they learn
from the events that they themselves make, mistakes included.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from tocsin.records.arrays import Array
from tocsin.records.batch import Batch
from tocsin.records.post import Post
from tocsin.stages.calibration import Calibration
from tocsin.stages.clusterer.settings import MAX_EVENTS
from tocsin.stages.clusterer.tracker.algorithm import Posts, Rules
from tocsin.stages.clusterer.tracker.features import CONFIRM, EVIDENCE, JOIN, MOST_FEATURES
from tocsin.stages.clusterer.tracker.scratch import ASSIGNED, CANDIDATES, MERGED, Scratch
from tocsin.stages.clusterer.tracker.tracker import Tracker, as_arrays
from tocsin.stages.clusterer.tracker.weights import (
    BIAS,
    HIGHEST,
    LOWEST,
    OUTPUT,
    UNITS,
    Weights,
)
from tocsin.state.clock import Clock

ROUNDS = 2
EARLY = 30
"""How much more a true event's first posts matter. If they join another event, the rest follow."""
ASTRAY = 0.3
"""The share of runs with lax rules and a wrong calibration, which show what a muddled event is."""
DRAWS = (20, 30, 100, 30)
"""Scales how many examples are drawn for each scorer."""
CHATTER = 0.3
"""How much it matters that chatter joins an event, beside a post of another event doing so."""
ANCHOR = 0.001
"""What it costs to move a weight that was fitted before, on streams that may not be among these."""


Examples = list[tuple[Array, Array]]
"""Features and their right answers, in parts."""


class LabelledStream(NamedTuple):
    calibration: Calibration
    posts: Posts
    labels: list[str | None]
    """Each post's true event, or None for chatter."""


def labelled_stream(calibration: Calibration, posts: Sequence[Post]) -> LabelledStream:
    """A stream of encoded posts, whose true events are in the column `label`."""
    clock = Clock()
    arrays = as_arrays(Batch.of(posts).with_(clock=[clock.tick(post.created_at) for post in posts]))
    return LabelledStream(calibration, arrays, [post.extra["label"] for post in posts])


def fit_scorers(
    streams: Sequence[LabelledStream], start: Weights, seed: int = 0, steps: int = 2500
) -> Weights:
    """Better weights for a `Tracker` than these. Each round takes `steps`."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    chance = np.random.default_rng(seed)
    known: list[Examples] = [[] for _ in EVIDENCE]
    weights = start
    for _ in range(ROUNDS):
        known = [a + b for a, b in zip(known, _examples(streams, weights, chance), strict=True)]
        scorers = zip(known, EVIDENCE, start, strict=True)
        weights = np.stack([_fitted(*scorer, steps) for scorer in scorers])
    return weights


def _run(stream: LabelledStream, weights: Weights, chance: np.random.Generator) -> Scratch:
    """The reports and the questions of one run."""
    calibration = stream.calibration
    rules = Rules(calibration.gain, least=-np.inf, distant=0.0, apart=len(stream.labels))
    if chance.random() < ASTRAY:
        slack = -2.5 * chance.random()
        rules = rules._replace(gain=rules.gain * chance.uniform(0.8, 1.4), join=slack, merge=slack)
        background = np.multiply(calibration.background, chance.random()).tolist()
        calibration = replace(calibration, background=background)
    tracker = Tracker(calibration, weights, rules, MAX_EVENTS)
    return tracker.track(stream.posts, questions=2 * CANDIDATES * len(stream.labels))


def _answers(labels: list[str | None], scratch: Scratch) -> Array:
    """The right answer to each question, and how much each matters."""
    reports, done, k = scratch.reports[["kind", "event", "other"]].tolist(), 0, 0
    members: dict[int, Counter[str | None]] = defaultdict(Counter)
    earlier: Counter[str | None] = Counter()
    # Where news is rare, it is worth a few joins of chatter with chatter: they are not confirmed.
    idle = min(0.2, 1 - labels.count(None) / len(labels))
    found: list[tuple[float, float]] = []
    questions = scratch.questions[["scorer", "reports", "event", "other"]].tolist()
    for scorer, reported, event, other in questions:
        for kind, one, into in reports[done:reported]:
            if kind == ASSIGNED:
                members[one][labels[k]] += 1
                earlier[labels[k]] += 1
                k += 1
            elif kind == MERGED:
                members[into] += members.pop(one)
        done, label, own, size = reported, labels[k], members[event], members[event].total()
        # Chatter belongs with nothing, not even other chatter.
        if scorer == JOIN and label is None:
            found.append((0, CHATTER if own[None] < size else idle))
        elif scorer == JOIN:
            found.append((own[label] / size, 1 + EARLY / (1 + earlier[label])))
        elif scorer != CONFIRM:
            shared = sum(n * members[other][name] for name, n in own.items() if name is not None)
            matters = min(size, 100) ** 0.5 * (1 - (1 - CHATTER) * own[None] / size)
            found.append((shared / size / members[other].total(), matters))
        else:
            most = max((n for name, n in own.items() if name is not None), default=0)
            found.append((3 * most >= size, min(1, 10 / size)))
    return np.array(found, np.float32).reshape(-1, 2).T


def _examples(
    streams: Sequence[LabelledStream], weights: Weights, chance: np.random.Generator
) -> list[Examples]:
    """For each scorer, features and answers, drawn by how much they matter."""
    parts: list[Examples] = [[] for _ in EVIDENCE]
    for stream in streams:
        scratch = _run(stream, weights, chance)
        questions, (right, matters) = scratch.questions, _answers(stream.labels, scratch)
        # A stream weighs the root of its length, in which chatter counts for less.
        length = len(stream.labels) - (1 - CHATTER) * stream.labels.count(None)
        for scorer, part in enumerate(parts):
            rows = np.flatnonzero(questions["scorer"] == scorer)
            copies = chance.poisson(matters[rows] * DRAWS[scorer] / length**0.5)
            rows = rows.repeat(copies)
            part.append((questions["features"][rows], right[rows]))
    return parts


def _fitted(parts: Examples, evidence: int, start: Weights, steps: int) -> Weights:
    """One scorer's rows, from those that it has so far."""
    features, right = map(np.concatenate, zip(*parts, strict=True))
    known = start[:MOST_FEATURES, HIGHEST] > start[:MOST_FEATURES, LOWEST]
    low, high = np.quantile(features[::10], [0.0005, 0.9995], axis=0)
    # These streams may lack what earlier ones had, such as a great pace.
    low = np.where(known, np.minimum(low, start[:MOST_FEATURES, LOWEST]), low)
    high = np.where(known, np.maximum(high, start[:MOST_FEATURES, HIGHEST]), high)
    features = features.clip(low, high)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    x = torch.tensor((features - mean) / spread, dtype=torch.float32)
    y = torch.tensor(right)

    hidden, output = torch.nn.Linear(MOST_FEATURES, UNITS), torch.nn.Linear(UNITS, 1)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    signs = torch.tensor([1.0, -1.0]).repeat(UNITS // 2)
    with torch.no_grad():
        output.weight.abs_().mul_(signs)
        if known.any():  # Otherwise it has never been fitted, and starts at random.
            given = start[:MOST_FEATURES, :UNITS].T
            hidden.weight.copy_(torch.tensor(given * spread))
            hidden.bias.copy_(torch.tensor(start[BIAS, :UNITS] + given @ mean))
            output.weight.copy_(torch.tensor(start[OUTPUT, :UNITS]))
            output.bias.fill_(float(start[OUTPUT, UNITS]))
    anchors = [value.detach().clone() for value in network.parameters()]
    held = [torch.tensor(known), *torch.full([3], float(known.any()))]
    for _ in range(steps):
        rows = torch.randint(len(x), (1024,))
        optimiser.zero_grad()
        odds = network(x[rows])[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, y[rows])
        for value, anchor, own in zip(network.parameters(), anchors, held, strict=True):
            loss = loss + ANCHOR * (own * (value - anchor) ** 2).sum()
        loss.backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():  # A unit's weights for evidence have the sign of its output.
            for values in (output.weight, hidden.weight.T[:evidence]):
                values.copy_((values * signs).relu() * signs)

    into, bias, out, last = (value.detach().numpy() for value in network.parameters())
    scorer = np.zeros((OUTPUT + 1, HIGHEST + 1), np.float32)
    scorer[:MOST_FEATURES, :UNITS] = (into / spread).T
    scorer[BIAS, :UNITS] = bias - into / spread @ mean
    scorer[:MOST_FEATURES, LOWEST], scorer[:MOST_FEATURES, HIGHEST] = low, high
    scorer[OUTPUT, :UNITS], scorer[OUTPUT, UNITS] = out[0], last[0]
    return scorer
