"""Erasure, legal holds, restriction, retention and requests from people. See docs/privacy/erasure.md."""
