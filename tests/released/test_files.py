"""Files that release 0.1.0 wrote open whole, and work goes on from them."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pyarrow.parquet
import pytest

import tocsin
from harness.commands import command, read_lines
from harness.dashboards import Dashboard
from tests.released.archives import (
    as_json,
    assert_kept,
    assert_results_kept,
    assert_went_on,
    pick,
    read_json,
    unpack,
)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def query(path, sql, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql, values).fetchall()


@pytest.fixture
def run(tmp_path):
    """`tocsin.run` on the posts that the release had."""
    posts = unpack(tmp_path, "input") / "posts.jsonl"

    def run(out="out", model="firehose", settings=None, **options):
        chosen = tocsin.Settings(model=model and str(model), **settings or {})
        return tocsin.run(posts, tmp_path / out, chosen, **options)

    return run


@pytest.fixture
def results(tmp_path):
    """A results folder, which reading must leave as it is."""
    folder = unpack(tmp_path, "results")
    before = contents(folder)
    yield folder
    assert contents(folder) == before


def test_results_give_every_stored_value(results):
    opened = tocsin.Results(results)
    assert_results_kept(results, opened)
    assert_kept(read_json(results / "run.json")["versions"], opened.summary["versions"])
    counts = {"rows": 353, "posts": 342, "deleted": 4, "repeats": 2, "rejected": 1, "notices": 4}
    assert_kept(counts, opened.summary["counts"])


def test_results_export(results, tmp_path):
    out = tmp_path / "out"
    for format in ("parquet", "csv", "labels"):
        command("export", results, "--out", out, "--format", format)
    names = {
        "posts": ("id", "text", "type"),
        "events": ("event_id", "title"),
        "alerts": ("reason",),
    }
    for table, columns in names.items():
        stored = sorted(pick(read_lines(results / f"{table}.jsonl"), *columns), key=str)
        with (out / f"{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            cells = csv.DictReader(file)
            rows = [{name: row[name].removeprefix("'") for name in columns} for row in cells]
        assert sorted(rows, key=str) == stored
        rows = pyarrow.parquet.read_table(out / f"{table}.parquet").to_pylist()
        assert sorted(pick(rows, *columns), key=str) == stored
    labels = ("id", "event_id", "types", "priority", "priority_level")
    assert_kept(
        pick(read_lines(results / "posts.jsonl"), *labels), read_lines(out / "labels.jsonl")
    )


def test_results_are_scored_as_the_release_scored_them(results, tmp_path):
    stored = read_json(unpack(tmp_path, "scores") / "results.json")["events"]
    found = json.loads(command("evaluate", results, "--json").stdout)["events"]
    assert_kept(
        json.loads(json.dumps(stored), parse_float=lambda x: pytest.approx(float(x))), found
    )


def test_results_are_served_on_the_board(results, tmp_path):
    posts = read_lines(results / "posts.jsonl")
    with Dashboard(tmp_path / "data", results) as board:
        assert board.get("overview")["posts"] == len(posts)
        shown = {item["key"]: item["text"] for item in board.get("posts.json")}
        assert shown == {post["duplicate_group"]: post["text"] for post in reversed(posts)}
        events = [e for e in read_lines(results / "events.jsonl") if e["confirmed"]]
        found = [board.get(f"events/{event['event_id']}")["event"] for event in events]
        assert_kept(pick(events, "title", "keywords", "size", "level"), found)
        assert board.get("alerts")["total"] == len(read_lines(results / "alerts.jsonl"))


def test_notes_hold_for_another_store_and_take_more(results, tmp_path):
    dashboard = unpack(tmp_path, "dashboard")
    (tmp_path / "data").mkdir()
    shutil.copy(dashboard / "data" / "notes.sqlite", tmp_path / "data")
    answers = read_json(dashboard / "answers.json")
    noted = [
        post for post in answers["posts.json"] if post["corrected"] or post["status"] != "open"
    ]
    assert len(noted) == 3
    with Dashboard(tmp_path / "data", results) as board:
        found = [board.get("posts", key=post["key"])["items"][0] for post in noted]
        assert_kept(pick(noted, "status", "corrected", "types", "priority_level"), found)
        assert_kept(answers["watchlists"], board.get("watchlists"))
        assert 0 < board.get("posts", watchlist="Dam")["total"] < board.get("posts")["total"]

        key = next(post["key"] for post in noted if not post["corrected"])
        labels = {"types": ["Other-Advice"], "priority_level": "Low"}
        board.api.put(f"posts/{key}/correction", json=labels).raise_for_status()
        assert board.get("overview")["corrections"] == answers["overview"]["corrections"] + 1


@pytest.mark.parametrize(
    ("name", "unbroken"),
    [
        ("tracker", "results/posts.jsonl"),
        ("fsd", "vectors/fsd.jsonl"),
        ("own-classifier", "classifier/by-vector.jsonl"),
    ],
)
def test_an_unfinished_run_resumes_from_its_checkpoint(name, unbroken, run, tmp_path):
    out = unpack(tmp_path, "unfinished", "results", unbroken.partition("/")[0]) / name
    stored = {id for (id,) in query(next(out.glob("*/results.sqlite")), "SELECT id FROM posts")}
    done = [post for post in read_lines(tmp_path / unbroken) if post["id"] in stored]
    settings = {
        "fsd": {"clusterer": "fsd"},
        "own-classifier": {"classifier": tmp_path / "classifier" / "model"},
    }
    steps = []
    results = run(
        out,
        model=None,
        settings=settings.get(name),
        resume=True,
        progress=lambda n, _: steps.append(n),
    )
    assert (steps[0], results.summary["models"]["encoder"]["name"]) == (192, "firehose")
    assert_went_on(results, tmp_path / unbroken, done)
    counts = read_json(tmp_path / "results" / "run.json")["counts"]
    names = ("rows", "posts", "deleted", "repeats", "rejected", "notices")
    assert_kept({name: counts[name] for name in names}, results.summary["counts"])


def test_kept_vectors_are_used_and_nothing_is_encoded(run, tmp_path):
    folder = unpack(tmp_path, "vectors")
    path, fsd = folder / "vectors.sqlite", {"clusterer": "fsd"}
    stored = query(path, "SELECT key, vector, readable FROM vectors")
    posts = as_json(run(settings=fsd, vectors=path).posts())
    assert_kept(pick(read_lines(folder / "fsd.jsonl"), "id", "event_id"), posts)
    assert query(path, "SELECT key, vector, readable FROM vectors") == stored

    # With one vector for every text, only a run that encodes could tell any posts apart.
    query(path, "UPDATE vectors SET vector = ?", stored[0][1])
    assert len({post.event_id for post in run("alike", settings=fsd, vectors=path).posts()}) == 1


@pytest.mark.parametrize("form", ["model", "source"])
def test_an_encoder_keeps_its_fingerprint_and_its_vectors(form, run, tmp_path):
    """As the release converted it, and converted anew: streams and classifiers name it so."""
    folder = unpack(tmp_path, "encoder")
    results = run(model=folder / form, vectors=tmp_path / "vectors.sqlite")
    manifest = read_json(folder / "model" / "tocsin-encoder.json")
    del manifest["format_version"], manifest["calibration"]["background"]
    del manifest["calibration"]["news"]
    if form == "source":  # What conversion measures depends on the CPU.
        del manifest["calibration"], manifest["mean_cosine"]
    assert_kept(manifest, results.summary["models"]["encoder"])

    then, now = (
        dict(query(place / "vectors.sqlite", "SELECT key, vector FROM vectors"))
        for place in (folder, tmp_path)
    )
    assert now.keys() == then.keys()
    then, now = (np.array([np.frombuffer(v[key], np.int8) for key in then]) for v in (then, now))
    assert np.abs(now.astype(int) - then).max() <= 2  # Another CPU may round another way.


@pytest.mark.parametrize("by", ["vector", "text"])
def test_a_trained_classifier_gives_the_same_categories(by, run, tmp_path):
    """With no encoder named, it gets the one that it was trained on."""
    folder = unpack(tmp_path, "classifier", "encoder")
    model = {"vector": None, "text": tmp_path / "encoder" / "model"}[by]
    results = run(model=model, settings={"classifier": folder / "model"})
    stored, posts = read_lines(folder / f"by-{by}.jsonl"), as_json(results.posts())
    assert_kept(pick(stored, "id", "type"), posts)
    scores = [[post["type_scores"][post["type"]] for post in some] for some in (stored, posts)]
    assert scores[1] == pytest.approx(scores[0], abs=0.002)
    assert all(post["priority_level"] for post in posts)
    fingerprint = read_json(folder / "model" / "tocsin-classifier.json")["fingerprint"]
    assert results.summary["models"]["classifier"]["fingerprint"] == fingerprint
