"""Takes a file from its arrival to its transcripts, and deletes it again. Start with `steps`."""
