"""Mails, ZIPs, signed files, PDFs with attachments and scanned batches, cut into files of their own."""
