"""Scoring a finished run, or the clusterer by itself."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tocsin.errors import TocsinError
from tocsin.evaluation.alerts import AlertScores, Played, Raised, score_alerts
from tocsin.evaluation.judgements import TYPE_COLUMNS, column, judgements
from tocsin.evaluation.labels import ONE_FILE_EACH, Label, event_columns, read_parts, true_events
from tocsin.evaluation.leakage import caveat
from tocsin.evaluation.measures import Placed, Scores, score
from tocsin.evaluation.places import PlaceScores, score_places, true_places
from tocsin.evaluation.settings import EvaluateSettings
from tocsin.evaluation.trec import Answer
from tocsin.evaluation.triage import TriageScores, score_triage
from tocsin.inputs.reading.columns import plain
from tocsin.logs import log
from tocsin.records.batch import Batch
from tocsin.records.control import Merge, Split, wholes
from tocsin.records.ontology import as_today
from tocsin.records.post import Post
from tocsin.store.results import Results
from tocsin.store.rows import PostResult


@dataclass(frozen=True)
class Evaluation:
    events: Scores | None
    """None if the labels name no events."""
    triage: TriageScores | None
    """None if they name no types."""
    places: PlaceScores | None = None
    """None if they have no column `true_places`."""
    alerts: AlertScores | None = None
    """None if no true event has enough urgent posts."""
    caveat: str | None = None
    """Why the scores of `triage` may be too high: the classifier trained on these posts."""


def evaluate(
    results: Results | str | Path,
    labels: Any = (),
    settings: EvaluateSettings | None = None,
) -> Evaluation:
    """Score a run against its posts' own columns, or against labelled files or a table."""
    results = results if isinstance(results, Results) else Results(results)
    settings, posts = settings or EvaluateSettings(), list(results.posts())
    files, parts = read_parts(labels, settings)
    labelled: list[Post] | list[PostResult] = [post for part in parts for post in part] or posts
    places = _places(labelled, posts)
    if not (found := {place for place in places if place is not None}):
        raise TocsinError(f"No post of {results.folder} has its id in the labelled files.")
    if len(found) < len(posts):
        left = len(posts) - len(found)
        log.warning("Posts that are not in the labelled files are left out", posts=left)

    rows = [post.extra for post in labelled]
    type_column = settings.type_field or _type_column(rows, posts, settings)
    if (judged := judgements(rows, type_column) if type_column else None) is None and type_column:
        raise TocsinError(f"The labels have no column {type_column!r}. Check --type-field.")
    triage = warning = None
    if judged and any(judgement.types for judgement in judged):
        # As in the track, a judged post that the run lacks counts as one with no answer.
        pairs = [(j, place) for j, place in zip(judged, places, strict=True) if j.types]
        answers = [Answer() if place is None else _answer(posts[place]) for _, place in pairs]
        true_types = [judgement for judgement, _ in pairs]
        triage = score_triage(true_types, answers)
        log.info(f"True types are from the column {type_column!r}.")
        classifier = results.summary["models"].get("classifier") or {}
        warning = caveat(classifier.get("fingerprint"), true_types)

    located = None
    if (true := column(rows, "true places")) is not None:
        given = zip(map(true_places, (post.id for post in labelled), true), places, strict=True)
        located = score_places((own, () if n is None else posts[n].places) for own, n in given)

    field = settings.label_field
    events: list[Label] = []
    if field or event_columns(rows, type_column) or not (triage or located):
        extras = [[post.extra for post in part] for part in parts] or [rows]
        advice = ONE_FILE_EACH if files else _name_the_files(results)
        events = true_events(files or [results.folder], extras, field, type_column, advice)
    if (triage or located) and not any(events):
        return Evaluation(None, triage, located, caveat=warning)
    truth = dict(zip(reversed(places), reversed(events), strict=True))
    # A post with no usable text is an event by itself.
    placed = [
        Placed(truth[n], p.created_at, p.arrival_event_id or n, p.event_id or n, p.event_confirmed)
        for n, p in enumerate(posts)
        if n in truth
    ]
    labelled_as = dict(
        zip(reversed(places), reversed(column(rows, "priority") or ()), strict=False)
    )
    alerts = _alerts(results, posts, truth, labelled_as)
    return Evaluation(score(placed), triage, located, alerts, warning)


def _name_the_files(results: Results) -> str:
    """What to do about a run whose posts came without labels."""
    example = f"'tocsin evaluate {results.folder} FILE...'"
    if (count := len(results.summary.get("inputs", ()))) > 1:
        return (
            f"name the run's {count:,} files again if each is one event: {example}. A run does "
            "not record which file a post came from"
        )
    return f"name the labelled files: {example}"


def _alerts(
    results: Results,
    posts: Sequence[PostResult],
    truth: Mapping[int | None, Label],
    priorities: Mapping[int | None, Any],
) -> AlertScores | None:
    """Without true priorities, the run's own say which posts are urgent, outside routine feeds."""
    known = {n: post for n, post in enumerate(posts) if n in truth}
    routine = {event.event_id for event in results.events() if event.routine}
    levels = priorities or {
        n: None if post.event_id in routine else post.priority_level for n, post in known.items()
    }
    played = [
        Played(truth[n], post.created_at, str(levels[n]).strip().title() in ("High", "Critical"))
        for n, post in known.items()
    ]
    labels = {post.id: truth[n] for n, post in known.items()}
    raised = [
        Raised(labels[alert.post_id], alert.created_at, alert.fact == "call")
        for alert in results.alerts()
        if alert.post_id in labels
    ]
    scores = score_alerts(played, raised)
    return scores if scores.crises else None


def _places(labelled: Sequence[Post | PostResult], posts: Sequence[PostResult]) -> list[int | None]:
    """By id alone where that is enough: ids that a spreadsheet has rounded need the text too."""
    known: dict[str, dict[str, int]] = defaultdict(dict)
    for number, post in enumerate(posts):
        known[post.id].setdefault(post.text, number)
    if labelled is posts:
        return list(range(len(posts)))
    return [known[p.id].get(p.text, next(iter(known[p.id].values()), None)) for p in labelled]


def _type_column(
    rows: Sequence[Mapping[str, Any]], posts: Sequence[PostResult], settings: EvaluateSettings
) -> str | None:
    """A column holds types if it has the classifier's names. `label` may hold events instead."""
    names = {as_today(name).casefold() for post in posts for name in post.type_scores}
    for name in (name for name in TYPE_COLUMNS if name != plain(settings.label_field or "")):
        if any(
            t.casefold() in names for found in judgements(rows, name) or () for t in found.types
        ):
            return name
    return None


def _answer(post: PostResult) -> Answer:
    return Answer(post.types, post.priority, post.priority_level)


def placed(clustered: Sequence[Batch], labels: dict[str, Label]) -> list[Placed]:
    """The clusterer's output, with labels by the posts' keys."""
    controls = [record for batch in clustered for _, record in batch.controls]
    moved = {n: own.into for own in controls if isinstance(own, Split) for n in own.developments}
    final = wholes([record for record in controls if isinstance(record, Merge)])
    names = ("key", "created_at", "event_id", "development", "event_confirmed")
    rows = enumerate(row for batch in clustered for row in batch.rows(*names))
    return [
        Placed(labels[key], time, event or number, final.get(now, now) or number, confirmed)
        for number, (key, time, event, development, confirmed) in rows
        for now in [moved.get(development, event)]
    ]
