"""Scoring events against labels. No service imports this."""
