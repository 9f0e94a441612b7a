"""The admin's pages for tokens, second factors, webhooks and the delivery log."""

from typing import Any
from uuid import uuid4

from django import forms
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from api import tokens, webhooks
from api.models import Token, Webhook, WebhookAttempt, default_kinds
from documents.admin_base import ReadOnly
from documents.models import Filing
from documents.roles import Action, Role, may
from runtime import locks


class ForOperators(ReadOnly, admin.ModelAdmin):
    needs = Action.OPERATE

    def has_operate_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may(request.user, Action.OPERATE)


class TokenForm(forms.ModelForm):
    account = forms.CharField(
        label=_("Account"),
        max_length=150,
        validators=[User.username_validator],
        help_text=_("A name for the program that will use it. An existing account keeps its own roles at login."),
    )
    key = forms.UUIDField(initial=uuid4, widget=forms.HiddenInput)

    class Meta:
        model = Token
        fields = ["role"]

    def clean(self) -> None:
        super().clean()
        if key := self.cleaned_data.get("key"):
            locks.hold_until_commit(f"token form {key}")
            if Token.objects.filter(form_key=key).exists():
                self.data = {name: self.data.get(name) for name in self.fields} | {"key": uuid4()}  # To issue another.
                raise forms.ValidationError(_("This token was issued already, and cannot be shown again."))


@admin.register(Token)
class TokenAdmin(ForOperators):
    form = TokenForm
    list_display = ["__str__", "user", "role", "created_at", "used_at", "revoked_at"]
    list_display_links = None
    actions = ["revoke"]
    # Without the right to delete a token, nobody could delete its account.
    has_add_permission = has_delete_permission = ForOperators.has_operate_permission

    def get_fields(self, request: HttpRequest, obj: Token | None = None) -> Any:
        return self.list_display[1:] if obj else ["account", "role", "key"]

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Token:
        given = form.cleaned_data
        token, vars(request)["secret"] = tokens.issue(given["account"], Role(given["role"]), form_key=given["key"])
        form.save(commit=False)
        return token

    def save_model(self, *args: Any) -> None:
        """Do nothing: issuing the token has already saved it."""

    def response_add(self, request: HttpRequest, obj: Token, post_url_continue: str | None = None) -> HttpResponse:
        """Show the new secret on a page of its own, because a message would pass through a cookie."""
        context = {**self.admin_site.each_context(request), "title": _("New token"), "secret": vars(request)["secret"]}
        return TemplateResponse(request, "admin/api/new_token.html", context)

    @admin.action(description=_("Revoke"), permissions=["operate"])
    def revoke(self, request: HttpRequest, selected: QuerySet[Token]) -> None:
        self.message_user(request, _("Revoked: %d") % tokens.revoke(selected))


class SecondFactorAdmin(admin.ModelAdmin):
    """Lists who has an authenticator app or recovery codes, so that lost ones can be deleted. It shows no secret."""

    list_display = ["user", "type", "created_at", "last_used_at"]
    fields = ["user", "type", "created_at", "last_used_at"]
    list_filter = ["type"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_add_permission


if apps.is_installed("allauth.mfa"):  # Commands that nobody logs in to run without it.
    from allauth.mfa.admin import Authenticator

    admin.site.unregister(Authenticator)
    admin.site.register(Authenticator, SecondFactorAdmin)


class WebhookForm(forms.ModelForm):
    kinds = forms.MultipleChoiceField(
        label=_("Events"),
        choices=[
            *Filing.Status.choices,
            ("deleted", _("deleted")),
            ("deadline_near", _("a contract's deadline is near")),
            ("amended", _("amended, with the old and new values")),
        ],
        widget=forms.CheckboxSelectMultiple,
        initial=default_kinds,
    )

    class Meta:
        model = Webhook
        fields = ["name", "url", "collections", "kinds", "is_active"]
        widgets = {"collections": forms.CheckboxSelectMultiple, "url": forms.TextInput({"size": 70})}


@admin.register(Webhook)
class WebhookAdmin(ForOperators):
    form = WebhookForm
    list_display = ["name", "url", "is_active", "last_answer"]
    has_add_permission = has_change_permission = has_delete_permission = ForOperators.has_operate_permission

    def get_readonly_fields(self, request: HttpRequest, obj: Webhook | None = None) -> list[str]:
        return ["secret"] if obj else []

    def get_queryset(self, request: HttpRequest) -> QuerySet[Webhook]:
        latest = WebhookAttempt.objects.filter(webhook=OuterRef("pk")).order_by("-pk").values("answer")[:1]
        return super().get_queryset(request).annotate(last_answer=Subquery(latest))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Allow a webhook to be deleted with its log, though nobody may delete single lines of that."""
        return [str(webhook) for webhook in objs], {}, set(), []

    def response_add(self, request: HttpRequest, obj: Webhook, post_url_continue: str | None = None) -> HttpResponse:
        request.POST = {"_continue": "yes"}  # type: ignore[assignment]  # On to the page that shows its secret.
        return super().response_add(request, obj, post_url_continue)

    @admin.display(description=_("last answer"))
    def last_answer(self, webhook: Any) -> str:
        return webhook.last_answer


@admin.register(WebhookAttempt)
class WebhookAttemptAdmin(ForOperators):
    list_display = ["created_at", "webhook", "event", "number", "outcome", "answer"]
    list_display_links = None
    list_filter = ["outcome", "webhook"]
    list_select_related = ["webhook", "event"]
    search_fields = ["event__sha256__startswith"]
    show_full_result_count = False
    actions = ["send_again"]

    @admin.action(description=_("Send again"), permissions=["operate"])
    def send_again(self, request: HttpRequest, attempts: QuerySet[WebhookAttempt]) -> None:
        deliveries = set(attempts.values_list("webhook", "event"))
        for webhook, event in deliveries:
            webhooks.send_now(webhook, event)
        self.message_user(request, _("Queued: %d") % len(deliveries))
