"""Whether a classifier is being scored on posts that it trained on."""

from collections.abc import Sequence

from tocsin.evaluation.judgements import Judgement
from tocsin.stages.classifier.manifest import SHIPPED, Manifest

TRAINED_ON = frozenset(
    """
    albertaFloods2013 albertaWildfires2019 australiaBushfire2013 bostonBombings2013
    chileEarthquake2014 coloradoStemShooting2019 costaRicaEarthquake2012 cycloneKenneth2019
    earthquakeBohol2013 earthquakeCalifornia2014 fireColorado2012 fireYMM2016 floodChoco2019
    floodColorado2013 flSchoolShooting2018 guatemalaEarthquake2012 hurricaneFlorence2018
    italyEarthquakes2012 joplinTornado2011 laAirportShooting2013 manilaFloods2013
    nepalEarthquake2015 parisAttacks2015 philipinnesFloods2012 philippinesEarthquake2019
    queenslandFloods2013 sandiegoSynagogueShooting2019 shootingDallas2017 southAfricaFloods2019
    typhoonHagupit2014 typhoonPablo2012 typhoonYolanda2013 westTexasExplosion2013
    """.casefold().split()
)
"""The events of TREC-IS 2018 and 2019, from which the shipped classifier learned its types."""


def caveat(fingerprint: str | None, truth: Sequence[Judgement]) -> str | None:
    """What to say beside this classifier's scores. None if the posts' events are new to it."""
    if fingerprint != Manifest.read(SHIPPED).fingerprint:
        return (
            "If the classifier trained on these posts, these scores are too high. The README.md "
            "in its folder names its training files and gives its held-out scores."
        )
    if seen := sum(judgement.event in TRAINED_ON for judgement in truth):
        posts = f"{seen:,} of these {len(truth):,} posts are from those events, so"
    elif any(judgement.event is None for judgement in truth):
        posts = "If these posts are from those events,"
    else:
        return None
    return (
        f"The shipped classifier trained on the events of TREC-IS 2018 and 2019. {posts} the "
        "scores are too high and cannot be compared with published ones. For a fair score, "
        "train a classifier with 'tocsin train --test FILE', which keeps that file's posts out."
    )
