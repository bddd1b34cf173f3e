"""Ranking the duplicate groups that some posts belong to, and counting them."""

import numpy as np

from tocsin.dashboard.index import Index
from tocsin.dashboard.listing import NO_CURSOR, Ranked
from tocsin.records.arrays import Array

_FEW = 20_000
"""So few posts are ranked in no time."""
_STRIDE = 61


def count_groups(index: Index, found: Array) -> int:
    """Each group is counted at its first post, so only copies need looking up."""
    copies = index.copies
    hits = np.flatnonzero(found.take(copies.place))
    firsts = found.copy()
    firsts[copies.first.take(hits)] = True
    return int(np.count_nonzero(firsts)) - len(hits)


def leading(index: Index, found: Array, order: str, count: int, cursor: int) -> Ranked:
    """The groups that rank below a cursor: at least the first `count`, and with no gap.

    A group ranks by its most urgent post. Among the `newest` it ranks by its first, so that a
    reshare brings nothing back up.
    """
    posts = index.posts
    keys, choose = (posts.serial, np.minimum) if order == "newest" else (posts.rank, np.maximum)

    def ranked(places: Array, least: int) -> Ranked:
        groups, own = posts.group.take(places), keys.take(places)
        ranks = np.empty(index.groups.size, np.int64)
        ranks[groups] = own
        choose.at(ranks, groups, own)
        leads = (own == ranks.take(groups)) & (own >= least) & (own < cursor)
        return groups[leads], own[leads]

    if np.count_nonzero(found) > _FEW:
        # A sample tells how far down to look, and only the groups of the posts there are ranked.
        later = found if cursor == NO_CURSOR else found & (keys < cursor)
        sample, depth = np.sort(keys[::_STRIDE][later[::_STRIDE]])[::-1], 2 + 4 * count // _STRIDE
        while 8 * depth < len(sample):
            near = np.flatnonzero(later & (keys >= sample[depth]))
            members = index.by_group.rows(posts.group.take(near))
            if len((some := ranked(members[found.take(members)], sample[depth]))[0]) >= count:
                return some
            depth *= 8
    return ranked(np.flatnonzero(found), 0)
