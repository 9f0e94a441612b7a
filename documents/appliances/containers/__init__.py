"""Mails, ZIPs and scanned batches, cut into files of their own."""
