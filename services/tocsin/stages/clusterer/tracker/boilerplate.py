"""Words that belong to a source or to the whole stream, and say nothing of a post's event.

A signature, a prefix, a collection's hashtag or a placeholder is a tag, or stands in one place, in
many posts that are otherwise about different things. Such a word is left out of a post's words,
and the direction that it adds to a vector is taken out. `sampling.py` learns which words they are.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tocsin.stages.clusterer.tracker.compiling import step
from tocsin.stages.clusterer.tracker.memory import NONE, TOKEN_ROWS, UNIT, Memory
from tocsin.stages.clusterer.tracker.scratch import Scratch
from tocsin.stages.clusterer.tracker.vectors import Vector, dot

DIRECTION_UNIT = UNIT / 2
"""The scale of a stored direction: the difference of two unit vectors can be 2 long."""
_DOUBT, _RESIDUE_POSTS = 20, 500


@step
def token_of(number: int) -> int:
    """A word, whatever its capitals. Inside a hashtag it is another token than in the text."""
    return int(np.int64(number) >> 1)


@step
def boilerplate_of(memory: Memory, number: int) -> int:
    """The word's row among the directions, or NONE if it is an ordinary word."""
    token = token_of(number)
    own = memory.tokens[token % TOKEN_ROWS]
    known = own.credit > 0 and own.token == token == memory.boilerplate[own.direction].token
    return int(own.direction) if known else NONE


@step
def take_out(memory: Memory, scratch: Scratch, words: NDArray[np.uint32]) -> None:
    """Along each direction of boilerplate, put the post's vector where posts without it lie."""
    post, vector = scratch.current[0], scratch.vector
    for i in range(len(words)):
        row = boilerplate_of(memory, words[i])
        if row != NONE:
            post.boilerplate, direction, known = (
                True,
                memory.directions[row],
                memory.boilerplate[row],
            )
            length = math.sqrt(max(dot(direction, direction), 1.0))
            excess = dot(vector, direction) / length - UNIT * known.level
            along = np.float32(excess / length)
            for k in range(len(vector)):
                vector[k] = np.rint(np.float32(vector[k]) - along * np.float32(direction[k]))
            post.news -= along * DIRECTION_UNIT / UNIT * known.news
    if post.boilerplate:
        _rescale(vector)
        for k in range(len(vector)):  # Halved, so that the difference fits.
            vector[k] = np.rint((np.float32(vector[k]) - memory.residue[k]) / np.float32(2))
        _rescale(vector)


@step
def learn_residue(memory: Memory, scratch: Scratch) -> None:
    """Directions are only estimates, and what they leave behind would make all posts alike."""
    stream = memory.stream[0]
    stream.residue_posts = min(stream.residue_posts + 1, _RESIDUE_POSTS)
    weight = np.float32(1 / (_DOUBT + stream.residue_posts))
    for k in range(len(memory.residue)):
        memory.residue[k] += weight * np.float32(scratch.vector[k])


@step
def _rescale(vector: Vector) -> None:
    squares = np.int64(0)
    for k in range(len(vector)):
        squares += np.int64(vector[k]) ** 2
    scale = np.float32(UNIT / max(math.sqrt(squares), UNIT / 10))
    for k in range(len(vector)):
        vector[k] = np.rint(scale * np.float32(vector[k]))
