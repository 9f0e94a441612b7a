"""Streams of invoices from recurring suppliers, and a quick replay that measures what docpipe learns from them."""
