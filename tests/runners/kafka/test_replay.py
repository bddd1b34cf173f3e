import json
import random
import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest

import tocsin
from harness.commands import assert_same_results, read_lines, write_lines
from harness.deployment import STAGES, Deployment, eventually
from tests.making import at, untidy_stream
from tocsin.records.control import Deletion, Mark
from tocsin.records.post import new_post
from tocsin.runners.kafka.envelopes import wrap
from tocsin.runners.kafka.pace import LONGEST_PAUSE, schedule
from tocsin.runners.kafka.settings import PaceSettings
from tocsin.runners.kafka.writer import Writer
from tocsin.samples import DAY


def test_four_processes_export_what_run_writes(broker, defaults, tmp_path):
    file = untidy_stream(tmp_path / "posts.jsonl", 500)
    tocsin.run(file, tmp_path / "run", defaults)
    with Deployment(broker, tmp_path, partitions=None) as stream:
        assert "topics create" in stream.command("replay", file, fails=True).stderr
        assert "Created" in stream.command("topics", "create").stdout
        assert "Created" not in stream.command("topics", "create").stdout
        services = [stream.serve(stage, "--model", "standard") for stage in STAGES]
        stream.command("replay", file)
        out = stream.export()

        assert_same_results(tmp_path / "run", out)
        summaries = [tocsin.Results(folder).summary for folder in (tmp_path / "run", out)]
        for part in ("models", "inputs"):
            assert summaries[0][part] == summaries[1][part]
        status = json.loads(stream.command("status", "--json").stdout)
        assert status == [{"stage": stage, "processes": 1, "lag": 0} for stage in STAGES]
        for service in services:
            service.stop()
            assert not service.said("Starting over")


def test_streams_run_side_by_side(broker, stream, assert_equals_run, tmp_path):
    rows = read_lines(DAY)
    with Deployment(broker, tmp_path, partitions=1) as other:
        for deployment, part in ((stream, rows[:200]), (other, rows[100:])):
            deployment.serve("all")
            deployment.command("replay", write_lines(tmp_path / deployment.stream, part))
        for deployment in (stream, other):
            assert_equals_run(deployment.export(), tmp_path / deployment.stream)


def test_an_interrupted_replay_goes_on_without_doubling(stream, tmp_path):
    file = untidy_stream(tmp_path / "posts.jsonl", 600)
    interrupted = stream.replay(file, "--rate", 10)
    eventually(lambda: len(stream.posts("posts")) > 10)
    interrupted.kill()
    waiting = stream.command(
        "export", "--out", tmp_path / "out", "--wait", "--timeout", 0, fails=True
    )
    assert "the replay to end" in waiting.stderr

    assert "An earlier replay had sent" in stream.command("replay", file).stdout
    assert "Sent 0 records" in stream.command("replay", file).stdout
    rows = [line for line in read_lines(file) if "text" in line]
    sent = [post["id"] for post in stream.posts("posts")]
    assert sorted(sent) == sorted(line["id"] for line in rows if line["created_at"] != "never")
    assert len(stream.messages("dead-letters")) == len(rows) - len(sent)


def test_an_export_that_waits_says_which_stage_is_not_running(stream, tmp_path):
    stream.serve("encoder").until("Working").stop()
    stream.command("replay", DAY)
    waiting = stream.command(
        "export", "--out", tmp_path / "out", "--wait", "--timeout", 0, fails=True
    )
    assert re.search(r"the encoder, which is \d+ behind and is not running", waiting.stderr)


def test_a_second_replay_stops_the_first_and_doubles_nothing(stream):
    first = stream.replay(DAY, "--rate", 2)
    eventually(lambda: stream.posts("posts"))
    stream.command("replay", DAY)
    assert first.wait(60) == 1
    assert "taken over" in first.log.read_text()
    assert len(stream.posts("posts")) == len(read_lines(DAY))


LOGGING_ASSIGNMENTS = """
from tocsin.cli import main
from tocsin.logs import log
from tocsin.runners.kafka.reader import TopicReader

def poll(self, *given, poll=TopicReader.poll_promptly, **named):
    log.info("Polling", partitions=[[p.topic, p.partition] for p in self.consumer.assignment()])
    return poll(self, *given, **named)

TopicReader.poll_promptly = poll
main()
"""


def test_a_partition_far_ahead_is_paused_and_loses_nothing(stream, monkeypatch):
    def fetched():
        return {tuple(p) for line in clusterer.said("Polling")[-1:] for p in line["partitions"]}

    stream.serve("encoder").until("Working").stop()
    monkeypatch.setattr("harness.deployment.TOCSIN", [sys.executable, "-c", LOGGING_ASSIGNMENTS])
    clusterer = stream.serve("clusterer").until("Working")
    ahead, *others = stream.cluster.partitions(stream.cluster.name("classified"))
    writer, count = Writer(stream.cluster, "test"), 2000
    # Fetches are bounded in compressed bytes: one could hold all of a padding that compresses well.
    padding = random.Random(0).randbytes(50_000).hex()
    eventually(lambda: fetched() == {ahead, *others})
    before = resident_bytes(clusterer)
    for start in range(1, count, 500):  # 200 MB, all of it after a post that has not come.
        with writer.transaction():
            for n in range(start, min(start + 500, count)):
                writer.send(wrap(new_post(str(n), "", at(n), {"padding": padding}), ahead, n))
    eventually(lambda: fetched() == set(others), 30)
    assert stream.end("clustered") == 0
    assert resident_bytes(clusterer) - before < 150 * 2**20

    with writer.transaction():
        writer.send(wrap(new_post("0", "", at(0)), others[0], 0))
        writer.send_all([wrap(Mark(sequence=count), partition) for partition in (ahead, *others)])
    eventually(lambda: not stream.lag("clusterer"))
    assert [int(message.key()) for message in stream.messages("clustered")] == list(range(count))


def resident_bytes(process):
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))


def test_a_later_corpus_continues_a_stream_and_an_older_one_is_refused(
    stream, assert_equals_run, tmp_path
):
    rows = read_lines(DAY)
    oldest, first, second, third = (
        write_lines(tmp_path / f"{n}", rows[n : n + 100]) for n in (0, 100, 200, 300)
    )
    stream.serve("all")
    stream.command("replay", first)
    assert "new stream with --stream" in stream.command("replay", oldest, fails=True).stderr
    stream.command("replay", second)
    assert_equals_run(stream.export(), [first, second])

    now = datetime.now(UTC).isoformat()
    stream.produce([{"id": f"live {n}", "text": "live", "created_at": now} for n in range(5)])
    eventually(lambda: len(stream.posts("clustered")) == 205)
    assert "would count as old" in stream.command("replay", third, fails=True).stderr


@pytest.mark.parametrize(
    ("pace", "due"),
    [
        (PaceSettings(), [0, 0, 0, 0]),
        (PaceSettings(rate=2), [0, 0.5, 1, 1.5]),
        (PaceSettings(speed=60), [0, 0, 3, 3 + LONGEST_PAUSE]),
    ],
)
def test_pace(pace, due):
    posts = [new_post("1", "a", at(minutes)) for minutes in (0, 3, 10**7)]
    records = [posts[0], Deletion(id="1"), *posts[1:]]
    assert list(schedule(records, pace)) == list(zip(due, records, strict=True))
