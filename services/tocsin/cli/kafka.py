"""The commands that talk to Kafka. Each imports what it needs when it runs."""

import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tocsin.cli.options import Files, option
from tocsin.cli.signals import stop_signal
from tocsin.inputs.reading.settings import InputSettings
from tocsin.pipeline import STAGES
from tocsin.runners.kafka.settings import (
    KafkaSettings,
    PaceSettings,
    ServiceSettings,
    SourceSettings,
    TopicSettings,
)
from tocsin.stages.encoder.settings import EncoderSettings

if TYPE_CHECKING:
    StageName = str
else:
    StageName = Literal[*(stage.name for stage in STAGES), "all"]


def create_topics(
    kafka: KafkaSettings,
    settings: TopicSettings,
    source: SourceSettings,
    print: Annotated[
        bool, option("print", "Only print the commands for the topics and ACLs.")
    ] = False,
) -> None:
    """Create the stream's topics. Those that exist are left as they are."""
    from tocsin.runners.kafka import administration, topics
    from tocsin.runners.kafka.cluster import connected

    if print:
        typer.echo(topics.script(kafka.stream, settings, source.input_topic or []))
        return
    with connected(kafka) as cluster:
        for outcome in administration.create(cluster, settings):
            typer.echo(str(outcome))


def delete_topics(
    kafka: KafkaSettings,
    confirm: Annotated[
        str | None, option("confirm", "The stream's name, to delete it without being asked.")
    ] = None,
) -> None:
    """Delete a stream's topics and offsets for good. Your input topics stay."""
    from tocsin.errors import TocsinError
    from tocsin.runners.kafka import administration
    from tocsin.runners.kafka.cluster import connected

    with connected(kafka) as cluster:
        question = (
            f"This deletes every post, result and state in the topics {kafka.stream}.*, for good. "
            "Type the stream's name to go on"
        )
        if (confirm or typer.prompt(question)) != kafka.stream:
            raise TocsinError(f"That is not {kafka.stream}. Nothing was deleted.")
        deleted = [f"Deleted {name}" for name in administration.delete(cluster)]
    typer.echo("\n".join(deleted) or f"The stream {kafka.stream} has no topics.")


def switch_model(kafka: KafkaSettings, settings: EncoderSettings) -> None:
    """Change a stream's encoder to --model. Stop its encoders first. Open events will close."""
    from tocsin.runners.kafka import administration
    from tocsin.runners.kafka.cluster import connected
    from tocsin.stages.encoder.loading import load_encoder

    with connected(kafka) as cluster:
        encoder = load_encoder(settings).manifest
        when = "now" if administration.switch(cluster, encoder) else "already"
    typer.echo(
        f"The stream {kafka.stream} is {when} encoded by {encoder.name} ({encoder.fingerprint}). "
        "Start its encoders again."
    )


def serve(
    stage: Annotated[StageName, typer.Argument(help="The stage to run.")],
    kafka: KafkaSettings,
    settings: ServiceSettings,
) -> None:
    """Run a stage on Kafka until SIGTERM or Ctrl-C. Start it again elsewhere to add a worker."""
    stop = stop_signal()

    from tocsin import logs
    from tocsin.errors import TocsinError
    from tocsin.runners.kafka.cluster import connected
    from tocsin.runners.kafka.services import serve

    logs.configure(as_json=not sys.stderr.isatty())
    try:
        with connected(kafka, chatty=True) as cluster:
            serve(cluster, [s for s in STAGES if stage in (s.name, "all")], settings, stop)
    except (TocsinError, OSError) as error:
        logs.log.error(str(error))
        raise typer.Exit(1) from None
    except Exception:
        logs.log.exception("Crashed")
        raise typer.Exit(1) from None


def replay(files: Files, kafka: KafkaSettings, pace: PaceSettings, reading: InputSettings) -> None:
    """Send files of posts to a stream in time order. Run it again to resume it."""
    from tocsin.cli.terminal import progress
    from tocsin.inputs.reading.files import Spool
    from tocsin.runners.kafka.cluster import connected
    from tocsin.runners.kafka.replay import replay

    with (
        connected(kafka) as cluster,
        closing(Spool(files, reading)) as corpus,
        progress("Sent") as update,
    ):
        sent = replay(cluster, corpus, pace, update)
    earlier = corpus.size - sent
    typer.echo(
        f"Sent {sent:,} records to {kafka.stream}.posts."
        + (f" An earlier replay had sent {earlier:,}." if earlier else "")
        + (
            f" Rejected {corpus.rejected:,}: 'tocsin dead-letters list' on this stream shows them."
            if corpus.rejected
            else ""
        )
    )
    posts = corpus.rows - corpus.rejected - corpus.notices
    typer.echo(
        f"Rows in {corpus.rows:,} = posts {posts:,} + rejected {corpus.rejected:,} + "
        f"notices {corpus.notices:,}."
    )


def status(
    kafka: KafkaSettings, json: Annotated[bool, option("json", "Print JSON.")] = False
) -> None:
    """Show each stage's processes and lag."""
    from tocsin.cli.terminal import number, show, table
    from tocsin.records.wire import dumps
    from tocsin.runners.kafka.cluster import connected
    from tocsin.runners.kafka.status import status
    from tocsin.runners.kafka.topics import check_layout

    with connected(kafka) as cluster:
        check_layout(cluster)
        stages = status(cluster)
    if json:
        typer.echo(dumps(stages).decode())
        return
    rows = table("Stage", number("Processes"), number("Lag"))
    for stage in stages:
        rows.add_row(stage.stage, str(stage.processes), f"{stage.lag:,}")
    show(rows)


def list_dead_letters(kafka: KafkaSettings) -> None:
    """Print each dead letter as a line of JSON: origin, reason and the message."""
    import json
    from base64 import b64decode

    from tocsin.runners.kafka.cluster import connected
    from tocsin.runners.kafka.dead_letters import dead_letters

    with connected(kafka) as cluster:
        for letter in dead_letters(cluster):
            message = letter.payload and b64decode(letter.payload).decode(errors="replace")
            # The standard library escapes all that is not ASCII, so nothing commands the terminal.
            typer.echo(
                json.dumps({"origin": letter.origin, "reason": letter.reason, "message": message})
            )


def replay_dead_letters(kafka: KafkaSettings) -> None:
    """Send rejected messages to the stream again, each once."""
    from tocsin.runners.kafka.cluster import connected
    from tocsin.runners.kafka.dead_letters import replay_dead_letters

    with connected(kafka) as cluster:
        typer.echo(f"Sent {replay_dead_letters(cluster):,} messages to {kafka.stream}.posts.")
