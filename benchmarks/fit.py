"""Fit the shipped scorers further on the tuning streams, and write them into the package."""

from itertools import chain

from benchmarks.corpora import corpora_arguments
from benchmarks.grouping import prepared
from benchmarks.hard_streams import hard_streams
from benchmarks.tuning_streams import tuning_streams
from benchmarks.vectors import load_encoder
from tocsin.stages.clusterer.tracker.weights import (
    SHIPPED,
    dump_weights,
    shipped_weights,
)
from tocsin.state.snapshots import Snapshot
from tocsin.training.scorers import fit_scorers, labelled_stream

if __name__ == "__main__":
    given, corpora = corpora_arguments(__doc__, seed=0)
    streams = [
        labelled_stream(
            load_encoder(model).manifest.calibration, prepared(model, posts, "firehose")
        )
        for _, model, posts in chain(hard_streams(corpora), tuning_streams(corpora))
    ]
    fitted = fit_scorers(streams, shipped_weights(), given.seed)
    SHIPPED.write_bytes(Snapshot(arrays=dump_weights(fitted)).pack())
    print(f"Wrote {SHIPPED}")
