"""Logs that hold no document content."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from documents.appliances.protocol import describe

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class ContentFreeFormatter(logging.Formatter):
    """Prints a traceback without the exception's own text, which may quote a document."""

    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + describe(ei[1])


class JsonFormatter(ContentFreeFormatter):
    """One object a line. Of `extra` it takes only plain values: Django passes whole requests, with their queries."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
        }
        for name, value in vars(record).items():
            if name not in _STANDARD and isinstance(value, str | int | float):
                line.setdefault(name, value)
        if record.exc_info and record.exc_info[1]:
            line["error"] = self.formatException(record.exc_info)
        return json.dumps(line)
