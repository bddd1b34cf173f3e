"""An event's growth: its posts an hour, each fading with a time constant of one hour."""

import math
from datetime import datetime


def faded(growth: float, then: datetime, now: datetime) -> float:
    return growth * math.exp(min(0.0, (then - now).total_seconds() / 3600))
