from documents.models.acts import Act, ActContent
from documents.models.documents import Document, Page, Transcript
from documents.models.events import Event
from documents.models.filings import Arrival, Collection, Filing
from documents.models.jobs import Job
from documents.models.parts import FetchedMail, Mailbox, Part
from documents.models.traces import Access, ErasureReceipt

__all__ = [
    "Access",
    "Act",
    "ActContent",
    "Arrival",
    "Collection",
    "Document",
    "ErasureReceipt",
    "Event",
    "FetchedMail",
    "Filing",
    "Job",
    "Mailbox",
    "Page",
    "Part",
    "Transcript",
]
