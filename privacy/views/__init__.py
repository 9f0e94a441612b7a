"""The privacy officer's pages. See docs/privacy/erasure.md."""
