"""The live board, its API and webhooks, and the report."""
