"""Metrics and alerts. See docs/monitoring.md."""
