"""A filing as a PDF in which its text can be found. Made anew each time, since typed text differs by collection."""

from pathlib import Path
from typing import IO

from django.http import FileResponse

from documents import access_log
from documents.appliances.protocol import Failure
from documents.appliances.results import Written
from documents.jobs import appliance_pool
from documents.models import Filing, Transcript
from documents.storage import files


def download(filing: Filing) -> FileResponse:
    """Return the searchable PDF as a download. Raise `Failure` if none can be made."""
    try:
        content = _made(filing)
    except files.Unavailable as error:
        raise files.Outage(error.message) from None  # As a `Failure`, it would be blamed on the document.
    access_log.exported([filing])
    name = f"{filing.document_id[:12]}-searchable.pdf"
    return FileResponse(content, as_attachment=True, filename=name, content_type="application/pdf")


def _made(filing: Filing) -> IO[bytes]:
    document, transcripts = filing.document, Transcript.objects.current(filing)
    if filing.status == Filing.Status.PROCESSING or transcripts.count() != (document.page_count or -1):
        raise Failure("input", "Its pages have not been read.")
    with files.local(document.pk, files.pages_file(document)) as pages, files.scratch(document.pk) as folder:
        with (folder / "readings.jsonl").open("w", encoding="utf-8") as readings:
            readings.writelines(f"{page.reading().model_dump_json()}\n" for page in transcripts.iterator(50))
        written = appliance_pool.ask("searchable", Written, [pages, Path(readings.name)], folder=str(folder))
        return Path(written.paths[0]).open("rb")  # The response closes it, after its folder has gone.
