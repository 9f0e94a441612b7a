"""Adds erasure to the admin's list of documents."""

from typing import cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from documents.admin import DocumentAdmin
from documents.models import Document
from privacy import erasure

admin.site.unregister(Document)


@admin.register(Document)
class ErasingDocumentAdmin(DocumentAdmin):
    actions = ["delete_documents"]

    @admin.action(description=_("Erase with everything read from them"), permissions=["operate"])
    def delete_documents(self, request: HttpRequest, documents: QuerySet[Document]) -> TemplateResponse | None:
        if not request.POST.get("confirmed"):
            previews = {document.pk: erasure.preview(document.pk) for document in documents}
            context = {**self.admin_site.each_context(request), "title": _("Erase for good?"), "previews": previews}
            return TemplateResponse(request, "admin/privacy/confirm_delete.html", context)
        reason, erased = request.POST.get("reason", "").strip()[:500] or "asked for in the admin", 0
        for document in documents:
            try:
                erased += bool(erasure.erase(document.pk, reason, user=cast(User, request.user)))
            except erasure.Blocked as blocked:
                self.message_user(request, str(blocked), "error")
        self.message_user(request, _("Erased: %d") % erased)
        return None
