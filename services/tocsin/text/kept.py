"""A bounded cache for what is worked out from single words, since most words recur."""

from collections.abc import Callable

LONGEST, MOST = 40, 100_000


class Kept[T](dict[str, T]):
    """Works out a word once, unless it is too long to be likely to recur. Threads may share it.

    >>> lengths = Kept(len)
    >>> lengths["flood"], lengths["o" * 50], list(lengths)
    (5, 50, ['flood'])
    """

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> T:
        found = self._compute(word)
        if len(word) <= LONGEST:
            if len(self) >= MOST:
                self.clear()
            self[word] = found
        return found
