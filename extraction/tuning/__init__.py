"""Calibrates each collection from its own reviews and spot checks. See docs/clerks/automation.md."""
