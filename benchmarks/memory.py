"""The largest posts that the limits allow, through `serve all` under a cap on its memory. Linux."""

import random
import resource
from datetime import UTC, datetime

from benchmarks.harness import arguments, read_posts
from benchmarks.streams import local_broker
from harness.deployment import STAGES, Deployment, eventually, peak_bytes


def wait_until_through(stream, service):
    eventually(lambda: service.poll() is not None or not any(map(stream.lag, STAGES)), 3600)
    assert service.poll() is None


def main():
    given = arguments(__doc__, long=2048, wide=1000, gigabytes=2.0, model="standard")
    texts, chance = [post.text for post in read_posts(given.files)], random.Random(0)

    def words(size):
        return " ".join(chance.choices(texts, k=size // 20))[:size]

    cases = {
        "49,000 characters": (given.long, lambda: {"text": words(49_000)}),
        "240 kB of other fields": (given.wide, lambda: {"text": words(99), "more": words(240_000)}),
    }
    cap, now = int(given.gigabytes * 1e9), datetime.now(UTC).isoformat()
    with local_broker() as (broker, folder):
        for name, (count, fields) in cases.items():
            with Deployment(broker, folder) as stream:
                rows = ({"id": n, "created_at": now, **fields()} for n in range(count))
                stream.produce(rows)
                service = stream.serve("all", "--model", given.model, "--threads", 1)
                resource.prlimit(service.pid, resource.RLIMIT_DATA, (cap, cap))
                wait_until_through(stream, service.until("Working", times=4))
                ranked, peak = len(stream.posts("ranked")), peak_bytes(service)
                print(f"{ranked:,} of {count:,} posts with {name}: at most {peak / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
