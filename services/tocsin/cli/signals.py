"""Ctrl-C and SIGTERM as a request to finish."""

import signal
from threading import Event


def stop_signal() -> Event:
    stop = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop
