"""Keeping a dashboard's store up with a stream's result topics."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from threading import Event

from confluent_kafka import KafkaException

from tocsin.dashboard.board import Board
from tocsin.dashboard.health import Pulse
from tocsin.dashboard.settings import DashboardSettings
from tocsin.dashboard.webhook_sender import WebhookSender
from tocsin.logs import log
from tocsin.pipeline import STAGES
from tocsin.records.batch import Record
from tocsin.records.control import Deletion
from tocsin.records.event import Alert
from tocsin.records.fields import digest
from tocsin.records.post import Post
from tocsin.runners.kafka.abreast import Abreast
from tocsin.runners.kafka.cluster import Cluster, Offsets
from tocsin.runners.kafka.export import records_of
from tocsin.runners.kafka.failures import error_of, lasting
from tocsin.runners.kafka.reader import Fetched, TopicReader
from tocsin.store.following import FollowingStore

TOPICS = STAGES[-1].outputs
_BATCH, _BATCH_SECONDS = 500, 0.1
_LOOK_SECONDS = 0.5
_EXPIRE_SECONDS = 60.0
_MOST_TURN_SECONDS = 1.0
_CAUGHT_UP_SECONDS = 30.0


@dataclass(frozen=True)
class _Goal:
    """Where the topics ended at some time. Topics are read side by side, so only on getting there
    does the store surely hold the posts of the alerts that had been read by then."""

    ends: Offsets
    alerts: int
    set_at: float


class Follower:
    def __init__(
        self,
        cluster: Cluster,
        store: FollowingStore,
        board: Board,
        senders: Sequence[WebhookSender],
        settings: DashboardSettings,
    ) -> None:
        self._cluster, self._store, self._board = cluster, store, board
        self._senders, self._settings = senders, settings
        self._topics = {cluster.only_partition(topic): topic for topic in TOPICS}
        self.pulse = Pulse()
        self.pulse.last_post = store.last_arrival()
        self._expired_at = float("-inf")
        self._expiry: Iterator[None] | None = None
        self._unscrubbed = True
        self._begin()

    def _begin(self) -> None:
        """Go on from the store's positions, or empty it if they cannot be trusted."""
        cluster, store = self._cluster, self._store
        identity = digest(*map(cluster.topic_id, TOPICS))
        starts, ends = cluster.starts(self._topics), cluster.ends(self._topics)
        stored = store.positions()
        whole = all(starts[p] <= stored.get(t, -1) <= ends[p] for p, t in self._topics.items())
        # What the store has missed may hold deletions, so it cannot just skip ahead.
        if store.identity() != identity or not whole:
            if stored:
                log.warning("The topics no longer go on from the store's place. Rebuilding it")
            store.start_over(identity, {topic: starts[p] for p, topic in self._topics.items()})
            self._board.rebuild()
            self._expiry = None
        self.edition = store.edition()
        self._positions = store.positions()
        alerts = cluster.only_partition("alerts")
        places = [sender.resume(identity, ends[alerts]) for sender in self._senders]
        self._first_owed = max(starts[alerts], min(places, default=2**62))
        self._raised: list[tuple[int, Alert]] = []
        self._goal: _Goal | None = _Goal(ends, 0, time.monotonic())
        self._looked_at = time.monotonic()
        self.pulse.caught_up = False

    def run(self, stop: Event) -> None:
        broken = False
        while not stop.is_set():
            try:
                if broken:
                    self._begin()
                self._follow(stop)
            except KafkaException as error:
                if failure := lasting(error_of(error), self._cluster.stream):
                    raise failure from None
                log.warning("Cannot read the stream", reason=self._cluster.describe(error))
                broken = True
                stop.wait(1)

    def _follow(self, stop: Event) -> None:
        offsets = {partition: self._positions[topic] for partition, topic in self._topics.items()}
        alerts = self._cluster.only_partition("alerts")
        offsets[alerts] = min(offsets[alerts], self._first_owed)
        with closing(TopicReader(self._cluster, "dashboard")) as reader:
            reader.assign(offsets)
            results = Abreast(reader, *map(self._cluster.only_partition, ("ranked", "events")))
            while not stop.is_set():
                began = time.monotonic()
                if fetched := results.poll(_BATCH_SECONDS, _BATCH):
                    self._take(fetched)
                else:
                    self._refresh()  # Scores may still be fading.
                self._expire(time.monotonic() - began)
                self._look_ahead()

    def _take(self, fetched: list[Fetched]) -> None:
        records: list[Record] = []
        ranked_at = None
        for partition, after, message in fetched:
            topic = self._topics[partition]
            found = list(records_of(topic, [] if message is None else [message]))
            if after > self._first_owed:
                self._raised += [(after - 1, alert) for alert in found if isinstance(alert, Alert)]
            if after > self._positions[topic]:  # Webhooks may be further back than the store.
                self._positions[topic] = after
                records += found
                if topic == "ranked" and message is not None:
                    ranked_at = message.timestamp()[1] / 1000
        self._store.take(records, self._positions, ranked_at)
        self.pulse.timing.add(record for record in records if isinstance(record, Post))
        deleted = [record.id for record in records if isinstance(record, Deletion)]
        self._unscrubbed |= bool(deleted)
        self._refresh(deleted)
        if ranked_at and (posts := sum(isinstance(record, Post) for record in records)):
            self.pulse.ranked(posts, ranked_at)

    def _refresh(self, deleted: Sequence[str] = ()) -> None:
        self._board.refresh(deleted, expiring=self._expiry is not None)

    def _expire(self, seconds: float) -> None:
        """Expiry takes turns with reading, as long as that took, so that neither waits for long."""
        now, settings = time.monotonic(), self._settings
        if not self._expiry:
            if now - self._expired_at < _EXPIRE_SECONDS:
                return
            before = time.time() - 86_400 * settings.retention_days
            self._expiry = self._store.expiring(before, settings.max_posts)
        for _ in self._expiry:
            if time.monotonic() > now + min(seconds, _MOST_TURN_SECONDS):
                return
        if self.pulse.caught_up:
            self._store.sweep()
        self._expiry, self._unscrubbed = None, True
        self._refresh()
        self._board.rebuild(only_if_wasteful=True)
        self._expired_at = time.monotonic()

    def _look_ahead(self) -> None:
        now = time.monotonic()
        if goal := self._goal:
            if not self._behind(goal.ends):
                for sender in self._senders:
                    sender.offer(self._raised[: goal.alerts])
                del self._raised[: goal.alerts]
                self._goal, self.pulse.caught_up = None, True
            elif now - goal.set_at > _CAUGHT_UP_SECONDS:
                self.pulse.caught_up = False
        if now - self._looked_at < _LOOK_SECONDS:
            return
        if self._unscrubbed:
            self._unscrubbed = not self._store.scrub()
        ends = self._cluster.ends(self._topics)
        self._goal = self._goal or _Goal(ends, len(self._raised), now)
        self.pulse.lag["dashboard"] = self._behind(ends)
        self.pulse.heard()
        self._looked_at = time.monotonic()

    def _behind(self, ends: Offsets) -> int:
        return sum(max(0, ends[p] - self._positions[topic]) for p, topic in self._topics.items())
