import re

import numpy as np
import pytest

from tocsin.errors import FormatVersionError
from tocsin.facts.whereabouts import kilometres
from tocsin.stages.classifier.places.finding import places
from tocsin.stages.classifier.places.gazetteer import SHIPPED, Gazetteer


def found(marked, extra=None, own=None):
    """The places of a text in which [brackets] show what a tagger found."""
    spans = [
        (mark.start() - 2 * n, mark.end() - 2 * n - 2)
        for n, mark in enumerate(re.finditer(r"\[.*?\]", marked))
    ]
    text = re.sub(r"[][]", "", marked)
    rows = places(text, spans, extra or {}, own)
    assert all(row["text"] == text[row["start"] : row["end"]] for row in rows if row["end"])
    return rows


def is_at(row, lat, lon):
    return kilometres(row["lat"], row["lon"], lat, lon) < 30


@pytest.mark.parametrize(
    ("marked", "text", "name", "country"),
    [
        ("Floods in [Nepal]", "Nepal", "Nepal", "NP"),
        ("aid from the [U.S.] today", "U.S.", "United States", "US"),
        ("snow across the [UK]", "UK", "United Kingdom", "GB"),
        ("fires in [NSW]", "NSW", "New South Wales", "AU"),
        ("hail in [Tx]", "Tx", "Texas", "US"),
        ("rain in [sao paulo]", "sao paulo", "São Paulo", "BR"),
        ("smoke over [Ft. Worth]", "Ft. Worth", "Fort Worth", "US"),
        ("[#SanAntonio] is dark", "SanAntonio", "San Antonio", "US"),
        ("[#PrayForLisbon]", "Lisbon", "Lisbon", "PT"),
        ("[#prayforportugal]", "portugal", "Portugal", "PT"),
        ("#[qldfloods]", "qld", "Queensland", "AU"),
        ("waves hit [Sri] [Lanka]", "Sri Lanka", "Sri Lanka", "LK"),
        ("dust in New [Mexico]", "New Mexico", "New Mexico", "US"),
        ("leave [Sonoma] County now", "Sonoma County", "Sonoma County", "US"),
        ("slides in [Kaski district]", "Kaski district", "Kaski", "NP"),
        ("a quake in [northern Chile]", "northern Chile", "Chile", "CL"),
        ("ash over [Luzon]", "Luzon", "Luzon", "PH"),
        ("high water in [Florence]", "Florence", "Florence", "IT"),
        ("a crash in [Nice]", "Nice", "Nice", "FR"),
    ],
)
def test_a_name_is_resolved(marked, text, name, country):
    assert [(p["text"], p["name"], p["country"]) for p in found(marked)] == [(text, name, country)]


@pytest.mark.parametrize(
    ("marked", "lat", "lon"),
    [
        ("[Paris] is flooded", 48.85, 2.35),
        ("[Paris], [Texas] is flooded", 33.66, -95.56),
        ("[Paris], Texas is flooded", 33.66, -95.56),
        ("[Paris TX] is flooded", 33.66, -95.56),
        ("[Paris] gets help from [Texas]", 48.85, 2.35),
        ("[MADISON] IN SHOCK", 43.07, -89.4),
        ("[Madison], In shock", 43.07, -89.4),
        ("[Portland], ME has no power", 43.66, -70.26),
        ("[Paradise] is burning, so drive to [Chico]", 39.76, -121.62),
        ("[Springfield], [Vermont]", 43.3, -72.48),
    ],
)
def test_the_other_mentions_choose_among_namesakes(marked, lat, lon):
    assert is_at(found(marked)[0], lat, lon)


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("stuck at [14 Elm Road]", "14 Elm Road"),
        ("a fire on [Houston Street]", "Houston Street"),
        ("a fire on [Houston] Street", "Houston Street"),
        ("a fire on [houston] st now", "houston st"),
        ("un feu rue de [Rome]", "rue de Rome"),
        ("Hurricane [Florence] is close", "Florence"),
        ("please help [us]", "us"),
        ("there is no [Hope]", "Hope"),
        ("sirens in [Springfield]", "Springfield"),
        ("smoke over [Amatrice], Texas", "Amatrice"),
        ("the [East Coast] is next", "East Coast"),
        ("water in [Zzyzzogeton]", "Zzyzzogeton"),
    ],
)
def test_what_is_in_doubt_stays_as_text(marked, text):
    (row,) = found(marked)
    assert row["text"] == text
    assert [row[name] for name in ("name", "lat", "lon", "country")] == [None] * 4


def test_road_closures_in_a_city_are_no_street():
    assert found("[Houston] road closures")[0]["name"] == "Houston"


@pytest.mark.parametrize(
    "extra",
    [
        {"latitude": 33.66, "longitude": -95.55},
        {"Lat": "33,66", "Long": "-95,55"},
        {"geo.lat": "33.66° N", "geo.lng": "95.55 W"},
        {"place": "Paris, TX"},
        {"Place": "Mill Cafe, Paris, TX"},
    ],
)
def test_a_posts_own_place_is_listed_and_chooses_among_namesakes(extra):
    named, own = found("[Paris] is flooded", extra)
    assert is_at(named, 33.66, -95.55) and is_at(own, 33.66, -95.55)
    assert (own["start"], own["end"], own["name"], own["country"]) == (None, None, "Paris", "US")


@pytest.mark.parametrize(
    ("lat", "lon"),
    [(0, 0), (91, 5), (5, 181), ("", ""), (None, 5), ("nan", 5), (float("nan"), 5), (True, True)],
)
def test_what_is_no_point_is_no_place(lat, lon):
    assert found("help", {"lat": lat, "lon": lon}) == []


def test_a_point_at_sea_keeps_its_coordinates():
    (row,) = found("mayday", {"lat": -40.0, "lon": -130.0})
    assert (row["lat"], row["lon"], row["country"]) == (-40.0, -130.0, None)


def test_odd_spans_give_ordered_mentions_that_do_not_overlap():
    rows = places("Lima, Peru!!", [(6, 99), (0, 4), (0, 4), (10, 12), (3, 3), (1, 3)], {})
    assert [row["text"] for row in rows] == ["Lima", "Peru"]


def test_the_shipped_file_is_small_and_a_later_one_is_refused(tmp_path):
    assert SHIPPED.stat().st_size <= 10_000_000
    np.savez(tmp_path / "later.npz", format_version=99)
    with pytest.raises(FormatVersionError, match="format version 99"):
        Gazetteer(tmp_path / "later.npz")


def test_a_posts_language_favours_the_countries_that_speak_it():
    def country(text, language):
        return places(text, [(0, len(text))], {}, None, language)[0]["country"]

    assert (country("Santa Maria", None), country("Santa Maria", "pt")) == ("US", "BR")
    assert (country("Tokyo", "pt"), country("Lac", "fr")) == ("JP", None)


def test_a_name_inside_a_hashtag_is_listed_only_if_the_place_is_not_otherwise():
    text = "#KeralaFloods in Kerala #ChennaiRains"
    found = places(text, [(1, 7), (17, 23), (25, 32)], {})
    assert [(row["name"], row["start"], row["kind"]) for row in found] == [
        ("Kerala", 17, "state"),
        ("Chennai", 25, "town"),
    ]


@pytest.mark.parametrize(
    ("marked", "name", "country"),
    [
        ("#PrayFor[Colorado] #[Colorado]Flood", "Colorado", "US"),
        ("Quake in [Costa Rica] #[CostaRica]", "Costa Rica", "CR"),
        ("[New York], [New York] is dark", "New York City", "US"),
        ("Rain soaks the [Philippine] capital", "Philippines", "PH"),
        ("Sandbags are ready in [Milliken] #coflood", "Milliken", "US"),
        ("The road to [Warwick] is cut #QldFloods", "Warwick", "AU"),
        ("Knee-deep in [San Mateo] #FloodPH", "San Mateo", "PH"),
        ("Mud all over [St. Vrain] #cowx", None, None),
        ("[Paris] sends its love #txflood", "Paris", "FR"),
        ("Smoke over [Amatrice] #onfire #carfire", "Amatrice", "IT"),
        ("Police want to speak to [Dzhokhar] Aldamov", None, None),
        ("The [Houston] Post Office is shut", "Houston", "US"),
        ("[Houston] Morning Commute Is Flooded", "Houston", "US"),
    ],
)
def test_the_words_around_a_name_decide_what_it_is(marked, name, country):
    first = found(marked)[0]
    assert (first["name"], first["country"]) == (name, country)


@pytest.mark.parametrize("paper", ["[New York] Post", "[Sydney] Morning Herald", "[Irish] Times"])
def test_a_newspaper_is_no_place(paper):
    assert [row["name"] for row in found(f"{paper} says that [Lisbon] shook")] == ["Lisbon"]
