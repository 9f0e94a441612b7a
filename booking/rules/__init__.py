"""Decides whether a voucher is safe to book: duplicates, new accounts, earlier invoices and amendments."""
