"""Every setting, declared once. The command line builds its options from these classes."""

import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from tocsin.errors import TocsinError

DateOrder = Literal["auto", "dmy", "mdy"]

WINDOW = 2000
MAX_EVENTS = 10_000
_OWN_SETTINGS = {
    "fsd": ("threshold", "window", "batch_size"),
    "events": ("strictness", "max_events"),
}


def setting(
    default: Any,
    help: str,
    within: tuple[float, float] | None = None,
    *,
    secret: bool = False,
    **option: str,
) -> Any:
    """`option` may give the option another `name`, a `short` form, and a default to be `shown`."""
    metadata = {"help": help, "within": within, **option}
    return field(default=default, repr=not secret, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Checked:
    def __post_init__(self) -> None:
        for declared in fields(self):
            value, within = getattr(self, declared.name), declared.metadata["within"]
            option = "--" + declared.name.replace("_", "-")
            if within and value is not None and not within[0] <= value <= within[1]:
                raise TocsinError(f"{option} is {value}; use {within[0]:,} to {within[1]:,}.")
            if get_origin(declared.type) is Literal and value not in get_args(declared.type):
                choices = ", ".join(get_args(declared.type))
                raise TocsinError(f"{option} is {value!r}; use one of {choices}.")


@dataclass(frozen=True, kw_only=True)
class DeviceSettings(Checked):
    cache_dir: Path | None = setting(
        None, "Where converted models and translations are kept.", shown="~/.cache/tocsin"
    )
    device: Literal["auto", "cpu", "cuda"] = setting(
        "auto", "Where the encoder runs. auto takes an NVIDIA GPU if one works."
    )


@dataclass(frozen=True, kw_only=True)
class EncoderSettings(DeviceSettings):
    model: str = setting(
        "fast", "Sentence encoder: fast, accurate, multilingual, firehose, a hub name or a folder."
    )


@dataclass(frozen=True, kw_only=True)
class ModelSettings(EncoderSettings):
    classifier: Path | None = setting(
        None, "A folder written by 'tocsin train'.", shown="the shipped model"
    )
    threads: int | None = setting(None, "Threads for each model.", (1, 1024), shown="every core")


@dataclass(frozen=True, kw_only=True)
class FsdSettings(Checked):
    window: int | None = setting(
        None, "FSD: how many earlier posts are searched.", (1, 1_000_000), shown=str(WINDOW)
    )
    batch_size: int | None = setting(
        None, "FSD: posts of one batch are not compared. The paper uses 8.", (1, 100_000), shown="1"
    )


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(FsdSettings):
    threshold: float | None = setting(
        None,
        "FSD: a post joins its nearest neighbour below this cosine distance.",
        (0, 2),
        shown="the encoder's",
    )
    clusterer: Literal["events", "fsd"] = setting(
        "events", "How posts are grouped: by the event tracker, or by the paper's FSD."
    )
    strictness: float | None = setting(
        None, "Tracker: above 0, events are finer; below 0, broader.", (-5, 5), shown="0"
    )
    max_events: int | None = setting(
        None,
        "Tracker: the most events, lone posts included, that it holds.",
        (100, 10_000_000),
        shown=str(MAX_EVENTS),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for clusterer, names in _OWN_SETTINGS.items():
            for name in names:
                if clusterer != self.clusterer and getattr(self, name) is not None:
                    raise TocsinError(
                        f"--{name.replace('_', '-')} would do nothing: it is for --clusterer "
                        f"{clusterer}. Add that, or leave it out."
                    )


@dataclass(frozen=True, kw_only=True)
class RankSettings(Checked):
    priority: Literal["learned", "type-priority", "type-informativeness"] | None = setting(
        None,
        "A post's priority: learned, or the paper's importance with one of its two type weights.",
        shown="learned, if the classifier has it",
    )


@dataclass(frozen=True, kw_only=True)
class InputSettings(Checked):
    id_field: str | None = setting(None, "The column or dotted JSON path of a post's id.")
    text_field: str | None = setting(None, "The column or dotted JSON path of its text.")
    time_field: str | None = setting(None, "The column or dotted JSON path of its time.")
    date_order: DateOrder = setting("auto", "Whether 03/05/2024 has the day or the month first.")
    encoding: str = setting("utf-8", "The text encoding of input files.")


@dataclass(frozen=True, kw_only=True)
class Settings(ModelSettings, ClusterSettings, RankSettings, InputSettings):
    """The settings of the whole pipeline. Each is the option of the same name."""


@dataclass(frozen=True, kw_only=True)
class LabelSettings(InputSettings):
    label_field: str | None = setting(
        None, "The column or dotted JSON path of a post's true event.", shown="label, or event"
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(LabelSettings):
    type_field: str | None = setting(
        None, "The same for its true types.", shown="categories, category, label and the like"
    )


@dataclass(frozen=True, kw_only=True)
class TuneSettings(EncoderSettings, FsdSettings, LabelSettings):
    pass


@dataclass(frozen=True, kw_only=True)
class KafkaSettings(Checked):
    brokers: str = setting("localhost:9092", "Kafka's bootstrap servers, separated by commas.")
    stream: str = setting("tocsin", "The prefix of this stream's topics, groups and producers.")
    kafka_setting: list[str] | None = setting(
        None, "A librdkafka setting as KEY=VALUE. Repeat it for more.", short="-X", secret=True
    )
    kafka_file: Path | None = setting(None, "A file of such settings, one a line. For secrets.")
    oauth_provider: str | None = setting(
        None, "MODULE:FUNCTION that returns a SASL/OAUTHBEARER token and when it expires."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # With a dot, one stream's prefix, and so its ACLs, could cover another stream.
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,199}", self.stream):
            raise TocsinError(f"--stream is {self.stream!r}; use letters, digits, '-' and '_'.")


@dataclass(frozen=True, kw_only=True)
class TopicSettings(Checked):
    partitions: int = setting(6, "The most encoders, or classifiers, that can work.", (1, 1000))
    replication: int | None = setting(
        None, "Copies of each partition.", (1, 100), shown="3, or as many as there are brokers"
    )
    retention_days: float = setting(7.0, "How long topics keep posts and results.", (0.01, 36500))


@dataclass(frozen=True, kw_only=True)
class SourceSettings(Checked):
    input_topic: str | None = setting(None, "A topic of your own that encoders read too.")


@dataclass(frozen=True, kw_only=True)
class ServiceSettings(Settings, SourceSettings):
    start: str = setting(
        "earliest",
        "Where a new stream starts in its input: earliest, latest or a time.",
        name="from",
    )
    order_wait: float = setting(
        0.1, "Seconds that a live post waits for earlier ones on other partitions.", (0, 600)
    )
    keep_going: bool = setting(False, "Do not stop when nearly all input is rejected.")
    worker_id: str | None = setting(
        None, "A name that is unique among live workers and survives a restart.", shown="random"
    )
    metrics_port: int | None = setting(
        None, "Serve /metrics, /healthz and /readyz on this port.", (1, 65535)
    )
    metrics_host: str = setting("127.0.0.1", "The address that they are served on.")


@dataclass(frozen=True, kw_only=True)
class PaceSettings(Checked):
    speed: float | None = setting(
        None, "Replay at this multiple of real time.", (0.001, 10**9), shown="flat out"
    )
    rate: float | None = setting(None, "Replay this many posts a second.", (0.001, 10**9))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.speed and self.rate:
            raise TocsinError("Give --speed or --rate, not both.")


@dataclass(frozen=True, kw_only=True)
class ExportSettings(Checked):
    format: Literal["results", "parquet", "csv", "labels", "trec-2018", "trec-2021"] = setting(
        "results",
        "The files that 'run' writes; those as tables; ids and labels with no text, for sharing; "
        "or a run for TREC Incident Streams.",
    )
    run_tag: str = setting("tocsin", "The name of a TREC run.")


@dataclass(frozen=True, kw_only=True)
class DashboardSettings(Checked):
    host: str = setting("127.0.0.1", "The address to listen on. All but loopback need a token.")
    port: int = setting(8470, "The port to listen on; 0 for any free one.", (0, 65535))
    access_token: str | None = setting(
        None, "What readers must give to get in. Give it as TOCSIN_ACCESS_TOKEN.", secret=True
    )
    data_dir: Path | None = setting(
        None,
        "Where the store, marks, watchlists and corrections are kept.",
        shown="DIR/dashboard, or ~/.local/share/tocsin/STREAM",
    )
    retention_days: float = setting(7.0, "How long a stream's posts are kept.", (0.01, 36500))
    max_posts: int = setting(2_000_000, "The most of a stream's posts to keep.", (100, 10**9))
    webhook: list[str] | None = setting(
        None,
        "Send alerts to URL, or URL#format=slack&watchlist=NAME. Repeat it for more.",
        secret=True,
    )
    history_minutes: float = setting(
        60.0, "An alert on posts older than this is history, and goes to no webhook.", (1, 10**9)
    )
    public_url: str | None = setting(None, "Where readers reach the board, for links in webhooks.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.access_token is not None and not re.fullmatch(r"[!-~]{16,}", self.access_token):
            raise TocsinError(
                "--access-token needs 16 or more ASCII characters, with no spaces. "
                "'openssl rand -hex 16' makes one."
            )
        if self.public_url and not re.fullmatch(r"https?://[^\s<>|#]+", self.public_url):
            raise TocsinError(f"--public-url is {self.public_url!r}; use https://HOST/.")


@dataclass(frozen=True, kw_only=True)
class FeedSettings(Checked):
    keyword: list[str] | None = setting(
        None, "Keep posts with this word or phrase; flood* takes any ending. Repeat it for more."
    )
    language: list[str] | None = setting(
        None, "Keep posts marked with this language, such as en. Repeat it for more."
    )
    stdout: bool = setting(False, "Print JSON Lines, and send nothing to Kafka.")
    cursor_file: Path | None = setting(
        None, "With --stdout: a file that keeps the place in the feed from one run to the next."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cursor_file and not self.stdout:
            raise TocsinError("--cursor-file is for --stdout. A stream keeps its place in Kafka.")


@dataclass(frozen=True, kw_only=True)
class BlueskySettings(FeedSettings):
    jetstream: str = setting(
        "wss://jetstream1.us-east.bsky.network/subscribe", "The Jetstream server's address."
    )


@dataclass(frozen=True, kw_only=True)
class MastodonSettings(FeedSettings):
    server: str | None = setting(None, "The server's name, such as mastodon.example. Required.")
    token: str | None = setting(
        None, "A user's access token with read:statuses. Give it as TOCSIN_TOKEN.", secret=True
    )
    timeline: Literal["public", "local"] = setting(
        "public", "All public posts that the server sees, or only those of its own users."
    )
    hashtag: str | None = setting(None, "Follow this hashtag instead of the whole timeline.")
