"""A stream that release 0.1.0 left half-way, with its dashboard, goes on under this code."""

import json
import sqlite3
from base64 import b64decode
from collections import defaultdict
from contextlib import closing
from hashlib import blake2b
from itertools import zip_longest

import pytest
from confluent_kafka import Consumer, Producer, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient

import tocsin
from harness.commands import read_lines
from harness.dashboards import Dashboard
from harness.deployment import Deployment, eventually
from tests.released.archives import (
    assert_answers_kept,
    assert_kept,
    assert_results_kept,
    assert_went_on,
    read_json,
    unpack,
)
from tests.servers import webhook_server

FROZEN = b"frozen-stream"


@pytest.fixture
def stopped(broker, tmp_path):
    """The release's stream under a new name, with its records at their old offsets."""
    folder = unpack(tmp_path, "stream")
    with Deployment(broker, tmp_path) as stream:
        name = stream.stream.encode()
        for file in folder.iterdir():
            file.write_bytes(file.read_bytes().replace(FROZEN, name))
        load(broker, read_lines(folder / "records.jsonl"), name)
        for group, offsets in read_json(folder / "groups.json").items():
            settings = {"bootstrap.servers": broker.address, "group.id": group}
            with closing(Consumer(settings)) as consumer:
                consumer.commit(offsets=[TopicPartition(*o) for o in offsets], asynchronous=False)
        yield stream


def load(broker, records, name):
    """A gap in the offsets was a commit's marker, so each run of records gets a transaction."""
    runs, ends = defaultdict(list), {}
    for record in records:
        place = record["topic"], record["partition"]
        if ends.get(place) != record["offset"]:
            runs[place].append([])
        runs[place][-1].append(record)
        ends[place] = record["offset"] + 1

    settings = {"transactional.id": name.decode(), "retry.backoff.ms": 10}
    producer, landed = Producer({"bootstrap.servers": broker.address, **settings}), []
    producer.init_transactions(60)
    for together in zip_longest(*runs.values(), fillvalue=()):
        producer.begin_transaction()
        for record in (record for run in together for record in run):
            producer.produce(
                record["topic"],
                record["value"] and b64decode(record["value"]).replace(FROZEN, name),
                record["key"],
                record["partition"],
                headers=record["headers"],
                on_delivery=lambda _, m: landed.append((m.topic(), m.partition(), m.offset())),
            )
        producer.commit_transaction(60)
    # Several producers' markers leave wider gaps in the registry, whose offsets nothing stores.
    moved = {(r["topic"], r["partition"], r["offset"]) for r in records}.symmetric_difference(
        landed
    )
    assert {topic.partition(".")[2] for topic, *_ in moved} <= {"registry"}


def digest(*parts):
    """The release's own, so that a change to today's cannot go unnoticed."""
    return blake2b(json.dumps(parts, separators=(",", ":")).encode(), digest_size=8).hexdigest()


def moved_dashboard(stream, url):
    """The release's dashboard, whose files name topics and a webhook by hashes, given new ones."""
    folder = unpack(stream.folder, "dashboard")
    names = [f"{stream.stream}.{name}" for name in ("ranked", "events", "alerts")]
    admin = AdminClient({"bootstrap.servers": stream.broker.address})
    topics = admin.describe_topics(TopicCollection(names))
    identity = digest(*(str(topics[name].result().topic_id) for name in names))
    hooks = digest(url, ""), digest(read_json(folder / "webhook.json")["url"], "")
    with closing(sqlite3.connect(folder / "data" / "results.sqlite")) as db, db:
        db.execute("UPDATE source SET identity = ?", (identity,))
    with closing(sqlite3.connect(folder / "data" / "outbox.sqlite")) as db, db:
        db.execute(
            "UPDATE places SET identity = ?, webhook = ? WHERE webhook = ?", (identity, *hooks)
        )
        # This machine's clock may be behind the one that set `due`.
        db.execute("UPDATE deliveries SET due = 0, webhook = ? WHERE webhook = ?", hooks)
    return folder


def test_a_stopped_stream_exports_all_that_it_held(stopped, tmp_path):
    folder, out = tmp_path / "stream", tmp_path / "out"
    stopped.command("export", "--out", out)
    assert_results_kept(folder, tocsin.Results(out))
    letters = stopped.command("dead-letters", "list").stdout.splitlines()
    assert_kept(read_lines(folder / "dead-letters.jsonl"), list(map(json.loads, letters)))


def test_a_stopped_stream_and_its_dashboard_go_on(stopped, tmp_path, monkeypatch):
    monkeypatch.delenv("TOCSIN_MODEL")  # The stream keeps its encoder, which is not the default.
    parts = sorted(unpack(tmp_path, "input", "results").glob("part-*"))
    with webhook_server() as hook:
        folder = moved_dashboard(stopped, hook.url)
        options = ["--webhook", hook.url, "--history-minutes", 10**9, "--retention-days", 36500]
        with Dashboard(folder / "data", *stopped.options, *options) as board:
            # The dashboard sends what it owed, and shows what it showed from the same store.
            owed = read_json(folder / "webhook.json")["owed"]
            eventually(lambda: board.get("overview")["webhooks"][0]["waiting"] == 0)
            assert [key for _, key, _ in hook.taken] == list(owed)
            assert_kept(list(owed.values()), [body for *_, body in hook.taken])
            assert_answers_kept(board, folder)
            edition = read_json(folder / "answers.json")["overview"]["store"]
            assert board.get("overview")["store"] == edition

            # Each stage has the release's records to read, and the registry knows what was sent.
            status = json.loads(stopped.command("status", "--json").stdout)
            assert all(stage["lag"] >= 10 for stage in status)
            stopped.serve("all")
            assert "Sent 0 records" in stopped.command("replay", parts[-2]).stdout
            stopped.command("replay", parts[-1])
            results = tocsin.Results(stopped.export())

            done = read_lines(tmp_path / "stream" / "posts.jsonl")
            assert_went_on(results, tmp_path / "results" / "posts.jsonl", done)
            ranked = [post["id"] for post in stopped.posts("ranked")]
            assert len(ranked) == len(set(ranked))
            counts = {"posts": 342, "deleted": 4, "repeats": 2, "rejected": 2, "notices": 4}
            assert_kept(counts, results.summary["counts"])

            eventually(lambda: board.get("overview")["posts"] == counts["posts"])
            taken = read_json(folder / "webhook.json")["taken"]
            eventually(lambda: len(taken) + len(hook.taken) >= results.summary["counts"]["alerts"])
            keys = [*taken, *(key for _, key, _ in hook.taken)]
            assert len(keys) == len(set(keys)) == results.summary["counts"]["alerts"]
