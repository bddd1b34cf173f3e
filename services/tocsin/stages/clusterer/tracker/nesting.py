"""Developments inside an event, and stories over events."""

import math

from tocsin.stages.clusterer.tracker.candidates import slot_of
from tocsin.stages.clusterer.tracker.compiling import step
from tocsin.stages.clusterer.tracker.events import centroid_cosine
from tocsin.stages.clusterer.tracker.memory import NONE, RECENT_POSTS, UNIT, WORD_ROWS, Memory
from tocsin.stages.clusterer.tracker.scratch import NEIGHBOURS, Scratch
from tocsin.stages.clusterer.tracker.vectors import dot, stretch
from tocsin.stages.clusterer.tracker.wording import compare_words, posts_with


@step
def find_development(memory: Memory, scratch: Scratch, slot: int, gain: float, least: float) -> int:
    """First Story Detection inside one event, on what its posts do not all share.

    Returns the index of the development's first post, which may be this one.
    """
    named = _by_name(memory, scratch, slot)
    if named != NONE:
        scratch.current[0].elsewhere = True
        return named
    event, centroid = memory.events[slot], memory.centroids[slot]
    trust = event.size / (event.size + 5)
    shared = (trust * event.cohesion) ** 2
    own = trust * dot(scratch.vector, centroid) / UNIT**2
    followed, best = NONE, least
    for n in range(NEIGHBOURS):
        row = scratch.neighbours[n]
        if row != NONE and slot_of(memory, row) == slot and may_follow(memory, scratch, row):
            post = memory.posts[row]
            its = trust * dot(memory.vectors[row], centroid) * post.inverse_norm / UNIT
            lengths = math.sqrt(max((1 - 2 * own + shared) * (1 - 2 * its + shared), 1e-9))
            similarity = stretch((scratch.similarities[n] - own - its + shared) / lengths, gain)
            if similarity > best:
                followed, best = row, similarity
    return int(memory.stream[0].seen) if followed == NONE else follow(memory, scratch, followed)


@step
def may_follow(memory: Memory, scratch: Scratch, row: int) -> bool:
    """The same news of another town, such as its evacuation, is a development of its own."""
    town, post = memory.posts[row].town, scratch.current[0]
    named = town == 0 or post.town == 0 or post.town == town
    for i in range(post.words):
        named |= scratch.words[i].word == town
    return bool(named)


@step
def follow(memory: Memory, scratch: Scratch, row: int) -> int:
    """The development of a recent post. This post takes its town too."""
    if memory.posts[row].town:
        scratch.current[0].town = memory.posts[row].town
    return int(memory.posts[row].development)


@step
def _by_name(memory: Memory, scratch: Scratch, slot: int) -> int:
    """The development that a name points to: like news from elsewhere has a like vector."""
    event, seen, development = memory.events[slot], memory.stream[0].seen, NONE
    for i in range(scratch.current[0].words):
        own = scratch.words[i]
        if own.name > 0.6:
            if posts_with(memory.event_words[slot], own.word) > event.size / 3:
                return NONE
            last = memory.words[own.word % WORD_ROWS].uses[0]
            if own.ever and seen - last <= RECENT_POSTS:
                row = last % RECENT_POSTS
                if memory.posts[row].elsewhere and slot_of(memory, row) == slot:
                    development = memory.posts[row].development
            # A text's first word has a capital anyway.
            elif i and not own.ever and not own.filler and development == NONE:
                development = seen
    return int(development) if event.signature > 0.4 else NONE


@step
def find_story(memory: Memory, slot: int, gain: float, least: float) -> None:
    """Put an event in the story of the earlier one that it is most like, if it is like enough.

    It must be somewhat like the story's head too, or a chain of likenesses would lead anywhere.
    """
    event = memory.events[slot]
    nearest, best = NONE, least
    for place in range(memory.stream[0].confirmed):
        other = int(memory.confirmed[place])
        earlier = memory.events[other]
        if earlier.first < event.first:
            kinship = _kinship(memory, slot, other, gain)
            if kinship > best:
                top = other if earlier.parent == NONE else _find(memory, earlier.parent)
                if top == NONE or _kinship(memory, slot, top, gain) > least / 2:
                    nearest, best = other, kinship
    event.parent = NONE
    if nearest != NONE:
        kin = memory.events[nearest]
        event.parent = kin.id if kin.parent == NONE else kin.parent
        kin.has_children |= kin.parent == NONE


@step
def _kinship(memory: Memory, one: int, other: int, gain: float) -> float:
    """How surely two events are one story. Any two bombings are alike, so names must match."""
    cosine = stretch(centroid_cosine(memory, one, other), gain)
    if cosine < 0.2:
        return 0.0
    words, names, _, _ = compare_words(memory, one, other)
    return math.sqrt(cosine * min(names, 2 * words))


@step
def _find(memory: Memory, event_id: int) -> int:
    for place in range(memory.stream[0].confirmed):
        if memory.events[memory.confirmed[place]].id == event_id:
            return int(memory.confirmed[place])
    return NONE
