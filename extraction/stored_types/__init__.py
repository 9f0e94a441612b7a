"""Document types that live in the database. The type editor makes them."""
