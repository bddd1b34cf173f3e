"""The commands that follow live feeds. Each imports what it needs when it runs."""

from typing import TYPE_CHECKING

from tocsin.cli.signals import stop_signal
from tocsin.settings import BlueskySettings, FeedSettings, KafkaSettings, MastodonSettings

if TYPE_CHECKING:
    from tocsin.feeds.listening import Feed


def bluesky(settings: BlueskySettings, kafka: KafkaSettings) -> None:
    """Send Bluesky's posts to a stream until SIGTERM or Ctrl-C. It needs no account."""
    from tocsin.feeds.bluesky import Bluesky

    _listen(Bluesky(settings), settings, kafka)


def mastodon(settings: MastodonSettings, kafka: KafkaSettings) -> None:
    """Send a Mastodon server's public posts to a stream until SIGTERM or Ctrl-C."""
    from tocsin.feeds.mastodon import Mastodon

    _listen(Mastodon(settings), settings, kafka)


def _listen(feed: "Feed", settings: FeedSettings, kafka: KafkaSettings) -> None:
    from tocsin.feeds.filters import Filter

    wanted, stop = Filter(settings), stop_signal()
    if settings.stdout:
        from tocsin.feeds.printing import print_feed

        print_feed(feed, wanted, settings.cursor_file, stop)
        return
    from tocsin.runtime.kafka.cluster import connected
    from tocsin.runtime.kafka.listen import listen

    with connected(kafka) as cluster:
        listen(cluster, feed, wanted, stop)
