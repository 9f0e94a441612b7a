"""What this app needs from higher ones. `docpipe.wiring` lists what fills each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from django.contrib.auth.models import User

from documents.models import Collection, Filing
from extraction.findings import JudgedValue, KnownParty
from extraction.models import CurrentValue, Record
from prompts.catalog import Schema
from runtime.extension_point import ExtensionPoint


class Judgement(Protocol):
    """What a set of rules says about one filing."""

    def binding_reasons(self) -> list[str]:
        """Return the reasons for review that no waiver lifts."""

    def waivable_reasons(self) -> list[str]:
        """Return the reasons for review that a clerk can waive at the desk."""

    def advisory_reasons(self, user: User | None) -> list[str]:
        """Return the reasons that open a review and leave the status alone."""

    def enter(self) -> None:
        """Note the outcome, now that the filing has its status."""


class AcceptanceRules(Protocol):
    """Rules that look beyond the document itself, such as at other documents."""

    def __call__(self, filing: Filing, record: Record) -> Judgement:
        """Judge a filing for a page, without writing anything."""

    def locked(self, filing: Filing, record: Record, current: list[CurrentValue]) -> Judgement:
        """Judge a filing that is about to get its status."""


class ViewColumns(Protocol):
    """Further columns for the SQL views and exports, as formulas by name. `own` are the schema's own columns."""

    def of_header(self, schema: Schema, own: dict[str, str]) -> dict[str, str]: ...

    def indexed(self, schema: Schema) -> dict[str, str]:
        """Return the header's columns that a table has indexed, each with that table. Its key is `filing_id`."""

    def of_list(self, schema: Schema, field: str, own: dict[str, str]) -> dict[str, str]: ...


class MasterData(Protocol):
    def __call__(
        self, collection: Collection, vat_ids: set[str], ibans: set[str], lines: list[str]
    ) -> list[KnownParty]:
        """Return the collection's own company, and the suppliers that own any of a document's VAT ids or IBANs."""


master_data = ExtensionPoint[MasterData]()
acceptance_rules = ExtensionPoint[AcceptanceRules]()
view_columns = ExtensionPoint[ViewColumns]()
# Each says whether a filing must keep its current record, so that a new reading is only stored beside it.
frozen_records = ExtensionPoint[Callable[[Filing], bool]]()
# Each gets the ids of filings, and returns further keys for the JSON of those that it knows something about.
result_details = ExtensionPoint[Callable[[Sequence[int]], Mapping[int, dict[str, Any]]]]()
# Each returns a filing's newly judged values, with those accepted that other records of the collection bear out.
value_witnesses = ExtensionPoint[Callable[[Filing, Schema, list[JudgedValue]], list[JudgedValue]]]()
further_views = ExtensionPoint[tuple[str, str]]()  # Each is the name and the query of a SQL view.
