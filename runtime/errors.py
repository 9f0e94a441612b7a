"""Errors that a command prints as one line, without a traceback."""


class ConfigError(Exception):
    """A setting that cannot be used, with its name and the cause."""
