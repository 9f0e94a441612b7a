"""The SQL views. See docs/sql.md."""
