"""Alerts on labelled crises among chatter and bots, beside a keyword-burst baseline.

    python -m benchmarks.alerts CORPORA CRISISLEX [--part tuning] [--released FOLDER]

`--released` is the `services` folder of another release, which is run on the same stream.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict, deque
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.alert_streams import stream
from benchmarks.corpora import corpora_arguments
from benchmarks.harness import header, line
from harness.commands import read_lines
from tocsin.evaluation.alerts import Played, Raised, score_alerts

KEYWORDS = re.compile(
    r"quake|tsunami|flood|fire|hurricane|typhoon|cyclone|tornado|storm|shoot|explosion|bomb"
    r"|attack|crash|collision|landslide|evacuat",
    re.IGNORECASE,
)
WINDOW, USUAL, SILENCE = timedelta(hours=1), timedelta(hours=24), timedelta(hours=6)
LEAST_POSTS = (2, 3, 5, 10)
TIMES_THE_USUAL = 3


def keyword_bursts(posts, least):
    """A keyword alerts when its last hour has `least` posts and three times its usual count.

    It then rests for six hours. An alert belongs to the commonest label of that hour.
    """
    seen, rests, alerts = defaultdict(deque), {}, []
    for post in posts:
        now = post.created_at
        for word in {word.lower() for word in KEYWORDS.findall(post.text)}:
            (day := seen[word]).append(post)
            while now - day[0].created_at > USUAL:
                day.popleft()
            if rests.get(word, now) > now:
                continue
            hour = [p.extra["label"] for p in day if now - p.created_at <= WINDOW]
            if len(hour) >= max(least, TIMES_THE_USUAL * (len(day) - len(hour)) * WINDOW / USUAL):
                rests[word] = now + SILENCE
                alerts.append(Raised(Counter(hour).most_common(1)[0][0], now))
    return alerts


def run(posts, model, services=""):
    """The alerts of `tocsin run`, from this release or the one in `services`."""
    labels = {post.id: post.extra["label"] for post in posts}
    with TemporaryDirectory() as folder:
        file, out = Path(folder, "posts.jsonl"), Path(folder, "out")
        rows = ({"id": p.id, "created_at": p.created_at.isoformat(), "text": p.text} for p in posts)
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        command = [sys.executable, "-m", "tocsin", "run", file, "--out", out, "--model", model]
        env = os.environ | ({"PYTHONPATH": services} if services else {})
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
        return [
            Raised(
                labels[a["post_id"]],
                datetime.fromisoformat(a["created_at"]),
                a.get("fact") == "call",
            )
            for a in read_lines(out / "alerts.jsonl")
        ]


def show(posts, systems):
    played = [
        Played(p.extra["label"], p.created_at, p.extra.get("priority") in ("High", "Critical"))
        for p in posts
    ]
    baselines = {f"Keyword bursts of {n} an hour": keyword_bursts(posts, n) for n in LEAST_POSTS}
    scores = {name: score_alerts(played, own) for name, own in (systems | baselines).items()}
    header("", "Alerted", "Urgent posts missed", "Minutes", "Alerts a crisis", "False alerts")
    for name, own in scores.items():
        medians = (own.median_urgent_missed, own.median_minutes, own.median_alerts)
        line(name, f"{own.alerted} of {len(own.crises)}", *medians, own.false_alerts)
    print()
    header("Crisis", "Urgent posts", "Alerts", "Calls", "Urgent posts missed", "Minutes")
    for crisis in next(iter(scores.values())).crises:
        line(*vars(crisis).values())


if __name__ == "__main__":
    given, corpora = corpora_arguments(__doc__, part="held-out", model="standard", released="")
    posts = stream(corpora, held_out=given.part != "tuning")
    systems = {"Tocsin": run(posts, given.model)}
    if given.released:
        systems["The other release"] = run(posts, given.model, given.released)
    show(posts, systems)
