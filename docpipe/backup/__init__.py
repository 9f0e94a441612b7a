"""One ZIP with the database, the files, the erasure ledger and the operator's settings. See docs/backup.md."""
