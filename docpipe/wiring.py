"""Connects the apps: what fills each extension point, and what runs on a schedule. No other file does this."""

from collections.abc import Callable

from django.conf import settings
from django.utils.translation import gettext_noop

import documents.extension_points
import documents.schema_names
import extraction.extension_points
import operations.extension_points
import privacy.extension_points
import review.extension_points
from docpipe.config import ROOT
from documents.roles import Action
from review.extension_points import MenuLink
from runtime import reasons

HOUR, DAY = 60, 24 * 60


def connect_output() -> None:
    """Connect what the views and a document's JSON need. That is enough for a command that changes no document."""
    from booking.coding import details
    from booking.handovers import journal_view
    from booking.rules import columns
    from extraction import doubts, schemas  # noqa: F401 (`doubts` defines reasons too)

    for package in (*settings.OWN_APPS, "prompts"):
        reasons.find_definitions(ROOT / package)
    documents.schema_names.sources.add(schemas.names)
    extraction.extension_points.view_columns.add(columns)
    extraction.extension_points.further_views.add(journal_view.VIEW)
    extraction.extension_points.result_details.add(details.of_filings)


def connect_work() -> None:
    """Connect all else. Each part imports its own modules, since that takes a third of a command's start."""
    reasons.import_definitions()
    _connect_pipeline()
    _connect_review()
    _connect_booking()
    _connect_privacy()
    _connect_api()


def _connect_pipeline() -> None:
    from documents.pipeline import inspection, shredding, transcribe, unpack
    from extraction import compare, extract
    from extraction.sql import headline_values
    from extraction.stored_types import samples
    from search import index

    points = documents.extension_points
    points.job_handlers.update(
        unpack=unpack.unpack,
        render=inspection.inspect_document,
        transcribe=transcribe.transcribe,
        extract=extract.extract,
        compare=compare.compare,
        shred=shredding.shred_job,
    )
    points.event_listeners.add(samples.on_event, headline_values.on_event, index.on_event)
    points.new_text_listeners.add(index.on_new_text)


def _connect_review() -> None:
    from review import outcomes

    documents.extension_points.event_listeners.add(outcomes.note)
    review.extension_points.filing_panels.add("type_editor/panel.html")
    review.extension_points.menu_links.add(
        MenuLink("review:deadlines", gettext_noop("Deadlines"), Action.READ),
        MenuLink("types:overview", gettext_noop("Types"), Action.OPERATE),
    )


def _connect_booking() -> None:
    from booking import extension_points as own_points
    from booking.approvals import menu, notices, progress
    from booking.handovers import ledger
    from booking.master_data import evidence, personal_data
    from booking.orders import evidence as order_evidence
    from booking.orders import matching, upkeep
    from booking.rules import amendments, vouchers

    documents.extension_points.event_listeners.add(vouchers.on_event, upkeep.on_event)
    documents.extension_points.handover_checks.add(vouchers.was_handed_over)
    documents.extension_points.event_details.add(amendments.details_of)

    extraction.extension_points.acceptance_rules.add(vouchers.Voucher)
    extraction.extension_points.frozen_records.add(vouchers.keeps_its_record)
    extraction.extension_points.master_data.add(evidence.known_parties)
    extraction.extension_points.value_witnesses.add(order_evidence.with_order_evidence)

    panels = ("panel", "reminder_panel", "orders/panel", "approvals/panel")
    review.extension_points.filing_panels.add(*(f"booking/{name}.html" for name in panels))
    review.extension_points.menu_links.add(
        MenuLink("booking:handovers", gettext_noop("Hand-overs"), Action.READ),
        MenuLink("approvals:mine", gettext_noop("Approvals"), Action.APPROVE, menu.is_for_approver),
        MenuLink("approvals:waiting", gettext_noop("Approvals"), Action.READ, menu.is_for_reader),
    )

    own_points.voucher_holds.add(matching.holds_of)
    own_points.voucher_listeners.add(upkeep.on_decided)
    own_points.handover_bars.add(upkeep.handover_bar, progress.handover_bar)
    notices.senders.add(_mail_to)
    privacy.extension_points.master_data.add(personal_data.supplier_texts)
    privacy.extension_points.recipients.add(personal_data.recipients)
    operations.extension_points.ledgers.add(ledger)


def _connect_privacy() -> None:
    from privacy import erasure, obstacles, restrictions

    points = documents.extension_points
    points.unpacked_listeners.add(restrictions.restrict_if_it_holds_restricted, erasure.drop_if_it_holds_erased)
    points.erasure_obstacles.add(obstacles.obstacle_to)
    review.extension_points.document_buttons.add("privacy/button.html")
    review.extension_points.menu_links.add(MenuLink("privacy:requests", gettext_noop("Privacy"), Action.ERASE))


def _connect_api() -> None:
    from api import recipients, webhooks

    documents.extension_points.job_handlers["webhook"] = webhooks.deliver
    documents.extension_points.event_listeners.add(webhooks.on_event)
    privacy.extension_points.recipients.add(recipients.recipients)


def _mail_to(address: str, subject: str, text: str) -> bool:
    from operations.monitoring import channels  # Here, since only `serve` needs it.

    return channels.mail_to(address, subject, text)


def schedules() -> dict[Callable[[], object], int]:
    """Return each scheduled function with the minutes between its runs."""
    from api import webhooks
    from booking.approvals import notices
    from documents import access_log, housekeeping
    from documents.intake import mailboxes
    from extraction.tuning import fitting
    from operations.monitoring import alerts
    from privacy import erasure, retention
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
        minutes[notices.send] = 10
    if settings.MAILBOXES:
        minutes[mailboxes.poll_all] = 1
    return minutes
