"""Backup, doctor, monitoring and model servers."""
