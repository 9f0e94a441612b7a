"""Loads and stores a collection's booking settings and lists."""
