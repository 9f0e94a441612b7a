"""Search over a filing's text, values and file names. See docs/clerks/search.md."""
