"""Where documents' files are kept: in a folder, or in a bucket on an S3-compatible server."""

INCOMING = "incoming"  # Where a write that has not finished leaves a trace, whose name begins with the hash.
