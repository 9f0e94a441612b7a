"""Metrics and alerts. See docs/operators/monitoring.md."""
