import sqlite3
from contextlib import closing

from harness.stages import through
from tests.released.archives import unpack
from tests.stages.ranker.playing import post, words
from tocsin.records.event import Event
from tocsin.stages.ranker.stage import Ranker
from tocsin.state.snapshots import Snapshot


def test_a_released_rankers_urgent_events_keep_their_levels_and_get_hazards(tmp_path):
    (checkpoint,) = unpack(tmp_path, "unfinished").glob("tracker/*/checkpoint-192")
    with closing(sqlite3.connect(checkpoint.with_name("results.sqlite"))) as db:
        query = "SELECT event_id, level FROM events WHERE confirmed AND level != 'Low'"
        levels = dict(db.execute(query))
    ranker = Ranker()
    ranker.restore(Snapshot.unpack(checkpoint.read_bytes()).arrays["ranker"].tobytes())

    def after_chatter(count):
        posts = [post(n, words(n), "Low", id, None) for id in levels for n in range(count)]
        return [record for record in through(ranker, posts) if isinstance(record, Event)]

    assert {"earthquake", "flood"} <= {event.hazard for event in after_chatter(1)}
    assert {event.event_id: event.level for event in after_chatter(300)} == levels
