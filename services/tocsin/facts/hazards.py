"""Which hazard an event's posts agree on, and what to call it."""

import re
from collections import Counter
from collections.abc import Sequence

from tocsin.facts.evidence import Evidence, Quote, Report
from tocsin.text.cleaning import HASHTAG
from tocsin.text.words import words

SHARE = 0.3
LARGE_SHARE, LARGE_VOTES = 0.12, 6
"""A smaller share will do if it is this many posts: most of a large event is comment."""
SERIOUS_POSTS, URGENT_POSTS = 10, 3
SPAM_POSTS, SPAM_HASHTAGS = 3, 5
_BARRED = re.compile(r"\|\w+")

_NAMED_BY = {
    "flood": "flood floods flooding flooded",
    "fire": "fire fires wildfire wildfires bushfire bushfires blaze",
    "earthquake": "earthquake earthquakes quake",
    "tsunami": "tsunami",
    "storm": "storm hurricane typhoon cyclone tornado blizzard",
    "landslide": "landslide landslides mudslide avalanche",
    "volcano": "volcano eruption",
    "shooting": "shooting shooter gunman",
    "explosion": "explosion explosions blast bomb bombing bombings",
    "crash": "crash crashed crashes derailment derailed derails collision",
    "collapse": "collapse collapsed collapses",
}
_WORDS_OF = {hazard: set(names.split()) for hazard, names in _NAMED_BY.items()}
_NAMES = {"hazmat": "Hazardous release", "volcano": "Volcanic eruption"}
_FINER = {
    "storm": {kind: kind for kind in ("hurricane", "typhoon", "cyclone", "tornado", "blizzard")},
    "fire": {"wildfire": "wildfire", "wildfires": "wildfire"},
    "crash": {kind: f"{kind} crash" for kind in ("train", "plane", "helicopter", "bus")},
    "collapse": {kind: f"{kind} collapse" for kind in ("building", "bridge", "dam", "mine")},
}


def hazard_of(evidence: Evidence) -> str | None:
    """The posts' hazards say whether it has one. Their words help to say which."""
    quotes, serious = evidence.quotes, evidence.pools.get("serious", [])
    posts: list[Quote | Report] = [*quotes, *evidence.pools.get("located", ()), *serious]
    unread = [quote.words for quote in quotes if quote.unread and not quote.hazard]
    named = [kind for said in unread for kind, own in _WORDS_OF.items() if not own.isdisjoint(said)]
    if not (given := [post.hazard for post in posts if post.hazard] + named):
        return None
    shares = {hazard: given.count(hazard) / len(posts) for hazard in dict.fromkeys(given)}
    for hazard in shares:
        for quote in quotes if hazard in _WORDS_OF else ():
            if not _WORDS_OF[hazard].isdisjoint(quote.words):
                shares[hazard] += 1 / len(quotes)
    hazard = max(shares, key=shares.__getitem__)
    if _is_only_a_hashtag(hazard, evidence):
        return None
    # However much sympathy there is, its serious posts speak for it.
    enough = len(serious) >= SERIOUS_POSTS or sum(r.urgent for r in serious) >= URGENT_POSTS
    if enough and 2 * sum(bool(report.hazard) for report in serious) >= len(serious):
        return hazard
    if named.count(hazard) >= URGENT_POSTS:
        return hazard
    large = len(given) >= LARGE_VOTES and shares[hazard] >= LARGE_SHARE
    return hazard if large or len(given) >= SHARE * len(posts) else None


def _is_only_a_hashtag(hazard: str, evidence: Evidence) -> bool:
    """Spam lists the trending hashtags. Of a real event, some post tells in its own words."""
    names = _WORDS_OF.get(hazard, set())
    naming = [quote.text for quote in evidence.quotes if not names.isdisjoint(quote.words)]
    stuffed = sum(text.count("#") >= SPAM_HASHTAGS for text in naming)
    return (
        stuffed >= max(SPAM_POSTS, len(naming) / 3)
        and not any(report.urgent or report.figures for report in evidence.pools.get("serious", ()))
        and all(names.isdisjoint(words(_untagged(text).casefold())) for text in naming)
    )


def _untagged(text: str) -> str:
    """Without hashtags, and without the keywords that an advert joins with bars."""
    return _BARRED.sub("", HASHTAG.sub("", text))


def name_of(hazard: str, quotes: Sequence[Quote]) -> str:
    """Such as "Typhoon" or "Train crash", if a third of the posts say so."""
    finer = _FINER.get(hazard, {})
    names = Counter(finer[word] for quote in quotes for word in quote.words if word in finer)
    for name, count in names.most_common(1):
        if 3 * count >= len(quotes):
            return name.capitalize()
    return _NAMES.get(hazard, hazard.capitalize())
