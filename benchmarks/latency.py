"""The whole pipeline's top rate and bytes a post, then its latency at half that rate."""

import json
import time
from contextlib import closing, contextmanager
from threading import Thread

import numpy as np
from confluent_kafka import Producer

import tocsin
from benchmarks.harness import arguments, distinct, header, line, read_posts
from benchmarks.streams import as_file, as_rows, local_broker
from tests.kafka.deployment import STAGES, Deployment
from tocsin.records import TOPIC_RECORDS
from tocsin.runtime.kafka.envelopes import RECEIVED
from tocsin.runtime.kafka.reader import Reader


@contextmanager
def pipeline(broker, folder):
    with Deployment(broker, folder, partitions=6) as stream:
        for service in [stream.serve(stage) for stage in STAGES]:
            service.until("Working")
        time.sleep(3)  # A service connects to its partitions after it says that it is working.
        yield stream


def delays(stream, count):
    """From each post's timestamp on `posts` until a `read_committed` reader has it on `ranked`."""
    entered, seen = [], []
    with closing(Reader(stream.cluster)) as reader:
        reader.assign({stream.cluster.only_partition("ranked"): 0})
        while len(seen) < count:
            for message in (message for _, _, message in reader.poll(0.02) if message is not None):
                entered.append(int(dict(message.headers())[RECEIVED]) / 1000)
                seen.append(time.time())
    return np.array(entered), np.array(seen)


def produce_live(stream, rows, rate):
    producer = Producer({"bootstrap.servers": stream.broker.address})
    producer.list_topics(f"{stream.stream}.posts", 10)
    began = time.monotonic()
    for number, row in enumerate(rows):
        if (ahead := began + number / rate - time.monotonic()) > 0.005:
            time.sleep(ahead)
        producer.produce(f"{stream.stream}.posts", json.dumps(row), row["id"])
    producer.flush()


if __name__ == "__main__":
    given = arguments(__doc__, posts=20_000)
    posts = distinct(read_posts(given.files))[: given.posts]
    with local_broker() as (broker, folder):
        file, began = as_file(posts, folder), time.monotonic()
        tocsin.run(file, folder / "run")
        print(f"tocsin.run: {len(posts) / (time.monotonic() - began):,.0f} posts/s")
        with pipeline(broker, folder) as stream:
            stream.replay(file)
            entered, seen = delays(stream, len(posts))
            top = len(posts) / (seen.max() - entered.min())
            print(f"Four services on Kafka, flat out: {top:,.0f} posts/s\n")
            header("Topic", "Bytes a post on the broker")
            for topic in TOPIC_RECORDS:
                logs = (folder / "data").glob(f"{stream.stream}.{topic}-[0-9]/*.log")
                line(f"`{topic}`", round(sum(log.stat().st_size for log in logs) / len(posts)))

        print()
        header("Input", "Posts/s", "Median, s", "p99", "Worst")
        for source in ("Live producer", "Replay"):
            with pipeline(broker, folder) as stream:
                if source == "Replay":
                    stream.replay(file, "--rate", top / 2)
                else:
                    Thread(target=produce_live, args=(stream, as_rows(posts), top / 2)).start()
                entered, seen = delays(stream, len(posts))
                quantiles = np.quantile(seen - entered, [0.5, 0.99, 1])
                line(source, f"{top / 2:,.0f}", *(f"{seconds:.2f}" for seconds in quantiles))
