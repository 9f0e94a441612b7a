"""Appliances, routes, job types, schemas and limits."""

from docpipe.settings.base import CONFIG, HOME
from documents.appliances import media
from documents.specs import JobType
from prompts.catalog import find_schemas

APPLIANCES = CONFIG.appliance_specs()
ROUTES = CONFIG.checked_routes()
# Of jobs with equal priority the first type here runs first, so documents that are under way finish.
JOB_TYPES = CONFIG.job_types(["shred", "extract", "transcribe", "render", "unpack", "compare"])
JOB_TYPES["webhook"] = JobType(cap=8, remote=True)
# The appliance that makes pages for a media type that has none. An office file is a ZIP until it has been opened.
CONVERTERS = {media.XML: "einvoice"} | dict.fromkeys([*media.OFFICE, *media.PACKED], "office")
WATCH_FOLDERS = CONFIG.watch_folders()
MAILBOXES = CONFIG.mailboxes
SEPARATOR_BARCODES = CONFIG.separator_barcodes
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

Q_CLUSTER = {"name": "docpipe", "orm": "default", "workers": 1, "poll": 2, "timeout": 3000, "retry": 3600}
Q_CLUSTER |= {"max_attempts": 1, "catch_up": False, "save_limit": 50, "log_level": "WARNING"}
