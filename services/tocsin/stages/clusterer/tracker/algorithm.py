"""The tracker's one pass over the stream."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocsin.stages.clusterer.tracker.boilerplate import learn_residue
from tocsin.stages.clusterer.tracker.candidates import (
    TOPICS,
    find_candidates,
    find_neighbours,
    read_places,
    read_vector,
    slot_of,
    topic_row,
)
from tocsin.stages.clusterer.tracker.compiling import entry, step
from tocsin.stages.clusterer.tracker.events import add_post, begin_event, merge
from tocsin.stages.clusterer.tracker.features import HINDSIGHT, MERGE
from tocsin.stages.clusterer.tracker.lifetimes import CHECKED, confirm, expire, is_open, report
from tocsin.stages.clusterer.tracker.memory import (
    COMPARED,
    LANES,
    NONE,
    RECENT_POSTS,
    SKETCH_WORDS,
    Memory,
    Rows,
)
from tocsin.stages.clusterer.tracker.nesting import find_development, find_story, follow, may_follow
from tocsin.stages.clusterer.tracker.references import by_reference
from tocsin.stages.clusterer.tracker.sampling import sample_post
from tocsin.stages.clusterer.tracker.scorers import score_confirm, score_join, score_merge
from tocsin.stages.clusterer.tracker.scratch import ASSIGNED, KIN, NEIGHBOURS, Scratch
from tocsin.stages.clusterer.tracker.search import find_near_events, index_words
from tocsin.stages.clusterer.tracker.splitting import find_outpost, is_apart, split
from tocsin.stages.clusterer.tracker.vectors import NOWHERE, ROW_MASK, dot, offer, stretch
from tocsin.stages.clusterer.tracker.weights import Weights
from tocsin.stages.clusterer.tracker.whereabouts import hazardous, shares_around
from tocsin.stages.clusterer.tracker.wording import count_words, read_words

REPORTS_A_POST = CHECKED + KIN + 4
_BACKGROUND_POSTS = 5000
_LEAST_GROWN = 4
_CLOCK_LAG = 4
"""Posts by which the stream's clock, a median, lags behind a post's time."""


class Rules(NamedTuple):
    gain: float
    """Puts the encoder's cosines on the scale of the similarities below."""
    join: float = -1.2
    merge: float = 0.7
    confirm: float = 2.5
    hindsight: float = 0.5
    """The log-odds that each scorer must exceed."""
    routine: float = 5.0
    """What posts that read like routine cost an event in odds of being confirmed. The chatter that
    the scorer learned from holds some real news, so it minds that too little."""
    rival: float = -2.5
    """The log-odds of joining, above which a post's second choice may merge with its first."""
    least: float = 0.35
    """The likeness of vectors plus that of words, without which nothing joins or merges. A
    stream's first posts have few rivals, and a scorer alone would join some with nothing in common.
    """
    asks_all: bool = False
    """Whether the scorers are also asked about events below that likeness, as 0.1.0's were."""
    copy: float = 0.85
    spelling_copy: float = 0.6
    development: float = 0.5
    story: float = 0.45
    posts: int = 4
    wordings: int = 3
    """The posts, and the posts with words of their own, that an event needs to be confirmed."""
    compared: int = COMPARED
    boilerplate: bool = True
    places: bool = True
    looks_back: bool = True
    """Whether it learns boilerplate, heeds places and hazards, and merges in hindsight. Release
    0.1.0 did none of these."""
    distant: float = 4.0
    """What it costs in log-odds, beyond the scorers' own answer, that a hazard is far abroad."""
    apart: int = 6
    """The posts about a distant place that split an event."""


class Posts(NamedTuple):
    ids: NDArray[np.int64]
    """The id of the event that each would begin."""
    vectors: NDArray[np.int8]
    readable: NDArray[np.bool_]
    hours: NDArray[np.float64]
    words: NDArray[np.uint32]
    word_starts: NDArray[np.int64]
    hazards: NDArray[np.uint32]
    places: Rows
    place_starts: NDArray[np.int64]


@entry
def track(tables: Memory, room: Scratch, weights: Weights, given: Rules, posts: Posts) -> None:
    memory, scratch, rules = by_reference(tables), by_reference(room), by_reference(given)
    post, stream = scratch.current[0], memory.stream[0]
    for k in range(len(posts.vectors)):
        _pass_time(memory, posts.hours[k])
        expire(memory, scratch)

        post.readable, post.elsewhere, post.boilerplate = posts.readable[k], False, False
        written = posts.words[posts.word_starts[k] : posts.word_starts[k + 1]]
        read_vector(memory, scratch, posts.vectors[k], written)
        read_words(memory, scratch, written)
        post.hazard = post.places = post.town = post.located = 0
        if rules.places and post.readable:
            post.hazard, starts = posts.hazards[k], posts.place_starts
            read_places(memory, scratch, posts.places[starts[k] : starts[k + 1]])
        words = scratch.words[: post.words]
        find_neighbours(memory, scratch)
        original = _original(memory, scratch, rules)
        slot, odds, likeness = NONE, 0.0, 1.0
        if original != NONE:
            slot, odds = slot_of(memory, original), float(memory.posts[original].odds)
        elif post.readable:
            find_near_events(memory, scratch.sketch, words, rules.compared, scratch.near_events)
            find_candidates(memory, scratch, rules.gain)
            slot, odds, likeness = _choose(memory, scratch, weights, rules)
        if slot != NONE and post.readable and rules.looks_back:
            slot = _look_back(memory, scratch, weights, rules, slot)

        development = stream.seen
        outpost = NONE if slot == NONE else find_outpost(memory, scratch, slot)
        if outpost != NONE:
            development = memory.event_places[slot, outpost].development
            memory.event_places[slot, outpost].apart += 1
            if memory.events[slot].confirmed and is_apart(memory, slot, outpost, rules.apart):
                slot = split(memory, scratch, slot, outpost, posts.ids[k])
        elif original != NONE and may_follow(memory, scratch, original):
            development = follow(memory, scratch, original)
        elif slot != NONE:
            development = find_development(memory, scratch, slot, rules.gain, rules.development)
        first_story = slot == NONE
        if first_story:
            slot = begin_event(memory, scratch, posts.ids[k])
        count_words(memory, words)
        index_words(memory.word_index, words, slot)
        add_post(memory, scratch, slot, original != NONE, odds, likeness)
        _review(memory, scratch, weights, rules, slot)

        event = memory.events[slot]
        line = scratch.reports[post.reports]
        line.development, line.first_story = development, first_story
        line.confirmed = event.confirmed
        report(scratch, ASSIGNED, event.id, event.parent)
        if post.readable:
            _learn_background(memory, scratch, rules, posts.vectors[k], first_story)
        _remember(memory, scratch, slot, development, odds)
        if rules.boilerplate and post.readable and original == NONE:
            sample_post(memory, scratch, written, posts.vectors[k])


@step
def _pass_time(memory: Memory, hour: float) -> None:
    stream = memory.stream[0]
    if stream.seen >= _CLOCK_LAG:
        passed = min(max(0.0, hour - stream.hour), 1.0)
        stream.interval += (passed - stream.interval) / min(stream.seen - _CLOCK_LAG + 1, 500)
    stream.hour = hour
    for index in range(max(0, stream.seen - _CLOCK_LAG), stream.seen):
        post = memory.posts[index % RECENT_POSTS]
        event = memory.events[post.slot]
        if event.id == post.event:
            event.last_hour = hour
            if event.first == index:
                event.first_hour = hour


@step
def _original(memory: Memory, scratch: Scratch, rules: Rules) -> int:
    """The row of a recent post that this one all but copies. A copy follows its original."""
    readable = scratch.current[0].readable
    original, best = NONE, rules.copy if readable else rules.spelling_copy
    for n in range(NEIGHBOURS):
        similarity = stretch(scratch.similarities[n], rules.gain if readable else 1.0)
        if similarity > best:
            slot = slot_of(memory, scratch.neighbours[n])
            alike = slot != NONE and memory.events[slot].readable == readable
            if alike and not _is_elsewhere(memory, scratch, slot):
                original, best = scratch.neighbours[n], similarity
    return original


@step
def _is_elsewhere(memory: Memory, scratch: Scratch, slot: int) -> bool:
    """Whether the post is about a hazard far from this event: a form filled in anew is no copy."""
    post, event = scratch.current[0], memory.events[slot]
    for i in range(post.places):
        if shares_around(memory.event_places[slot], scratch.places[i])[1] > 0.03:
            return False
    return bool((post.hazard or hazardous(event) > 0.4) and post.places and event.placed)


@step
def _choose(
    memory: Memory, scratch: Scratch, weights: Weights, rules: Rules
) -> tuple[int, float, float]:
    """The event to join, if any, its log-odds, and the similarity of its nearest post.

    A post that fits two events is the moment to ask whether they are one.
    """
    best, most = NONE, rules.join
    for place in range(scratch.current[0].candidates):
        candidate = scratch.candidates[place]
        likeness = candidate.nearest + candidate.words + candidate.near * candidate.hazard / 2
        candidate.odds = -math.inf
        if likeness > rules.least or rules.asks_all:
            candidate.odds = score_join(memory, scratch, weights, rules.gain, rules.distant, place)
        # It may copy a post that is no longer among the recent ones.
        if candidate.nearest > rules.copy and not _is_elsewhere(memory, scratch, candidate.slot):
            candidate.odds = max(candidate.odds, rules.join + 1)
        if candidate.odds > most and likeness > rules.least:
            best, most = place, candidate.odds
    if best == NONE:
        return NONE, 0.0, 0.0

    chosen = scratch.candidates[best]
    twin, most = NONE, rules.merge
    for place in range(scratch.current[0].candidates):
        rival = scratch.candidates[place]
        if place != best and rival.odds > rules.rival:
            one, other = (chosen.slot, float(chosen.odds)), (rival.slot, float(rival.odds))
            odds = score_merge(memory, scratch, weights, rules, MERGE, one, other)
            if odds > most:
                twin, most = rival.slot, odds
    slot = chosen.slot if twin == NONE else merge(memory, scratch, chosen.slot, twin)
    return slot, float(chosen.odds), float(chosen.nearest)


@step
def _look_back(memory: Memory, scratch: Scratch, weights: Weights, rules: Rules, slot: int) -> int:
    """Each time that an event has grown by half, let it merge with the events most like it.

    Posts that it could not claim while little was known of it may now be plainly its own.
    """
    event, kin = memory.events[slot], scratch.kin
    if event.size < max(_LEAST_GROWN, 1.5 * event.compared):
        return slot
    event.compared = event.size
    kin.fill(NOWHERE)
    for other in range(memory.stream[0].slots):
        offer(memory.event_sketches, other, memory.event_sketches[slot], kin)
    for n in range(KIN):
        other = kin[n] & ROW_MASK
        if kin[n] == NOWHERE or other == slot or not is_open(memory, other):
            continue
        if memory.events[other].readable:
            pair = (slot, 0.0), (other, 0.0)
            odds = score_merge(memory, scratch, weights, rules, HINDSIGHT, pair[0], pair[1])
            if odds > rules.hindsight:
                slot = merge(memory, scratch, slot, other)
    return slot


@step
def _review(memory: Memory, scratch: Scratch, weights: Weights, rules: Rules, slot: int) -> None:
    """Confirm the event if it is time. Look for its story then, and each time that it doubles."""
    event = memory.events[slot]
    enough = event.size >= rules.posts and event.wordings >= rules.wordings
    # In training, the scorer is asked about events of every size.
    if enough and event.readable and (len(scratch.questions) or not event.confirmed):
        odds = score_confirm(memory, scratch, weights, rules.gain, slot)
        if not event.confirmed and odds + rules.routine * min(event.news, 0.0) > rules.confirm:
            confirm(memory, slot)
    if event.confirmed and not event.has_children and event.size >= 2 * event.reviewed:
        event.reviewed = event.size
        find_story(memory, slot, rules.gain, rules.story)


@step
def _learn_background(
    memory: Memory, scratch: Scratch, rules: Rules, vector: NDArray[np.int8], first_story: bool
) -> None:
    stream = memory.stream[0]
    company = min(stretch(scratch.current[0].company, rules.gain), 0.7)
    stream.company += (company - stream.company) / min(stream.seen + 1, 300)
    if first_story and scratch.current[0].boilerplate:
        learn_residue(memory, scratch)
    elif first_story:
        stream.background_posts = min(stream.background_posts + 1, _BACKGROUND_POSTS)
        weight = np.float32(1 / stream.background_posts)
        scale = np.float32(1 / math.sqrt(dot(vector, vector)))
        for i in range(len(vector)):
            memory.background[i] += weight * (scale * np.float32(vector[i]) - memory.background[i])


@step
def _remember(memory: Memory, scratch: Scratch, slot: int, development: int, odds: float) -> None:
    row = memory.stream[0].seen % RECENT_POSTS
    post, vector = memory.posts[row], memory.vectors[row]
    largest = 1
    for i in range(len(vector)):
        largest = max(largest, abs(scratch.vector[i]))
    scale = np.float32(127 / largest)
    for i in range(len(vector)):
        vector[i] = np.rint(np.float32(scratch.vector[i]) * scale)
    for word in range(SKETCH_WORDS):
        memory.post_sketches[row // LANES, word, row % LANES] = scratch.sketch[word]
    post.slot, post.event, post.development = slot, memory.events[slot].id, development
    post.odds, post.elsewhere = min(odds, 5.0), scratch.current[0].elsewhere
    post.town = scratch.current[0].town
    post.inverse_norm = 1 / math.sqrt(max(dot(vector, vector), 1.0))
    memory.stream[0].seen += 1
    for turn in range(TOPICS):
        if topic_row(scratch, turn) != NONE:
            memory.topics[topic_row(scratch, turn)] = memory.stream[0].seen
