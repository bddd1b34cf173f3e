"""How long the API takes with a million posts stored, while more arrive through Kafka.

FILE gives the texts. The store and its search index are made once, kept at --store, and copied for
each run. With --rate 0, the stages run with `firehose`, as fast as they can. With any other rate,
made-up results are written straight to the result topics. The store is full, so a post expires for
each that comes. Expiry begins once a minute: time enough rounds to include it.
"""

import random
import shutil
import sqlite3
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import NamedTuple

from confluent_kafka import Producer

from benchmarks.busy_week import POSTS, Week, event_id, time_of
from benchmarks.harness import arguments, header, line, read_posts
from harness.broker import Broker
from harness.dashboards import Dashboard, produce
from harness.deployment import Deployment, eventually
from tocsin.dashboard.board import WORDS
from tocsin.dashboard.word_index import WordIndex
from tocsin.records.fields import digest
from tocsin.records.headlines import terms
from tocsin.runners.kafka.follower import TOPICS
from tocsin.runners.kafka.status import Lags
from tocsin.runners.kafka.topics import INPUTS
from tocsin.store.following import FollowingStore
from tocsin.store.results import STORE

BATCHES_A_SECOND, BACKLOG = 10, 4000


def make_store(path, texts, posts):
    draft, week, step = path.with_suffix(".partial"), Week(texts), 10_000
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    with closing(FollowingStore(draft)) as store:
        store.start_over("", dict.fromkeys(TOPICS, 0))
        for first in range(0, posts, step):
            store.add(week.batch(first, step, updates=first + step > 0.85 * posts))
    began = time.process_time()
    with closing(FollowingStore(draft)) as store, closing(WordIndex(words_of(path))) as words:
        while not words.step(store, store.edition()):
            pass
    print(f"The search index took {time.process_time() - began:.0f} s of CPU time, once")
    draft.replace(path)


def words_of(store):
    return store.with_suffix(".words")


def adopt(store, copy, cluster):
    """Make a copy pass for this stream's, with retention at work. Returns its events' sizes."""
    shutil.copy(store, copy)
    shutil.copy(words_of(store), copy.with_name(WORDS))
    with closing(sqlite3.connect(copy)) as db, db:
        db.execute(
            "UPDATE source SET identity = ?, partial = 1", (digest(*map(cluster.topic_id, TOPICS)),)
        )
        return db.execute("SELECT event_id, size FROM events WHERE confirmed").fetchall()


def feed_the_stages(stream, texts, stop):
    """Keep the stages a few thousand posts behind."""
    lags, sent = Lags(stream.cluster), 0
    while not stop.wait(0.2):
        if sum(map(lags.of, INPUTS)) < 4 * BACKLOG:
            now, ids = datetime.now(UTC).isoformat(), range(sent, sent + BACKLOG)
            said = ((f"new{n}", f"{texts[n % len(texts)]} y{n}") for n in ids)
            stream.produce([{"id": id, "text": text, "created_at": now} for id, text in said])
            sent += BACKLOG


def feed(stream, week, posts, rate, stop):
    producer = Producer({"bootstrap.servers": stream.broker.address})
    size, began, sent = rate // BATCHES_A_SECOND, time.monotonic(), 0
    while not stop.wait(began + sent / rate - time.monotonic()):
        produce(producer, stream.cluster, week.batch(posts + sent, size, deletions=True))
        producer.poll(0)
        sent += size
    producer.flush()


def calls(texts, posts, chance):
    """One round. Words are drawn as they occur, so most are common ones."""
    words = terms(chance.choice(texts)) or ["flood"]
    word, phrase = chance.choice(words), " ".join(chance.choice(texts).split()[2:5])
    event, post = event_id(chance.choice([0, 0, 1, 10, 1000])), chance.randrange(posts)
    queue = {"queue": True, "status": "open"}
    mixed = {"q": word, "type": "Report-News", "level": ["High", "Medium"], "hours": 72}
    reads = {
        "overview": ("overview", {}),
        "events": ("events", {}),
        "events, searched": ("events", {"q": word}),
        "events, watchlist": ("events", {"watchlist": "county"}),
        "events, every filter": ("events", {**mixed, "watchlist": "county"}),
        "one event": (f"events/{event}", {}),
        "an event's posts": ("posts", {"event": event}),
        "an event's new posts": ("posts", {"event": event, "after": post}),
        "queue": ("posts", queue),
        "queue, watchlist": ("posts", {**queue, "watchlist": "county"}),
        "queue, every filter": ("posts", {**queue, **mixed, "watchlist": "county"}),
        "posts": ("posts", {}),
        "posts, newest, deep page": ("posts", {"order": "newest", "cursor": post}),
        "posts, 'the'": ("posts", {"q": "the"}),
        "posts, phrase": ("posts", {"q": f'"{phrase[:150]}"'}),
        "alerts": ("alerts", {}),
        "alerts, every filter": ("alerts", {**mixed, "level": "Critical", "watchlist": "county"}),
        "watchlists": ("watchlists", {}),
        "corrections": ("corrections.jsonl", {}),
        "CSV of five minutes' queue": ("posts.csv", {**queue, **five_minutes(post)}),
    }
    return {name: ("GET", path, {"params": query}) for name, (path, query) in reads.items()}


def five_minutes(post):
    return {"since": time_of(post).isoformat(), "until": time_of(post + 500).isoformat()}


def changes(key, watchlist):
    labels = {"types": ["Report-News"], "priority_level": "Low"}
    return {
        "mark": ("PUT", f"posts/{key}/mark", {"json": {"status": "handled"}}),
        "correct": ("PUT", f"posts/{key}/correction", {"json": labels}),
        "save a watchlist": ("PUT", "watchlists/county", {"json": watchlist}),
    }


def measure(api, texts, posts, rounds):
    chance, taken = random.Random(0), defaultdict(list)
    words = sorted({word for text in chance.sample(texts, 200) for word in terms(text)})
    places = [" ".join(chance.sample(words, 1 + n % 2)) for n in range(30)]
    accounts = [f"account{n}" for n in range(10)]
    watchlist = {"places": places, "terms": chance.sample(words, 10), "accounts": accounts}
    api.put("watchlists/county", json=watchlist).raise_for_status()
    newest = {"limit": rounds, "order": "newest"}  # Older ones may expire before their turn.
    for post in api.get("posts", params=newest).json()["items"]:
        round = calls(texts, posts, chance) | changes(post["key"], watchlist)
        for name, (method, path, options) in round.items():
            began = time.perf_counter()
            api.request(method, path, **options).raise_for_status()
            taken[name].append(1000 * (time.perf_counter() - began))
    return taken


class Progress(NamedTuple):
    """From the board's store and the topics, and so true even if the board is stuck."""

    at: float
    oldest: int
    newest: int
    lag: int


def progress(store, cluster):
    with closing(sqlite3.connect(store)) as db:
        query = "SELECT (SELECT min(serial) FROM posts), (SELECT max(serial) FROM posts)"
        serials, positions = (
            db.execute(query).fetchone(),
            dict(db.execute("SELECT * FROM positions")),
        )
    topics = {cluster.only_partition(topic): topic for topic in TOPICS}
    lag = sum(end - positions[topics[p]] for p, end in cluster.ends(topics).items())
    return Progress(time.monotonic(), *serials, lag)


def watch(look, timing):
    """The board's progress each second, until the timing is done."""
    seen = [look()]
    while wait([timing], 1).not_done:
        seen.append(look())
    return [*seen, look()]


def tell_progress(seen):
    first, last = seen[0], seen[-1]
    seconds, lags = last.at - first.at, [one.lag for one in seen]
    changes = [first.at, *(b.at for a, b in pairwise(seen) if b.newest > a.newest), last.at]
    rate, left = (last.newest - first.newest) / seconds, last.newest - last.oldest + 1
    print(f"In {seconds:.0f} s it took in {rate:,.0f} posts a second")
    print(f"{last.oldest - first.oldest:,} posts expired, and {left:,} were left")
    print(f"Longest time with no new post: {max(b - a for a, b in pairwise(changes)):.0f} s")
    print(
        f"Lag in records: {lags[0]:,} at first, median {statistics.median(lags):,.0f}, "
        f"most {max(lags):,}, {lags[-1]:,} at the end"
    )


def main():
    given = arguments(__doc__, store=Path("build/boards"), posts=POSTS, rate=0, rounds=200)
    texts = [post.text for post in read_posts(given.files)]
    if not (store := given.store / f"{given.posts}.sqlite").exists():
        make_store(store, texts, given.posts)
    with TemporaryDirectory() as scratch:
        folder, stop = Path(scratch), Event()
        with Broker(folder) as broker, Deployment(broker, folder) as stream:
            (data := folder / "board").mkdir()
            week = Week(texts, adopt(store, data / STORE, stream.cluster))
            began = time.monotonic()
            with Dashboard(data, *stream.options, "--max-posts", given.posts) as board:
                board.get("events")
                print(f"Started in {time.monotonic() - began:.1f} s")
                feeding = partial(feed, stream, week, given.posts, given.rate)
                if not given.rate:
                    stream.serve("all", "--model", "firehose")
                    feeding = partial(feed_the_stages, stream, texts)
                (feeder := Thread(target=feeding, args=(stop,))).start()
                try:
                    eventually(lambda: board.get("overview")["posts"] > given.posts + BACKLOG, 600)
                    with ThreadPoolExecutor(1) as client:
                        timing = client.submit(measure, board.api, texts, given.posts, given.rounds)
                        seen = watch(partial(progress, data / STORE, stream.cluster), timing)
                    taken, health = timing.result(), board.get("overview")["health"]
                finally:
                    stop.set()
                    feeder.join()
                memory = Path(f"/proc/{board.process.pid}/status").read_text().split("VmHWM:")[1]
    tell_progress(seen)
    print(f"It last called itself {health['state']}, at {health['rate']:,.0f} posts a second")
    print(f"Peak memory {int(memory.split()[0]) / 1024:,.0f} MB\n")
    header("Call", "Median, ms", "p95, ms", "Longest, ms")
    for name, times in taken.items():
        figures = statistics.median(times), statistics.quantiles(times, n=20)[-1], max(times)
        line(name, *(f"{figure:.0f}" for figure in figures))


if __name__ == "__main__":
    main()
