"""Receipts, holds, retention, the access log and requests from people. See docs/privacy.md."""
