"""The settings of Tocsin's Kafka clients, with the user's own passed through."""

import logging
import pkgutil
import re
from typing import Any

from tocsin.errors import TocsinError
from tocsin.runners.kafka.settings import KafkaSettings

CLIENT = {
    "client.id": "tocsin",
    "allow.auto.create.topics": False,
    "socket.keepalive.enable": True,
    # No other broker is tried while a silent one is being dialled.
    "socket.connection.setup.timeout.ms": 8_000,
    # After a rebootstrap, librdkafka 2.16 can hang for good in send_offsets_to_transaction.
    # So clients are made anew when the brokers have moved: see route.py.
    "metadata.recovery.strategy": "none",
    "retry.backoff.ms": 20,
    "reconnect.backoff.max.ms": 1000,
    "topic.metadata.refresh.interval.ms": 10_000,
}
PRODUCER: dict[str, Any] = {
    "compression.type": "lz4",
    # A commit sends what waits. Until then, each request would only cost the broker time.
    "linger.ms": 500,
    "queue.buffering.max.kbytes": 64 * 2**10,
    "partitioner": "murmur2_random",  # As Java clients do.
    # Readers wait this long for a dead worker's open transaction.
    "transaction.timeout.ms": 10_000,
}
CONSUMER = {
    "fetch.wait.max.ms": 100,
    "fetch.queue.backoff.ms": 10,
    "fetch.error.backoff.ms": 100,
    "fetch.max.bytes": 16 * 2**20,
    "queued.max.messages.kbytes": 16 * 2**10,
    # A dead worker's partitions, or a dead owner's lease, move after this long.
    "session.timeout.ms": 6_000,
    "heartbeat.interval.ms": 1_000,
}
GATHERING = CONSUMER | {"fetch.min.bytes": 16 * 2**10}
"""For topics that any producer writes, or each of its small requests would cost a fetch as well.

The stages' own topics grow by whole transactions, which are fetched at once.
"""
GUARANTEES = {
    "isolation.level": "read_committed",
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "error",
    "group.protocol": "classic",
}
_OURS = {
    *GUARANTEES,
    *("group.id", "group.instance.id", "partition.assignment.strategy"),
    *("transactional.id", "enable.idempotence", "acks", "request.required.acks"),
}
_SECRET = re.compile(
    r"password|passphrase|secret|token$|key\.pem|jaas|oauthbearer\.config|user\.info"
)
_REGISTRY = "schema.registry."


class ClientSettings(logging.Filter):
    """The user's settings. As a filter, it keeps their secrets out of librdkafka's log."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.given: dict[str, Any] = {}
        if file := settings.kafka_file:
            lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
            for number, line in enumerate(lines, 1):
                if line.strip() and not line.lstrip().startswith("#"):
                    self._set(line, f"{file}:{number}")
        for pair in settings.kafka_setting or ():
            self._set(pair, "--kafka-setting")
        self._secrets = [
            value for key, value in self.given.items() if value and _SECRET.search(key)
        ]
        self.registry = {
            key.removeprefix(_REGISTRY): self.given.pop(key)
            for key in list(self.given)
            if key.startswith(_REGISTRY)
        }
        self.given.setdefault("bootstrap.servers", settings.brokers)
        if provider := settings.oauth_provider:
            try:
                self.given["oauth_cb"] = pkgutil.resolve_name(provider)
            except (ImportError, AttributeError, ValueError) as error:
                raise TocsinError(f"Cannot load --oauth-provider {provider}: {error}.") from None
            if "sasl.mechanisms" not in self.given:
                self.given.setdefault("sasl.mechanism", "OAUTHBEARER")
            self.given.setdefault("security.protocol", "SASL_SSL")

    def _set(self, pair: str, where: str) -> None:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (equals and re.fullmatch(r"[a-z0-9_]+(\.[a-z0-9_]+)*", key)):
            raise TocsinError(f"{where}: expected KEY=VALUE.")  # It may be a secret: no echo.
        if key.removeprefix("topic.") in _OURS:
            raise TocsinError(
                f"{where}: remove {key}. Tocsin sets it, and exactly-once needs that."
            )
        self.given[key] = value

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.redact(record.getMessage()), None
        # Every client gets all of the user's settings, and warns of those meant for another kind.
        return not record.msg.startswith("CONFWARN")
