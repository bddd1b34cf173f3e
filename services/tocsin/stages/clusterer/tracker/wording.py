"""How often the stream has used each word, and which words each event uses."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tocsin.stages.clusterer.tracker.boilerplate import boilerplate_of
from tocsin.stages.clusterer.tracker.compiling import step
from tocsin.stages.clusterer.tracker.memory import (
    EVENT_WORDS,
    NONE,
    WORD_ROWS,
    WORD_USES,
    Memory,
    Rows,
)
from tocsin.stages.clusterer.tracker.scratch import Scratch
from tocsin.stages.clusterer.tracker.stems import FILLER, FLAG_BITS, NAME

LATELY = 1_000.0
EVER = 50_000.0
"""A word's two counts fade over this many posts."""


@step
def uses_ever(memory: Memory, word: int) -> float:
    row = memory.words[word % WORD_ROWS]
    idle = memory.stream[0].seen - row.uses[0]
    return float(row.ever * EVER / (EVER + idle)) if row.word == word else 0.0


@step
def rarity(memory: Memory, uses: float) -> float:
    """Inverse document frequency, from 0 to 1."""
    posts = min(memory.stream[0].seen, EVER) + 200.0
    return max(0.0, 1 - math.log(1 + uses) / math.log(posts))


@step
def name_of(memory: Memory, word: int) -> float:
    """How often the stream writes it as a name."""
    row = memory.words[word % WORD_ROWS]
    return float(row.name) if row.word == word else 0.0


@step
def read_words(memory: Memory, scratch: Scratch, words: NDArray[np.uint32]) -> None:
    post, capitals = scratch.current[0], 0
    for i in range(len(words)):
        capitals += words[i] & NAME
    headline = capitals > 0.7 * len(words)  # There a capital says little.
    post.words, total, squares, names = 0, 1e-6, 1e-6, 1e-6
    for i in range(len(words)):
        word = words[i] >> FLAG_BITS
        new = boilerplate_of(memory, words[i]) == NONE
        for earlier in range(post.words):
            new &= scratch.words[earlier].word != word
        if new:
            own = scratch.words[post.words]
            own.word, own.ever = word, uses_ever(memory, word)
            own.filler = words[i] & FILLER != 0
            written, known = (words[i] & NAME) * (0.5 if headline else 1.0), min(own.ever, 20.0)
            own.name = (written + known * name_of(memory, word)) / (1 + known)
            # A word that the stream has never used can match nothing, so it counts for little.
            own.rarity = rarity(memory, own.ever) * (1.0 if own.ever else 0.5)
            total, squares = total + own.rarity, squares + own.rarity**2
            names += (own.name**2 * own.rarity) ** 2
            post.words += 1
    post.word_total, post.word_norm, post.name_norm = total, math.sqrt(squares), math.sqrt(names)


@step
def count_words(memory: Memory, words: Rows) -> None:
    """Count a post's words. Where two want one row, the newcomer must wear the other down."""
    now = memory.stream[0].seen
    for own in words:
        row = memory.words[own.word % WORD_ROWS]
        if row.word != own.word:
            if row.ever > 2:
                row.ever -= 1
                continue
            row.word, row.lately = own.word, 0.0
            for use in range(WORD_USES):
                row.uses[use] = NONE
        row.lately = 1 + row.lately * math.exp((row.uses[0] - now) / LATELY)
        row.ever, row.name = 1 + own.ever, own.name
        for use in range(WORD_USES - 1, 0, -1):
            row.uses[use] = row.uses[use - 1]
        row.uses[0] = now


@step
def posts_with(words: Rows, word: int) -> float:
    """How many of an event's posts have used the word."""
    place = nowhere = np.int32(len(words))
    for i in range(len(words)):  # With no early exit, the loop is vectorised.
        place = min(place, np.int32(i) if words[i].word == word else nowhere)
    return float(words[place].posts) if place < nowhere else 0.0


@step
def is_new_wording(known: Rows, words: Rows) -> bool:
    """Whether the post has words of its own, and is not a form with its blanks filled in."""
    said = new = 0
    for own in words:
        if not own.filler:
            said += 1
            new += not posts_with(known, own.word)
    return new >= 2 and 3 * new >= said


@step
def add_word(words: Rows, word: int, posts: float) -> None:
    """Count a word for an event. A new one takes the place of the least used."""
    least = 0
    for i in range(len(words)):
        if words[i].word == word:
            words[i].posts += posts
            return
        if words[i].posts < words[least].posts:
            least = i
    words[least].word, words[least].posts = word, posts + 0.5 * words[least].posts


@step
def weigh_words(memory: Memory, slot: int) -> None:
    """Sum up an event's words: are they its own, and has the stream only lately taken them up?"""
    event, seen = memory.events[slot], memory.stream[0].seen + 1
    steady = (1 - math.exp(-seen / LATELY)) * LATELY / min(seen, EVER)
    squares = names = total = 1e-6
    ownership = burst = signature = 0.0
    for i in range(EVENT_WORDS):
        own = memory.event_words[slot, i]
        if own.posts:
            ever, name = uses_ever(memory, own.word), name_of(memory, own.word) ** 2
            weight = own.posts * rarity(memory, ever)
            squares, names = squares + weight**2, names + (name * weight) ** 2
            if ever and own.posts >= 2:
                core = ((own.posts - 1) / event.size) ** 2
                lately = memory.words[own.word % WORD_ROWS].lately
                ownership += core * min(1.0, own.posts / ever)
                burst += core * math.log((lately + 1) / (ever * steady + 1))
                signature, total = signature + core * name, total + core
    event.word_norm, event.name_norm = math.sqrt(squares), math.sqrt(names)
    event.ownership, event.signature = math.sqrt(ownership), math.sqrt(signature)
    event.burst = burst / total


@step
def match_words(memory: Memory, scratch: Scratch, candidate: Any) -> None:
    event, post = memory.events[candidate.slot], scratch.current[0]
    product = names = owned = core = strangers = 0.0
    for i in range(post.words):
        own = scratch.words[i]
        posts = posts_with(memory.event_words[candidate.slot], own.word)
        if posts:
            product += own.rarity**2 * posts
            names += (own.name**2 * own.rarity) ** 2 * posts
            owned = max(owned, posts / (max(own.ever, posts) + 2))
            core += rarity(memory, max(0.0, own.ever - posts)) * min(1.0, posts / (event.size + 1))
        else:
            strangers += own.name**2
    candidate.words = min(1.0, product / (post.word_norm * event.word_norm))
    candidate.names = min(1.0, names / (0.1 + post.name_norm) / (0.1 + event.name_norm))
    candidate.owned_word, candidate.core_word = owned, math.sqrt(core)
    candidate.strangers = math.sqrt(strangers)


@step
def compare_words(memory: Memory, one: int, other: int) -> tuple[float, float, float, float]:
    """The cosines between two events' words and between their names. Then how far the one uses a
    word that is the other's own, and how far it uses the other's commonest words."""
    a, b = memory.events[one], memory.events[other]
    product = names = owned = core = 0.0
    for i in range(EVENT_WORDS):
        own = memory.event_words[one, i]
        posts = posts_with(memory.event_words[other], own.word) if own.posts else 0.0
        if posts:
            ever, share = uses_ever(memory, own.word), min(1.0, own.posts / a.size)
            both = rarity(memory, ever) ** 2 * own.posts * posts
            product, names = product + both, names + both * name_of(memory, own.word) ** 4
            others = max(0.0, ever - posts - own.posts)
            owned = max(owned, share * posts / (posts + others + 2))
            core += share * rarity(memory, others) * min(1.0, posts / (b.size + 1))
    return (
        min(1.0, product / a.word_norm / b.word_norm),
        min(1.0, names / (0.1 + a.name_norm) / (0.1 + b.name_norm)),
        owned,
        math.sqrt(core),
    )
