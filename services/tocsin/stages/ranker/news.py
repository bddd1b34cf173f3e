"""What a post adds to what an analyst has been told."""

import math

from tocsin.facts.addresses import place_key
from tocsin.facts.orders import order_in
from tocsin.facts.statements import sure_stance
from tocsin.records.deletions import deleting_ids
from tocsin.records.event_score import UNCHECKED_TOLL
from tocsin.stages.ranker.arrival import Arrival
from tocsin.stages.ranker.cases import Case, Claim, Item, Known, stems
from tocsin.stages.ranker.events import OpenEvent
from tocsin.stages.ranker.gathered import LEAST_TOLLS, gathered, toll
from tocsin.stages.ranker.reversals import all_clear, denial
from tocsin.stages.ranker.situations import Situation, kindred
from tocsin.stages.ranker.urgent import urgent

DENIABLE = 200
"""A denial is matched with this many of the latest posts that alerted."""


def news_of(post: Arrival, event: OpenEvent | None, known: Known) -> tuple[Item, Situation] | None:
    """The weightiest new fact of a post. Its others count as told with it."""
    case = _case(post, event, known)
    known.signs.posts += post.distinct
    stance = sure_stance(post.text, post.stance)
    order = None
    if post.priority_level != "Low":
        order = order_in(post.text, post.places, post.stance)
    if stance == "denied":
        items = list(denial(case))
    elif stance == "ended" or (order and order.lifted):
        items = list(all_clear(case, order))
    elif post.stance in ("denied", "ended", "unreal") and post.priority_level != "Critical":
        return None
    else:
        items = [*urgent(case, order), *gathered(case), *toll(case)]
        if items:
            _note(case)
            claim = Claim(sorted(_claimed(post, items[0])), post.event_id)
            known.claims = [*known.claims[1 - DENIABLE :], claim]
    own = case.situation
    if own and event and event.hazard and kindred(own.hazard, event.hazard):
        there = not (event.place and own.anchors) or own.reaches(event.place)
        event.situation = own.number if there else event.situation
    return (items[0], case.opened()) if items else None


def _case(post: Arrival, event: OpenEvent | None, known: Known) -> Case:
    now, own = post.created_at.timestamp(), post.located
    hazard, places = post.hazard or (event and event.hazard) or None, own
    situation = known.situations.by_number.get(event.situation or 0) if event else None
    if event and not own and event.place and kindred(hazard, event.hazard):
        places = [event.place]
    if situation and situation.hazard and not kindred(hazard or situation.hazard, situation.hazard):
        situation = None
    if not situation:
        situation = known.situations.find(hazard, places, now)
    elif event and places and situation.anchors and not any(map(situation.reaches, places)):
        # A far name is mostly a namesake or an aside, unless the whole event is there.
        apart = post.grave or (event.place and not situation.reaches(event.place))
        situation = known.situations.find(hazard, places, now) or (None if apart else situation)
    if situation and (post.distinct and not post.from_feed) and (places or post.urgent):
        situation.last = now
    return Case(
        post, event, hazard, places, situation, deleting_ids(post.id, post.extra), now, known
    )


def _note(case: Case) -> None:
    """The analyst now knows of the post's situation and places."""
    situation = case.opened()
    situation.hazard = situation.hazard or case.hazard
    if case.event:
        case.event.situation = case.event.situation or situation.number
    near = filter(situation.reaches, case.places) if situation.anchors else case.places
    for place in list(near):
        situation.anchor(place)
    for named in case.post.places:
        case.is_new("place", place_key(named["name"] or named["text"]))
    for figure in case.post.figures:
        if LEAST_TOLLS.get(figure["kind"], math.inf) <= figure["value"] <= UNCHECKED_TOLL:
            situation.tolls.setdefault(figure["kind"], int(figure["value"]))
    case.known.told.drop(("all-clear", str(situation.opened)))


def _claimed(post: Arrival, item: Item) -> set[int]:
    """An alert for a toll claims the toll, and not all else that its post says."""
    if item.fact != "toll":
        return stems(post.text, post.gist)
    figures = (f"{figure['text']} {figure['kind']}" for figure in post.figures)
    return stems(" ".join(["death toll", *figures, *(place["text"] for place in post.places)]))
