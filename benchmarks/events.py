"""How well the tracker finds and confirms events, with default settings, beside FSD at its best.

FSD's AMI and ARI are each the best over a grid of thresholds and two windows, on the very posts
that are scored. The tracker gets no such help.
"""

import numpy as np
from sklearn.metrics import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    normalized_mutual_info_score,
)

from benchmarks.corpora import corpora_arguments, mixed, thinned
from benchmarks.grouping import fsd, labels_of, pair, prepared, tracked
from benchmarks.harness import average_day, header, line
from benchmarks.vectors import load_encoder, vectors_of
from tocsin.evaluation.measures import score
from tocsin.stages.clusterer.settings import WINDOW
from tocsin.stages.encoder.presets import DEFAULT, SHIPPED

WHOLE = slice(None)


def best_fsd(model, posts, parts):
    vectors, labels = vectors_of(posts), np.unique(labels_of(posts), return_inverse=True)[1]
    usual = load_encoder(model).manifest.calibration.threshold
    runs = [
        fsd(vectors, usual * factor, window, 1)
        for factor in np.arange(0.6, 1.51, 0.05)
        for window in (average_day(posts), WINDOW)
    ]
    best = []
    for part in parts:
        # AMI takes seconds, so it is computed only for the likeliest.
        likeliest = sorted(runs, key=lambda run, p=part: -quick_ami(labels[p], run[p]))[:3]
        best.append(
            (
                max(adjusted_mutual_info_score(labels[part], run[part]) for run in likeliest),
                max(adjusted_rand_score(labels[part], run[part]) for run in runs),
            )
        )
    return best


def quick_ami(labels, clusters):
    """With the expected value from one shuffle."""
    chance = normalized_mutual_info_score(np.random.default_rng(0).permutation(labels), clusters)
    return (normalized_mutual_info_score(labels, clusters) - chance) / (1 - chance)


def report(name, model, posts, halves=False, against=True):
    posts = prepared(model, posts)
    parts = {"": WHOLE} | ({", second half": slice(len(posts) // 2, None)} if halves else {})
    found = tracked(model, posts)
    rivals = map(pair, best_fsd(model, posts, parts.values())) if against else [""] * len(parts)
    for (suffix, part), rival in zip(parts.items(), rivals, strict=True):
        scores = score(found[part])
        after, before, confirmed = scores.after_merges, scores.on_arrival, scores.confirmation
        line(
            *(name + suffix, f"`{model}`", pair((after.ami, after.ari))),
            *(pair((before.ami, before.ari)), rival, f"{after.bcubed_f1:.3f}"),
            *(
                f"{after.event_f1:.3f}",
                f"{confirmed.large_events_found} of {confirmed.large_events}",
            ),
            f"{confirmed.mostly_chatter} of {confirmed.confirmed_events}",
            f"{confirmed.median_posts} posts, {confirmed.median_minutes:.0f} min"
            if confirmed.median_posts
            else "never",
        )


def news(corpora):
    english, chatter = corpora.event(2012), corpora.chatter(tuning=False)
    for model in SHIPPED:
        report("Event2012", model, english, halves=True, against=model == DEFAULT)
    report("Event2012 with chatter", DEFAULT, mixed(english, chatter), halves=True, against=False)
    report("10% of Event2012", DEFAULT, thinned(english, 0.1, seed=100))


def crises(corpora):
    for model in SHIPPED:
        report("CrisisLexT26, 13 other crises", model, corpora.crises(tuning=False))


def french(corpora):
    report("Event2018", "multilingual", corpora.event(2018), halves=True)


PARTS = {part.__name__: part for part in (news, crises, french)}

if __name__ == "__main__":
    given, corpora = corpora_arguments(__doc__, parts=[*PARTS])
    header(
        *("Stream", "Preset", "After merges", "On arrival", "FSD's best", "B-cubed F1"),
        *("Event F1", "Large events confirmed", "Mostly chatter", "Median delay"),
    )
    for part in given.parts:
        PARTS[part](corpora)
