"""A bounded cache for a model's answers, since many posts repeat a text."""

from collections import OrderedDict
from collections.abc import Buffer, Callable, Sequence
from hashlib import blake2b
from typing import Any

CAPACITY = 50_000


class Memo[Q, A]:
    """Computes each distinct question of a batch once, and keeps the most recently used answers.

    It holds hashes, so its size does not depend on the texts and a deleted post leaves none here.
    """

    def __init__(
        self,
        compute: Callable[[list[Q]], Sequence[A]],
        capacity: int = CAPACITY,
        as_bytes: Callable[[Any], Buffer] = str.encode,
    ) -> None:
        self._compute, self._capacity, self._as_bytes = compute, capacity, as_bytes
        self._answers: OrderedDict[bytes, A] = OrderedDict()

    def __call__(self, asked: Sequence[Q]) -> list[A]:
        keys = [blake2b(own, digest_size=16).digest() for own in map(self._as_bytes, asked)]
        new = {key: own for key, own in zip(keys, asked, strict=True) if key not in self._answers}
        if new:
            self._answers.update(zip(new, self._compute(list(new.values())), strict=True))
        answers = [self._answers[key] for key in keys]
        for key in keys:
            self._answers.move_to_end(key)
        while len(self._answers) > self._capacity:
            self._answers.popitem(last=False)
        return answers
