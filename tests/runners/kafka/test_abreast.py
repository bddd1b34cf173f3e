from types import SimpleNamespace

from tocsin.runners.kafka import abreast


def polls(*batches):
    """What each poll gives, and whether `events` is then paused. "e3" was written at time 3."""
    script, paused = iter(batches), []

    def fetched(name):
        return name[0], name, SimpleNamespace(timestamp=lambda: (1, int(name[1:])))

    reader = SimpleNamespace(poll=lambda *_: [*map(fetched, next(script).split())])
    reader.pause_only = lambda partitions: paused.append(bool(partitions))
    results = abreast.Abreast(reader, "r", "e")
    return [(" ".join(one[1] for one in results.poll(0, 2)), any(paused[-1:])) for _ in batches]


def test_an_event_waits_for_a_later_post_or_for_a_lull():
    given = [names for names, _ in polls("e1 e3", "r1 a1", "r2 r3", "")]
    assert given == ["", "r1 a1", "r2 r3 e1", "e3"]


def test_no_more_events_are_fetched_while_many_wait(monkeypatch):
    monkeypatch.setattr(abreast, "_MOST_HELD", 4)
    assert polls("e1 e2", "e3 e4", "r5 r6", "r7 r8") == [
        ("", False),
        ("", True),
        ("r5 r6 e1 e2", True),
        ("r7 r8 e3 e4", False),
    ]
