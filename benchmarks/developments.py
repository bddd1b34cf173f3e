"""What the tracker makes of single disasters: each `event` of a TREC-IS file, as its own stream."""

from itertools import groupby
from tempfile import TemporaryDirectory

import tocsin
from benchmarks.harness import arguments, header, line, read_posts
from benchmarks.streams import as_rows


def report(name, posts):
    urgent = {post.id for post in posts if post.extra["priority"] in ("High", "Critical")}
    with TemporaryDirectory() as folder:
        results = tocsin.run(as_rows(posts), folder)
        events = [event for event in results.events() if event.confirmed]
    firsts = [development.post_id for event in events for development in event.developments]
    line(
        *(name, f"{len(posts):,}", len(events), f"{max(event.size for event in events):,}"),
        *(
            len(firsts),
            f"{len(urgent & set(firsts)) / len(firsts):.0%}",
            f"{len(urgent) / len(posts):.0%}",
        ),
    )


if __name__ == "__main__":
    posts = sorted(read_posts(arguments(__doc__).files), key=lambda post: post.extra["event"])
    header(
        "Stream",
        "Posts",
        "Confirmed events",
        "The largest",
        "Developments",
        "Urgent among their first posts",
        "Among all posts",
    )
    for name, stream in groupby(posts, lambda post: post.extra["event"]):
        report(name, list(stream))
