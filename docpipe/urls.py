from django.contrib import admin
from django.contrib.auth import views as auth
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language

from operations import outages
from operations.monitoring.metrics import metrics
from review.views import automation, search

admin.site.site_header = admin.site.site_title = "docpipe"


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("the database does not answer\n", "text/plain", 503)
    return HttpResponse("ok\n", "text/plain")


first_login = auth.PasswordResetConfirmView.as_view(
    template_name="registration/welcome.html", post_reset_login=True, success_url="/"
)
password_change = auth.PasswordChangeView.as_view(template_name="registration/password.html", success_url="/")
handler500 = outages.server_error

urlpatterns = [
    path("healthz", healthz),
    path("metrics", metrics),
    path("", include("accounts.logins")),
    path("password/", password_change, name="password_change"),
    path("welcome/<uidb64>/<token>/", first_login, name="first-login"),
    path("language/", set_language, name="set_language"),
    path("admin/login/", RedirectView.as_view(pattern_name="login", query_string=True)),
    path("admin/", admin.site.urls),
    path("api/v1/", include("api.urls")),
    path("search/", search.search, name="search"),
    path("dashboard/automation/", automation.automation, name="automation"),
    path("export/", search.export, name="export"),
    path("documents/<int:pk>/pdf/", search.pdf, name="searchable-pdf"),
    path("types/", include("review.type_editor.urls")),
    path("privacy/", include("privacy.urls")),
    path("", include("review.urls")),
    path("", include("review.intake.urls")),
    path("", include("booking.urls")),
    path("", include("booking.orders.urls")),
    path("approvals/", include("booking.approvals.urls")),
]
