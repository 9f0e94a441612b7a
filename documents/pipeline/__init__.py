"""The way of a file from its arrival to its transcripts, and out again."""
