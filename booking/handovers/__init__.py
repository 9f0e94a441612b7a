"""Freezes accepted vouchers for a destination, and writes them out as packages."""
