from django.apps import apps
from django.contrib import admin
from django.db.models import Model
from django.utils.translation import gettext_lazy

from documents.admin_base import ScopedAdmin
from review.models import Outcome

OWN_APPS = ("api", "review", "extraction", "documents")  # Those with pages in the admin.


@admin.register(Outcome)
class OutcomeAdmin(ScopedAdmin):
    list_display = ["filing", "day", "source", "quality", "ocr_model", "extraction_model", "doubted"]
    list_filter = ["doubted", "quality", "collection"]
    list_select_related = ["filing"]
    ordering = ["-filing_id"]


def own_models() -> list[type[Model]]:
    return [model for model in apps.get_models() if model._meta.app_label in OWN_APPS and model._meta.managed]


def named_things() -> list[tuple[object, str]]:
    """Return each attribute that holds the name of an app, a model or a field."""
    things: list[tuple[object, str]] = [(apps.get_app_config(app), "verbose_name") for app in OWN_APPS]
    for options in (model._meta for model in own_models()):
        things += [(options, "verbose_name_plural"), (options, "verbose_name")]
        things += [(field, "verbose_name") for field in (*options.fields, *options.many_to_many)]
    return things


# Django derives English names from the code, but does not look them up in the catalogue.
for owner, attribute in named_things():
    setattr(owner, attribute, gettext_lazy(getattr(owner, attribute)))
