"""The commands that compare results with labels."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tocsin.cli.options import Files, option
from tocsin.evaluation.settings import EvaluateSettings, TuneSettings
from tocsin.stages.clusterer.settings import ClusterSettings
from tocsin.text.cleaning import harmless

if TYPE_CHECKING:
    from tocsin.evaluation.alerts import AlertScores
    from tocsin.evaluation.measures import Scores
    from tocsin.evaluation.places import PlaceScores
    from tocsin.evaluation.triage import TriageScores

_MEASURES = {
    "ami": "AMI",
    "ari": "ARI",
    "bcubed_precision": "B-cubed precision",
    "bcubed_recall": "B-cubed recall",
    "bcubed_f1": "B-cubed F1",
    "event_f1": "Best-match event F1",
}
_PLACE_MEASURES = {
    "precision": "Mentions: precision",
    "recall": "Mentions: recall",
    "f1": "Mentions: F1",
    "placed_of_all": "Rightly placed, of all with coordinates",
    "placed_of_found": "Rightly placed, of those found",
    "placed_of_resolved": "Rightly placed, of those resolved",
}


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What run or export wrote.")],
    settings: EvaluateSettings,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE...]",
            help="Labelled posts, or one file for each event, if the run's posts had no labels.",
        ),
    ] = None,
    as_json: Annotated[bool, option("json", "Print the scores as JSON.")] = False,
) -> None:
    """Score a run's events, alerts, types, priorities and places against labels."""
    from tocsin.evaluation.runs import evaluate
    from tocsin.records.wire import dumps

    scores = evaluate(folder, files or [], settings)
    if as_json:
        print(dumps(scores).decode())
        return
    if scores.triage:
        show_triage("Types and priorities", scores.triage, scores.caveat)
    if scores.events:
        _show_events(scores.events)
    if scores.places:
        _show_places(scores.places)
    if scores.alerts:
        _show_alerts(scores.alerts)


def _show_alerts(scores: AlertScores) -> None:
    from rich.table import Column

    from tocsin.cli.terminal import console, number, show, table
    from tocsin.evaluation.alerts import SERIOUS

    console.print(
        f"\nAlerts: {scores.alerted:,} of the {len(scores.crises):,} true events with {SERIOUS} or "
        f"more urgent posts alerted. False alerts: {scores.false_alerts:,}.\n"
    )
    names = ("Urgent\nposts\nmissed", "Minutes", "Alerts", "Calls\nfor help")
    shown = table(Column("True event", overflow="fold"), *map(number, names))
    rows = [(c.label, c.urgent_missed, c.minutes, c.alerts, c.calls) for c in scores.crises]
    medians = ("Median", scores.median_urgent_missed, scores.median_minutes, scores.median_alerts)
    for name, *values in (*rows, medians) if len(rows) > 1 else rows:
        shown.add_row(harmless(str(name)), *("never" if v is None else f"{v:g}" for v in values))
    show(shown)


def _show_places(scores: PlaceScores) -> None:
    from tocsin.cli.terminal import console, number, show, table

    console.print(
        f"\nPlaces: {scores.mentions:,} true mentions, {scores.located:,} with coordinates.\n"
    )
    shown = table("", number("Score"))
    for key, name in _PLACE_MEASURES.items():
        shown.add_row(name, "" if (value := getattr(scores, key)) is None else f"{value:.3f}")
    show(shown)


def show_triage(title: str, scores: TriageScores, caveat: str | None = None) -> None:
    from rich.table import Column

    from tocsin.cli.terminal import console, number, show, table
    from tocsin.evaluation.triage import tables

    console.print(f"{title}: {scores.posts:,} posts, {scores.not_assessed:,} not assessed.\n")
    if caveat:
        console.print(f"{caveat}\n", soft_wrap=False)
    for (first, *others), *rows in tables(scores):
        columns = (name if "published" in name else number(name) for name in others)
        # A user's category may be of any length, and must not crowd out its numbers.
        shown = table(Column(first, no_wrap=first != "Type", overflow="fold"), *columns)
        for row in rows:
            shown.add_row(*map(harmless, row))
        show(shown)
        console.print()


def _show_events(scores: Scores) -> None:
    from tocsin.cli.terminal import console, number, show, table
    from tocsin.evaluation.measures import LARGE

    shown = table("", number("On arrival"), number("After merges"))
    for key, name in _MEASURES.items():
        parts = (scores.on_arrival, scores.after_merges)
        shown.add_row(name, *(f"{asdict(part)[key]:.3f}" for part in parts))
    show(shown)
    found = scores.confirmation
    delay = f"{found.median_posts} posts, {found.median_minutes} minutes"
    console.print(
        f"\nPosts of {scores.true_events:,} true events: {scores.posts:,}. "
        f"Posts of none, left out above: {scores.chatter:,}.\n"
        f"Confirmed events: {found.confirmed_events:,}. Mostly chatter: {found.mostly_chatter:,}.\n"
        f"True events of {LARGE} or more posts: {found.large_events:,}. "
        f"The majority of a confirmed event: {found.large_events_found:,}.\n"
        "Median delay from a true event's first post to its confirmation: "
        f"{delay if found.median_posts else 'never confirmed'}."
    )


def tune(files: Files, settings: TuneSettings) -> None:
    """Find the clusterer's best settings for labelled posts, by grid search."""
    from tocsin.cli.terminal import console, number, progress, show, table
    from tocsin.evaluation.tuning import tune

    with progress("Encoding") as update:
        trials = tune(files, settings, update)
    shown = table("Options", number("AMI"), number("ARI"), number("Event F1"))
    best: dict[str, str] = {}
    for trial in trials:
        tried = {own.name: getattr(trial.settings, own.name) for own in fields(ClusterSettings)}
        given = {name: value for name, value in tried.items() if value is not None}
        given = {"clusterer": given["clusterer"]} | given
        options = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in given.items())
        found = trial.agreement
        shown.add_row(options, *(f"{s:.3f}" for s in (found.ami, found.ari, found.event_f1)))
        best.setdefault(trial.settings.clusterer, options)
    show(shown)
    first, second = best.values()
    console.print(
        f"\nBest: {first}\nWith the other clusterer: {second}\n"
        "These were chosen on the posts that score them, so expect less on new ones."
    )
