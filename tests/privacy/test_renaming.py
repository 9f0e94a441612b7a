"""A new name for a collection or a group hides nothing and opens nothing."""

from django.contrib.auth.models import Group

from documents import access_log
from documents.models import Collection
from documents.roles import Role, group_of
from privacy import erasure
from tests.filed import filed


def test_receipts_and_the_log_follow_a_renamed_collection_and_not_its_old_name(inbox, member, client):
    officer, successor = member("privacy", "personnel"), member("privacy", "sales", name="successor")
    payroll = Collection.objects.create(name="payroll")
    payroll.groups.add(Group.objects.get(name="personnel"))
    access_log.viewed(filing := filed(payroll))
    erasure.erase(filing.document_id, "asked", payroll)
    Collection.objects.filter(pk=payroll.pk).update(name="wages")
    Collection.objects.create(name="payroll").groups.add(Group.objects.get(name="sales"))
    for user, counts in [(officer, [1, 2]), (successor, [0, 0])]:
        client.force_login(user)
        assert [client.get(f"/privacy/{page}/").text.count("<td>wages</td>") for page in ("erasures", "log")] == counts
        assert (filing.document_id[:12] in client.get("/privacy/log/").text) == (user == officer)


def test_a_collection_that_the_settings_name_keeps_its_name(inbox, member, client):
    client.force_login(member("admin"))
    for collection in (inbox, Collection.objects.create(name="payroll")):
        client.post(f"/admin/documents/collection/{collection.pk}/change/", {"name": f"new-{collection}"})
    assert sorted(Collection.objects.values_list("name", flat=True)) == ["inbox", "new-payroll"]


def test_only_a_group_that_is_no_role_can_be_renamed_or_deleted(inbox, admin_client):
    role, team = group_of(Role.REVIEWER), Group.objects.create(name="team")
    for group in (role, team):
        admin_client.post(f"/admin/auth/group/{group.pk}/change/", {"name": f"new {group}"})
    assert [Group.objects.get(pk=group.pk).name for group in (role, team)] == ["reviewer", "new team"]
    for group in (role, team):
        admin_client.post(
            "/admin/auth/group/", {"action": "delete_selected", "_selected_action": group.pk, "post": "y"}
        )
    assert list(Group.objects.filter(pk__in=[role.pk, team.pk])) == [role]
