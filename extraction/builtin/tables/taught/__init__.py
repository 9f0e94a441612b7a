"""Reads a table by the layout that corrected tables have taught, and learns such layouts."""
