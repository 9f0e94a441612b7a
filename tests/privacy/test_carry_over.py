"""What the first release stored about privacy opens whole."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from documents.models import Access, Act, Collection, Filing
from privacy.models import Restriction
from tests.packing import unpacked, zip_of
from tests.privacy.test_erasure import LETTER

RELEASED = ("privacy", "0001_initial")
ERASED = "e" * 64


def test_measures_log_entries_and_restrictions_are_carried_over(inbox, member, client):
    officer, payroll = member("admin"), Collection.objects.create(name="payroll")
    part = unpacked(zip_of({"a": LETTER}), payroll)["a"].filing
    Filing.objects.update(is_restricted=True)
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    try:
        executor.migrate([RELEASED])
        model = executor.loader.project_state(RELEASED).apps.get_app_config("privacy").get_model
        for sha256, kind in [(part.document_id, "viewed"), (part.document_id, "restricted"), (ERASED, "erased")]:
            model("Access").objects.create(sha256=sha256, collection="payroll", actor="admin", kind=kind)
        place = {"collection_id": payroll.pk, "arrived_at": part.created_at}
        for closed_at in (timezone.now(), None):
            case = model("Request").objects.create(received_on=timezone.localdate(), closed_at=closed_at)
            case.measures.create(sha256=ERASED, kind="kept", obstacle="hold", **place)
            for kind in ("exported", "restricted"):
                case.measures.create(sha256=part.document_id, kind=kind, **place)
        payroll.name = "wages"
        payroll.save()
        Collection.objects.create(name="payroll")
    finally:
        MigrationExecutor(connection).migrate(latest)

    assert list(Access.objects.values_list("kind", "scope")) == [("viewed", payroll.pk)]
    assert Act.objects.values_list("filing", "user").get(kind="restricted") == (part.pk, officer.pk)
    assert (Restriction.objects.get().filing, Filing.objects.restricted().count()) == (part, 2)
    client.force_login(officer)
    for pk in (case.pk - 1, case.pk):
        outcomes = client.get(f"/privacy/requests/{pk}/answer/").context["answer"].outcomes
        told = {each.sha256: (each.state, each.was_copied) for each in outcomes if not each.holds_kept}
        assert told == {ERASED: ("erased", False), part.document_id: ("restricted", True)}
