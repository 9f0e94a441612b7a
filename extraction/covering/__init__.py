"""Compares an invoice with the mail and the sheets that came with it. See docs/operators/intake.md."""
