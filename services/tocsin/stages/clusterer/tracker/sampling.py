"""Learning which words are boilerplate, and their directions, from the stream's latest posts."""

import math

import numpy as np
from numpy.typing import NDArray

from tocsin.stages.clusterer.tracker.boilerplate import DIRECTION_UNIT, token_of
from tocsin.stages.clusterer.tracker.compiling import step
from tocsin.stages.clusterer.tracker.memory import (
    POST_WORDS,
    RECENT_POSTS,
    SAMPLED_POSTS,
    TOKEN_ROWS,
    Memory,
)
from tocsin.stages.clusterer.tracker.scratch import SAMPLE, Scratch
from tocsin.stages.clusterer.tracker.stems import FILLER
from tocsin.stages.clusterer.tracker.vectors import Vector, dot

FIXED = 0.6
"""How often a word must stand where it last stood, to be reviewed."""
_LATELY = 500.0
_FEWEST = 3
_TELLING, _ONE_EVENT = 8, 0.35
_MOST_CREDIT = 4.0
_MOST_LEARNED = 1000
_IN_ONE_PLACE, _ON_ALL, _STEADY, _SUDDEN = 0.9, 0.45, 0.25, 0.15
"""The share of a word's posts that may be on one topic, if it is to gain credit: for a word that
keeps its place, one that nearly all posts have, a steady one, and one that is newly common."""


@step
def sample_post(
    memory: Memory, scratch: Scratch, words: NDArray[np.uint32], vector: NDArray[np.int8]
) -> None:
    """Keep a post that is no copy, and review each of its words that is due."""
    stream, current = memory.stream[0], scratch.current[0]
    row = stream.sampled % SAMPLED_POSTS
    stream.sampled += 1
    post = memory.sampled[row]
    post.index, post.hazard = stream.seen - 1, current.hazard
    post.country = scratch.places[0].country if current.places else 0
    post.inverse_norm = 1 / math.sqrt(max(dot(vector, vector), 1.0))
    for k in range(len(vector)):
        memory.sampled_vectors[row, k] = vector[k]
    memory.sampled_words[row].fill(0)
    for i in range(len(words)):
        memory.sampled_words[row, i] = words[i]
        _count(memory, token_of(words[i]), i, len(words) - i)

    horizon = _LATELY * (1 - math.exp(-stream.sampled / _LATELY))
    for i in range(len(words)):
        own = memory.tokens[token_of(words[i]) % TOKEN_ROWS]
        if own.token == token_of(words[i]) and own.posts >= max(_FEWEST, own.due):
            own.due = own.posts + min(1 + own.posts // 4, SAMPLE // 2)
            share = own.lately / horizon
            sudden = share > 3 * own.posts / stream.sampled
            common = share > 0.2 and own.posts >= 1000 and not sudden
            enough = share > 0.15 or (share > 0.01 and own.posts >= 12)
            if own.credit > 0 or common or (enough and (own.fixed > FIXED or words[i] & FILLER)):
                _review(memory, scratch, token_of(words[i]), sudden)


@step
def _count(memory: Memory, token: int, before: int, after: int) -> None:
    """Where two tokens want one row, the newcomer takes it once the other has gone quiet."""
    own, now = memory.tokens[token % TOKEN_ROWS], memory.stream[0].sampled
    lately = own.lately * math.exp((own.last - now) / _LATELY)
    if own.token != token:
        if lately > 1.5 or (own.credit > 0 and lately > 0.01):
            return
        own.token, own.posts, own.due, own.credit, lately = token, 0, 0, 0.0, 0.0
    elif own.last == now:
        return
    stays = 1.0 if own.before == before or own.after == after else 0.0
    own.fixed += (stays - own.fixed) / min(max(own.posts, 1), 32)
    own.before, own.after, own.last, own.lately = before, after, now, lately + 1
    own.posts += 1


@step
def _review(memory: Memory, scratch: Scratch, token: int, sudden: bool) -> None:
    """A word gains credit while the posts that have it share little else, and slowly loses it."""
    own = memory.tokens[token % TOKEN_ROWS]
    having, lacking = _draw(memory, scratch, token)
    if having < _FEWEST:
        return
    topic, lift, length = _compare(memory, scratch, token, having, lacking)
    if 4 * lacking < having:
        gain = _ON_ALL - topic
    elif own.fixed > 0.75 and not token & 1:
        gain = _IN_ONE_PLACE - topic
    else:
        gain = (_SUDDEN if sudden else _STEADY) - topic
    if token & 1 and _is_one_events(memory, scratch, having, lacking):
        own.credit, gain = own.credit / 4, -1.0
    if lift > 2 or length < 3:  # Its posts are alike anyway, or too short to tell.
        gain = -1.0
    own.credit = min(max(own.credit + max(gain, -0.05), -0.02), _MOST_CREDIT)
    if own.credit > 0:
        _learn_direction(memory, scratch, token, having, lacking)


@step
def _is_one_events(memory: Memory, scratch: Scratch, having: int, lacking: int) -> bool:
    """Whether a tag's posts lie in one event, and the posts beside them do not."""
    most = 0.0
    for n in range(having if lacking >= having >= _TELLING else 0):
        event, inside, beside = _event_of(memory, scratch.drawn[n]), 0, 0
        for k in range(having):
            inside += _event_of(memory, scratch.drawn[k]) == event
        for k in range(lacking):
            beside += _event_of(memory, scratch.drawn[SAMPLE + k]) == event
        most = max(most, inside / having - beside / lacking)
    return most > _ONE_EVENT


@step
def _event_of(memory: Memory, row: int) -> int:
    """A sampled post's event. One that is no longer among the recent posts counts as alone."""
    index = memory.sampled[row].index
    recent = memory.stream[0].seen - index <= RECENT_POSTS
    return int(memory.posts[index % RECENT_POSTS].event if recent else index)


@step
def _draw(memory: Memory, scratch: Scratch, token: int) -> tuple[int, int]:
    """Find the latest posts that have the token, and beside each a few that lack it."""
    having = lacking = 0
    sampled, wanted = memory.stream[0].sampled, np.uint32(2 * token + 1)
    for back in range(min(sampled, SAMPLED_POSTS)):
        row, has = (sampled - 1 - back) % SAMPLED_POSTS, False
        for i in range(POST_WORDS):
            has |= np.uint32(memory.sampled_words[row, i] | 1) == wanted
        if has and having == SAMPLE:
            break
        if has:
            scratch.drawn[having] = row
            having += 1
        elif lacking < 2 * having:
            scratch.drawn[SAMPLE + lacking] = row
            lacking += 1
    return having, lacking


@step
def _compare(
    memory: Memory, scratch: Scratch, token: int, having: int, lacking: int
) -> tuple[float, float, float]:
    """Of the posts that have the token: the share with their commonest word, hazard or country;
    how many times more they share with each other than with the rest; and their mean words.

    Each also gets a weight, which is less the more of the others are on its topic.
    """
    tally, cells = scratch.tally, scratch.cells
    tally.fill(0)
    total = across = within = most = 0
    for n in range(having):
        count = _find_cells(memory, scratch, scratch.drawn[n], token)
        total += count
        for i in range(count):
            tally[cells[i]] += 1
    for n in range(having):
        shared = 0
        for i in range(_find_cells(memory, scratch, scratch.drawn[n], token)):
            others = tally[cells[i]] - 1
            within, shared = within + others, max(shared, others)
        most, scratch.loneliness[n] = max(most, shared), 1 / (1 + shared) ** 2
    for n in range(lacking):
        for i in range(_find_cells(memory, scratch, scratch.drawn[SAMPLE + n], token)):
            across += tally[cells[i]]
    expected = across / max(lacking, 1) * (having - 1)
    lift = (within + having) / (expected + having) if lacking >= 4 else 1.0
    return most / (having - 1), lift, total / having


@step
def _find_cells(memory: Memory, scratch: Scratch, row: int, reviewed: int) -> int:
    """The tally's cells for a post's hazard, its country and the words of its own wording."""
    post, count = memory.sampled[row], 0
    suspect = memory.tokens[reviewed % TOKEN_ROWS]
    for i in range(POST_WORDS + 2):
        if i < POST_WORDS:
            token = token_of(memory.sampled_words[row, i])
            own = memory.tokens[token % TOKEN_ROWS]
            # A tag that is as common as the reviewed word may be part of the same boilerplate.
            tag = memory.sampled_words[row, i] & FILLER != 0
            suspected = own.lately > 0.8 * suspect.lately if tag else own.fixed > FIXED
            known = own.token == token and own.posts >= _FEWEST
            if token == reviewed or (known and (suspected or own.credit > 0)):
                continue
            cell = (token >> 1) % len(scratch.tally)
        else:
            token = int(np.int64(post.hazard if i == POST_WORDS else post.country))
            cell = token % len(scratch.tally)
        new = token != 0
        for earlier in range(count):
            new &= scratch.cells[earlier] != cell
        if new:
            scratch.cells[count] = cell
            count += 1
    return count


@step
def _learn_direction(
    memory: Memory, scratch: Scratch, token: int, having: int, lacking: int
) -> None:
    """It is the mean of the posts that have the token, less that of the posts beside them.

    Where nearly all have it, it is their mean with each topic counted once, less the background.
    """
    own = memory.tokens[token % TOKEN_ROWS]
    if memory.boilerplate[own.direction].token != token:
        own.direction = 0
        for row in range(len(memory.boilerplate)):
            if memory.boilerplate[row].reviewed < memory.boilerplate[own.direction].reviewed:
                own.direction = row
        memory.boilerplate[own.direction].token = token
        memory.boilerplate[own.direction].posts = 0.0
    known, direction = memory.boilerplate[own.direction], memory.directions[own.direction]
    mean, others, trust = scratch.means[0], scratch.means[1], min(1.0, lacking / (2 + having / 4))
    topics = 0.0
    for n in range(having):
        topics += scratch.loneliness[n]
    for k in range(len(mean)):
        mean[k], others[k] = -memory.background[k], -trust * memory.background[k]
    for n in range(having):
        weight = trust / having + (1 - trust) * scratch.loneliness[n] / topics
        _add(memory, scratch.drawn[n], mean, weight)
    for n in range(lacking):
        _add(memory, scratch.drawn[SAMPLE + n], others, trust / lacking)

    # At first, each sample holds the posts of all the earlier ones.
    worth = trust * having + (1 - trust) * topics
    known.posts = worth if own.posts <= SAMPLE else min(known.posts + worth, _MOST_LEARNED)
    weight, news, level = worth / known.posts, 0.0, 0.0
    for k in range(len(mean)):
        change = DIRECTION_UNIT * (mean[k] - others[k]) - direction[k]
        direction[k] = np.rint(direction[k] + weight * change)
        news, level = news + direction[k] * memory.news[k], level + direction[k] * others[k]
    # With no posts to compare, the news in the direction may as well be the stream's own.
    known.news, known.reviewed = trust * news / DIRECTION_UNIT, memory.stream[0].seen
    level /= math.sqrt(max(dot(direction, direction), 1.0))
    known.level = min(max(level, 0.0), 0.8)


@step
def _add(memory: Memory, row: int, total: Vector, weight: float) -> None:
    scale = np.float32(weight * memory.sampled[row].inverse_norm)
    for k in range(len(total)):
        total[k] += scale * np.float32(memory.sampled_vectors[row, k])
