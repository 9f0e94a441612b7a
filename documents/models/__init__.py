from documents.models.documents import Document, Page, Transcript
from documents.models.events import Event
from documents.models.filings import Arrival, Collection, Filing
from documents.models.jobs import Job

__all__ = ["Arrival", "Collection", "Document", "Event", "Filing", "Job", "Page", "Transcript"]
