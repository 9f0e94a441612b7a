from django.contrib import admin
from django.contrib.auth.views import PasswordResetConfirmView
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.generic import RedirectView

admin.site.site_header = admin.site.site_title = "docpipe"


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return HttpResponse("the database does not answer\n", "text/plain", 503)
    return HttpResponse("ok\n", "text/plain")


urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path(
        "welcome/<uidb64>/<token>/",
        PasswordResetConfirmView.as_view(post_reset_login=True, success_url="/"),
        name="first-login",
    ),
    path("admin/", admin.site.urls),
]
