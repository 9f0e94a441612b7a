"""Reads a type's fields as its settled examples teach, whoever issued them. See docs/architecture/taught-types.md."""
