"""Feeds a historical corpus to a stream."""
