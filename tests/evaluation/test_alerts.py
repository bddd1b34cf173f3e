import tocsin
from harness.commands import command
from harness.stages import through
from tests.boards import finished_run
from tests.making import at
from tests.stages.ranker.playing import B, post, reports
from tocsin.evaluation.alerts import Crisis, Played, Raised, score_alerts
from tocsin.samples import DEMO
from tocsin.stages.ranker.stage import Ranker


def test_delays_counts_and_false_alerts():
    posts = [Played(label, at(n), n % 2 == 0) for label in "abc" for n in range(40)]
    posts += [Played("small", at(0), True), Played(None, at(0), True)]
    raised = [("a", 5), ("a", 9), ("b", -3), ("small", 0), (None, 1)]
    alerts = [Raised(label, at(n)) for label, n in raised] + [Raised("a", at(7), call=True)]
    scores = score_alerts(posts, alerts)
    assert scores.crises == [
        Crisis("a", 20, alerts=2, calls=1, urgent_missed=3, minutes=5),
        Crisis("b", 20, alerts=1, calls=0, urgent_missed=0, minutes=0),
        Crisis("c", 20, alerts=0, calls=0, urgent_missed=None, minutes=None),
    ]
    assert (scores.alerted, scores.median_urgent_missed, scores.false_alerts) == (2, 3, 1)
    assert score_alerts(posts, alerts[:1]).median_minutes is None
    assert score_alerts(posts[:80], alerts[:1]).median_minutes == 5  # One of two alerted.


def test_the_demos_bot_is_no_crisis(defaults):
    scores = tocsin.evaluate(tocsin.run(DEMO, settings=defaults)).alerts
    assert ([crisis.label for crisis in scores.crises], scores.alerted) == (["flood"], 1)


def test_evaluate_scores_a_runs_alerts(tmp_path):
    posts = reports(25, extra={"label": "flood_" * 9 + "ω", "priority": "High"})
    posts.append(post(200, "Help!", "Critical", B, None, extra={"label": None, "priority": "Low"}))
    folder = finished_run(tmp_path / "run", through(Ranker(), posts))
    scores = tocsin.evaluate(folder).alerts
    assert (scores.alerted, scores.false_alerts, scores.crises[0].urgent_posts) == (1, 1, 25)
    printed = command("evaluate", folder).stdout
    assert "1 of the 1 true events" in printed
    assert "ω" in printed, "A long name is cut."
