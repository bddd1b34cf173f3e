"""Types and priority from two opinions: that of these networks, and that of the classifier's."""

import numpy as np

from tocsin.records.arrays import Array
from tocsin.stages.classifier.understanding.outputs import COLUMNS

SHARE_OF_TYPES, SHARE_OF_LEVELS = 0.5, 0.2
"""How much these networks count for in ordinary news of a crisis."""
SURELY_HIGH = 0.8
STEPS = np.array([0.6, 1.4, 1.0])
"""What Medium, High and Critical each add to a priority, in quarters."""
CUTOFFS = [0.33, 0.47, 0.875]
"""The priorities at which Medium, High and Critical begin."""


def blended(chances: Array, scores: Array, at_least: Array) -> tuple[Array, Array]:
    """The types' probabilities and the steps of the priority, from the classifier's own.

    The classifier learned from few calls for help, and from no drills or denials. So the likelier
    a post is one of those, the less it counts.
    """
    rubric, happening = chances[:, COLUMNS["rubric"]], chances[:, COLUMNS["stance"]][:, :1]
    need = chances[:, COLUMNS["need"]].max(axis=1, keepdims=True)
    call = np.maximum(np.sqrt(need) * happening, rubric[:, 2:])
    rubric = np.maximum(rubric, need * happening * [1, 1, 0])  # A need that is open is High.

    def mixed(theirs: Array, ours: Array, least: float, unfamiliar: Array) -> Array:
        return np.asarray(theirs + (least + (1 - least) * unfamiliar) * (ours - theirs))

    steps = mixed(at_least, rubric, SHARE_OF_LEVELS, np.maximum(call, 1 - happening)) * STEPS
    # A post that these networks are sure is High is so, though it ranks last among such posts.
    lacking = 4 * (CUTOFFS[1] - 0.25) + 0.001 - steps.sum(axis=1)
    steps[:, 1] += np.maximum(lacking, 0) * (rubric[:, 1] * happening[:, 0] >= SURELY_HIGH)
    return mixed(scores, chances[:, COLUMNS["type"]], SHARE_OF_TYPES, call), steps
