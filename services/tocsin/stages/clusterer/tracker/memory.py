"""All that the tracker remembers, in arrays of fixed size. It holds no text.

A post is known by its index in the stream. An event's slot is its row in the event arrays, and is
used again after it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RECENT_POSTS = 8192
WORD_ROWS = 1 << 18
WORD_USES = 4
POST_WORDS = 48
EVENT_WORDS = 64
EVENT_PLACES = 8
EVENT_HAZARDS = 4
SAMPLED_POSTS = 1024
BOILERPLATE_WORDS = 256
TOKEN_ROWS = 1 << 15
TOPIC_ROWS = 4096
SKETCH_WORDS = 6
LANES = 128
COMPARED = 2000
"""Up to this many events, a post is compared with them all."""
INDEXED_EVENTS = 64
UNIT = 32_000
"""The length of a unit vector, in 16-bit integers."""
NONE = -1
FREE, LIVE, CLOSED = range(3)
"""A confirmed event stays on as CLOSED, so that a later one can join its story."""

Rows = NDArray[Any]


def row_type(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


STREAM = row_type(
    seen="i8",
    hour="f8",
    interval="f8",  # Mean hours between posts.
    company="f8",  # The mean similarity of a post to its nearest neighbour. Chatter lowers it.
    background_posts="i8",
    residue_posts="i8",
    slots="i8",  # How many have ever been used.
    spare="i8",
    confirmed="i8",
    hand="i8",  # The last slot that was checked for expiry.
    sampled="i8",  # Posts that were readable, and no copy.
)
EVENT = row_type(
    status="i1",
    confirmed="?",
    readable="?",
    has_children="?",
    id="i8",
    parent="i8",
    size="i8",
    wordings="i8",  # Posts that brought words of their own.
    place="i8",  # In the list of confirmed events.
    reviewed="i8",  # Its size when its story was last looked for.
    compared="i8",  # Its size when it was last compared with other events.
    first="i8",
    last="i8",
    first_hour="f8",
    last_hour="f8",
    interval="f4",
    share="f4",  # Of the stream's latest posts, as of its own last one.
    cohesion="f4",  # The length of its centroid.
    sureness="f4",  # These four are means over its posts.
    likeness="f4",
    news="f4",
    length="f4",
    word_norm="f4",
    name_norm="f4",
    signature="f4",
    ownership="f4",
    burst="f4",
    placed="f4",  # Posts that have a place.
    hazardous="f4",  # Posts that have a hazard.
    focus="f4",  # The share of its places that lie in one region.
)
POST = row_type(
    slot="i4",
    event="i8",
    development="i8",
    odds="f4",
    inverse_norm="f4",
    elsewhere="?",
    town="u4",  # The first that it names, or else that of the post whose development it follows.
)
WORD = row_type(word="u4", lately="f4", ever="f4", name="f4", uses=("i8", WORD_USES))
SAMPLED_POST = row_type(index="i8", hazard="u4", country="u4", inverse_norm="f4")
TOKEN = row_type(
    token="i4",
    posts="i4",  # Sampled posts that had it,
    due="i4",  # and at how many it is next reviewed.
    lately="f4",
    last="i8",  # The last of them,
    before="i1",  # and its place there, from either end.
    after="i1",
    direction="i2",  # Its row in `boilerplate`.
    fixed="f4",  # How often it stands where it last stood.
    credit="f4",  # Above 0, it is boilerplate.
)
BOILERPLATE = row_type(
    token="i4",
    posts="f4",  # How many its direction was learned from.
    news="f4",  # How much that direction reads like news.
    level="f4",  # How far along it the posts without the word lie.
    reviewed="i8",
)
POINT = row_type(
    x="i4",
    y="i4",
    z="i4",
    country="u4",
    word="u4",  # The first of its name,
    name="u4",  # and all of it.
    town="?",
    whole="?",  # It is the whole country.
    sure="?",  # It is more than a town's bare name, which may be another town's, or a plain word.
)
EVENT_PLACE = row_type(
    x="i4",
    y="i4",
    z="i4",
    country="u4",
    name="u4",
    whole="?",
    sure="?",
    posts="f4",
    apart="i4",  # Posts that report a hazard here, and nothing near the event's main place,
    development="i8",  # and the development that they make.
)
EVENT_WORD = row_type(word="u4", posts="f4")


class Memory(NamedTuple):
    stream: Rows
    background: NDArray[np.float32]
    """The mean vector of the posts that began an event, so one large event cannot pull it."""
    residue: NDArray[np.float32]
    """What such posts still share if they had boilerplate, once it has been taken out."""
    news: NDArray[np.float32]
    events: Rows
    centroids: NDArray[np.int16]
    event_sketches: NDArray[np.uint64]
    event_words: Rows
    event_places: Rows
    event_hazards: Rows
    spare: NDArray[np.int32]
    confirmed: NDArray[np.int32]
    """The slots of the confirmed events, the closed ones too."""
    word_index: NDArray[np.int32]
    """By a hash of a word: 1 + the slot of each event that has lately used it."""
    posts: Rows
    vectors: NDArray[np.int8]
    post_sketches: NDArray[np.uint64]
    """By block, word and lane: see `nearest`."""
    words: Rows
    topics: NDArray[np.int64]
    """By a hash of a hazard, a country or both: 1 + the index of the last post that had it."""
    sampled: Rows
    """The latest posts that were no copies, from which boilerplate is learned."""
    sampled_words: NDArray[np.uint32]
    sampled_vectors: NDArray[np.int8]
    tokens: Rows
    boilerplate: Rows
    directions: NDArray[np.int16]
    """What each word of boilerplate adds to a vector."""


BY_SLOT = ("events", "centroids", "event_sketches", "event_words", "event_places", "event_hazards")
"""The tables that have a row for each event."""


def empty_memory(dimension: int, max_events: int) -> Memory:
    """All zeros. Untouched pages take no memory, so a small stream pays only for what it uses."""
    index_rows = max_events // 3 if max_events > COMPARED else 0
    return Memory(
        stream=np.zeros(1, STREAM),
        background=np.zeros(dimension, np.float32),
        residue=np.zeros(dimension, np.float32),
        news=np.zeros(dimension + 1, np.float32),
        events=np.zeros(max_events, EVENT),
        centroids=np.zeros((max_events, dimension), np.int16),
        event_sketches=np.zeros((max_events, SKETCH_WORDS), np.uint64),
        event_words=np.zeros((max_events, EVENT_WORDS), EVENT_WORD),
        event_places=np.zeros((max_events, EVENT_PLACES), EVENT_PLACE),
        event_hazards=np.zeros((max_events, EVENT_HAZARDS), EVENT_WORD),
        spare=np.zeros(max_events, np.int32),
        confirmed=np.zeros(max_events, np.int32),
        word_index=np.zeros((index_rows, INDEXED_EVENTS), np.int32),
        posts=np.zeros(RECENT_POSTS, POST),
        vectors=np.zeros((RECENT_POSTS, dimension), np.int8),
        post_sketches=np.zeros((RECENT_POSTS // LANES, SKETCH_WORDS, LANES), np.uint64),
        words=np.zeros(WORD_ROWS, WORD),
        topics=np.zeros(TOPIC_ROWS, np.int64),
        sampled=np.zeros(SAMPLED_POSTS, SAMPLED_POST),
        sampled_words=np.zeros((SAMPLED_POSTS, POST_WORDS), np.uint32),
        sampled_vectors=np.zeros((SAMPLED_POSTS, dimension), np.int8),
        tokens=np.zeros(TOKEN_ROWS, TOKEN),
        boilerplate=np.zeros(BOILERPLATE_WORDS, BOILERPLATE),
        directions=np.zeros((BOILERPLATE_WORDS, dimension), np.int16),
    )


def dump_memory(memory: Memory) -> dict[str, NDArray[Any]]:
    """An array for each field of each table: its rows that are not all zero, and which they are."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, table in memory._asdict().items():
        raw = table.view(np.uint8).reshape(len(table), table.strides[0])
        used = arrays[f"{name}_rows"] = np.flatnonzero(raw.any(axis=1)).astype(np.int32)
        arrays |= {key: field.copy() for key, field in _fields(name, table.take(used, 0))}
    return arrays


def load_memory(memory: Memory, arrays: dict[str, NDArray[Any]]) -> None:
    """Fill an empty memory. A field that was not stored stays zero; a dropped one is ignored."""
    for name, table in memory._asdict().items():
        for key, field in _fields(name, table):
            if key in arrays:
                field[arrays[f"{name}_rows"]] = arrays[key]


def _fields(name: str, table: Any) -> list[tuple[str, NDArray[Any]]]:
    return [(f"{name}.{field}", table[field]) for field in table.dtype.names or ()] or [
        (name, table)
    ]
