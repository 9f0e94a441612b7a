"""Decides which values, and which documents, are accepted unseen. See docs/architecture/acceptance.md."""
