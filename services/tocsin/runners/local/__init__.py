"""The whole pipeline with no broker."""
