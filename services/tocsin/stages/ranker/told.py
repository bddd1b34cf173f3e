"""The facts that have alerted, each with the post that it came from."""

from collections import OrderedDict, defaultdict
from dataclasses import dataclass
from typing import Any

from tocsin.records.fields import digest

HELD = 20_000
FORGOTTEN_SECONDS = 7 * 24 * 3600
"""A fact that no post has repeated for so long is new again."""


@dataclass(slots=True)
class Telling:
    deleted_with: list[str]
    time: float


class Told:
    """Facts are held by checksum. One whose post is deleted can be told again."""

    def __init__(self, saved: Any = ()) -> None:
        self.by_key = OrderedDict[str, Telling]()
        self._by_post: dict[str, set[str]] = defaultdict(set)
        for key, values in saved:
            self._put(key, Telling(**values))

    def since(self, fact: tuple[str, ...], now: float) -> float | None:
        """Seconds since a post last stated a told fact."""
        telling = self.by_key.get(digest(*fact))
        if telling and (age := abs(now - telling.time)) < FORGOTTEN_SECONDS:
            return age
        return None

    def is_told_after(self, fact: tuple[str, ...], time: float) -> bool:
        """However long ago that is."""
        telling = self.by_key.get(digest(*fact))
        return bool(telling and telling.time >= time)

    def is_new(self, fact: tuple[str, ...], ids: list[str], now: float) -> bool:
        """From now on it is not."""
        key = digest(*fact)
        if self.since(fact, now) is not None:
            self.by_key[key].time = now
            self.by_key.move_to_end(key)
            return False
        self._drop(key)
        self._put(key, Telling(ids, now))
        if len(self.by_key) > HELD:
            self._drop(next(iter(self.by_key)))
        return True

    def drop(self, fact: tuple[str, ...]) -> None:
        self._drop(digest(*fact))

    def forget(self, deleted: str) -> None:
        for key in list(self._by_post.get(deleted, ())):
            self._drop(key)

    def _put(self, key: str, telling: Telling) -> None:
        self.by_key[key] = telling
        for id in telling.deleted_with:
            self._by_post[id].add(key)

    def _drop(self, key: str) -> None:
        telling = self.by_key.pop(key, None)
        for id in set(telling.deleted_with) if telling else ():
            self._by_post[id].remove(key)
            if not self._by_post[id]:
                del self._by_post[id]
