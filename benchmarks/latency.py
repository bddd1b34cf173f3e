"""The bytes of a post on each topic, then the pipeline's latency at shares of its top rate."""

import json
import time
from itertools import product
from threading import Thread

import numpy as np
from confluent_kafka import Producer

from benchmarks.harness import arguments, distinct, header, line, read_posts
from benchmarks.streams import as_file, as_rows, delays, local_broker, pipeline
from tocsin.records.wire import TOPIC_RECORDS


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
    given = arguments(__doc__, posts=20_000, model="standard", shares=[0.5, 0.25])
    posts = distinct(read_posts(given.files))[: given.posts]
    with local_broker() as (broker, folder):
        file = as_file(posts, folder)
        with pipeline(broker, folder, "--model", given.model) as stream:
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
        for share, source in product(given.shares, ("Live producer", "Replay")):
            rate = share * top
            with pipeline(broker, folder, "--model", given.model) as stream:
                if source == "Replay":
                    stream.replay(file, "--rate", rate)
                else:
                    Thread(target=produce_live, args=(stream, as_rows(posts), rate)).start()
                entered, seen = delays(stream, len(posts))
                quantiles = np.quantile(seen - entered, [0.5, 0.99, 1])
                line(source, f"{rate:,.0f}", *(f"{seconds:.2f}" for seconds in quantiles))
