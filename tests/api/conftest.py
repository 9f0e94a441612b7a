import io

import pytest
from django.contrib.auth.models import Group
from django.test import Client

from api import tokens
from documents.models import Collection
from documents.roles import Role


class Caller(Client):
    def __init__(self, role, *groups, name=None):
        self.token, self.secret = tokens.issue(name or "-".join([role, *groups]), Role(role))
        self.user = self.token.user
        self.user.groups.add(*(Group.objects.get_or_create(name=group)[0] for group in groups))
        super().__init__(headers={"Authorization": f"Bearer {self.secret}"})

    def generic(self, method, path, *args, **kwargs):
        return super().generic(method, f"/api/v1{path}", *args, **kwargs)

    def upload(self, content, file_name="a.pdf", query="", **form):
        file = io.BytesIO(content)
        file.name = file_name
        return self.post(f"/documents?{query}", {"file": file, **form})

    def correct(self, filing, **fields):
        return self.post(f"/documents/{filing.document_id}/corrections", {"fields": fields}, "application/json")


@pytest.fixture
def caller(inbox):
    return Caller


@pytest.fixture
def staff_files(inbox):
    """A collection that only the group `staff` may see."""
    collection = Collection.objects.create(name="staff-files")
    collection.groups.add(Group.objects.create(name="staff"))
    return collection
