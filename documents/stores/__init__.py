"""The two kinds of store behind `documents.files`: a folder, or a bucket on an S3-compatible server."""

INCOMING = "incoming"  # Where a write that has not finished leaves a trace, whose name begins with the hash.
