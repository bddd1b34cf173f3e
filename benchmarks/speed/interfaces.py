"""Small jobs through the command and through Python, where fixed costs count."""

import statistics

import tocsin
from benchmarks.harness import distinct, race
from benchmarks.speed.commands import timed, timed_run
from benchmarks.speed.page import Table
from benchmarks.speed.runs import MODELS
from benchmarks.splicing import write_posts
from benchmarks.streams import as_rows
from harness.commands import TOCSIN

ONE_BY_ONE, AT_ONCE = 500, 5000


def milliseconds(model, posts, scratch):
    """No post comes twice, so no cache helps."""
    out, settings = scratch / "out", tocsin.Settings(model=model)
    few, rows = write_posts(posts[:100], scratch / "few.jsonl"), as_rows(posts)
    commands = {
        "`tocsin --help`": lambda: timed(*TOCSIN, "--help"),
        "`tocsin run`, 100 posts": lambda: timed_run(few, out, model),
        "`tocsin brief`": lambda: timed(*TOCSIN, "brief", out),
    }
    for name, command in commands.items():
        yield name, 1000 * statistics.median(command().seconds for _ in range(5))

    with tocsin.Stream(settings) as stream:
        stream.feed(rows[:100])
        tocsin.classify(rows[:100], settings)
        single, many = rows[100:][:ONE_BY_ONE], rows[100 + ONE_BY_ONE :][:AT_ONCE]
        calls = {
            "`Stream.feed`, one post": lambda: [stream.feed(row) for row in single],
            "`classify`, one text": lambda: [tocsin.classify([row], settings) for row in single],
            f"`classify`, {AT_ONCE:,} texts": lambda: [tocsin.classify(many, settings)],
            f"`tocsin.run`, {AT_ONCE:,} rows": lambda: [tocsin.run(many, settings=settings)],
        }
        for name, (seconds, results) in race(calls, rounds=1).items():
            yield name, 1000 * seconds / len(results)


def measure(corpora, scratch):
    posts = distinct(corpora.luzon() + corpora.disasters(tuning=False))
    columns = [dict(milliseconds(model, posts, scratch)) for model in MODELS]
    rows = [(name, *(f"{own[name]:,.1f}" for own in columns)) for name in columns[0]]
    yield Table("interfaces", ("Milliseconds a call", *(f"`{m}`" for m in MODELS)), rows)
