"""The SQL views. See docs/integrators/sql.md."""
