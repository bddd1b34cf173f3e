"""Invented posts, as the classifier and the clusterer would give them to the ranker."""

from dataclasses import replace
from itertools import count

from harness.stages import through
from tests.making import at
from tocsin.records.event import Alert
from tocsin.records.post import new_post
from tocsin.stages.ranker.stage import Ranker

A, B, C = ("a" * 16, "b" * 16, "c" * 16)
PRIORITIES = {"Low": 0.25, "Medium": 0.5, "High": 0.7, "Critical": 0.9}
TOWNS = {
    "Millford": (52.0, -1.0, "GB", "town"),
    "Ostlewick": (52.2, -1.3, "GB", "town"),
    "Sarrow": (52.4, -0.8, "GB", "town"),
    "Lesko": (-33.0, -71.0, "CL", "town"),
    "Arvena": (-18.5, -70.3, "CL", "town"),
    "Chile": (-33.5, -70.7, "CL", "country"),
}
_PARTS = (
    "river street bridge school market station harbour farm chapel garage meadow tower",
    "soaked ruined shaken emptied blocked buried cracked darkened battered swamped tilted",
    "badly slowly again quickly partly wholly tonight early somehow suddenly widely oddly loudly",
)
_ids = count()


def words(n):
    """A phrase that no nearby number gives."""
    return " ".join(own[n % len(own)] for own in map(str.split, _PARTS))


def post(minutes, text, level="Medium", event=A, hazard="flood", author=None, **own):
    places = [
        {"text": name, "start": text.index(name), "end": text.index(name) + len(name), "name": name}
        | dict(zip(("lat", "lon", "country", "kind"), where, strict=True))
        for name, where in TOWNS.items()
        if name in text
    ]
    figures = [
        {"kind": kind, "value": own.pop(kind), "text": kind}
        for kind in ("dead", "magnitude")
        if kind in own
    ]
    values = {
        "clock": at(minutes),
        "types": ("Report-News",),
        "ratings": {"learned": {"priority": PRIORITIES[level], "level": level}},
        "event_id": event,
        "event_confirmed": True,
        "stance": "happening" if hazard else None,
        "hazard": hazard,
        "places": sorted(places, key=lambda place: place["start"]),
        "figures": figures,
    }
    extra = {"author": author} if author else {}
    id = own.pop("id", None) or f"p{next(_ids)}"
    return replace(new_post(id, text, at(minutes), extra), **values | own)


def reports(count, where="Millford", start=0, every=5, **own):
    return [post(start + n * every, f"{words(n)} in {where}", **own) for n in range(count)]


def call(minutes, address, **own):
    text = f"Please help, we are trapped on the roof and the water is rising fast {address}"
    return post(minutes, text.strip(), "Critical", needs=("rescue",), **own)


def alerts(records, ranker=None):
    return [r for r in through(ranker or Ranker(), records) if isinstance(r, Alert)]


def facts(records, ranker=None):
    return [alert.fact for alert in alerts(records, ranker)]
