from dataclasses import replace

import pytest

from harness.stages import through
from tests.making import at
from tests.stages.ranker.playing import A, B, C, call, post, reports, words
from tests.stages.ranker.test_alerts import feed
from tocsin.records.control import Close, Deletion, Split
from tocsin.records.event_score import standing
from tocsin.stages.ranker.authors import Authors
from tocsin.stages.ranker.stage import Ranker
from tocsin.state.snapshots import Snapshot


def ranked(store, *records):
    store.add(through(Ranker(), records))
    return list(store.events())


def test_an_event_says_what_where_and_how_bad(store):
    luck = post(0, "Good luck to all today", "Low", hazard=None)
    tolls = [
        post(60 + n, f"{words(n + 20)} in Chile: {d} dead", dead=d)
        for n, d in enumerate([3, 5, 5, 900])
    ]
    (event,) = ranked(store, luck, *(own := reports(9, "Lesko", start=5)), *tolls)
    assert event.headline == "Flood, Lesko, Chile: 5 dead"
    assert (event.hazard, event.place["country"], event.level) == ("flood", "CL", "High")
    assert [(f["kind"], f["value"], f["post_id"]) for f in event.figures] == [
        ("dead", 5, tolls[2].id)
    ]
    assert event.first_story.post_id == own[0].id


def test_an_event_that_began_before_hazards_were_read_keeps_its_start(store):
    old = [post(n, words(n + 20), level, hazard=None) for n, level in enumerate(["Low", "High"])]
    (event,) = ranked(store, *old, *reports(9, start=300))
    assert (event.hazard, event.first_story.post_id) == ("flood", old[0].id)


def test_a_feared_toll_and_an_opinions_are_not_the_events(store):
    feared = [post(60 + n, f"{words(n + 20)}: 900 feared dead", dead=900) for n in range(3)]
    opinions = [post(70 + n, f"{words(n + 30)}: 80 dead", "Low", dead=80) for n in range(3)]
    (event,) = ranked(store, *reports(9), *feared, *opinions)
    assert event.figures == []


def test_a_hazard_with_no_place_or_toll_is_headed_with_the_title():
    event = through(Ranker(), [post(0, "Smoke over the old mill", hazard="fire")])[-1]
    assert event.headline == "Fire: Smoke over the old mill"


@pytest.mark.parametrize(
    ("hedge", "later", "toll"),
    [("feared", 400, 400), ("estimated", 400, 400), ("", 400, 900), ("feared", 20, 900)],
)
def test_an_estimate_gives_way_to_a_new_count_but_not_to_a_stale_one(hedge, later, toll):
    claims = [(20, ""), (900, hedge), *[(900, "")] * 4, *[(later, "")] * 3]
    posts = [post(n, f"{words(n)}: {v} {how} dead", dead=v) for n, (v, how) in enumerate(claims)]
    assert through(Ranker(), posts)[-1].headline == f"Flood: {toll} dead"


@pytest.mark.parametrize(
    ("last", "hazard"),
    [("Shoes on sale", None), ("Shoes|flood|cup", None), ("Floods here", "flood")],
)
def test_a_hazard_that_is_only_one_of_many_hashtags_is_not_the_events(last, hazard):
    texts = [*map(words, range(6)), last]
    posts = [post(n, f"{text} #cup #flood #music #viral #Lesko") for n, text in enumerate(texts)]
    assert through(Ranker(), posts)[-1].hazard == hazard


def test_another_countrys_toll_is_not_the_events_and_a_later_update_is(store):
    abroad = [post(60 + n, f"{words(n + 20)} in Lesko: 90 dead", dead=90) for n in range(2)]
    own = [post(70 + dead, f"{words(dead + 30)}: {dead} dead", dead=dead) for dead in (2, 3)]
    (event,) = ranked(store, *reports(12), *abroad, *own)
    assert event.headline == "Flood, Millford, United Kingdom: 3 dead"


def test_a_hazard_that_few_posts_are_given_is_named_by_their_words(store):
    given = ["explosion", "collapse", None, "explosion", None, None, None, None, None, None, None]
    posts = [
        post(n, f"Building collapse in Lesko {words(n)}", hazard=given[n % 11], id=f"c{n}")
        for n in range(90)
    ]
    assert ranked(store, *posts)[0].headline == "Building collapse, Lesko, Chile"


def test_a_post_from_another_country_is_not_the_title(store):
    abroad = [post(50 + n, f"Same old words, Lesko {words(n)}", "High") for n in range(3)]
    assert "Millford" in ranked(store, *reports(12), *abroad)[0].title


def test_an_old_event_sinks_though_a_trickle_goes_on(store):
    old = [*reports(20, level="High"), *reports(3, start=9000, every=300)]
    assert ranked(store, *old, *reports(6, "Lesko", 9570, event=B))[0].event_id == B


def test_a_title_and_a_development_show_their_most_informative_post_without_links(store):
    best = post(9, "RT @a: Evacuation order for Millford &amp; farms https://example.org", "High")
    vague = [post(n, f"evacuation {words(n)}", "Low", hazard=None) for n in range(20)]
    (event,) = ranked(store, *(replace(p, development=1) for p in (*vague, best)))
    (development,) = event.developments
    assert development.post_id == vague[0].id
    assert (development.title, development.title_post_id) == (
        "Evacuation order for Millford & farms",
        best.id,
    )
    assert development.headline == "Evacuation order: Millford"
    assert through(Ranker(), [best])[-1].title == development.title


def test_sympathy_lowers_neither_level_nor_score():
    urgent = reports(6, level="High")
    sympathy = [post(25, f"Prayers for {words(n)}", "Low", hazard=None) for n in range(300)]
    alone, diluted = (through(Ranker(), own)[-1] for own in (urgent, urgent + sympathy))
    assert diluted.level == alone.level == "High"
    assert diluted.score >= alone.score


def test_a_feed_is_routine_and_does_not_lead(store):
    real, routine = ranked(store, *feed(60), *reports(6, "Sarrow", start=560))
    assert (real.event_id, real.routine, routine.routine) == (A, False, True)


@pytest.mark.parametrize(("other", "routine"), [("Lesko", True), ("Sarrow", False)])
def test_a_form_without_numbers_is_a_feed_only_from_distant_places(other, routine):
    texts = [f"Queues in {('Millford', other)[n % 2]} on the {words(n)}" for n in range(20)]
    posts = [post(10 * n, text, hazard="crash") for n, text in enumerate(texts)]
    assert through(Ranker(), posts)[-1].routine == routine


def test_one_persons_story_does_not_replace_a_known_toll():
    tolls = [post(n, f"{words(n)}: dead", dead=30 if n < 12 else 1) for n in range(40)]
    assert through(Ranker(), tolls)[-1].headline == "Flood: 30 dead"


def test_one_author_does_not_make_the_top_event(store):
    alone = reports(7, level="Critical", author="anna")
    many = [replace(p, extra={"author": p.id}) for p in reports(7, "Lesko", level="High", event=B)]
    assert [(e.event_id, e.authors) for e in ranked(store, *alone, *many)] == [(B, 7), (A, 1)]


def test_many_authors_are_counted_closely_in_bounded_memory():
    authors = Authors()
    for n in range(30_000):
        authors.add(post_author := hash((n,)) % 2**32)
        authors.add(post_author)
    assert authors.count == pytest.approx(30_000, rel=0.1)
    assert len(authors.kept) <= 2048


@pytest.mark.parametrize(("minutes", "status"), [(30, "emerging"), (90, "active"), (400, "quiet")])
def test_status_follows_the_clock(store, minutes, status):
    assert ranked(store, *reports(6), post(minutes, "tea", "Low", C, None))[0].status == status


def test_an_event_that_is_over_sinks(store):
    clear = post(100, "All clear in Millford, the danger has passed", stance="ended")
    events = ranked(store, *reports(20, level="High"), *reports(6, "Lesko", 70, event=B), clear)
    assert [(e.event_id, e.status) for e in events] == [(B, "emerging"), (A, "ended")]


def test_a_denial_marks_an_event_disputed(store):
    (event,) = ranked(store, *reports(8), post(50, "The Millford flood is a hoax", stance="denied"))
    assert event.disputed
    assert event.headline.endswith("(disputed)")


def test_one_denied_rumour_does_not_dispute_an_event_with_a_toll(store):
    denial = post(70, "Rumours of a second dam are false", stance="denied")
    (event,) = ranked(store, *reports(12), post(60, "Three dead", dead=3), denial)
    assert not event.disputed


def test_a_backfill_ranks_as_old(store):
    old = [replace(p, clock=at(9000)) for p in reports(30, every=0.1)]
    events = ranked(store, *old, *reports(6, "Lesko", start=9000, event=B))
    assert [(e.event_id, e.status) for e in events] == [(B, "emerging"), (A, "quiet")]
    assert events[1].growth == 0


def test_trending_ignores_priority(store):
    death = [post(100 + n / 4, words(n), "Low", B, None) for n in range(40)]
    assert ranked(store, *reports(12, level="High"), *death)[0].event_id == A
    rows = store.select("SELECT * FROM events")
    assert max(rows, key=lambda row: standing(row, at(110)).trend)["event_id"] == B


def test_a_split_gives_each_part_its_own_place_and_posts():
    posts = reports(9, development=1) + reports(6, "Lesko", start=50, development=2)
    rest, part = through(Ranker(), [*posts, Split(event_id=A, into=B, developments=[2], size=6)])[
        -2:
    ]
    assert [(e.size, sum(e.levels), e.place["name"]) for e in (rest, part)] == [
        (9, 9, "Millford"),
        (6, 6, "Lesko"),
    ]
    assert part.first_post_id == posts[9].id


@pytest.mark.parametrize("closed", [False, True])
def test_a_deletion_takes_its_places_figures_and_lines(store, tmp_path, closed):
    ranker, gone = Ranker(), call(0, "at 12 Withy Lane in Sarrow, 4 dead", dead=4)
    store.add(through(ranker, [gone, *(post(n, words(n)) for n in range(1, 4))]))
    assert next(store.events()).headline == "Flood, Sarrow, United Kingdom: 4 dead"
    store.add(through(ranker, [Close(event_id=A)] * closed + [Deletion(id=gone.id)]))

    (event,) = store.events()
    assert (event.headline, event.place, event.figures) == (f"Flood: {event.title}", None, [])
    assert next(store.alerts()).place is None
    left = (
        store.brief(A),
        Snapshot.unpack(ranker.snapshot()).values,
        (tmp_path / "store").read_bytes(),
    )
    assert [word for word in ("Withy", "Sarrow") if word in str(left)] == []


def counted(*tolls, where="Millford", start=300, **own):
    texts = (f"{words(start + n)} in {where}: {toll} dead" for n, toll in enumerate(tolls))
    pairs = enumerate(zip(texts, tolls, strict=True))
    return [post(start + n, text, dead=toll, **own) for n, (text, toll) in pairs]


@pytest.mark.parametrize(("others", "tolls"), [(50, (3, 3, 3, 5)), (0, (40, 40, 40, 55))])
def test_a_lone_figure_does_not_take_an_agreed_toll_out_of_the_headline(others, tolls):
    event = through(Ranker(), [*reports(others), *counted(*tolls)])[-1]
    assert event.headline == f"Flood, Millford, United Kingdom: {tolls[0]} dead"


def test_a_toll_from_the_far_end_of_the_country_is_not_the_events():
    tolls = [*counted(3, 3, where="Lesko"), *counted(90, 90, where="Arvena", start=400)]
    event = through(Ranker(), [*reports(20, "Lesko"), *tolls])[-1]
    assert event.headline == "Flood, Lesko, Chile: 3 dead"


def test_a_toll_that_someone_expects_is_no_count():
    expected = post(310, "The coroner expects 17 dead", dead=17)
    assert through(Ranker(), [*counted(14, 14), expected])[-1].figures[0]["value"] == 14


@pytest.mark.parametrize(("hazard", "figures"), [("flood", 1), ("fire", 0), (None, 0)])
def test_among_many_reports_a_lone_figure_needs_the_events_hazard(hazard, figures):
    event = through(Ranker(), [*reports(50), *counted(800, hazard=hazard)])[-1]
    assert len(event.figures) == figures


def test_urgent_posts_that_were_not_read_for_a_hazard_give_it_by_their_words():
    old = [post(n, f"Earthquake: {words(n)}", "High", hazard=None) for n in range(6)]
    sympathy = [post(9, f"Prayers for {words(n)}", "Low", hazard=None) for n in range(40)]
    event = through(Ranker(), old + sympathy)[-1]
    assert (event.hazard, event.level) == ("earthquake", "High")
