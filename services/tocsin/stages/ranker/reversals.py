"""The alerts that take an earlier one back: all-clears and denials."""

from collections.abc import Iterator

from tocsin.facts.addresses import place_key
from tocsin.facts.describing import has_ended
from tocsin.facts.orders import Order
from tocsin.facts.statements import negations
from tocsin.stages.ranker.arrival import Arrival
from tocsin.stages.ranker.cases import Case, Item, stems

SHARED_WORDS, SHARED_SHARE = 2, 0.3
"""What a denial must have in common with the post that it denies."""


def all_clear(case: Case, order: Order | None) -> Iterator[Item]:
    if order and order.places:
        keys = map(place_key, order.places)
        told = [k for k in keys if case.known.told.since((order.kind, k), case.now) is not None]
        lifted = [
            key
            for key in told
            if case.known.told.since(("lifted", order.kind, key), case.now) is None
        ]
        for key in lifted:
            case.is_new("lifted", order.kind, key)
        if lifted:
            if case.situation:
                case.is_new("all-clear", str(case.situation.opened))
            yield Item("all-clear", "development", "Medium", f"{order.kind} lifted")
        if told:
            return
    over = order or not case.event or has_ended(case.event.evidence)
    if over and case.situation and case.is_new("all-clear", str(case.situation.opened)):
        yield Item(
            "all-clear",
            "development",
            "Medium",
            f"{order.kind} lifted" if order else "All-clear",
        )


def denial(case: Case) -> Iterator[Item]:
    """Only of what has alerted, and once for each such post."""
    words, negated = stems(case.post.text, case.post.gist), _negated(case.post)
    denied = []
    for claim in case.known.claims:
        if negated and negated.isdisjoint(claim.words):
            continue
        shared = len(words.intersection(claim.words))
        near = claim.event_id == case.post.event_id
        if shared >= max(
            SHARED_WORDS + (not near), SHARED_SHARE * min(len(words), len(claim.words))
        ):
            denied.append(claim)
    if denied:
        case.known.claims = [claim for claim in case.known.claims if claim not in denied]
        yield Item("denial", "development", "Medium", "An alert is denied")


def _negated(post: Arrival) -> set[int]:
    """What a post says is not so. Its other words, like its places, give only the topic."""
    places = " ".join(place["text"] for place in post.places)
    return stems(" ".join(negations(post.text))) - stems(places)
