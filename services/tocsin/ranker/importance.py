"""A post's priority: the importance of the DLR paper (TREC Incident Streams 2018, section IV)."""

from bisect import bisect_right

from tocsin.records import LEVELS, Level, Triage


def importance(of_type: float, informativeness: float) -> float:
    """Equation 2: the harmonic mean of the type's importance and the post's informativeness.

    >>> importance(0.25, 1.0)
    0.4
    """
    total = of_type + informativeness
    return round(2 * of_type * informativeness / total, 4) if total else 0.0


def prioritise(triage: Triage | None) -> tuple[float, Level | None]:
    """A post that was not assessed has no level: it must not pass for Low."""
    if triage is None:
        return 0.0, None
    priority = importance(triage.type_importance, triage.informativeness)
    return priority, LEVELS[bisect_right(triage.cutoffs, priority)] if triage.assessed else None
