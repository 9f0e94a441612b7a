"""The privacy officer's pages. See docs/privacy.md."""
