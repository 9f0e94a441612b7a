"""Document types that are declared as data, in a `type.json`. Nothing in such a file is run as code."""
