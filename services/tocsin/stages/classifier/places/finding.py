"""A post's places: those that its text names, and the one that it was written in."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from tocsin.inputs.reading.columns import plain
from tocsin.stages.classifier.places.choosing import choose
from tocsin.stages.classifier.places.coordinates import point_in
from tocsin.stages.classifier.places.gazetteer import Kind, Place, shipped
from tocsin.stages.classifier.places.mentions import Lookup, hinted, mentions
from tocsin.stages.classifier.places.own import OwnPlaces
from tocsin.stages.classifier.places.spoken import in_language
from tocsin.text.cleaning import HASHTAG

LONGEST_PLACE = 200
_KINDS = {kind: kind.name.lower() for kind in Kind}


def places(
    text: str,
    spans: Sequence[tuple[int, int]],
    extra: Mapping[str, Any],
    own: OwnPlaces | None = None,
    language: str | None = None,
) -> list[dict[str, Any]]:
    """The mentions in the text's order, and then the post's own place, which has no span.

    `spans` are a tagger's, in characters of `text`.

    >>> [(p["name"], p["country"]) for p in places("Hail in Paris, TX", [(8, 13)], {})]
    [('Paris', 'US')]
    """
    column = _place_column(tuple(extra))
    label = extra[column] if column else None
    label = label.strip()[:LONGEST_PLACE] if isinstance(label, str) else ""
    point = point_in(extra)
    if own:
        spans = _with_own(spans, list(own.spans(text)))
    if not (spans or label or point):
        return []

    named = in_language(own.named if own else shipped().named, language)
    origin = None
    if point:
        written = f"{point[0]:.5f}, {point[1]:.5f}"
        label, town = label or written, shipped().nearest(*point)
        origin = (town or Place(written, *point, None))._replace(lat=point[0], lon=point[1])
    elif label:
        origin = _labelled(label, named)
    found = mentions(text, spans, named)
    chosen = choose(text, found, origin, hinted(text, found, named))
    rows = [
        _row(text[mention.start : mention.end], mention.start, mention.end, place)
        for mention, place in zip(found, chosen, strict=True)
        if mention.shown
    ]
    rows = _without_repeats_in_hashtags(rows, text)
    if label:
        rows.append(_row(label, None, None, origin) | ({"kind": "point"} if point else {}))
    return rows


def _without_repeats_in_hashtags(rows: list[dict[str, Any]], text: str) -> list[dict[str, Any]]:
    """A name inside a longer hashtag is listed only for a place that is not listed otherwise."""
    if len(rows) < 2 or "#" not in text:
        return rows
    tags = [tag.span(1) for tag in HASHTAG.finditer(text)]

    def is_part(row: dict[str, Any]) -> bool:
        span = row["start"], row["end"]
        return any(tag != span and tag[0] <= span[0] < tag[1] for tag in tags)

    kept, seen = [], set[object]()
    for row in sorted(rows, key=is_part):
        place = row["name"] or row["text"].casefold(), row["lat"]
        if not (place in seen and is_part(row)):
            kept.append(row)
        seen.add(place)
    return sorted(kept, key=itemgetter("start"))


@lru_cache(1000)
def _place_column(names: tuple[str, ...]) -> str | None:
    """Not `location`, which in exports is what an author's profile says."""
    usual = ("place", "placename", "placefullname")
    return next((name for name in names if plain(str(name)) in usual), None)


def _with_own(
    tagged: Sequence[tuple[int, int]], own: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    """Where they overlap, the tagger's span stays only if it is the longer, as an address is."""
    kept, taken = [], set[int]()
    for start, end in sorted([*own, *tagged], key=lambda span: span[0] - span[1]):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            kept.append((start, end))
    return kept


def _labelled(label: str, named: Lookup) -> Place | None:
    """The first part that is known of a label such as "Mill Cafe, Paris, TX"."""
    spans, start = [], 0
    for part in label.split(","):
        spans.append((start, start + len(part)))
        start += len(part) + 1
    return next(filter(None, choose(label, mentions(label, spans, named), None)), None)


def _row(text: str, start: int | None, end: int | None, place: Place | None) -> dict[str, Any]:
    name, lat, lon, country = place[:4] if place else (None, None, None, None)
    where = {"name": name, "lat": lat, "lon": lon, "country": country}
    kind = place and _KINDS[place.kind]
    return {"text": text, "start": start, "end": end, **where, "kind": kind}
