"""Scoring a finished run, or the clusterer by itself."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from tocsin.errors import TocsinError
from tocsin.evaluation.labels import Label, column_labels, no_labels, read_labelled
from tocsin.evaluation.measures import Placed, Scores, score
from tocsin.logs import log
from tocsin.records import Merge, Post, Record
from tocsin.settings import LabelSettings
from tocsin.store.results import Results


def evaluate(
    results: Results | str | Path,
    labels: Iterable[str | Path] = (),
    settings: LabelSettings | None = None,
) -> Scores:
    """Score a run against a column that its posts came with, or against the labelled files."""
    results = results if isinstance(results, Results) else Results(results)
    settings, posts = settings or LabelSettings(), list(results.posts())
    if files := [str(file) for file in ([labels] if isinstance(labels, str | Path) else labels)]:
        # By id alone where that is enough: ids that a spreadsheet has rounded need the text too.
        known: dict[str, dict[str, Label]] = defaultdict(dict)
        for post, label in read_labelled(files, settings):
            known[post.id].setdefault(post.text, label)
        total, posts = len(posts), [post for post in posts if post.id in known]
        if not posts:
            raise TocsinError(f"No post of {results.folder} has its id in the labelled files.")
        if len(posts) < total:
            log.warning(
                "Posts that are not in the labelled files are left out", posts=total - len(posts)
            )
        truth = [known[p.id].get(p.text, next(iter(known[p.id].values()))) for p in posts]
    else:
        extras = [post.extra for post in posts]
        if (column := column_labels(extras, settings.label_field)) is None:
            raise no_labels(results.folder, extras, settings.label_field)
        truth = column
    # A post with no usable text is an event by itself.
    return score(
        [
            Placed(label, p.created_at, p.arrival_event_id or n, p.event_id or n, p.event_confirmed)
            for n, (p, label) in enumerate(zip(posts, truth, strict=True))
        ]
    )


def placed(clustered: Sequence[Record], labels: dict[str, Label]) -> list[Placed]:
    """The clusterer's output, with labels by the posts' keys."""
    final: dict[object, str] = {}
    for merge in reversed([record for record in clustered if isinstance(record, Merge)]):
        final[merge.event_id] = final.get(merge.into, merge.into)
    posts = []
    for number, post in enumerate(record for record in clustered if isinstance(record, Post)):
        event = post.assignment.event_id if post.assignment else number
        confirmed = bool(post.assignment and post.assignment.confirmed)
        posts.append(
            Placed(labels[post.key], post.created_at, event, final.get(event, event), confirmed)
        )
    return posts
