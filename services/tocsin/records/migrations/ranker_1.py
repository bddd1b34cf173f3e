"""The ranker's snapshots, from version 1 to 2: evidence, and alerts by fact."""

from datetime import datetime
from hashlib import blake2b
from typing import Any

import numpy as np
import orjson

from tocsin.text.cleaning import bare

_HIGH = 2


def gather_evidence(snapshot: Any) -> None:
    if "alerted" not in snapshot.arrays:  # It is the clusterer's or a checkpoint.
        return
    groups, times = snapshot.arrays.pop("alerted")
    told = [
        (_key(group), {"deleted_with": [], "time": time})
        for group, time in zip(groups.view(np.uint64).tolist(), times.tolist(), strict=True)
    ]
    situations: list[dict[str, Any]] = []
    for event in snapshot.values["events"]:
        low, medium, *_ = event["levels"]
        urgent, critical = event.pop("distinct_urgent"), event.pop("distinct_critical")
        unassessed = event["size"] - sum(event["levels"])
        event["distinct"] = [unassessed, low, medium, urgent - critical, critical]
        event["least_level"] = _level(event["levels"], urgent, critical)
        quotes = event.pop("quotes")
        for quote in quotes:
            quote["unread"] = event["least_level"] >= _HIGH
            quote["text"] = " ".join(bare(quote["text"]).split()) or quote["text"]
        event["evidence"] = {"quotes": quotes, "pools": {}}
        for strand in event["developments"]:
            del strand["urgent"], strand["alerted"]
        del event["most_urgent"], event["alerted_urgent"]
        if level := event.pop("alerted_level"):
            event["situation"] = len(situations) + 1
            time = datetime.fromisoformat(event["clock"]).timestamp()
            known = {"number": event["situation"], "hazard": None, "last": time, "opened": time}
            situations.append(known | {"critical": level == "Critical"})
    snapshot.values |= {"alerts": {"told": told, "situations": situations}, "templates": []}
    snapshot.arrays["origins"] = np.zeros((0, 2), np.uint64)


def _level(levels: list[int], urgent: int, critical: int) -> int:
    """By the rule of release 0.1.0, counted from Low."""
    for level, enough, share in ((3, critical >= 3, 0.05), (2, urgent >= 5, 0.2), (1, True, 0.3)):
        if enough and sum(levels[level:]) >= max(1, share * sum(levels)):
            return level
    return 0


def _key(group: int) -> str:
    return blake2b(orjson.dumps(["group", f"{group:016x}"]), digest_size=8).hexdigest()
