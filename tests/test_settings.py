from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

import tocsin
from tocsin.runners.kafka.settings import KafkaSettings

PUBLIC = (tocsin.Settings, tocsin.EvaluateSettings, tocsin.TuneSettings, tocsin.TrainSettings)


@pytest.mark.parametrize("kind", PUBLIC)
def test_every_setting_refuses_a_value_of_another_type(kind):
    for declared in fields(kind):
        for value in (object(), [object()], {"a": 1}, b"x", True):
            with pytest.raises(tocsin.TocsinError, match=f"`{declared.name}` is .*; use "):
                kind(**{declared.name: value})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"strictness": "x"}, "`strictness` is 'x'; use a number."),
        ({"strictness": float("nan")}, "use -5 to 5."),
        ({"threads": 1.5}, "use a whole number."),
        ({"threads": float("inf")}, "use a whole number."),
        ({"encoding": None}, "use a string."),
        ({"classifier": 1}, "use a path."),
        ({"actionable": [1]}, "use a string, or a list of them."),
        ({"priority": "x"}, "use one of learned, type-priority, type-informativeness."),
    ],
)
def test_the_error_says_what_to_use(given, message):
    with pytest.raises(tocsin.TocsinError) as raised:
        tocsin.Settings(**given)
    assert str(raised.value).endswith(message)


def test_a_secret_is_not_quoted():
    with pytest.raises(tocsin.TocsinError, match="is of the wrong type"):
        KafkaSettings(kafka_setting={"sasl.password": "hidden"})


def test_values_take_their_declared_types():
    given = tocsin.Settings(
        strictness=np.float32(0.5), threads=np.int64(2), max_events=1e3, model=Path("own")
    )
    values = (given.strictness, given.threads, given.max_events, given.model)
    assert repr(values) == "(0.5, 2, 1000, 'own')"
    for test in ("a.csv", Path("a.csv"), ("a.csv",)):
        assert tocsin.TrainSettings(test=test).test == [Path("a.csv")]
