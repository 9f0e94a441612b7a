"""What the lower apps are wired to: appliances, job handlers, schemas and schedules."""

from docpipe.settings.base import CONFIG, HOME
from documents.appliances import media
from documents.specs import JobType
from prompts.catalog import find_schemas

APPLIANCES = CONFIG.appliance_specs()
ROUTES = CONFIG.checked_routes()
JOB_TYPES = CONFIG.job_types(
    {  # Of jobs with equal priority the first type here runs first, so documents that are under way finish.
        "shred": "documents.erasure.shred_job",
        "extract": "extraction.extract.extract",
        "transcribe": "documents.transcribe.transcribe",
        "render": "documents.render.render",
        "unpack": "documents.unpack.unpack",
        "compare": "extraction.covering.comparing.compare",
    }
)
JOB_TYPES["webhook"] = JobType("docpipe.webhooks.deliver", cap=8, remote=True)
# The appliance that makes pages for a media type that has none. An office file is a ZIP until it has been opened.
CONVERTERS = {media.XML: "einvoice"} | dict.fromkeys([*media.OFFICE, *media.PACKED], "office")
WATCH_FOLDERS = CONFIG.watch_folders()
MAILBOXES = CONFIG.mailboxes
SEPARATOR_BARCODES = CONFIG.separator_barcodes
# Called with each filing and its new event, inside the transaction.
EVENT_LISTENERS = [
    "review.outcomes.note",
    "extraction.search.index.on_event",
    "docpipe.webhooks.on_event",
    "extraction.booking.books.on_event",
    "extraction.covering.comparing.on_event",
]
# Called with each filing that has just been restricted or freed, inside the transaction.
RESTRICTION_LISTENERS = ["extraction.covering.comparing.index_attachments"]
# Called with each arrival that has a filing, inside the transaction.
ARRIVAL_LISTENERS = ["extraction.search.index.on_arrival"]
SCHEMA_FOLDERS = [HOME / folder.expanduser() for folder in CONFIG.schema_folders]
SCHEMAS = find_schemas([HOME / "schemas", *SCHEMA_FOLDERS])
CORES = CONFIG.cores
MAX_ATTEMPTS = CONFIG.max_attempts
RETRY_SECONDS = CONFIG.retry_seconds
LEASE_SECONDS = CONFIG.lease_seconds
MAX_FILE_BYTES = CONFIG.max_file_mb * 2**20
TOLERATED_ERROR = CONFIG.tolerated_error
AUDIT_SHARE = CONFIG.audit_share
SCRATCH = HOME / "scratch"
ERASURE_LEDGER = CONFIG.erasure_ledger.expanduser()
ACCESS_LOG_DAYS = CONFIG.access_log_days
LATEST_DATE, WAS_HANDED_OVER = "extraction.keeping.latest_date", "extraction.keeping.was_handed_over"

SCHEDULES = {"documents.housekeeping.tidy": 60, "docpipe.webhooks.prune": 24 * 60}  # Minutes between runs.
SCHEDULES |= {"documents.erasure.replay_ledger": 10, "documents.privacy.retention.enforce": 60}
SCHEDULES |= {"documents.privacy.access_log.prune": 24 * 60}
if CONFIG.alerts.mail or CONFIG.alerts.webhook_url:
    SCHEDULES["docpipe.monitoring.alerts.check"] = 1
if MAILBOXES:
    SCHEDULES["documents.intake.mailboxes.poll_all"] = 1
Q_CLUSTER = {"name": "docpipe", "orm": "default", "workers": 1, "poll": 2, "timeout": 3000, "retry": 3600}
Q_CLUSTER |= {"max_attempts": 1, "catch_up": False, "save_limit": 50, "log_level": "WARNING"}
