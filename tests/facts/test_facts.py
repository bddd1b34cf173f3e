import pytest

from tests.stages.ranker.playing import post
from tocsin.facts.orders import order_in
from tocsin.facts.statements import is_call, sure_stance
from tocsin.facts.whereabouts import COUNTRIES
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
    ],
)
def test_orders(text, expected):
    order = order_in(text, post(0, text).places, "happening")
    assert (order and order.in_words()) == expected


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
