"""Six document types that docpipe does not ship, drawn to measure how types are learned."""
