"""Connects the apps: what fills each extension point, and what runs on a schedule. No other file does this."""

from collections.abc import Callable

from django.conf import settings
from django.utils.translation import gettext_noop

import api.recipients
import booking.approvals.menu
import booking.approvals.notices
import booking.approvals.progress
import booking.coding.details
import booking.extension_points
import booking.handovers.journal
import booking.handovers.ledger
import booking.master_data.evidence
import booking.master_data.personal_data
import booking.orders.evidence
import booking.orders.matching
import booking.orders.upkeep
import booking.rules.amendments
import booking.rules.columns
import booking.rules.vouchers
import documents.extension_points
import documents.schema_names
import extraction.extension_points
import operations.extension_points
import privacy.extension_points
import review.extension_points
from api import webhooks
from documents import access_log, housekeeping
from documents.pipeline import inspection, shredding, transcribe, unpack
from documents.roles import Action
from extraction import compare, extract, schemas
from extraction.sql import headline_values
from extraction.stored_types import samples
from privacy import erasure, obstacles, restrictions, retention
from review import outcomes
from review.extension_points import MenuLink
from search import index

HOUR, DAY = 60, 24 * 60


def connect() -> None:
    _connect_documents()
    extraction.extension_points.acceptance_rules.fill(booking.rules.vouchers.Voucher)
    extraction.extension_points.frozen_records.fill(booking.rules.vouchers.keeps_its_record)
    extraction.extension_points.master_data.fill(booking.master_data.evidence.known_parties)
    extraction.extension_points.view_columns.fill(booking.rules.columns)
    extraction.extension_points.further_views.fill(booking.handovers.journal.VIEW)
    extraction.extension_points.result_details.fill(booking.coding.details.of_filings)
    review.extension_points.filing_panels.fill(
        "type_editor/panel.html",
        "booking/panel.html",
        "booking/reminder_panel.html",
        "booking/orders/panel.html",
        "booking/approvals/panel.html",
    )
    review.extension_points.document_buttons.fill("privacy/button.html")
    review.extension_points.menu_links.fill(
        MenuLink("review:deadlines", gettext_noop("Deadlines"), Action.READ),
        MenuLink("booking:handovers", gettext_noop("Hand-overs"), Action.READ),
        MenuLink("privacy:requests", gettext_noop("Privacy"), Action.ERASE),
        MenuLink("types:overview", gettext_noop("Types"), Action.OPERATE),
        MenuLink("approvals:mine", gettext_noop("Approvals"), Action.APPROVE, booking.approvals.menu.is_for_approver),
        MenuLink("approvals:waiting", gettext_noop("Approvals"), Action.READ, booking.approvals.menu.is_for_reader),
    )
    privacy.extension_points.master_data.fill(booking.master_data.personal_data.supplier_texts)
    privacy.extension_points.recipients.fill(api.recipients.recipients, booking.master_data.personal_data.recipients)
    extraction.extension_points.value_witnesses.fill(booking.orders.evidence.with_order_evidence)
    booking.approvals.notices.senders.fill(_mail_to)
    booking.extension_points.voucher_holds.fill(booking.orders.matching.holds_of)
    booking.extension_points.voucher_listeners.fill(booking.orders.upkeep.on_decided)
    booking.extension_points.handover_bars.fill(
        booking.orders.upkeep.handover_bar, booking.approvals.progress.handover_bar
    )
    operations.extension_points.ledgers.fill(booking.handovers.ledger)


def _connect_documents() -> None:
    points = documents.extension_points
    points.job_handlers.update(
        unpack=unpack.unpack,
        render=inspection.inspect_document,
        transcribe=transcribe.transcribe,
        extract=extract.extract,
        compare=compare.compare,
        shred=shredding.shred_job,
        webhook=webhooks.deliver,
    )
    points.event_listeners.fill(
        outcomes.note,
        samples.on_event,
        index.on_event,
        webhooks.on_event,
        booking.rules.vouchers.on_event,
        booking.orders.upkeep.on_event,
        headline_values.on_event,
    )
    documents.schema_names.sources.fill(schemas.names)
    points.new_text_listeners.fill(index.on_new_text)
    points.unpacked_listeners.fill(restrictions.restrict_if_it_holds_restricted, erasure.drop_if_it_holds_erased)
    points.erasure_obstacles.fill(obstacles.obstacle_to)
    points.handover_checks.fill(booking.rules.vouchers.was_handed_over)
    points.event_details.fill(booking.rules.amendments.details_of)


def _mail_to(address: str, subject: str, text: str) -> bool:
    from operations.monitoring import channels  # Here, since only `serve` needs it.

    return channels.mail_to(address, subject, text)


def schedules() -> dict[Callable[[], object], int]:
    """Return each scheduled function with the minutes between its runs."""
    # Imported here, since only `serve` needs them.
    from documents.intake import mailboxes
    from extraction.tuning import fitting
    from operations.monitoring import alerts
    from review.deadlines import announcing

    minutes: dict[Callable[[], object], int] = {
        housekeeping.tidy: HOUR,
        retention.enforce: HOUR,
        announcing.announce: HOUR,
        fitting.refit_all: HOUR,
        erasure.replay_ledger: 10,
        access_log.prune: DAY,
        webhooks.prune: DAY,
    }
    if settings.CONFIG.alerts.mail or settings.CONFIG.alerts.webhook_url:
        minutes[alerts.check] = 1
    if settings.CONFIG.alerts.mail:
        minutes[booking.approvals.notices.send] = 10
    if settings.MAILBOXES:
        minutes[mailboxes.poll_all] = 1
    return minutes
