"""Tocsin and its peers, side by side: `python -m benchmarks.speed EVENTS CRISISLEX`."""
