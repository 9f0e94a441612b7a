"""Learns from filings: what their issuers print where, and who we are."""
