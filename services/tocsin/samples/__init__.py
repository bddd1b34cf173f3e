"""Bundled posts. They are model-written, and every place and incident in them is invented."""

from pathlib import Path

DEMO = Path(__file__).with_name("demo.jsonl")
