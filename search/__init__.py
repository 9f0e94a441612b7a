"""Search over a filing's text, values and file names. See docs/search.md."""
