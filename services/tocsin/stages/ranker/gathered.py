"""The alerts that take several posts: events, bursts, new places and tolls."""

import math
from collections.abc import Iterator

from tocsin.facts import tolls
from tocsin.facts.addresses import place_key
from tocsin.facts.evidence import gives_figures
from tocsin.facts.feeds import is_feed
from tocsin.facts.whereabouts import is_wide
from tocsin.records.event_score import STRONG_MAGNITUDE, UNCHECKED_TOLL
from tocsin.records.fields import Level
from tocsin.stages.ranker.cases import Case, Item
from tocsin.stages.ranker.events import OpenEvent
from tocsin.stages.ranker.situations import ACTIVE_SECONDS

ENOUGH = 3.0
"""The weight of signs that opens a situation."""
BURST = 6.0
SAME_BURST_SECONDS = 3600
"""A burst so soon after a situation's first alert is taken for that situation."""
NEW_PLACE, PLACE_GROWTH = 4.0, 2.0
"""The weight that a situation's first new place needs, and how much more each later one does."""
TOLL_STEP = 3
FIRST_TOLL = 5
"""A lower one alerts only in a known situation."""
LEAST_TOLLS = {"dead": 1, "missing": 20, "magnitude": STRONG_MAGNITUDE}


def gathered(case: Case) -> Iterator[Item]:
    post, event = case.post, case.event
    if post.from_feed or (event and event.routine and not post.grave):
        return
    if event and event.confirmed and post.urgent:
        yield from _serious(case, event)
    if post.hazard and (post.distinct or post.terse):
        yield from _signs(case, post.hazard)


def _serious(case: Case, event: OpenEvent) -> Iterator[Item]:
    level, situation = event.level(), case.situation
    everyday = event.hazard == "crash" and not event.unusual_posts
    if level not in ("High", "Critical") or everyday or (case.post.places and not event.place):
        return
    if not (situation or event.situation or event.evidence.of_samples(is_feed)):
        summary = f"{sum(event.distinct[3:]):,} urgent posts among {event.size:,}"
        yield Item("event", "event", level, f"Serious event: {summary}")
    elif situation and level == "Critical" and not situation.critical:
        yield Item("event", "escalation", level, "Escalating: it is now Critical")


def _signs(case: Case, what: str) -> Iterator[Item]:
    post, event, situation = case.post, case.event, case.situation
    if post.terse and case.known.signs.add(post, what).sudden >= BURST:
        if (case.known.told.since(("burst", what), case.now) or 0) > ACTIVE_SECONDS:
            case.known.told.drop(("burst", what))
        told = situation and abs(case.now - situation.opened) < SAME_BURST_SECONDS
        if case.is_new("burst", what) and not told:
            case.situation = None
            yield Item("burst", "event", "High", f"Sudden burst of posts: {what}")
    own = post.located
    if situation and len(own) > 1:
        # Beside a place of its own crisis, a far one is mostly named for comparison.
        own = list(filter(situation.reaches, own)) or own
    for place in own:
        share = 0.6 if is_wide(place) else 1.0
        weight = case.known.signs.add(post, what, place["name"], share=share).weight
        if not situation:
            if weight >= ENOUGH:
                case.places = [place]
                yield Item("event", "event", "High", f"Several reports from one place: {what}")
        elif not situation.anchors:
            if weight >= ENOUGH / 2:
                case.places = [place]
                yield Item("place", "development", "High", f"First reports of where: {what}")
        elif weight >= ENOUGH and situation.reaches(place):
            situation.anchor(place)
            enough = weight >= NEW_PLACE * PLACE_GROWTH**situation.places_told
            local = enough and post.urgent and not is_wide(place)
            if local and _is_new_place(case, place["name"], situation.opened):
                situation.places_told += 1
                yield Item("place", "development", "High", f"A new place: {what}")
    if event and not situation and not own:
        sign = case.known.signs.add(post, what, event.event_id)
        if sign.weight >= ENOUGH and event.confirmed:
            yield Item("event", "event", "High", f"Several reports: {what}")


def _is_new_place(case: Case, name: str, opened: float) -> bool:
    """A crisis does not reach a place twice, however long it is talked of."""
    fact = ("place", place_key(name))
    told = case.known.told.is_told_after(fact, opened)
    return case.is_new(*fact) and not told


def toll(case: Case) -> Iterator[Item]:
    """Once for each step of a factor of three, when the post gives the event's toll."""
    post, event = case.post, case.event
    if not (event and post.figures and post.distinct and gives_figures(post)):
        return
    # The toll is the event's, whatever hazard or place this one post was given.
    situation = case.known.situations.by_number.get(event.situation or 0) or case.situation
    for figure in post.figures:
        kind, value = figure["kind"], figure["value"]
        values = [report.figures[kind] for report in event.evidence.pools.get(kind, ())]
        if not values or value < LEAST_TOLLS.get(kind, math.inf):
            continue
        last = situation.tolls.get(kind, 0) if situation else 0
        least: float = max(TOLL_STEP * last, last + 2 * bool(last))
        if not situation:
            least = FIRST_TOLL if event.hazard and kind != "magnitude" else math.inf
        if value < least:
            continue
        index, posts = tolls.best(kind, values)
        if posts > 1 and values[index] == value:
            situation = case.situation = situation or case.opened()
            situation.tolls[kind] = int(value)
            level: Level = "Critical" if value > UNCHECKED_TOLL else "High"
            news = "has jumped" if last else "is reported"
            what = "A strong magnitude" if kind == "magnitude" else f"The number of {kind}"
            yield Item("toll", "escalation", level, f"{what} {news}")
