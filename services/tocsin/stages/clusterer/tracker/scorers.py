"""Small learned models: should a post join an event, two events merge, an event be confirmed?

Two answer about merges: one when a post fits both events, and one in hindsight, with no such post.
They see similarities, sizes and times, never a word or a vector, so one set serves every encoder
and language. Each answers in log-odds. `training/scorers.py` fits them.
"""

import math
from typing import Any

from numba import literal_unroll

from tocsin.stages.clusterer.tracker.compiling import step
from tocsin.stages.clusterer.tracker.events import centroid_cosine, share_now
from tocsin.stages.clusterer.tracker.features import (
    CONFIRM,
    JOIN,
    Confirm,
    Join,
    Merge,
)
from tocsin.stages.clusterer.tracker.lifetimes import is_open
from tocsin.stages.clusterer.tracker.memory import NONE, Memory
from tocsin.stages.clusterer.tracker.scratch import Scratch
from tocsin.stages.clusterer.tracker.vectors import NOWHERE, ROW_MASK, offer, stretch
from tocsin.stages.clusterer.tracker.weights import BIAS, HIGHEST, LOWEST, OUTPUT, UNITS, Weights
from tocsin.stages.clusterer.tracker.whereabouts import (
    certainty,
    compare_hazards,
    compare_places,
    hazardous,
)
from tocsin.stages.clusterer.tracker.wording import compare_words


@step
def score_join(
    memory: Memory, scratch: Scratch, weights: Weights, gain: float, distant: float, place: int
) -> float:
    own, post, stream = scratch.candidates[place], scratch.current[0], memory.stream[0]
    event = memory.events[own.slot]
    rival_centroid = rival_words = 0.0
    for other in range(post.candidates):
        if other != place and memory.events[scratch.candidates[other].slot].size >= event.size / 4:
            rival_centroid = max(rival_centroid, scratch.candidates[other].centroid)
            rival_words = max(rival_words, scratch.candidates[other].words)
    # Everyday posts name a disaster's place too.
    idle = 0.0 if post.hazard else hazardous(event) * max(0.5 - post.news, 0.0)
    features = Join(
        centroid=own.centroid,
        nearest=own.nearest,
        nearest_odds=own.nearest_odds,
        votes=own.votes,
        words=own.words,
        word_votes=own.word_votes,
        owned_word=own.owned_word,
        core_word=own.core_word,
        names=own.names,
        few_strangers=-own.strangers,
        weak_rival_centroid=-rival_centroid,
        weak_rival_words=-rival_words,
        recent_in_hours=-_log_hours(stream.hour - event.last_hour),
        recent_in_posts=-math.log(stream.seen - event.last),
        near=own.near,
        country=own.country,
        not_far=-own.far,
        not_abroad=-own.abroad,
        hazard=own.hazard,
        no_other_hazard=-own.other_hazard,
        not_idle=-idle,
        crowding=stretch(post.crowding, gain),
        post_news=post.news,
        post_length=math.log(1 + post.words),
        size=math.log(event.size),
        cohesion=stretch(event.cohesion**2, gain),
        ownership=event.ownership,
        signature=event.signature,
        burst=event.burst,
        sureness=event.sureness,
        news=event.news,
        lifetime=_log_hours(event.last_hour - event.first_hour),
        interval=_log_hours(event.interval),
        share=math.log(share_now(memory, own.slot) + 0.001),
        stream_interval=_log_hours(100 * stream.interval),
        company=stream.company,
        post_hazard=min(float(post.hazard), 1.0),
        post_placed=post.located,
        hazardous=hazardous(event),
        placed=event.placed / (event.size + 1),
        focus=_focus(event),
    )
    odds = _ask(scratch, weights, JOIN, features, event.id, NONE)
    far: float = distant * own.abroad * min(1.0, 3 * hazardous(event))
    return odds - far * (1 if post.hazard else 0.5)


@step
def score_merge(
    memory: Memory,
    scratch: Scratch,
    weights: Weights,
    rules: Any,
    scorer: int,
    one: tuple[int, float],
    other: tuple[int, float],
) -> float:
    """The odds that two events are one. Each is its slot, and the post's odds of joining it."""
    if memory.events[one[0]].size > memory.events[other[0]].size:
        one, other = other, one
    (small_slot, small_odds), (large_slot, large_odds) = one, other
    small, large, stream = memory.events[small_slot], memory.events[large_slot], memory.stream[0]
    gain, cosine = rules.gain, centroid_cosine(memory, small_slot, large_slot)
    words, names, owned_word, core_word = compare_words(memory, small_slot, large_slot)
    near, far, abroad = compare_places(memory, small_slot, large_slot)
    hazard, other_hazard = compare_hazards(memory, small_slot, large_slot)
    likeness = stretch(cosine, gain) + words + owned_word + (near + hazard) / 2
    if likeness <= rules.least and not rules.asks_all:
        return -math.inf
    features = Merge(
        centroids=stretch(cosine, gain),
        mean_cosine=stretch(cosine * small.cohesion * large.cohesion, gain),
        words=words,
        names=names,
        small_odds=small_odds,
        large_odds=large_odds,
        small_recent=-_log_hours(stream.hour - small.last_hour),
        large_recent=-_log_hours(stream.hour - large.last_hour),
        near=near,
        not_far=-far,
        not_abroad=-abroad,
        hazard=hazard,
        no_other_hazard=-other_hazard,
        owned_word=owned_word,
        core_word=core_word,
        weak_rival=-stretch(_rival(memory, scratch, small_slot, large_slot), gain),
        small_size=math.log(small.size),
        large_size=math.log(large.size),
        small_cohesion=stretch(small.cohesion**2, gain),
        large_cohesion=stretch(large.cohesion**2, gain),
        small_ownership=small.ownership,
        large_ownership=large.ownership,
        small_signature=small.signature,
        large_signature=large.signature,
        small_sureness=small.sureness,
        large_sureness=large.sureness,
        news=min(small.news, large.news),
        small_later=_log_hours(small.first_hour - large.first_hour),
        large_later=_log_hours(large.first_hour - small.first_hour),
        small_age=_log_hours(stream.hour - small.first_hour),
        small_share=math.log(share_now(memory, small_slot) + 0.001),
        large_share=math.log(share_now(memory, large_slot) + 0.001),
        stream_interval=_log_hours(100 * stream.interval),
        company=stream.company,
        small_hazardous=hazardous(small),
        large_hazardous=hazardous(large),
        small_focus=_focus(small),
        large_focus=_focus(large),
    )
    odds = _ask(scratch, weights, scorer, features, small.id, large.id)
    cost: float = rules.distant * abroad * min(1.0, 3 * hazardous(small), 3 * hazardous(large))
    return odds - cost


@step
def _rival(memory: Memory, scratch: Scratch, small: int, large: int) -> float:
    """How like the small event is to the nearest open, confirmed event besides the large one."""
    found, sketches = scratch.rivals, memory.event_sketches
    found.fill(NOWHERE)
    for place in range(memory.stream[0].confirmed):
        offer(sketches, memory.confirmed[place], sketches[small], found)
    best = 0.0
    for n in range(len(found)):
        slot = found[n] & ROW_MASK
        if found[n] != NOWHERE and slot != small and slot != large and is_open(memory, slot):
            best = max(best, centroid_cosine(memory, small, slot))
    return best


@step
def score_confirm(
    memory: Memory, scratch: Scratch, weights: Weights, gain: float, slot: int
) -> float:
    event, stream = memory.events[slot], memory.stream[0]
    features = Confirm(
        wordings=math.log(event.wordings),
        news=event.news,
        sureness=event.sureness,
        ownership=event.ownership,
        signature=event.signature,
        burst=event.burst,
        share=math.log(event.share),
        density=math.log(event.size / (1 + event.last - event.first)),
        hazardous=hazardous(event),
        located=_focus(event),
        size=math.log(event.size),
        cohesion=stretch(event.cohesion**2, gain),
        likeness=event.likeness,
        length=event.length,
        interval=_log_hours(event.interval),
        company=stream.company,
    )
    return _ask(scratch, weights, CONFIRM, features, event.id, NONE)


@step
def _focus(event: Any) -> float:
    return float(event.focus * certainty(event.placed, event.size))


@step
def _log_hours(hours: float) -> float:
    return math.log(0.1 + max(0.0, hours))


@step
def _ask(
    scratch: Scratch, weights: Weights, scorer: int, given: Any, event_id: int, other: int
) -> float:
    """A scorer's log-odds for these features. In training, the question is recorded too."""
    post, features, units = scratch.current[0], scratch.features, scratch.units
    rows, count = weights[scorer], 0
    for feature in literal_unroll(given):
        features[count] = feature
        count += 1
    if post.questions < len(scratch.questions):
        line = scratch.questions[post.questions]
        line.scorer, line.reports, line.event, line.other = scorer, post.reports, event_id, other
        for i in range(count):
            line.features[i] = features[i]
        post.questions += 1
    for i in range(count):
        features[i] = min(max(features[i], rows[i, LOWEST]), rows[i, HIGHEST])
    for unit in range(len(units)):  # The inner loop is unrolled, and this one vectorised.
        total = rows[BIAS, unit]
        for i in range(len(given)):
            total += rows[i, unit] * features[i]
        units[unit] = total
    odds = float(rows[OUTPUT, UNITS])
    for unit in range(UNITS):
        odds += rows[OUTPUT, unit] * max(units[unit], 0.0)
    return odds
