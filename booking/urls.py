from django.urls import path

from booking.views import coding, handovers, holds, settings

app_name = "booking"
urlpatterns = [
    path("handovers/", handovers.overview, name="handovers"),
    path("handovers/new/", handovers.create, name="hand-over"),
    path("handovers/<int:pk>/", handovers.handover, name="handover"),
    path("handovers/<int:pk>/package/", handovers.package, name="package"),
    path("handovers/settings/<slug:name>/", settings.edit, name="settings"),
    path("documents/<int:pk>/duplicate/", holds.duplicate, name="duplicate"),
    path("documents/<int:pk>/coding/", coding.code, name="coding"),
    path("documents/<int:pk>/supplier/", coding.add_supplier, name="supplier"),
    path("documents/<int:pk>/iban/", holds.iban, name="iban"),
    path("documents/<int:pk>/earlier/", holds.earlier, name="earlier"),
    path("documents/<int:pk>/amendment/", holds.amendment, name="amendment"),
]
