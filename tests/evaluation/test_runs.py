import csv
import json
import logging
import re
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tocsin
from harness.commands import command, read_lines, write_lines
from tests.making import at, row
from tocsin.evaluation.labels import read_labelled, true_events
from tocsin.evaluation.measures import Agreement, Placed, agreement, score
from tocsin.evaluation.settings import TuneSettings
from tocsin.evaluation.tuning import Trial, search, tune
from tocsin.samples import DAY
from tocsin.stages.clusterer.settings import ClusterSettings
from tocsin.stages.encoder.stage import Encoder


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory, defaults):
    rows = [{k: v for k, v in row.items() if k != "label"} for row in read_lines(DAY)]
    return tocsin.run(rows, tmp_path_factory.mktemp("unlabelled"), defaults)


@pytest.fixture(scope="module")
def demo(tmp_path_factory, defaults):
    return tocsin.run(DAY, tmp_path_factory.mktemp("demo"), defaults)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=20))
def test_bcubed_and_event_f1_agree_with_their_definitions(pairs):
    labels, events = zip(*pairs, strict=True)
    found = agreement(labels, events)
    precision = [pairs.count(pair) / events.count(pair[1]) for pair in pairs]
    recall = [pairs.count(pair) / labels.count(pair[0]) for pair in pairs]
    f1 = [2 * p * r / (p + r) for p, r in zip(precision, recall, strict=True)]
    best = [max(f for f, own in zip(f1, labels, strict=True) if own == x) for x in set(labels)]
    assert (found.bcubed_precision, found.bcubed_recall, found.event_f1) == pytest.approx(
        [sum(values) / len(values) for values in (precision, recall, best)]
    )


def test_merges_chatter_and_confirmation_are_scored():
    flood = [Placed("flood", at(5 * n), "AB"[n < 2], "A", n >= 3) for n in range(20)]
    swallowed = [Placed("fire", at(n), "C", "C", True) for n in range(20)]
    chatter = [Placed(None, at(n), "C", "C", True) for n in range(21)]
    quick = [Placed("crash", at(n), "D", "D", n >= 1) for n in range(3)]
    scores = score(sorted(flood + swallowed + chatter + quick, key=lambda post: post.created_at))
    assert (scores.posts, scores.chatter, scores.true_events) == (43, 21, 3)
    assert scores.on_arrival.ari < scores.after_merges.ari == 1
    assert vars(scores.confirmation) == {
        "confirmed_events": 3,
        "mostly_chatter": 1,
        "large_events": 2,
        "large_events_found": 1,
        "median_posts": 4,
        "median_minutes": 15,
    }
    assert score(swallowed + chatter).confirmation.median_posts is None


def test_the_command_prints_what_the_api_returns(demo):
    scores = tocsin.evaluate(demo).events
    assert (scores.posts, scores.chatter, scores.true_events) == (152, 193, 6)
    printed = json.loads(command("evaluate", demo.folder, "--json").stdout)
    assert printed["events"]["after_merges"] == vars(scores.after_merges)
    assert re.search(
        rf"ARI .* {scores.after_merges.ari:.3f}", command("evaluate", demo.folder).stdout
    )


def test_labels_can_come_from_a_file_or_from_one_file_for_each_event(demo, unlabelled, tmp_path):
    rows = read_lines(DAY)
    with (tmp_path / "labels.csv").open("w", newline="") as file:
        lines = ([r["id"], r["created_at"], r["text"], (r["label"] or "").upper()] for r in rows)
        csv.writer(file, delimiter=";").writerows([["ID", "Date", "Text", "True Story"], *lines])
    settings = tocsin.EvaluateSettings(label_field="true_story")
    assert tocsin.evaluate(unlabelled, tmp_path / "labels.csv", settings) == tocsin.evaluate(demo)

    events = sorted((row for row in rows if row["label"]), key=lambda row: row["label"])
    files = [
        write_lines(
            tmp_path / label, [{k: row[k] for k in ("id", "text", "created_at")} for row in event]
        )
        for label, event in groupby(events, lambda row: row["label"])
    ]
    assert (
        tocsin.evaluate(unlabelled, files).events.after_merges
        == tocsin.evaluate(demo).events.after_merges
    )


def test_beside_an_event_column_a_label_is_a_category(demo, tmp_path, caplog):
    caplog.set_level(logging.INFO, "tocsin")
    rows = [
        row | {"event": row["label"], "label": ("Roads", "Water")[n % 2]}
        for n, row in enumerate(read_lines(DAY))
    ]
    both = write_lines(tmp_path / "both.jsonl", rows)
    assert tocsin.evaluate(demo, both).events == tocsin.evaluate(demo).events
    assert "from the column 'event', not 'label'" in caplog.text
    assert "True events are from the column 'label'." in caplog.text
    named = tocsin.evaluate(demo, both, tocsin.EvaluateSettings(label_field="label"))
    assert named.events.true_events == 2

    for_tuning = [[label for _, label in read_labelled(f, TuneSettings())] for f in (both, DAY)]
    assert for_tuning[0] == for_tuning[1]


@pytest.mark.parametrize(
    "row",
    [
        {"label": "true"},
        {"Label": "water", "Event ID": "true"},
        {"label": "true", "event": ""},
        {"label": "true", "event_id": "found", "arrival_event_id": "found"},
    ],
)
def test_the_column_of_true_events_is_the_likeliest(row):
    assert true_events([""], [[row]], None) == ["true"]


def test_files_of_one_name_are_different_events():
    assert true_events(["a/x.csv", "a/y.csv"], [[{}], [{}]], None) == ["x", "y"]
    assert true_events(["a/x.csv", "b/x.csv"], [[{}], [{}]], None) == ["a/x.csv", "b/x.csv"]


def test_a_run_of_one_file_for_each_event_asks_for_them_again(defaults, tmp_path):
    files = [write_lines(tmp_path / f"{n}.jsonl", [row(n, "The bridge is shut")]) for n in range(2)]
    with pytest.raises(tocsin.TocsinError, match="name the run's 2 files again"):
        tocsin.evaluate(tocsin.run(files, settings=defaults))


def test_a_label_is_the_same_however_it_was_saved():
    rows = [
        {"Label": value}
        for value in (3, "3", 3.0, " 3,0", "Big  Flood", "big flood", -1, "", None, "NaN")
    ]
    assert true_events([""], [[*rows, {}]], None) == ["3"] * 4 + ["big flood"] * 2 + [None] * 5
    assert true_events([""], [[{"truth": {"story": 0}}]], "truth.story") == ["0"]


def test_missing_labels_are_named(unlabelled, demo, tmp_path):
    assert "--label-field" in command("evaluate", unlabelled.folder, fails=True).stderr
    with pytest.raises(tocsin.TocsinError, match=r"no column 'lable'.*: label"):
        tocsin.evaluate(demo, settings=tocsin.EvaluateSettings(label_field="lable"))
    other = write_lines(tmp_path / "other", [read_lines(DAY)[0] | {"id": "x", "label": 1}])
    with pytest.raises(tocsin.TocsinError, match="has its id in the labelled files"):
        tocsin.evaluate(demo, other)
    assert "at least two labelled events" in command("tune", other, fails=True).stderr


def test_tune_encodes_once_and_its_options_give_its_scores(cache_dir, tmp_path, monkeypatch):
    encoded, process = [], Encoder.process
    monkeypatch.setattr(Encoder, "process", lambda s, b: encoded.extend(b) or process(s, b))
    trials = tune([str(DAY)], TuneSettings(cache_dir=cache_dir, window=100), lambda *_: None)
    assert len(encoded) == 345
    assert trials[0].agreement.ami == max(trial.agreement.ami for trial in trials)

    options = re.search(
        "--clusterer fsd .*", command("tune", DAY, "--window", 100).stdout.split("Best:")[1]
    )[0]
    command("run", DAY, "--out", tmp_path, *options.split())
    best = next(trial for trial in trials if trial.settings.clusterer == "fsd")
    assert tocsin.evaluate(tmp_path).events.after_merges == best.agreement


@pytest.mark.parametrize("peak", [0.1, 0.5, 0.95])
def test_the_grid_goes_on_past_an_edge_that_is_best(peak):
    def attempt(threshold):
        settings = ClusterSettings(clusterer="fsd", threshold=threshold)
        return Trial(settings, Agreement(-abs(threshold - peak), *[0] * 5))

    assert (
        max(search(attempt, 0.5), key=lambda trial: trial.agreement.ami).settings.threshold == peak
    )
