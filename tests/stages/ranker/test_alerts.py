import random
from dataclasses import replace

import pytest

from harness.stages import through
from tests.making import at, in_batches
from tests.stages.ranker.playing import A, B, C, alerts, call, facts, post, reports, words
from tocsin.records.control import Deletion, Split
from tocsin.records.event import Alert
from tocsin.stages.ranker.situations import ALERTS_AT_ONCE
from tocsin.stages.ranker.stage import Ranker

ORDER = "Evacuation order issued for Millford"


def exclamations(**own):
    own = {"event_confirmed": False, "hazard": "earthquake"} | own
    return [post(n / 10, "Earthquake!", "Low", **own) for n in range(30)]


def test_a_burst_of_one_word_alerts_once():
    assert facts(exclamations()) == ["burst"]


def test_one_author_or_a_steady_trickle_is_no_burst():
    assert facts(exclamations(author="anna")) == []
    trickle = [
        replace(p, created_at=at(20 * n), clock=at(20 * n)) for n, p in enumerate(exclamations())
    ]
    assert facts(trickle) == []


def test_a_burst_is_followed_by_where_it_is():
    placed = reports(9, "Lesko", start=4, every=1, hazard="earthquake")
    assert facts(exclamations() + placed) == ["burst", "place"]


def test_a_burst_alerts_though_a_like_crisis_did_some_hours_before():
    earlier = reports(9, "Lesko", start=-200, hazard="earthquake", event=B)
    assert facts(earlier + exclamations()) == ["event", "burst"]


def test_one_crisis_in_several_events_alerts_once_and_a_distant_one_again():
    near = reports(9) + reports(9, "Ostlewick", start=60, event=B)
    assert facts(near) == ["event"]
    assert facts(near + reports(9, "Lesko", start=120, event=C)) == ["event", "event"]


def test_a_new_place_alerts_once():
    spreading = reports(9) + reports(12, "Sarrow", start=60, level="High")
    assert [(a.fact, a.place) for a in alerts(spreading)] == [
        ("event", "Millford"),
        ("place", "Sarrow"),
    ]


def test_a_reworded_order_does_not_alert_again_but_another_towns_does():
    texts = [
        ORDER,
        "Millford residents told to evacuate as the river rises",
        "Mandatory evacuation of the Town of Millford. Go to Sarrow",
        "Thousands forced to flee their homes",
        "Millford and the farms by Sarrow remain under an evacuation order",
        "Ostlewick must evacuate now",
    ]
    posts = [post(n, text, "High", event_confirmed=False) for n, text in enumerate(texts)]
    orders = [alert.place for alert in alerts(posts) if alert.fact == "order"]
    assert orders == ["Millford", "Ostlewick"]


def test_an_all_clear_alerts_once_and_is_never_critical():
    lifted = ["The evacuation order for Millford is lifted", "Millford evacuation order lifted!!"]
    clears = [post(60, text, "Critical", stance="ended") for text in (*lifted, "All clear now")]
    raised = alerts([post(0, ORDER, "Critical"), *clears])
    assert [(a.fact, a.level) for a in raised] == [("order", "Critical"), ("all-clear", "Medium")]
    assert facts(clears) == []


def test_a_toll_alerts_when_it_jumps_and_a_wild_figure_does_not():
    tolls = [2, 2, 3, 3, 5000, 12, 12, 14, 14]
    later = [post(60 + n, f"{words(n + 40)}: {d} dead", dead=d) for n, d in enumerate(tolls)]
    raised = [alert.post_id for alert in alerts(reports(9) + later) if alert.fact == "toll"]
    assert raised == [later[1].id, later[6].id]


def test_a_known_toll_does_not_alert_again_with_a_stray_hazard_or_place():
    known = [post(60 + n, f"{words(n + 40)}: 17 dead", dead=17) for n in range(2)]
    stray = [post(70, "17 dead", hazard="fire", dead=17), post(71, "Lesko mourns 17", dead=17)]
    assert facts(reports(9) + known + stray) == ["event", "toll"]


def test_a_denial_follows_its_alert_once():
    rumour = post(0, "The dam above Millford has burst, get out", "Critical")
    denials = [
        post(5, "Rumours about the school in Lesko are false", stance="denied", event=B),
        post(6, "NOT TRUE: the Millford dam has not burst", stance="denied", event=C),
        post(7, "Police say that the burst dam at Millford is a hoax", stance="denied"),
    ]
    raised = alerts([rumour, *denials])
    assert [(a.fact, a.post_id) for a in raised] == [
        ("critical", rumour.id),
        ("denial", denials[1].id),
    ]


def test_a_denial_that_quotes_a_call_is_no_call_whatever_the_classifier_says(store):
    first = call(0, "12 Elm Road")
    store.add(
        through(Ranker(), [first, replace(call(1, ""), text=f"NOT TRUE RT @x: {first.text}")])
    )
    assert [alert.fact for alert in store.alerts()] == ["call", "denial"]
    brief = store.brief(A)
    assert (len(brief.calls), len(brief.denials), brief.disputed) == (1, 1, True)


def test_a_toll_alerts_for_a_crisis_that_has_not_alerted():
    assert facts([post(60 * n, f"{words(n)}: 40 dead", dead=40) for n in range(2)]) == ["toll"]


def test_each_call_alerts_with_its_address(store):
    addresses = ["", *(f"{n} {name} Road" for n in (9, 45) for name in ("Elm", "Mill", "Oak"))]
    output = through(Ranker(), [call(n, where) for n, where in enumerate(addresses)])
    store.add(output)
    for raised in (store.alerts(), [r for r in output if isinstance(r, Alert)]):
        assert [a.place or "" for a in raised if a.fact == "call"] == addresses
    assert len({p.duplicate_group for p in store.posts()}) == len(addresses)


def test_the_same_words_from_two_places_are_two_calls_but_a_reshare_is_not():
    def written_in(name):
        own = dict.fromkeys(("start", "end", "name", "lat", "lon", "country"))
        return call(0, "", places=[own | {"text": name}])

    first, second = written_in("Ostlewick"), written_in("Sarrow")
    reshare = replace(call(1, ""), text=f"RT @dan: {first.text}")
    assert [a.place for a in alerts([first, second, reshare])] == ["Ostlewick", "Sarrow"]


@pytest.mark.parametrize("remark", ["NOT TRUE", "CONFIRMED by police", "12 Elm Road"])
def test_a_remark_that_changes_a_reshare_keeps_it_apart(remark):
    text = "The bridge has collapsed, two cars in the water"
    first, second, _ = through(Ranker(), [post(0, text), post(1, f"{remark} RT @x: {text}")])
    assert first.duplicate_group != second.duplicate_group


@pytest.mark.parametrize("address", ["", "at 12 Withy Lane in Millford"])
@pytest.mark.parametrize("anywhere", [False, True])
def test_copies_of_a_call_with_junk_are_folded(address, anywhere):
    chance, posts = random.Random(0), []
    for n in range(600):
        said = call(0, address).text.split()
        for _ in range(chance.randint(2, 4)):
            junk = "".join(chance.choices("bcdfgaeiou7", k=6))
            said.insert(chance.randint(0, len(said)) if anywhere else len(said), junk)
        posts.append(post(n / 60, " ".join(said), "Critical", needs=("rescue",)))
    output = through(Ranker(), [*posts, other := call(11, "at 3 Oak Road in Sarrow")])
    *raised, last = [r for r in output if isinstance(r, Alert)]
    assert 1 <= len(raised) <= 5
    assert last.post_id == other.id
    assert len({r.duplicate_group for r in output if r.kind == "post"}) <= 8


def test_the_bound_on_alerts_says_how_many_it_held(store):
    calls = [call(n / 1000, f"{n + 1} Elm Road") for n in range(200)]
    store.add(through(Ranker(), [*calls, call(30, "1 Oak Road")]))
    raised, (event,) = list(store.alerts()), store.events()
    told = [alert for alert in raised if alert.fact == "call"]
    assert len(told) == ALERTS_AT_ONCE + 1
    assert [alert.more for alert in raised if alert.fact == "more"] == [1, 10, 100]
    assert told[-1].more == event.held_alerts == 201 - len(told)
    assert len(list(store.folded_posts(A))) == 201


def test_a_deleted_call_that_is_posted_again_alerts_again():
    first = call(0, "12 Elm Road")
    again = [call(1, "12 Elm Road"), Deletion(id=first.id), last := call(2, "12 Elm Road")]
    assert [alert.post_id for alert in alerts([first, *again])] == [first.id, last.id]


def test_an_alert_never_quotes_a_deleted_post():
    best = post(0, "Water over the rooftops in Millford", "High")
    others = [post(n, words(n)) for n in range(1, 9)]
    assert [alert.post_id for alert in alerts([best, *others])] == [best.id]
    (alert,) = alerts([best, Deletion(id=best.id), *others])
    assert alert.post_id != best.id


def test_a_backfill_raises_no_alert_but_a_call_in_local_time_does():
    old = [replace(p, clock=at(5000)) for p in (*reports(9), call(50, "1 Elm Road"))]
    assert facts(old) == []
    assert facts([call(0, "1 Elm Road", clock=at(600))]) == ["call"]


def feed(count):
    text = "Flood warning number {} is in force for {} until {}:15, take care"
    return [
        post(10 * n, text.format(n, ("Millford", "Lesko")[n % 2], n % 24), "High", B)
        for n in range(count)
    ]


def test_a_feed_does_not_alert_but_its_unusual_report_does():
    assert facts([*feed(40), post(400, ORDER, "High", B)]) == ["order"]


def test_a_split_alerts_for_nothing_again_and_batches_and_restarts_change_nothing():
    records = [
        *exclamations(event=B),
        *feed(12),
        *reports(9, start=130, development=1, author="anna"),
        *reports(9, "Lesko", start=180, development=2, dead=3),
        Split(event_id=A, into=C, developments=[2], size=9),
        gone := call(230, "1 Elm Road"),
        Deletion(id=gone.id),
        *(call(231, f"{n} Elm Road") for n in range(1, 50)),
        *reports(4, "Lesko", start=240, event=C, development=2),
    ]
    whole, restarted, raised = Ranker(), Ranker(), []
    for record in records:
        restarted.restore(restarted.snapshot())
        raised += alerts([record], restarted)
    assert raised == [r for r in in_batches(whole, records, [7]) if isinstance(r, Alert)]
    assert restarted.snapshot() == whole.snapshot()
    assert [alert for alert in raised if alert.event_id == C] == []


def test_a_post_that_says_that_danger_remains_is_no_all_clear():
    text = "Rain warning ended for Millford, but more flooding is still possible"
    assert facts([*reports(9), post(60, text, stance="ended")]) == ["event"]


@pytest.mark.parametrize(
    ("text", "denies"),
    [
        ("The dam above Millford has not failed", True),
        ("There is no burst dam at Millford", True),
        ("There has not been an arrest for the burst dam at Millford", False),
        ("Millford wasn't bombed there was a burst dam", False),
    ],
)
def test_a_denial_alerts_only_if_it_negates_what_an_alert_said(text, denies):
    rumour = post(0, "The dam above Millford has burst, get out", "Critical")
    assert facts([rumour, post(5, text, stance="denied")]) == ["critical", *["denial"] * denies]


@pytest.mark.parametrize(
    ("text", "denies"),
    [("There is no suspect in Millford", False), ("The Millford death toll is false", True)],
)
def test_an_alert_for_a_toll_claims_only_the_toll(text, denies):
    tolls = [
        post(60 * n, f"{words(n)}: 40 dead in Millford, suspect held", dead=40) for n in (0, 1)
    ]
    assert facts([*tolls, post(70, text, stance="denied")]) == ["toll", *["denial"] * denies]


def test_a_crisis_does_not_reach_its_own_place_again_weeks_later():
    later = reports(9, start=60 * 24 * 30, level="High")
    later = [replace(p, text=f"{p.text} {words(n + 50)}") for n, p in enumerate(later)]
    assert facts(reports(9) + later) == ["event"]


def test_a_far_place_that_is_named_for_comparison_is_no_new_crisis():
    asides = reports(9, "Millford, as in Lesko", start=60)
    last = post(105, "What a week, and now a man is dead in Lesko", dead=1)
    assert facts([*reports(30, every=1), *asides, last]) == ["event"]
