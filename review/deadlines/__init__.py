"""Contracts whose last day for notice or whose end is coming. See docs/clerks/deadlines.md."""
