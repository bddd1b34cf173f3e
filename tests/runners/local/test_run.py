"""The command and the Python API, as users call them."""

import json
import os
import re
from collections import Counter

import pytest

import tocsin
from harness.commands import assert_same_results, command, read_lines, write_lines
from tests.making import row, untidy_stream
from tocsin.records.ontology import TYPES
from tocsin.samples import DAY, DEMO

FSD = ("--clusterer", "fsd")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    return out, command("demo", "--out", out).stdout


def test_the_demo_finds_its_incidents_and_ranks_them_above_the_football(demo):
    out, printed = demo
    posts, events = read_lines(out / "posts.jsonl"), read_lines(out / "events.jsonl")
    labels = []
    for event in (event for event in events if event["confirmed"]):
        members = [
            post["extra"]["label"] for post in posts if post["event_id"] == event["event_id"]
        ]
        label, count = Counter(members).most_common(1)[0]
        assert event["size"] == len(members)
        assert count >= 0.8 * len(members)
        assert " ".join(event["headline"].split()[:3]) in printed
        labels.append(label)
    assert set(labels[:5]) == {"flood", "earthquake", "derailment", "explosion", "wildfire"}
    assert "cup-final" in labels[5:]
    assert "Earthquake, Napier, New Zealand: 19 dead" in events[0]["headline"]
    alerts = read_lines(out / "alerts.jsonl")
    assert {"call", "order", "toll", "denial", "all-clear"} <= {alert["fact"] for alert in alerts}
    quiet = {post["id"] for post in posts if post["extra"]["label"] in (None, "traffic-bot")}
    assert quiet.isdisjoint(alert["post_id"] for alert in alerts)


def test_every_post_has_an_event_types_and_a_priority(demo):
    posts = read_lines(demo[0] / "posts.jsonl")
    assert [post["id"] for post in posts] == [post["id"] for post in read_lines(DEMO)]
    for post in posts:
        assert None not in (post["event_id"], post["arrival_event_id"])
        assert post["type"] in post["types"]
        assert set(post["types"]) <= set(TYPES)
        assert 0 <= post["priority"] <= 1
    chatter = [post["priority_level"] for post in posts if post["extra"]["label"] is None]
    assert chatter.count("Low") >= 0.9 * len(chatter)


def test_the_demo_leaves_a_report_and_can_be_run_again(tmp_path):
    (tmp_path / "tocsin-demo").mkdir()
    (report := tmp_path / "tocsin-demo" / "report.html").write_text("from the last time")
    assert "tocsin-demo/report.html" in command("demo", *FSD, cwd=tmp_path).stdout
    assert "Napier" in report.read_text()


def test_run_json_says_how_to_repeat_the_run(demo):
    summary = json.loads((demo[0] / "run.json").read_text())
    assert summary["format_version"] == 1
    assert summary["models"]["encoder"]["fingerprint"].startswith("standard-")
    assert len(summary["inputs"][0]["sha256"]) == 64
    expected = {"clusterer": "events", "strictness": 0, "max_events": 10_000}
    assert summary["settings"].items() >= expected.items()


def test_fsd_takes_the_papers_threshold_and_a_window_of_2000(tmp_path):
    command("demo", "--model", "fast", "--clusterer", "fsd", "--out", tmp_path)
    results = tocsin.Results(tmp_path)
    assert len(results.summary["models"]["encoder"]["revision"]) == 40
    expected = {"threshold": 0.5, "window": 2000, "batch_size": 1}
    assert results.summary["settings"].items() >= expected.items()
    assert results.summary["counts"]["confirmed_events"] == 7  # With the traffic bot.


def test_the_api_and_stdin_give_what_the_command_gives(demo, defaults, tmp_path):
    results = tocsin.run(read_lines(DEMO), tmp_path / "api", defaults)
    printed = command("run", "-", "--out", tmp_path / "stdin", input=DEMO.read_text()).stdout
    assert "Rows in 255 = posts 255 + deleted 0 + rejected 0 + repeats 0 + notices 0." in printed
    assert_same_results(demo[0], tmp_path / "api")
    assert_same_results(demo[0], tmp_path / "stdin")
    assert next(results.events()).title == read_lines(demo[0] / "events.jsonl")[0]["title"]


def test_every_row_is_accounted_for(defaults, tmp_path, monkeypatch):
    monkeypatch.setattr("tocsin.runners.local.run.BATCH", 64)
    file = untidy_stream(tmp_path / "posts.jsonl", 600)
    counts = tocsin.run(file, tmp_path / "out", defaults).summary["counts"]
    parts = [counts[name] for name in ("posts", "deleted", "rejected", "repeats", "notices")]
    assert all(parts)
    assert sum(parts) == counts["rows"] == len(read_lines(file))


def test_unreadable_posts_form_no_false_event_and_are_counted(tmp_path):
    texts = ["เกิดแผ่นดินไหวรุนแรง", "วันนี้กินข้าวผัดอร่อยมาก", "😂😂😂", "🔥🔥", "https://example.org/a", ""]
    file = write_lines(
        tmp_path / "posts", [row(n, text) for n, text in enumerate([*texts, texts[0]])]
    )
    printed = command("run", file, "--out", tmp_path / "out").stdout
    posts = read_lines(tmp_path / "out" / "posts.jsonl")
    events = [post["event_id"] for post in posts]
    assert (len(set(events[:4])), events[4:]) == (4, [None, None, events[0]])
    assert {post["priority_level"] for post in posts} == {None}
    assert re.search(r"could not read: 5\..*--model multilingual", printed)


@pytest.mark.parametrize("text", ["เกิดแผ่นดินไหวรุนแรงที่เชียงใหม่ #quake", "Метеорит упал в городе"])
def test_an_unreadable_post_gets_a_guess_but_no_level(defaults, tmp_path, text):
    (post,) = tocsin.run([row(1, text)], tmp_path, defaults).posts()
    assert (post.type in TYPES, post.priority > 0, post.priority_level) == (True, True, None)


def test_text_stays_text_in_the_terminal(tmp_path):
    text = "Picnic is [bold red]spreading[/] \x1b[2J :fire:"
    file = write_lines(tmp_path / "posts", [row(n, text) for n in range(5)])
    wide = {**os.environ, "COLUMNS": "200"}
    printed = command("run", file, "--out", tmp_path / "out", *FSD, env=wide).stdout
    assert "[bold red]spreading[/]  [2J :fire:" in printed
    assert read_lines(tmp_path / "out" / "posts.jsonl")[0]["text"] == text


def test_a_run_starts_no_telemetry_and_needs_no_utf8_terminal(tmp_path, encoder):
    (home := tmp_path / "home").mkdir()
    bare = {
        "HOME": str(home),
        "PYTHONIOENCODING": "ascii",
        "TOCSIN_CACHE_DIR": os.environ["TOCSIN_CACHE_DIR"],
    }
    file = write_lines(tmp_path / "posts", [row(n, "Crue à Millford") for n in range(5)])
    printed = command("run", file, "--out", tmp_path / "out", *FSD, env=bare).stdout
    assert "Crue ? Millford" in printed
    assert list(home.iterdir()) == [], (
        "ONNX Runtime's telemetry keeps a device id and a queue here."
    )


def test_results_are_not_overwritten_unasked_nor_by_a_run_that_fails(defaults, tmp_path):
    out = tmp_path / "out"
    tocsin.run([row(1, "first")], out, defaults)
    with pytest.raises(tocsin.TocsinError, match="`overwrite`"):
        tocsin.run([row(2, "second")], out, defaults)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tocsin.run([row(2, "second")], out, defaults, overwrite=True, progress=interrupt)
    assert [post.text for post in tocsin.Results(out).posts()] == ["first"]
    assert len(list(out.iterdir())) == 7
    assert next(tocsin.run([row(2, "second")], out, defaults, overwrite=True).posts()).id == "2"


def test_an_option_beats_a_variable_which_beats_the_file(tmp_path):
    config = tmp_path / "tocsin.toml"
    config.write_text(
        f"window = 11\nbatch-size = 3\nthreshold = 0.1\nbrokers = 'b'\nout = '{tmp_path}/out'\n"
    )
    variables = {**os.environ, "TOCSIN_BATCH_SIZE": "4", "TOCSIN_THRESHOLD": "0.2"}
    command("demo", "--config", config, *FSD, "--threshold", 0.3, env=variables)
    settings = tocsin.Results(tmp_path / "out").summary["settings"]
    assert (settings["window"], settings["batch_size"], settings["threshold"]) == (11, 4, 0.3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "Cannot read missing.csv"),
        ([DAY, "--window", 0], "--window is 0"),
        ([DAY, "--threshold", 0.4], "it is for --clusterer fsd"),
        ([DAY, *FSD, "--strictness", 1], "it is for --clusterer events"),
        ([DAY, "--threshold", "nan"], "--threshold is nan"),
        ([DAY, "--classifier", "."], "not a whole model"),
        ([DAY, "--config", "typo.toml"], "'windw' is not an option"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(arguments, message, tmp_path):
    (tmp_path / "typo.toml").write_text("windw = 5")
    error = command("run", *arguments, "--out", "out", fails=True, cwd=tmp_path).stderr
    assert message in error
    assert error.count("\n") == 1
    assert not (tmp_path / "out").exists()
