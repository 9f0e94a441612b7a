"""Logs that hold no document content."""

import logging
import traceback
from typing import Any

from documents.appliances.protocol import describe


class ContentFreeFormatter(logging.Formatter):
    """Prints a traceback without the exception's own text, which may quote a document."""

    def formatException(self, ei: Any) -> str:
        return "".join(traceback.format_tb(ei[2])) + describe(ei[1])
