import pytest

from tests.stages.classifier.places.test_finding import found
from tests.stages.ranker.playing import post
from tocsin.facts.addresses import address
from tocsin.facts.orders import denied_order, order_in
from tocsin.facts.statements import is_call, sure_stance
from tocsin.facts.whereabouts import COUNTRIES, agreed, resolved
from tocsin.stages.classifier.places.gazetteer import Kind, shipped


def test_the_names_of_countries_are_the_gazetteers():
    gazetteer = shipped()
    rows = (row for row, kind in enumerate(gazetteer._kinds) if kind == Kind.COUNTRY)
    assert {p.country: p.name for p in map(gazetteer._place, rows) if p.country} == COUNTRIES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Evacuation order for Millford, Sarrow", "Evacuation order: Millford, Sarrow"),
        ("Millford must evacuate and head to Sarrow", "Evacuation order: Millford"),
        ("Fire near Sarrow forces evacuation of Low Mill Friday", "Evacuation order: Low Mill"),
        ("Boil water notice in Ostlewick", "Boil-water notice: Ostlewick"),
        ("Tsunami warning for Chile cancelled", "Tsunami warning lifted"),
        ("The evacuation order for Millford will be lifted soon", None),
        ("Hotels are paid for until the mandatory evacuation in Millford is lifted", None),
        ("The curfew in Millford hasn't been lifted", None),
        ("Evacuation order for Millford, and classes cancelled", "Evacuation order: Millford"),
        ("Evacuation order for Millford. It is no longer safe", "Evacuation order: Millford"),
        ("The curfew in Millford has been called off", "Curfew lifted: Millford"),
        ("Sarrow is on alert and an evacuation order stands", "Evacuation order"),
        ("Evacuation order for another Millford farm", "Evacuation order"),
        ("There is no evacuation order for Millford", None),
        ("Millford is told to be ready to evacuate", None),
        ("Millford is wet", None),
        ("Fire forces evacuation of Andean city of Lesko", "Evacuation order: Lesko"),
        ("Fire forces evacuation of Canadian town", "Evacuation order"),
        ("Evacuation order for Millford, UK. Heavy rain in Sarrow", "Evacuation order: Millford"),
        ("Curfew in Millford, St. Sarrow", "Curfew: Millford, Sarrow"),
        ("Evacuation order for Millford #SarrowFlood", "Evacuation order: Millford"),
        ("Residents of Low Mill AB must evacuate", "Evacuation order: Low Mill"),
        ("Evacuation order for Zone AB", "Evacuation order: Zone AB"),
    ],
)
def test_orders(text, expected):
    order = order_in(text, post(0, text).places, "happening")
    assert (order and order.in_words()) == expected


def test_an_orders_place_is_written_alike_from_a_hashtag():
    text = "Residents of #HighRiver AB must evacuate"
    places = found(text.replace("HighRiver", "[HighRiver]"))
    assert order_in(text, places, "happening").places == ["High River"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Millford is NOT under a boil water order", ["Millford"]),
        ("Millford isn't under curfew. Sarrow is", ["Millford"]),
        ("There is no evacuation order for Millford or Sarrow", ["Millford", "Sarrow"]),
        ("There is no boil water advisory", None),
        ("Why is there no evacuation order for Millford", None),
        ("No new evacuation orders for Millford", None),
        ("Do not ignore the evacuation order for Millford", None),
        ("Evacuation order for Millford", None),
    ],
)
def test_an_order_is_denied_only_plainly_and_for_a_place(text, expected):
    order = denied_order(text, post(0, text).places, None)
    assert (order and order.places) == expected
    assert not order or " denied: " in order.in_words()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("The [Boston] suspect, [Zorvath] Aldamov, is held", "Boston"),
        ("We are trapped, [Zorvath] Please hurry", "Zorvath"),
        ("We are trapped in [Zorvath] Kids are here", "Zorvath"),
        ("Trapped in [Manila], [Zorvath] Kids are here", "Manila, Zorvath"),
    ],
)
def test_a_first_name_is_no_part_of_an_address(marked, expected):
    assert address(marked.replace("[", "").replace("]", ""), found(marked)) == expected


@pytest.mark.parametrize(("naming", "among", "placed"), [(1, 4, True), (1, 6, False), (2, 6, True)])
def test_one_post_of_many_does_not_place_an_event(naming, among, placed):
    (place,) = resolved(post(0, "Glad to be dry in Millford").places)
    assert agreed([(1.0, [place])] * naming, among) == (place if placed else None)


@pytest.mark.parametrize(
    ("text", "stance", "sure"),
    [
        ("The fire is under control", "ended", True),
        ("The fire is not yet under control", "ended", False),
        ("The fire is out of control", "ended", False),
        ("The flood warning for Millford is cancelled", "ended", True),
        ("Wind warning ended in Millford but the flood risk remains", "ended", False),
        ("The storm watch has expired, though the river is still rising", "ended", False),
        ("One man is in custody and another remains at large", "ended", False),
        ("The fire is under control, but crews remain at the scene", "ended", True),
        ("The flood warning is cancelled and no further threat remains", "ended", True),
        ("The dam has not failed", "denied", True),
        ("The school was not badly damaged", "denied", True),
        ("The mill's owner didn't follow the storage rules", "denied", False),
        ("There is nothing odd about this flood", "denied", False),
        ("My phone's alarm stayed silent", "denied", False),
    ],
)
def test_a_stance_needs_its_words(text, stance, sure):
    assert sure_stance(text, stance) == (stance if sure else None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We have no water at 3 Oak Road", True),
        ("Please, my mother in Sarrow needs food", True),
        ("Please donate, Sarrow needs food and we need you", False),
        ("Chile needs water", False),
    ],
)
def test_a_high_post_is_a_call_only_for_particular_people(text, expected):
    assert is_call(text, post(0, text).places, ("water",), "High") == expected


@pytest.mark.parametrize(
    ("text", "denies"),
    [
        ("Is it true about the flood? My mum lives by the river and she isn't picking up", False),
        ("Is the dam story a hoax?", False),
        ("Has the dam burst? No, it has not.", True),
        ("Heard that the dam burst? That is false.", True),
    ],
)
def test_a_question_is_no_denial_unless_it_is_answered(text, denies):
    assert sure_stance(text, "denied") == ("denied" if denies else None)
