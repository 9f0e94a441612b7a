"""Keeps MuPDF's own messages, which can quote a document, out of the logs."""

import pymupdf


def silence() -> None:
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
