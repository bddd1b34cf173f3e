"""The track's measures against sums done by hand, and its run formats."""

import gzip
import json
import lzma
import random
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

import tocsin
from harness.commands import command, read_lines, write_lines
from tests.labelled import track_file
from tocsin.evaluation.judgements import Judgement
from tocsin.evaluation.leakage import TRAINED_ON, caveat
from tocsin.evaluation.trec import Answer, measures_2018, measures_2021, ndcg
from tocsin.evaluation.triage import score_triage
from tocsin.records.fields import LEVELS
from tocsin.records.ontology import TYPES, TYPES_OF_2018
from tocsin.samples import DAY
from tocsin.stages.classifier.manifest import SHIPPED

NEWS, RESCUE, IRRELEVANT = "Report-News", "Request-SearchAndRescue", "Other-Irrelevant"
TRUTH = [
    Judgement(frozenset({NEWS, RESCUE}), 3, "a", count=2),
    Judgement(frozenset({NEWS}), 0, "a"),
    Judgement(frozenset({IRRELEVANT}), 0, "a"),
    Judgement(frozenset({RESCUE}), 2, "b"),
]
ANSWERS = [
    Answer(["Report-Location", "Other-ContinuingNews", RESCUE], 0.7, "Critical"),
    Answer([RESCUE], 0.5, "Low"),
    Answer([IRRELEVANT], 0.3, "Low"),
    Answer([IRRELEVANT], 0.3, "Low"),
]


def test_the_2018_measures_count_judgements_and_one_type():
    found = measures_2018(TRUTH, ANSWERS)
    # Two true positives, and one each of false positive, true negative and false negative.
    assert [found[f"any_type_{name}"] for name in ("precision", "recall", "f1", "accuracy")] == (
        pytest.approx([2 / 3, 2 / 3, 2 / 3, 3 / 5])
    )
    assert found["multi_type_f1"] == pytest.approx((4 / 5 + 0 + 2 / 3) / 25)
    # Stretched and clipped, the scores are 1, 0.5, 0.25 and 0.25.
    assert found["priority_mse"] == pytest.approx((0.25**2 / 3 + 0.5**2 / 3 + 0) / 25)
    assert found["priority_mse_unstretched"] == pytest.approx(
        ((2 * 0.3**2 + 0.25**2) / 3 + (2 * 0.3**2 + 0.45**2) / 3 + 0.05**2) / 25
    )


def test_the_2021_measures_count_posts_and_sets_of_types():
    found = measures_2021(TRUTH, ANSWERS)
    assert found["type_f1"] == pytest.approx((2 / 3 + 1 / 2 + 2 / 3) / 25)
    assert found["type_f1_actionable"] == pytest.approx(1 / 2 / 6)
    assert found["priority_f1"] == pytest.approx((1 + 1 / 3 + 1) / 25)
    assert found["priority_r"] == pytest.approx(2 / 25)
    assert found["ndcg"] == found["ndcg_raw"] == 1


def test_ndcg_agrees_with_scikit_learn_where_scores_tie():
    chance = random.Random(0)
    levels, scores = (np.array(chance.choices(range(4), k=300)) for _ in range(2))
    assert ndcg(levels, scores) == pytest.approx(
        ndcg_score([2 ** (levels + 1) - 1], [scores], k=100)
    )


def test_each_figure_has_the_best_constant_and_the_published_best_beside_it():
    figures = score_triage(TRUTH, ANSWERS).figures
    assert figures["any_type_f1"].constant == pytest.approx(2 * 0.6 / 1.6)
    assert figures["type_f1"].constant == pytest.approx((2 / 3 + 2 / 3 + 2 / 5) / 25)
    assert figures["type_f1"].published == {"2019-B": 0.2437, "2021-A": 0.2946}


@pytest.fixture(scope="module")
def results(tmp_path_factory, defaults):
    folder = tmp_path_factory.mktemp("track")
    return tocsin.run(track_file(folder / "posts.jsonl", 0, 60), folder / "out", defaults)


def test_evaluate_prints_both_editions_and_counts_a_missing_post_as_wrong(results, tmp_path):
    printed = command("evaluate", results.folder).stdout
    assert all(part in printed for part in ("2018: any-type F1", "2021: nDCG", RESCUE, "AMI"))
    assert "trained on" not in printed
    rows = read_lines(results.folder / "posts.jsonl")
    more = write_lines(
        tmp_path / "more",
        [
            *(r | r["extra"] for r in rows),
            rows[0]["extra"] | {"id": "x", "text": "y", "created_at": "2024-01-01"},
        ],
    )
    whole, part = (tocsin.evaluate(results, files).triage for files in ([], [more]))
    accuracy = [scores.figures["any_type_accuracy"].value for scores in (whole, part)]
    assert (part.posts, accuracy[1]) == (61, pytest.approx(accuracy[0] * 60 / 61))


def test_scores_on_the_classifiers_own_training_posts_say_so(results, tmp_path):
    rows = [row | row["extra"] for row in read_lines(results.folder / "posts.jsonl")]
    seen = [row | {"event": "joplinTornado2011"} for row in rows[:40]]
    printed = command("evaluate", results.folder, write_lines(tmp_path / "a", seen + rows[40:]))
    assert "40 of these 60 posts are from those events" in " ".join(printed.stdout.split())
    unnamed = [row | {"event": None} for row in rows]
    assert "If these posts are from those events" in tocsin.evaluate(results, unnamed).caveat
    assert "held-out scores" in caveat("fusion-of-your-own", TRUTH)


def test_the_events_that_were_trained_on_are_those_of_the_shipped_card():
    names = re.findall(r"`(trecis-[\w-]+\.jsonl)`", (SHIPPED / "README.md").read_text())
    lists = (Path(__file__).parents[2] / "benchmarks" / "lists" / f"{name}.xz" for name in names)
    lines = (line for file in lists for line in lzma.decompress(file.read_bytes()).splitlines())
    assert {json.loads(line)["event"].casefold() for line in lines} == TRAINED_ON


def test_both_run_formats_hold_every_post(results, tmp_path):
    for format in ("trec-2018", "trec-2021"):
        command(
            "export", results.folder, "--format", format, "--run-tag", "mine", "--out", tmp_path
        )
    posts = {post.id: post for post in results.posts()}

    lines = [
        line.split("\t")
        for line in gzip.decompress((tmp_path / "run.gz").read_bytes()).decode().splitlines()
    ]
    assert {id for _, _, id, *_ in lines} == set(posts)
    assert {(line[1], line[5] in TYPES_OF_2018, line[6]) for line in lines} == {
        ("Q0", True, "mine")
    }
    first = [line for line in lines if line[0] == "T-0"]
    assert [int(line[3]) for line in first] == list(range(1, 13))
    assert first == sorted(first, key=lambda line: -float(line[4]))

    lines = list(
        map(json.loads, gzip.decompress((tmp_path / "run.json.gz").read_bytes()).splitlines())
    )
    assert len(lines) == len(posts)
    for line in lines:
        post = posts[line["tweet_id"]]
        assert list(line) == [
            "topic",
            "runtag",
            "tweet_id",
            "priority",
            "info_type_scores",
            "info_type_labels",
        ]
        assert (
            LEVELS[sum(line["priority"] > cut for cut in (0.25, 0.5, 0.75))] == post.priority_level
        )
        assert line["info_type_labels"] == [int(name in post.types) for name in TYPES]
        assert line["info_type_scores"][TYPES.index(post.type)] == post.type_scores[post.type]


def test_a_run_file_needs_topics(tmp_path, defaults):
    tocsin.run(read_lines(DAY)[:3], tmp_path, defaults)
    done = command("export", tmp_path, "--format", "trec-2021", "--out", tmp_path, fails=True)
    assert "column 'topic'" in done.stderr
    assert not (tmp_path / "run.json.gz").exists()
