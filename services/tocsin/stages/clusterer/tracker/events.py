"""What a new post, or a merge, does to an event."""

import math

import numpy as np

from tocsin.stages.clusterer.tracker.compiling import step
from tocsin.stages.clusterer.tracker.lifetimes import release, report, take_slot
from tocsin.stages.clusterer.tracker.memory import (
    EVENT_PLACES,
    LIVE,
    NONE,
    RECENT_POSTS,
    UNIT,
    Memory,
)
from tocsin.stages.clusterer.tracker.scratch import MERGED, Scratch
from tocsin.stages.clusterer.tracker.vectors import Vector, dot, draw_sketch
from tocsin.stages.clusterer.tracker.whereabouts import add_place, weigh_places
from tocsin.stages.clusterer.tracker.wording import add_word, is_new_wording, weigh_words

CENTROID_POSTS = 200
"""A centroid follows about this many of its latest posts."""
SHARE_POSTS = 100.0
_INTERVALS = 10


@step
def begin_event(memory: Memory, scratch: Scratch, event_id: int) -> int:
    slot = take_slot(memory, scratch)
    event, stream = memory.events[slot], memory.stream[0]
    event.status, event.readable = LIVE, scratch.current[0].readable
    event.confirmed = event.has_children = False
    event.id, event.first, event.last = event_id, stream.seen, stream.seen
    event.first_hour = event.last_hour = stream.hour
    event.parent, event.size, event.wordings, event.reviewed = NONE, 0, 0, 0
    event.compared = 0
    event.interval = event.share = event.sureness = event.likeness = 0.0
    event.news = event.length = event.placed = event.hazardous = event.focus = 0.0
    return slot


@step
def share_now(memory: Memory, slot: int) -> float:
    event = memory.events[slot]
    return float(event.share * math.exp((event.last - memory.stream[0].seen) / SHARE_POSTS))


@step
def add_post(
    memory: Memory, scratch: Scratch, slot: int, copy: bool, odds: float, likeness: float
) -> None:
    event, stream, post = memory.events[slot], memory.stream[0], scratch.current[0]
    words = scratch.words[: post.words]
    if event.size:
        silence = max(0.0, stream.hour - event.last_hour)
        event.interval += (silence - event.interval) / min(event.size, _INTERVALS)
        event.likeness += (likeness - event.likeness) / event.size
    if event.size and not copy:
        event.sureness += (min(odds, 4.0) - event.sureness) / min(event.size, event.wordings + 1)
    event.wordings += not event.size or is_new_wording(memory.event_words[slot], words)
    event.size += 1
    event.share = share_now(memory, slot) + 1 / SHARE_POSTS
    event.last, event.last_hour = stream.seen, stream.hour
    event.news += (post.news - event.news) / event.size
    event.length += (math.log(1 + post.words) - event.length) / event.size
    for own in words:
        add_word(memory.event_words[slot], own.word, 1.0)
    if post.hazard:
        event.hazardous += 1
        add_word(memory.event_hazards[slot], post.hazard, 1.0)
    if post.places:
        event.placed += 1
        for i in range(post.places):
            add_place(memory.event_places[slot], scratch.places[i], 1 / post.places)
        weigh_places(memory, slot)
    move_centroid(memory, slot, scratch.vector, 1 / min(event.size, CENTROID_POSTS))


@step
def merge(memory: Memory, scratch: Scratch, one: int, other: int) -> int:
    """Make two events one, and return its slot. The confirmed, or else larger, keeps its id."""
    a, b = memory.events[one], memory.events[other]
    keeps = (a.confirmed, a.size, -a.first) > (b.confirmed, b.size, -b.first)
    slot, lost = (one, other) if keeps else (other, one)
    event, part = memory.events[slot], memory.events[lost]
    report(scratch, MERGED, part.id, event.id)

    event.share = share_now(memory, slot) + share_now(memory, lost)
    event.size += part.size
    event.wordings += part.wordings - 1  # Its first post was never compared with this event.
    weight = part.size / event.size
    event.sureness += weight * (part.sureness - event.sureness)
    event.likeness += weight * (part.likeness - event.likeness)
    event.news += weight * (part.news - event.news)
    event.length += weight * (part.length - event.length)
    event.first = min(event.first, part.first)
    event.first_hour = min(event.first_hour, part.first_hour)
    event.last, event.last_hour = max(event.last, part.last), max(event.last_hour, part.last_hour)
    # The head of a story has no parent, so parents never form a loop.
    event.has_children |= part.has_children
    if event.has_children:
        event.parent = NONE

    event.placed, event.hazardous = event.placed + part.placed, event.hazardous + part.hazardous
    for table in (memory.event_words, memory.event_hazards):
        for i in range(table.shape[1]):
            if table[lost, i].posts:
                add_word(table[slot], table[lost, i].word, table[lost, i].posts)
    for i in range(EVENT_PLACES):
        own = memory.event_places[lost, i]
        if own.posts:
            add_place(memory.event_places[slot], own, own.posts)
    weigh_places(memory, slot)
    move_centroid(memory, slot, memory.centroids[lost], weight)
    for row in range(min(memory.stream[0].seen, RECENT_POSTS)):
        if memory.posts[row].event == part.id:
            memory.posts[row].slot, memory.posts[row].event = slot, event.id
    for place in range(memory.stream[0].confirmed if part.has_children else 0):
        child = memory.events[memory.confirmed[place]]
        if child.parent == part.id:
            child.parent = event.id
    release(memory, lost)
    return slot


@step
def centroid_cosine(memory: Memory, one: int, other: int) -> float:
    lengths = memory.events[one].cohesion * memory.events[other].cohesion * UNIT**2
    return float(dot(memory.centroids[one], memory.centroids[other]) / lengths)


@step
def move_centroid(memory: Memory, slot: int, toward: Vector, weight: float) -> None:
    centroid = memory.centroids[slot]
    keep, take = np.float32(1 - weight), np.float32(weight)
    for i in range(len(centroid)):
        centroid[i] = np.rint(keep * np.float32(centroid[i]) + take * np.float32(toward[i]))
    memory.events[slot].cohesion = max(math.sqrt(dot(centroid, centroid)) / UNIT, 1e-3)
    draw_sketch(centroid, memory.event_sketches[slot])
    weigh_words(memory, slot)
