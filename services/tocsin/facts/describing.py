"""What an event is, where, and how bad, from its evidence."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple, get_args

from tocsin.facts import hazards, tolls, whereabouts
from tocsin.facts.evidence import ESTIMATE, LATEST, Evidence, Quote, Read
from tocsin.facts.orders import order_in
from tocsin.records.details import Figure
from tocsin.records.event import EventFigure, EventPlace
from tocsin.records.event_score import UNCHECKED_TOLL, is_credible
from tocsin.records.headlines import KEYWORDS, as_title, headline

HEADLINE_CHARACTERS = 100
ASTRAY = 0.2
FAR_KM = 1400
REPORTS_A_DENIAL, WITH_A_TOLL = 25, 5
"""An event with a toll takes more denials to dispute: most deny only a rumour about it."""
FIGURE_KINDS: tuple[str, ...] = get_args(Figure.__annotations__["kind"])


class Description(NamedTuple):
    """Each value but the last is the event's field of that name."""

    title: str
    keywords: tuple[str, ...]
    headline: str
    hazard: str | None = None
    place: EventPlace | None = None
    figures: tuple[EventFigure, ...] = ()
    disputed: bool = False
    ended: bool = False


def describe(evidence: Evidence) -> Description:
    quotes, pools = evidence.quotes, evidence.pools
    if len(quotes) == 1 and not quotes[0].hazard and pools.keys() <= {"located"}:
        # Most events are one post of chatter.
        title, keywords = quotes[0].text, tuple(quotes[0].words[:KEYWORDS])
        return Description(title, keywords, _shortened(title), None, _place(evidence))
    (hazard, place), latest = evidence.of_samples(what_and_where), pools.get("latest", [])
    figures = tuple(_figures(evidence, hazard, place))
    title, keywords, what = evidence.of_samples(_in_words)
    denials = [report.stance for report in latest].count("denied")
    disputed = 0 < len(latest) <= denials * (WITH_A_TOLL if figures else REPORTS_A_DENIAL)
    line = _shortened(title)
    if hazard:
        # Among many reports, a figure that only one gives is more likely an aside.
        borne_out = [f for f in figures if f["posts"] > 1 or len(latest) < LATEST]
        line = headline_of(what, place, borne_out)
        if line == what:  # "Fire" alone tells nothing.
            line = _shortened(f"{what}: {title}" if title else what)
    elif (
        place
        and len(pools.get("serious", ())) >= hazards.SERIOUS_POSTS
        and place["name"] not in line
    ):
        line = _shortened(f"{whereabouts.in_words(place)}: {title}")
    if disputed:
        line += " (disputed)"
    return Description(title, keywords, line, hazard, place, figures, disputed, has_ended(evidence))


def what_and_where(evidence: Evidence) -> tuple[str | None, EventPlace | None]:
    return hazards.hazard_of(evidence) if evidence.may_have_a_hazard() else None, _place(evidence)


def _in_words(evidence: Evidence) -> tuple[str, tuple[str, ...], str]:
    """The title, the keywords, and the hazard's name."""
    quotes, (hazard, place) = evidence.quotes, evidence.of_samples(what_and_where)
    worths = [_worth(quote, hazard, place) for quote in quotes]
    title, keywords = headline([q.text for q in quotes], [q.words for q in quotes], worths)
    return title, keywords, hazards.name_of(hazard, quotes) if hazard else ""


def _place(evidence: Evidence) -> EventPlace | None:
    if not (located := evidence.pools.get("located")):
        return None
    among = len(evidence.quotes)
    alone = len(located) == len(located[0].places) == 1 and among < whereabouts.MANY_POSTS
    if alone and located[0].places[0]["country"]:
        return located[0].places[0]
    return whereabouts.agreed([(report.weight, report.places) for report in located], among)


def headline_of(what: str, place: EventPlace | None, figures: Sequence[EventFigure]) -> str:
    line = f"{what}, {whereabouts.in_words(place)}" if place else what
    sure = [tolls.in_words(f["kind"], f["value"]) for f in figures if is_credible(f) and f["value"]]
    return f"{line}: {', '.join(sure[:2])}" if sure else line


def headline_of_post(post: Read) -> str:
    """The order that it gives or lifts, or else its own words."""
    order = order_in(post.text, post.places, post.stance)
    return order.in_words() if order and order.places else _shortened(as_title(post.text))


def _worth(quote: Quote, hazard: str | None, place: EventPlace | None) -> float:
    """A post about another country or hazard must not be the title."""
    astray = whereabouts.is_abroad(quote.countries, place) or (
        hazard and quote.hazard not in (hazard, None)
    )
    return ASTRAY * (1 + quote.worth) - 1 if astray else quote.worth


def _shortened(title: str) -> str:
    if len(title) <= HEADLINE_CHARACTERS:
        return title
    return title[: HEADLINE_CHARACTERS - 1].rsplit(" ", 1)[0] + "…"


def is_elsewhere(named: Sequence[EventPlace], place: EventPlace | None) -> bool:
    """Whether all that a post names is abroad, or far across the event's own country."""
    if not (named and place) or place in named:
        return False
    if whereabouts.is_abroad([own["country"] for own in named], place):
        return True
    return place["kind"] != "country" and all(
        own["kind"] != "country"
        and whereabouts.kilometres(own["lat"], own["lon"], place["lat"], place["lon"]) > FAR_KM
        for own in named
    )


def _figures(
    evidence: Evidence, hazard: str | None, place: EventPlace | None
) -> Iterator[EventFigure]:
    latest = evidence.pools.get("latest", [])
    many = len(latest) == LATEST
    for kind in filter(evidence.pools.__contains__, FIGURE_KINDS):
        reports = [
            report
            for report in sorted(evidence.pools[kind], key=lambda report: report.time)
            if not is_elsewhere(report.places, place)
        ]
        if not reports or (kind == "magnitude" and hazard not in ("earthquake", "tsunami")):
            continue
        guesses = evidence.pools.get(ESTIMATE, ()) if kind == "dead" else ()
        estimates = [report.figures[ESTIMATE] for report in guesses]
        values = [report.figures[kind] for report in reports]
        index, posts = tolls.best(kind, values, estimates)
        if posts == 1 and (many or values[index] > UNCHECKED_TOLL):
            # The headline would not show it, so it must not hide a figure that posts agree on.
            agreed = tolls.best(kind, values, estimates, step=False)
            index, posts = agreed if agreed[1] > 1 else (index, posts)
        source = reports[index]
        if many and len(reports) < 3 and source.time < latest[0].time:
            continue  # Many reports have come since, and none has given it.
        if many and posts == 1 and source.hazard != hazard:
            continue  # Nothing ties it to this disaster.
        time = datetime.fromtimestamp(source.time, UTC).isoformat(timespec="microseconds")
        yield EventFigure(
            kind=kind,
            value=source.figures[kind],
            posts=posts,
            post_id=source.deleted_with[0],
            created_at=time.replace("+00:00", "Z"),
        )


def has_ended(evidence: Evidence) -> bool:
    """One all-clear ends a small event. In a large one it may be one town's, so it takes three."""
    clears, latest = 0, evidence.pools.get("latest", [])
    for report in reversed(latest[-8:]):
        if report.stance == "ended":
            clears += 1
        elif report.urgent:
            break
    return clears >= (3 if len(latest) == LATEST else 1)
