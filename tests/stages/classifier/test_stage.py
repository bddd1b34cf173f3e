"""The shipped model, on model-written posts."""

import sys
from dataclasses import replace

import pytest

from harness.stages import through
from tests.making import at, level_of
from tocsin.errors import TocsinError
from tocsin.records.ontology import IRRELEVANT, TYPES
from tocsin.records.post import chosen, new_post
from tocsin.stages.classifier.inputs import Ngrams
from tocsin.stages.classifier.manifest import SHIPPED
from tocsin.stages.encoder.presets import PRESETS


def answers(posts):
    return [(post.types, post.type_scores, post.ratings) for post in posts]


@pytest.fixture(scope="module")
def triage(encoder, classifier):
    return lambda text: through(classifier, through(encoder, [new_post("1", text, at(0))]))[0]


def test_the_shipped_model_is_small_has_its_card_and_fits_every_preset(classifier, encoder):
    manifest = classifier.manifest
    assert manifest.types == list(TYPES)
    assert manifest.fingerprint in (SHIPPED / "README.md").read_text()
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 7 * 2**20
    assert encoder.manifest.fingerprint in manifest.branches
    assert {key.rpartition("-")[0] for key in manifest.branches} == {
        *PRESETS,
        "standard",
        "firehose",
    }


@pytest.mark.parametrize(
    ("text", "expected", "levels"),
    [
        (
            "Please send rescue! Family trapped on the roof at 12 Withy Lane, flood rising",
            "Request-SearchAndRescue",
            {"High", "Critical"},
        ),
        (
            "Mandatory evacuation for Kestrow Canyon because of the wildfire. Leave now.",
            "CallToAction-MovePeople",
            {"High", "Critical"},
        ),
        ("Please donate to the flood relief appeal", "CallToAction-Donations", {"Low", "Medium"}),
        ("Praying for everyone hit by the earthquake", "Other-Sentiment", {"Low"}),
        ("i love pizza lol", IRRELEVANT, {"Low"}),
    ],
)
def test_plain_cases_get_their_type_and_level(triage, text, expected, levels):
    found = triage(text)
    assert expected in found.types
    assert found.type == found.types[0]
    assert level_of(found) in levels
    assert set(found.types) <= set(found.type_scores)
    assert list(found.ratings) == ["learned", "type-priority", "type-informativeness"]


@pytest.mark.parametrize(
    ("text", "level", "stance", "hazard", "needs"),
    [
        (
            "we're stuck on the porch roof and the flood is still coming up, send a boat",
            *("Critical", "happening", "flood", ("rescue",)),
        ),
        (
            "Our street has had no drinking water or food for three days, please bring some",
            *("High", "happening", None, ("water", "food")),
        ),
        ("The wildfire evacuation order has been lifted", "Medium", "ended", "fire", ()),
        (
            "There was no shooting at the depot, that rumour is false",
            "Medium",
            "denied",
            "shooting",
            (),
        ),
        ("THIS IS A DRILL: fire in the depot, two people trapped", "Low", "unreal", None, ()),
        ("i love pizza lol", "Low", None, None, ()),
        ("Necesitamos ayuda, hay una familia atrapada en el techo", None, None, None, ()),
        ("Fuerte sismo en la costa, no hay alerta de tsunami", None, None, "earthquake", ()),
    ],
)
def test_a_post_gets_its_stance_hazard_and_needs(triage, text, level, stance, hazard, needs):
    found = triage(text)
    assert (level_of(found), found.stance, found.hazard, found.needs) == (
        level,
        stance,
        hazard,
        needs,
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("RT @county: Roads are flooded &amp; closed in Calgary", ["Calgary"]),
        ("just got to lisbon, what a day", ["lisbon"]),
        ("Stay safe everyone #HoustonFlood", ["Houston"]),
        ("Trapped at 12 Withy Lane, please send help", ["12 Withy Lane"]),
    ],
)
def test_places_point_into_the_original_text(triage, text, names):
    assert [text[place["start"] : place["end"]] for place in triage(text).places] == names


def test_firehoses_posts_never_reach_the_full_network(classifier, monkeypatch):
    (fingerprint,) = (key for key in classifier.manifest.branches if key.startswith("firehose"))
    monkeypatch.setattr(classifier.understander, "_full", None)
    post = new_post("1", "Flood in Calgary, we are trapped upstairs, please send a boat", at(0))
    (found,) = through(classifier, [replace(post, encoder=fingerprint, vector=b"")])
    assert level_of(found) in ("High", "Critical")
    assert (found.hazard, found.needs) == ("flood", ("rescue",))
    assert [place["name"] for place in found.places] == ["Calgary"]


def test_chatter_is_irrelevant_and_low_and_nothing_above_low_is_irrelevant(classified):
    chatter = [p for p in classified if p.extra["label"] is None and p.type]
    assessed = [found for found in chatter if level_of(found)]
    assert sum(level_of(found) == "Low" for found in assessed) > 0.95 * len(assessed)
    assert sum(found.types == (IRRELEVANT,) for found in assessed) > 0.85 * len(assessed)
    irrelevant = [p for p in classified if IRRELEVANT in p.types]
    assert {level_of(found) for found in irrelevant} <= {"Low", None}


@pytest.mark.parametrize(
    "text",
    [
        "Necesitamos ayuda, hay una familia atrapada en el techo",
        "Le pont s'est effondré, plusieurs blessés",
        "jajaja qué buena está la pizza con mis amigos",
        "Нужна помощь, люди под завалами",
        "ช่วยด้วย น้ำท่วมบ้าน",
    ],
)
def test_another_language_is_not_assessed_and_never_low_or_irrelevant(triage, text):
    assert {rating["level"] for rating in triage(text).ratings.values()} == {None}
    assert IRRELEVANT not in triage(text).types


@pytest.mark.parametrize("text", ["HELP", "SOS flood", "trapped in Sta. Mesa, Manila pls help"])
def test_a_few_english_words_are_assessed(triage, text):
    assert level_of(triage(text))


def test_a_reshare_is_judged_as_its_original(triage):
    text = "Bridge on Mill Road has collapsed #OstlewickFlood"
    assert answers([triage(f"RT @county: {text}")]) == answers([triage(text)])


@pytest.mark.parametrize(
    "change",
    [
        {"encoder": "fast-other"},
        {"vector": b"123"},
        {"vector": b"\x7f" * 384},
        {"vector": bytes(384)},
    ],
)
def test_another_encoders_vectors_and_damaged_ones_are_never_used(classifier, classified, change):
    posts = [post for post in classified if post.vector][:50]
    foreign = answers(through(classifier, [replace(post, **change) for post in posts]))
    by_text = answers(through(classifier, [replace(p, vector=None, encoder="") for p in posts]))
    assert foreign == by_text != answers(through(classifier, posts))


def test_the_multilingual_branch_judges_its_own_languages_by_the_vector_alone(
    classifier, classified
):
    (fingerprint,) = (key for key in classifier.manifest.branches if key.startswith("multilingual"))
    embedding = {"vector": classified[0].vector * 3, "encoder": fingerprint}
    texts = ("hay una familia atrapada", "il y a une famille sur le toit", "ช่วยด้วย น้ำท่วมบ้าน")
    posts = [replace(new_post("1", text, at(0)), **embedding) for text in texts]
    spanish, french, thai = through(classifier, posts)
    assert level_of(spanish) and level_of(french) and not level_of(thai)
    assert chosen(spanish.ratings)["priority"] == pytest.approx(
        chosen(french.ratings)["priority"], abs=0.02
    )


def test_design_a_without_vader_names_the_extra_before_any_post(monkeypatch):
    monkeypatch.setitem(sys.modules, "vaderSentiment.vaderSentiment", None)
    with pytest.raises(TocsinError, match=r"needs vaderSentiment\. Install the train extra"):
        Ngrams([])
