"""Matches invoices against orders and goods receipts. It is off until a collection has loaded some or set it up."""
