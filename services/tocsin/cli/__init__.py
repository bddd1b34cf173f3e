"""The `tocsin` command."""

import gc
import io
import sqlite3
import sys
from typing import Annotated

import typer

from tocsin import errors
from tocsin.cli import (
    brief,
    dashboard,
    datasets,
    evaluation,
    export,
    feeds,
    kafka,
    local,
    people,
    training,
)
from tocsin.cli.options import command, group
from tocsin.errors import TocsinError
from tocsin.text.cleaning import harmless

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"tocsin {version('tocsin')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Turn a stream of short posts into a ranked list of events.

    Every option is also a variable, such as TOCSIN_BATCH_SIZE, and a key in the --config file.
    """
    from tocsin import logs

    logs.configure(as_json=False)


for function in (
    local.run,
    local.demo,
    local.inspect,
    kafka.serve,
    kafka.replay,
    brief.brief,
    export.export,
    dashboard.dashboard,
    kafka.status,
    training.train,
    training.augment,
    evaluation.evaluate,
    evaluation.tune,
):
    command(app)(function)
_models = group(app, "models", "Manage encoders.")
command(_models)(local.fetch)
command(_models, "switch")(kafka.switch_model)
command(group(app, "datasets", "Get real posts to try."))(datasets.fetch)
_listen = group(app, "listen", "Follow a live feed.")
command(_listen)(feeds.bluesky)
command(_listen)(feeds.mastodon)
command(_listen)(feeds.rss)
_topics = group(app, "topics", "Manage a stream's topics.")
command(_topics, "create")(kafka.create_topics)
command(_topics, "delete")(kafka.delete_topics)
_people = group(app, "people", "Give people their own tokens for the board.")
command(_people)(people.add)
command(_people, "list")(people.list_people)
command(_people)(people.revoke)
_dead_letters = group(app, "dead-letters", "Look at rejected input, and try it again.")
command(_dead_letters, "list")(kafka.list_dead_letters)
command(_dead_letters, "replay")(kafka.replay_dead_letters)


def main() -> None:
    errors.on_command_line = True
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Posts hold characters that a terminal may lack.
    try:
        app(prog_name="tocsin")
    except (TocsinError, OSError, sqlite3.OperationalError) as error:
        sys.exit(f"Error: {harmless(str(error))}")
    finally:
        if "torch" not in sys.modules:  # Its triton would print what is not freed as leaks.
            gc.freeze()  # Or Python would look through every module for cycles as it exits.
