"""The tables of a results store."""

from tocsin.records.event import Alert, Event
from tocsin.records.post import Post
from tocsin.store.tables import Table

POSTS, EVENTS, ALERTS = Table(Post), Table(Event), Table(Alert)

# Rows keep the event id that they arrived with, and `merges` maps it to today's. So it makes no
# difference in which order the result topics are read. A serial is never used twice, so a reader
# can ask for what has come since it last looked.
_SERIAL = "serial INTEGER PRIMARY KEY AUTOINCREMENT"
NOTABLE = """(priority_level IN ('High', 'Critical') OR figures != '[]'
    OR stance IN ('ended', 'denied'))"""
"""The posts that a brief is made from."""
SCHEMA = f"""
CREATE TABLE posts ({POSTS.definition()}, sample_rank REAL, {_SERIAL});
CREATE INDEX posts_by_id ON posts (id);
CREATE INDEX posts_by_event ON posts (event_id, development);
CREATE INDEX posts_by_sample ON posts (event_id, sample_rank);
CREATE INDEX notable_posts ON posts (event_id) WHERE {NOTABLE};
CREATE TABLE events ({EVENTS.definition()}, {_SERIAL}, UNIQUE (event_id));
-- An event has no title while all its posts are deleted.
CREATE VIEW shown_events AS SELECT * FROM events WHERE title IS NOT NULL;
CREATE TABLE merges (event_id TEXT NOT NULL UNIQUE, merged_into TEXT NOT NULL, {_SERIAL});
CREATE INDEX merges_by_target ON merges (merged_into, event_id);
-- The posts of this development of `split_from` have been given `event_id`.
CREATE TABLE splits (development INTEGER, event_id TEXT, split_from TEXT, {_SERIAL});
CREATE INDEX splits_by_development ON splits (development);
CREATE TABLE alerts ({ALERTS.definition()}, {_SERIAL});
CREATE TABLE rejections (origin TEXT NOT NULL, reason TEXT NOT NULL);
CREATE TABLE deleted (post_id TEXT NOT NULL, event_id TEXT, post_serial INTEGER, {_SERIAL});
CREATE INDEX deleted_by_event ON deleted (event_id);
-- The ids that deletions have named, and the ids besides its own that would delete a post.
CREATE TABLE deletions (id TEXT NOT NULL UNIQUE, {_SERIAL});
CREATE TABLE deleted_with (id TEXT, post_id TEXT, PRIMARY KEY (id, post_id)) WITHOUT ROWID;
CREATE TABLE progress (done INTEGER NOT NULL);
INSERT INTO progress VALUES (0);
"""
PARTS = "(SELECT :event UNION ALL SELECT event_id FROM merges WHERE merged_into = :event)"
