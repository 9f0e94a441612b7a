"""Pages for files that have none. Only text and packed pictures are taken over, so nothing can be fetched."""
