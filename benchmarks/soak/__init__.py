"""Feeds documents to a real `serve` while things break, then checks that nothing was lost.

See docs/measurements/survival.md.
"""
