"""Structured logs. They go through `logging`, so a program that imports Tocsin routes them."""

import logging
import sys
from typing import Any

import structlog

log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("tocsin"),
    processors=[structlog.stdlib.filter_by_level, structlog.stdlib.render_to_log_kwargs],
    wrapper_class=structlog.stdlib.BoundLogger,
)


def configure(as_json: bool) -> None:
    """Log to stderr: JSON lines for a service, short lines for a person."""
    steps: list[Any] = [structlog.stdlib.add_log_level, structlog.stdlib.ExtraAdder()]
    if as_json:
        steps += [
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
        ]
    renderer = (
        structlog.processors.JSONRenderer()
        if as_json
        else structlog.dev.ConsoleRenderer(colors=False, pad_level=False, pad_event_to=0)
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=steps)
    )
    logger = logging.getLogger("tocsin")
    logger.handlers = [handler]
    logger.propagate = False
    logger.setLevel(logging.INFO)
