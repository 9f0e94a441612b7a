"""One ZIP with the database, the files, the two ledgers and the operator's settings. See docs/operators/backup.md."""
