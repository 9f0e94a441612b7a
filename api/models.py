"""How other programs are let in, and told of changes."""

import base64
import secrets
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from documents.models import Collection, Event
from documents.roles import Role

SECRET_PREFIX = "whsec_"


class Token(models.Model):
    """Lets a program act for an account, in one role. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "tokens", verbose_name=_("account"))
    role = models.CharField(_("role"), max_length=20, choices=[(role.value, role.value) for role in Role])
    # The roles, or `superuser`, that the account must keep for the token to work.
    rests_on = ArrayField(models.CharField(max_length=20), default=list, blank=True)
    form_key = models.UUIDField(null=True, unique=True)  # Of the admin's form, so that sending it twice issues one.
    digest = models.CharField(max_length=64, unique=True)
    beginning = models.CharField(_("begins with"), max_length=20)  # Enough for people to tell tokens apart.
    created_at = models.DateTimeField(_("created"), db_default=Now())
    used_at = models.DateTimeField(_("last used"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    class Meta:
        db_table = "tokens"
        verbose_name, verbose_name_plural = _("API token"), _("API tokens")

    def __str__(self) -> str:
        return f"{self.beginning}…"


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def default_kinds() -> list[str]:
    return ["accepted", "review", "refused", "failed", "deleted", "amended", "deadline_near"]


def validate_address(url: str) -> None:
    """Check a webhook's URL. Unlike Django's validator, allow a host without a dot, as on a local network."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or not url.isprintable() or " " in url:
        raise ValidationError(_("Enter an address that begins with http:// or https://."))


class Webhook(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    url = models.CharField(_("address"), max_length=2000, validators=[validate_address])
    secret = models.CharField(
        _("secret"), max_length=100, default=new_secret, help_text=_("The receiver checks signatures with it.")
    )
    kinds = ArrayField(models.CharField(max_length=20), verbose_name=_("events"), default=default_kinds)
    collections = models.ManyToManyField(
        Collection, "webhooks", verbose_name=_("collections"), db_table="webhook_collections"
    )
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        db_table = "webhooks"

    def __str__(self) -> str:
        return self.name


class WebhookAttempt(models.Model):
    """A line of the delivery log. The receiver's answer is not kept, since it may quote a document."""

    class Outcome(models.TextChoices):
        DELIVERED = "delivered", _("delivered")
        RETRYING = "retrying", _("will be tried again")
        GIVEN_UP = "given_up", _("given up")

    webhook = models.ForeignKey(Webhook, models.CASCADE, "attempts")
    event = models.ForeignKey(Event, models.CASCADE, "webhook_attempts", verbose_name=_("event"))
    number = models.IntegerField(_("attempt"))
    outcome = models.CharField(_("outcome"), max_length=20, choices=Outcome)
    answer = models.CharField(_("answer"), max_length=100)  # An HTTP status, or why there was none.
    created_at = models.DateTimeField(_("time"), db_default=Now(), db_index=True)

    class Meta:
        db_table = "webhook_attempts"
        verbose_name, verbose_name_plural = _("webhook delivery"), _("webhook deliveries")

    def __str__(self) -> str:
        return f"delivery {self.pk}"
