"""Writes filings out as CSV, XLSX, JSON lines and searchable PDFs. See docs/clerks/exports.md."""
